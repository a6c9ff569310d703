package intercept

import (
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"flowrun/internal/localfs"
	"flowrun/runner/proc"
)

// This file recognises a stubbed program that is started through a link or a copy.

// linkChain returns the paths to which a link leads, one after the other.
func linkChain(name string) (targets []string) {
	const mostLinks = 40
	for range mostLinks {
		target, err := os.Readlink(name)
		if err != nil {
			break
		}
		if !filepath.IsAbs(target) {
			target = filepath.Join(localfs.RealPath(filepath.Dir(name)), target)
		}
		targets = append(targets, target)
		name = target
	}
	return targets
}

// linksTo returns the names in PATH that lead to any of programs.
func linksTo(programs, path []string) (names []string) {
	if len(programs) == 0 {
		return nil
	}
	isWanted := func(target string) bool { return slices.Contains(programs, filepath.Base(target)) }
	for _, dir := range path {
		// A folder that cannot be listed is as good as an empty one.
		entries, _ := os.ReadDir(dir)
		for _, entry := range entries {
			name := filepath.Join(dir, entry.Name())
			if entry.Type() == fs.ModeSymlink && slices.ContainsFunc(linkChain(name), isWanted) {
				names = append(names, entry.Name())
			}
		}
	}
	return names
}

// installedStubbed returns the paths of the stubbed programs that this machine has, by their size.
func (e *Executor) installedStubbed() map[int64][]string {
	bySize := map[int64][]string{}
	for _, name := range e.Stubs.ProgramNames() {
		program, _ := proc.FindProgram(name, "", e.Stubs.Prerequisites.Path)
		if info, err := os.Stat(program); err == nil {
			bySize[info.Size()] = append(bySize[info.Size()], program)
		}
	}
	return bySize
}

// stubbedTarget returns the stubbed program for which a file is a link, or "".
func (a *attempt) stubbedTarget(file string) string {
	if !a.Stubs.StubsCalls() || a.mayStub(file) {
		return ""
	}
	targets := linkChain(file)
	if i := slices.IndexFunc(targets, a.mayStub); i >= 0 {
		return targets[i]
	}
	info, err := os.Stat(file)
	if err != nil || !localfs.StartsWith(file, a.paths.root) {
		return ""
	}
	// In the run's copy, a link has become the content of its target.
	for _, program := range a.installed()[info.Size()] {
		ours, _ := localfs.ReadHead(file, maxScriptSize)
		theirs, _ := localfs.ReadHead(program, maxScriptSize)
		if ours != "" && ours == theirs && a.mayStub(program) {
			return program
		}
	}
	return ""
}

// stubbedBehind is stubbedTarget for the program of a command.
func (a *attempt) stubbedBehind(f *folder, program string, where place) string {
	if !a.Stubs.StubsCalls() || a.mayStub(program) {
		return ""
	}
	if found := f.lookPath(program, where); found != "" {
		return a.stubbedTarget(where.file(found))
	}
	return ""
}
