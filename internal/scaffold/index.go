package scaffold

import (
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"unicode/utf8"

	"flowrun/flow"
	"flowrun/internal/localfs"
	"flowrun/internal/source"
)

// searchRoot returns the repository's root. Outside one it goes two folders up,
// but not into one that holds all sorts of things, such as the user's home.
func searchRoot(dir string) string {
	if root, found := localfs.RepositoryRoot(dir); found {
		return root
	}
	home, _ := os.UserHomeDir()
	for range 2 {
		above := filepath.Dir(dir)
		isNearTop := filepath.Dir(above) == filepath.Dir(filepath.Dir(above))
		if isNearTop || above == localfs.Resolve(os.TempDir()) || home != "" && above == localfs.Resolve(home) {
			break
		}
		dir = above
	}
	return dir
}

// index finds the files and folders below root by the end of their path.
type index struct {
	root    string
	exclude source.Patterns
	skip    []string
	// byName holds absolute paths with slashes, by base name. It is nil until load.
	byName map[entry][]string
}

type entry struct {
	base string
	kind kind
}

func (x *index) load() error {
	if x.byName != nil {
		return nil
	}
	x.byName = map[entry][]string{}
	skip := map[string]bool{}
	for _, dir := range x.skip {
		skip[localfs.Resolve(dir)] = true
	}
	count := 0
	return filepath.WalkDir(x.root, func(name string, d fs.DirEntry, err error) error {
		count++
		switch {
		case count > source.MaxFolderEntries:
			const tooMany = "%s holds more than %d files, which is the limit; exclude: can leave some out"
			return fmt.Errorf(tooMany, x.root, source.MaxFolderEntries)
		case err != nil:
			return filepath.SkipDir // what cannot be listed is of no use to a job either
		case name != x.root && (skip[name] || x.leavesOut(name, d)):
			if d.IsDir() {
				return filepath.SkipDir
			}
			return nil
		}
		key := entry{d.Name(), aFile}
		if d.IsDir() || d.Type() == fs.ModeSymlink && isFolder(name) {
			key.kind = aFolder
		}
		x.byName[key] = append(x.byName[key], filepath.ToSlash(name))
		return nil
	})
}

func (x *index) leavesOut(name string, d fs.DirEntry) bool {
	inside, _ := localfs.Relative(name, x.root)
	// YAML has no way to write a name that is not UTF-8.
	return !utf8.ValidString(inside) || flow.IsSystemFile(inside) || x.exclude.Match(x.root, inside, d.IsDir()) ||
		d.IsDir() && (strings.HasPrefix(d.Name(), ".") || source.IsDependencyFolder(name))
}

// find returns the local paths that have the longest end in common with a reference.
// For a pattern such as /etl/sql/*.sql those are folders that hold a match.
func (x *index) find(r reference) (best []string) {
	wanted, candidates := r.target(), x.byName[entry{path.Base(r.path), r.kind}]
	if strings.Contains(wanted, "*") {
		return nil // a mapping has no stars
	}
	if r.isPattern() {
		lacksMatch := func(dir string) bool { return !exists(path.Join(dir, path.Base(r.path))) }
		candidates = slices.DeleteFunc(slices.Clone(x.byName[entry{path.Base(wanted), aFolder}]), lacksMatch)
	}
	if r.holds != "" {
		candidates = slices.DeleteFunc(slices.Clone(candidates), func(dir string) bool {
			matches, _ := fs.Glob(os.DirFS(dir), r.holds)
			return len(matches) == 0
		})
	}
	longest := 1
	if r.optional {
		longest = 2
	}
	// A link and its target are one file.
	seen := map[string]bool{}
	for _, local := range candidates {
		length := commonEnd(wanted, local[len(filepath.Dir(x.root)):])
		if length < longest || !exists(local) {
			continue
		}
		if length > longest {
			best, longest, seen = nil, length, map[string]bool{}
		}
		if target := localfs.RealPath(local); !seen[target] {
			seen[target] = true
			best = append(best, local)
		}
	}
	return best
}

func (r reference) isPattern() bool { return strings.Contains(r.path, "*") }

func commonEnd(a, b string) (length int) {
	for a != "/" && b != "/" && b != "." && path.Base(a) == path.Base(b) {
		a, b, length = path.Dir(a), path.Dir(b), length+1
	}
	return length
}

// exists takes stars in the last element.
func exists(name string) bool {
	if base := path.Base(name); strings.Contains(base, "*") {
		matches, _ := fs.Glob(os.DirFS(path.Dir(name)), base)
		return len(matches) > 0
	}
	_, err := os.Stat(name)
	return err == nil
}

func isFolder(name string) bool {
	info, err := os.Stat(name)
	return err == nil && info.IsDir()
}
