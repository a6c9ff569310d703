package azkaban

import (
	"io"
	"os"

	"flowrun/flow/azkaban"
	"flowrun/internal/localfs"
)

// runFiles looks at the run's folder itself when there is one, as an earlier job may have put a jar there.
type runFiles struct {
	project  azkaban.Files
	settings *Settings
}

func (f runFiles) Code(dir string) []string {
	dir, onDisk := f.locate(dir)
	if !onDisk {
		return f.project.Code(dir)
	}
	// A folder that cannot be read holds nothing for the job either.
	entries, _ := os.ReadDir(dir)
	var names []string
	for _, entry := range entries {
		if azkaban.IsCode(entry.Name()) {
			names = append(names, entry.Name())
		}
	}
	return names
}

func (f runFiles) Open(name string) (io.ReadCloser, error) {
	name, onDisk := f.locate(name)
	if !onDisk {
		return f.project.Open(name)
	}
	return os.Open(name)
}

// locate maps a path of the server to a local one, and says whether to look it up on the disk or in the project.
func (f runFiles) locate(name string) (local string, onDisk bool) {
	root := f.settings.Run.Root
	local = name
	mapping, rest, mapped := f.settings.Substitutions.Paths.Longest(name, "")
	if mapped && !localfs.StartsWith(name, root) {
		local = mapping.Local(root) + rest
	}
	_, err := os.Stat(root)
	return local, !localfs.StartsWith(local, root) || err == nil && !f.settings.IgnoreConditions
}
