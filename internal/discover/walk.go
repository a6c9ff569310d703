package discover

import (
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"flowrun/flow"
	"flowrun/internal/config"
	"flowrun/internal/localfs"
	"flowrun/internal/source"
)

// folder holds the names in one folder, where a link counts as its target.
type folder struct {
	path        string
	files, dirs []string
	// settings are those in force there.
	settings *config.Config
}

func readFolder(dir string) (folder, error) {
	entries, err := os.ReadDir(dir)
	listed := folder{path: dir}
	for _, entry := range entries {
		mode := entry.Type()
		if mode&fs.ModeSymlink != 0 {
			// A link to nothing counts as a file: if it is a definition, loading it says so.
			mode = 0
			if info, err := os.Stat(filepath.Join(dir, entry.Name())); err == nil {
				mode = info.Mode()
			}
		}
		if mode.IsDir() {
			listed.dirs = append(listed.dirs, entry.Name())
		} else if mode.IsRegular() && !strings.HasPrefix(entry.Name(), ".") {
			listed.files = append(listed.files, entry.Name())
		}
	}
	return listed, err
}

func (f folder) matching(wanted func(suffix string) bool) []string {
	var paths []string
	for _, name := range f.files {
		if wanted(filepath.Ext(name)) {
			paths = append(paths, filepath.Join(f.path, name))
		}
	}
	return paths
}

func (f folder) withSuffix(suffix string) []string {
	return f.matching(func(other string) bool { return other == suffix })
}

func (f folder) zips() []string {
	return f.matching(func(suffix string) bool { return strings.EqualFold(suffix, ".zip") })
}

func (f folder) hasConfig() bool { return slices.ContainsFunc(f.files, config.IsFileName) }

// walker decides which folders are searched, and enters none twice.
type walker struct {
	// root and the keys of seen have their links resolved.
	root    string
	seen    map[string]bool
	named   []config.File
	skipped []string
	errors  []error
}

func newWalker(root string, exclude []string, named []config.File) *walker {
	w := &walker{root: localfs.Resolve(root), seen: map[string]bool{}, named: named}
	for _, dir := range exclude {
		w.seen[localfs.Resolve(dir)] = true
	}
	return w
}

// list leaves out what the settings exclude. above are those of the folder above, or nil for the first.
func (w *walker) list(dir string, above *config.Config) folder {
	listed, err := readFolder(dir)
	if err != nil {
		w.errors = append(w.errors, fmt.Errorf("cannot list %s: %w", dir, localfs.Cause(err)))
	}
	listed.settings = above
	if above == nil || listed.hasConfig() {
		// Loading a project below them reports a mistake in the settings.
		settings, _ := config.InFolder(dir, w.named)
		listed.settings = &settings
	}
	if exclude := listed.settings.Exclude; len(exclude) > 0 {
		at := localfs.Resolve(dir)
		listed.files = slices.DeleteFunc(listed.files, func(name string) bool {
			return !config.IsFileName(name) && exclude.Match(at, name, false)
		})
		listed.dirs = slices.DeleteFunc(listed.dirs, func(name string) bool { return exclude.Match(at, name, true) })
	}
	return listed
}

// isRepositoryRoot takes the start of the search for that, where there is no repository.
func (w *walker) isRepositoryRoot(dir string) bool {
	dir = localfs.Resolve(dir)
	if top, found := localfs.RepositoryRoot(dir); found {
		return top == dir
	}
	return dir == w.root
}

func (w *walker) subfolders(f folder) []string {
	var dirs []string
	parent := localfs.Resolve(f.path)
	for _, name := range f.dirs {
		dir := filepath.Join(f.path, name)
		target := localfs.Resolve(dir)
		loops := localfs.StartsWith(w.root, target)
		inside, isBelow := localfs.Relative(target, w.root)
		isLink := target != filepath.Join(parent, name)
		switch {
		case isSkipped(name) || loops || source.IsDependencyFolder(dir):
			w.skipped = append(w.skipped, dir)
		case isLink && isBelow && !slices.ContainsFunc(strings.Split(inside, "/"), isSkipped):
			// The link's target is found under its own name, which is the one that version control knows.
		case !w.seen[target]:
			w.seen[target] = true
			dirs = append(dirs, dir)
		}
	}
	return dirs
}

func isSkipped(name string) bool {
	return strings.HasPrefix(name, ".") || name == "node_modules" || flow.IsSystemFile(name)
}
