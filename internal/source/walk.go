package source

import (
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"

	"flowrun/flow"
	"flowrun/internal/localfs"
)

// MaxFolderEntries is the most files and folders that are searched for definitions.
const MaxFolderEntries = 500_000

// Entry is a file or folder as zipping would take it: a link counts as its target.
type Entry struct {
	flow.File
	// Target is the resolved path to which a link leads, or "".
	Target string
}

// Visitor says whether it takes an entry. The content of a folder is visited only if it does.
type Visitor func(Entry) (taken bool, err error)

// Walk visits all that the project holds, even what Tree leaves out, with each folder before its content.
func (s *Source) Walk(visit Visitor) error {
	if s.Zip {
		return walkList(s.whole.Files, visit)
	}
	info, err := os.Stat(s.Root)
	if err != nil {
		return err
	}
	w := &walker{root: s.Root, skipped: s.skipped, visit: visit}
	return w.walk("", []fs.FileInfo{info})
}

func walkList(sorted []flow.File, visit Visitor) error {
	entered := map[string]bool{".": true}
	for _, file := range sorted {
		if !entered[path.Dir(file.Path)] {
			continue
		}
		taken, err := visit(Entry{File: file})
		if err != nil {
			return err
		}
		if taken && file.Mode.IsDir() {
			entered[file.Path] = true
		}
	}
	return nil
}

type walker struct {
	root    string
	skipped []fs.FileInfo
	visit   Visitor
	taken   int
}

func (w *walker) walk(dir string, ancestors []fs.FileInfo) error {
	local := filepath.Join(w.root, filepath.FromSlash(dir))
	entries, err := os.ReadDir(local)
	if err != nil {
		return fmt.Errorf("cannot list %s: %w", local, localfs.Cause(err))
	}
	if w.taken+len(entries) > MaxFolderEntries {
		const tooMany = "%s holds more than %d files, which is the limit; name the project's own folder"
		return fmt.Errorf(tooMany, w.root, MaxFolderEntries)
	}
	for _, listed := range entries {
		entry := Entry{File: flow.File{Path: path.Join(dir, listed.Name())}}
		name := filepath.Join(local, listed.Name())
		info, err := os.Stat(name)
		same := func(other fs.FileInfo) bool { return os.SameFile(info, other) }
		switch {
		case listed.Name() == ".git":
			continue
		case err != nil:
			// A link to nothing matters only if it is a definition, and then reading it says so.
			entry.Mode = fs.ModeSymlink
		case info.Mode().IsRegular():
			entry.File = flow.File{Path: entry.Path, Size: info.Size(), Mode: info.Mode(), ModTime: info.ModTime()}
		case info.IsDir() && !slices.ContainsFunc(ancestors, same) && !slices.ContainsFunc(w.skipped, same):
			entry.Mode = info.Mode()
		default:
			continue
		}
		if err == nil && listed.Type() == fs.ModeSymlink {
			entry.Target = localfs.Resolve(name)
		}
		taken, err := w.visit(entry)
		if taken {
			w.taken++
		}
		if err == nil && taken && entry.Mode.IsDir() {
			err = w.walk(entry.Path, append(ancestors, info))
		}
		if err != nil {
			return err
		}
	}
	return nil
}
