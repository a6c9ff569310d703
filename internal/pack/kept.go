package pack

import (
	"flowrun/flow"
	"flowrun/internal/config"
	"flowrun/internal/source"
)

// Kept returns the files and folders of a project that a zip of it would hold.
func Kept(from *source.Source, settings config.Config) ([]flow.File, error) {
	if from.Tree.Zip && !from.Zip {
		// It is the project of an Archive, which has been picked already.
		return from.Tree.Files, nil
	}
	a := &Archive{from: from, options: Options{Settings: settings}, omitted: map[string]omitted{}}
	err := a.pickFiles()
	return a.files, err
}

// KeptIn is Kept for a folder that is no project.
func KeptIn(dir string, settings config.Config) ([]flow.File, error) {
	folder, err := source.Location{Root: dir}.Open(nil, settings.Exclude)
	if err != nil {
		return nil, err
	}
	defer folder.Close()
	return Kept(folder, settings)
}

// IsCredential reports whether a file with that name and text is likely to be a secret as a whole.
func IsCredential(name, text string) bool {
	return credentialName(name) != "" || holdsPrivateKey(decode(text))
}
