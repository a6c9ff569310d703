package source

import (
	"os"
	"path"
	"path/filepath"
	"slices"

	"flowrun/flow/azkaban"
	"flowrun/flow/oozie"
	"flowrun/internal/localfs"
)

// IsDependencyFolder reports whether a local folder holds installed packages, and so nothing of a project's own.
func IsDependencyFolder(dir string) bool {
	return filepath.Base(dir) == "node_modules" || isLocalVirtualEnv(dir)
}

// IsVirtualEnv reports whether a folder of the project is an environment of Python or conda.
func (s *Source) IsVirtualEnv(dir string) bool {
	if !s.Zip {
		return isLocalVirtualEnv(filepath.Join(s.Tree.Dir, filepath.FromSlash(dir)))
	}
	has := func(name string) bool {
		_, found := s.whole.Stat(path.Join(dir, name))
		return found
	}
	return isVirtualEnv(has, func() []string { return s.whole.Names(dir) })
}

func isLocalVirtualEnv(dir string) bool {
	has := func(name string) bool { return localfs.Exists(filepath.Join(dir, name)) }
	return isVirtualEnv(has, func() (names []string) {
		// The marker decides for a folder that cannot be listed.
		entries, _ := os.ReadDir(dir)
		for _, entry := range entries {
			names = append(names, entry.Name())
		}
		return names
	})
}

func isVirtualEnv(has func(name string) bool, names func() []string) bool {
	// After "python -m venv ." a project's own folder has the marker too.
	isDefinition := func(name string) bool { return azkaban.MarksProject(name) || oozie.IsDefinition(name, "") }
	return slices.ContainsFunc([]string{"pyvenv.cfg", "conda-meta", "bin/activate_this.py"}, has) &&
		!slices.ContainsFunc(names(), isDefinition)
}
