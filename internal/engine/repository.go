package engine

import (
	"io/fs"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"flowrun/flow"
	"flowrun/flow/oozie"
	"flowrun/internal/localfs"
	"flowrun/internal/source"
)

// Repositories keeps what has been learnt of the folders around projects, so that a command searches each only once.
// The zero value is ready to use.
type Repositories struct {
	mutex sync.Mutex
	// Both are by the folder that was searched.
	endings    map[string]map[string][]string
	inheritors map[string]map[string]bool
	// definitions are by the tree of which several projects have copies.
	definitions map[*flow.Tree]*oozie.Definitions
}

// repository implements oozie.Repository for one project. It reads nothing until it is asked.
type repository struct {
	*Repositories
	project, root string
	// versioned means that version control marks the root. Without it, nothing says which folders belong together.
	versioned bool
	options   oozie.Options
}

func (all *Repositories) around(from *source.Source, options oozie.Options) repository {
	if all.endings == nil {
		all.endings = map[string]map[string][]string{}
		all.inheritors = map[string]map[string]bool{}
	}
	root, versioned := from.Top()
	return repository{all, from.Tree.Dir, root, versioned, options}
}

// definitionsIn returns nil for a tree that no other project shares.
func (all *Repositories) definitionsIn(tree *flow.Tree) *oozie.Definitions {
	if all == nil || tree.Original == nil {
		return nil
	}
	all.mutex.Lock()
	defer all.mutex.Unlock()
	if all.definitions == nil {
		all.definitions = map[*flow.Tree]*oozie.Definitions{}
	}
	if all.definitions[tree.Original] == nil {
		all.definitions[tree.Original] = oozie.IndexDefinitions(tree)
	}
	return all.definitions[tree.Original]
}

func (r repository) Root() string { return r.root }

func (r repository) Ending(names string) []string {
	if !r.versioned {
		return nil
	}
	r.mutex.Lock()
	defer r.mutex.Unlock()
	if r.endings[r.root] == nil {
		r.endings[r.root] = endingsIn(r.root)
	}
	return r.endings[r.root][names]
}

func (r repository) Inherits(file string) bool {
	dirs := []string{r.root}
	if !r.versioned {
		parent := filepath.Dir(r.project)
		dirs = []string{parent, filepath.Dir(parent)}
	}
	r.mutex.Lock()
	defer r.mutex.Unlock()
	return slices.ContainsFunc(dirs, func(dir string) bool {
		inside, found := localfs.Inside(file, dir)
		if !found || !localfs.Within(dir, r.root) {
			return false
		}
		if _, searched := r.inheritors[dir]; !searched {
			r.inheritors[dir] = inheritorsIn(dir, r.options)
		}
		return r.inheritors[dir][filepath.ToSlash(inside)]
	})
}

// endingsIn lists each file under every ending of its path.
func endingsIn(root string) map[string][]string {
	endings := map[string][]string{}
	// The visitor returns no error but SkipDir.
	_ = filepath.WalkDir(root, func(name string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil:
			return filepath.SkipDir // what is in there is not found, and a reference to it is reported
		case name == root:
		case entry.IsDir() && (strings.HasPrefix(entry.Name(), ".") || source.IsDependencyFolder(name)):
			return filepath.SkipDir
		case entry.Type().IsRegular() && oozie.IsReferable(entry.Name()):
			inside, _ := localfs.Inside(name, root)
			for rest, more := filepath.ToSlash(inside), true; more; _, rest, more = strings.Cut(rest, "/") {
				endings[rest] = append(endings[rest], name)
			}
		}
		return nil
	})
	return endings
}

func inheritorsIn(root string, options oozie.Options) map[string]bool {
	whole, err := source.Open(root)
	if err != nil {
		return nil // each workflow is then judged on its own
	}
	defer whole.Close()
	options = oozie.Options{Server: options.Server, Params: options.Params, User: options.User}
	return oozie.Inheritors(whole.Tree, options)
}

// Repositories returns those of the project's options, for loading it again.
func (p *Project) Repositories() *Repositories { return p.options.Repositories }
