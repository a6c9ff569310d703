package pack

import (
	"io/fs"
	"path"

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

// IsLocalOnly reports whether a file, which may be gone, is one that tools or flowrun keep for this machine.
func IsLocalOnly(from *source.Source, settings config.Config, name string) bool {
	for dir := path.Dir(name); dir != "."; dir = path.Dir(dir) {
		if localOnly(from, flow.File{Path: dir, Mode: fs.ModeDir}) != "" {
			return true
		}
	}
	file, _ := from.Tree.Stat(name)
	file.Path = name
	p := &picker{Archive: &Archive{from: from}}
	p.isConfig = p.sameAs(settings.FileNames()...)
	// A file that cannot be read may be anything.
	reason, _ := p.unwanted(file)
	return reason != "" || p.neverPacked(source.Entry{File: file}) != ""
}

// IsLocalOnlyPath is IsLocalOnly for a local file or folder that need not be a project's.
func IsLocalOnlyPath(name string, isDir bool) bool {
	base := path.Base(name)
	if isDir {
		return base == ".git" || toolFolder(base) != "" || source.IsDependencyFolder(name)
	}
	return flow.IsSystemFile(base) || isBackup(base) || config.HoldsSettings(base)
}

// IsCredential reports whether a file with that name and text is likely to be a secret as a whole.
func IsCredential(name, text string) bool {
	return credentialName(name) != "" || holdsPrivateKey(decode(text))
}
