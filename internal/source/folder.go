package source

import (
	"io"
	"os"
	"path/filepath"

	"flowrun/flow"
	"flowrun/internal/localfs"
)

func (s *Source) openFolder(skip []string) error {
	absolute, err := filepath.Abs(s.Root)
	if err != nil {
		return err
	}
	s.skipNames = skip
	for _, dir := range skip {
		if skipped, err := os.Stat(dir); err == nil {
			s.skipped = append(s.skipped, skipped)
		}
	}
	dir := localfs.Resolve(s.Root)
	s.Tree = &flow.Tree{Name: filepath.Base(absolute), Dir: dir, Open: func(name string) (io.ReadCloser, error) {
		return os.Open(filepath.Join(dir, filepath.FromSlash(name)))
	}}
	return nil
}

// ReachOut lets Tree answer for the files above a folder, and for those of the other projects within it.
func (s *Source) ReachOut() {
	s.Tree.Unlisted = []string{".."}
	for _, dir := range s.skipNames {
		if name, _ := localfs.Relative(localfs.Resolve(dir), s.Tree.Dir); name != "" && name != "." {
			s.Tree.Unlisted = append(s.Tree.Unlisted, name)
		}
	}
}
