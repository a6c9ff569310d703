package oozie

import (
	"path"
	"path/filepath"
	"slices"
	"strings"

	"flowrun/flow"
	"flowrun/flow/scripts"
	"flowrun/internal/localfs"
)

// This file follows cluster paths out of the project, into the folders around it.
// What it finds is named from the project's root, as ../common/workflow.xml, and is only ever read.

// Repository is what lies around a project. Its paths are absolute and resolved.
type Repository interface {
	// Root is the folder above which nothing is looked for.
	Root() string
	// Ending returns the files whose path ends in the given names, of those that IsReferable accepts.
	Ending(names string) []string
	// Inherits reports whether some workflow calls the one in a file, and hands it a <global>.
	Inherits(file string) bool
}

// IsReferable reports whether a file is of a kind that is looked for by the end of its path.
func IsReferable(name string) bool { return HoldsXML(name) || scripts.IsSource(name) }

// local returns the absolute path of a file that is named from the project's root.
func (f *files) local(name string) string { return filepath.Join(f.tree.Dir, filepath.FromSlash(name)) }

func (f *files) fromProject(local string) string {
	name, _ := filepath.Rel(f.tree.Dir, local) // both are absolute, and in one repository
	return filepath.ToSlash(name)
}

// mayBeShared reports whether p is left to the repository, as neither the project nor a mapping holds it.
func (f *files) mayBeShared(p Path, mounts Mounts) bool {
	return f.repository != nil && !mounts.Covers(p)
}

// beside returns the file or folder that lies to an application in the repository as p does in the cluster.
// If /apps/etl/daily is the folder src/etl/daily, then /apps/etl is src/etl, and /apps is src.
func (f *files) beside(p Path, mounts Mounts) (name string, found bool) {
	if !f.mayBeShared(p, mounts) {
		return "", false
	}
	for _, mount := range slices.Backward(mounts.all.All) {
		if !mount.InProject && !mount.shared {
			continue
		}
		at, dir := mount.At, f.local(mount.To)
		for !at.holds(p) && dir != f.repository.Root() && at.Base() == filepath.Base(dir) {
			at, dir = at.Dir(), filepath.Dir(dir)
		}
		if !at.holds(p) {
			continue
		}
		name = f.fromProject(filepath.Join(dir, filepath.FromSlash(strings.TrimPrefix(string(p), string(at)))))
		if _, exists := f.tree.Stat(name); exists {
			return name, true
		}
	}
	return "", false
}

// byEnding returns the repository's files whose path has the longest ending in common with p.
// That must be two names at least, besides one such as workflow.xml that every application has.
func (f *files) byEnding(p Path, mounts Mounts) (names []string) {
	if !f.mayBeShared(p, mounts) || !IsReferable(p.Base()) {
		return nil
	}
	fewest := 2
	if IsDefinition(p.Base(), "") {
		fewest++
	}
	for parts := strings.Split(string(p), "/")[1:]; len(names) == 0 && len(parts) >= fewest; parts = parts[1:] {
		for _, local := range f.repository.Ending(path.Join(parts...)) {
			names = append(names, f.fromProject(local))
		}
	}
	return names
}

// locateShared returns the definition in a file of the repository, which is at target in the cluster.
func (f *files) locateShared(name string, target Path, root string, mounts Mounts) (located, bool) {
	d := f.inProject(name, root)
	if d == nil {
		return located{}, false
	}
	if filepath.IsLocal(name) {
		return located{d, target.Dir(), mounts.with(target.Dir(), path.Dir(name))}, true
	}
	d.shared = true
	mount := Mount{At: target.Dir(), Mapping: flow.Mapping{To: path.Dir(name)}, shared: true}
	if !slices.Contains(mounts.all.All, mount) {
		mounts = mounts.add(mount)
	}
	return located{d, target.Dir(), mounts}, true
}

// locateByEnding is locateShared for the only file that ends as target does.
func (f *files) locateByEnding(target Path, root string, mounts Mounts) (located, bool) {
	if names := f.byEnding(target, mounts); len(names) == 1 {
		return f.locateShared(names[0], target, root, mounts)
	}
	return located{}, false
}

// sharedFile returns the repository's file or folder for a path that an action names.
func (j *Job) sharedFile(p Path) (name string, found bool) {
	f := j.Project.files
	name, found = f.beside(p, j.Mounts)
	// Jars and site files are the cluster's own, whatever the repository has of that name.
	if found || !scripts.IsSource(p.Base()) || j.Dir.holds(p) {
		return name, found
	}
	if names := f.byEnding(p, j.Mounts); len(names) == 1 {
		return names[0], true
	}
	return "", false
}

// projectFile returns the name from the project's root that p has, if it is in an application or in the repository.
func (j *Job) projectFile(p Path) (string, bool) {
	if name, found := j.sharedFile(p); found {
		return name, true
	}
	return j.Mounts.projectFile(p)
}

// findShared notes which of the action's files and libraries come from the repository.
func (r *resolver) findShared() {
	r.Shared = map[Path]string{}
	paths := slices.Clone(r.Libraries)
	for _, file := range r.Files {
		paths = append(paths, file.Path)
	}
	for _, p := range paths {
		if name, found := r.job.sharedFile(p); found {
			r.Shared[p] = r.job.Project.files.local(name)
		}
	}
}

// SharedWorkflows returns the absolute paths of the workflows that an entry takes from outside the project.
func (p *Project) SharedWorkflows(entry *Entry) (files []string) {
	for _, name := range entry.Definitions() {
		if d := p.files.documents[documentKey{name, rootWorkflow}]; d != nil && d.shared {
			files = append(files, p.files.local(name))
		}
	}
	return files
}

// inherits reports whether a workflow that nothing here submits gets a <global> from one that calls it.
func (j *Job) inherits(file string) bool {
	f := j.Project.files
	return j.parent == nil && j.Conf.Incomplete && f.repository != nil &&
		f.repository.Inherits(localfs.RealPath(f.local(file)))
}

// Inheritors returns the workflows in a tree to which another hands its <global>.
func Inheritors(tree *flow.Tree, options Options) map[string]bool {
	l := newLoader(tree, options)
	l.loadSubmissions(l.submissionFiles(), nil)
	l.loadDefinitions()
	return l.inheritors
}

// hasBuild reports whether a file is below a build file, so that what is deployed may differ from the project.
func (f *files) hasBuild(file string) bool {
	for dir := path.Dir(file); ; dir = path.Join(dir, "..") {
		for _, name := range []string{"pom.xml", "build.gradle", "build.gradle.kts", "build.sbt", "build.xml"} {
			if _, exists := f.tree.Stat(path.Join(dir, name)); exists {
				return true
			}
		}
		if above := path.Join(dir, ".."); !filepath.IsLocal(above) && !f.isBelowRoot(dir) {
			return false
		}
	}
}

func (f *files) isBelowRoot(dir string) bool {
	if f.repository == nil {
		return false
	}
	inside, err := filepath.Rel(f.repository.Root(), f.local(dir))
	return err == nil && inside != "." && filepath.IsLocal(inside)
}
