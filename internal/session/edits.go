package session

import (
	"maps"
	"path"
	"slices"
	"time"

	"flowrun/internal/engine"
	"flowrun/internal/localfs"
	"flowrun/internal/pack"
	"flowrun/internal/phrase"
	"flowrun/internal/record"
	"flowrun/internal/workspace"
)

// This file finds the jobs that read a file, other than their scripts, which was edited after they ran.
// Only a retry does that work.

// editedFiles returns those of the project by their names in it, and those of mapped folders by their local paths.
func (e *earlierRun) editedFiles(project *engine.Project, outside *outsideChanges) []string {
	names := outside.editsAfter(e.Info)
	if copied, err := workspace.Open(e.WorkDir()); err == nil {
		names = append(names, copied.Edited(project.Tree)...)
	}
	// What an edit to a definition changes is in each job's digests.
	definitions := maps.Collect(project.Tree.Texts())
	return slices.DeleteFunc(names, func(name string) bool {
		return definitions[name] != "" || isRunOutput(project, name)
	})
}

func isRunOutput(project *engine.Project, name string) bool {
	if !localfs.IsAbs(name) {
		return project.Tree.IsRunOutput(name) && !project.Includes(name)
	}
	return localfs.IsRunOutputFile(name)
}

// editedData returns why a job must run again, for each that names an edited file or may have read one.
func (e *earlierRun) editedData(project *engine.Project, outside *outsideChanges) map[string]string {
	uses := e.now.fileUses()
	data := outside.editsDuring(e, uses)
	edited := e.editedFiles(project, outside)
	users := e.addNamed(data, uses, edited)
	unnamed := slices.DeleteFunc(slices.Clone(edited), func(name string) bool {
		return len(users[name]) > 0 || !mayBeData(project, name)
	})
	// untraced holds, by run, the unnamed files of which it does not show whether they were read.
	untraced := map[string][]string{}
	reasons := map[string]string{}
	for _, success := range e.kept {
		if _, known := untraced[success.Run]; !known && len(edited) > 0 {
			untraced[success.Run] = e.traceReads(success.Run, data, users, edited, unnamed)
		}
	}
	for _, use := range uses {
		if names := data[use.Job]; len(names) > 0 {
			reasons[use.Job] = mayRead(names)
		} else if success, kept := e.kept[use.Job]; kept {
			names = slices.DeleteFunc(slices.Clone(untraced[success.Run]), func(name string) bool {
				return !use.Unnamed().MayRead(name)
			})
			if len(names) > 0 {
				reasons[use.Job] = mayRead(names) + "; run " + success.Run +
					" has no record of what its jobs read, so use --keep for a job that does not"
			}
		}
	}
	return reasons
}

// addNamed adds to data the edited files that each job names. It returns who names each, even as a script.
func (e *earlierRun) addNamed(
	data map[string][]string, uses []engine.FileUse, edited []string,
) (users map[string][]string) {
	if len(edited) == 0 {
		return nil
	}
	users = map[string][]string{}
	isScript := map[string]bool{}
	for _, node := range slices.Concat(e.request.Graph, e.now.graph) {
		for name := range node.Inputs.Scripts {
			users[name] = append(users[name], node.ID)
			isScript[name] = true
		}
	}
	index := engine.NewFileIndex(edited)
	unlisted := slices.DeleteFunc(slices.Clone(edited), func(name string) bool { return path.Base(name) != "*" })
	for i, use := range uses {
		scripts := e.now.graph[i].Inputs.Scripts
		for match := range index.Matches(use.Reads()) {
			name := edited[match.Place]
			if scripts[name] == "" && (!match.ByFolder || !isScript[name]) {
				users[name] = append(users[name], use.Job)
				data[use.Job] = append(data[use.Job], name)
			}
		}
		for _, star := range unlisted {
			for _, name := range use.Reads().In(path.Dir(star)) {
				if scripts[name] == "" {
					data[use.Job] = append(data[use.Job], name)
				}
			}
		}
	}
	return users
}

func mayRead(edited []string) string {
	return "it may read " + phrase.List(slices.Compact(slices.Sorted(slices.Values(edited))), 5) + ", which changed"
}

// mayBeData reports whether a job could have a use for a file that none names.
func mayBeData(project *engine.Project, name string) bool {
	switch {
	case engine.HasDefinitionName(name):
		return false
	case localfs.IsAbs(name):
		return !pack.IsLocalOnlyPath(name, false)
	}
	return !pack.IsLocalOnly(project.Source, project.Config, name) || project.Includes(name)
}

// traceReads adds to data what a run's copy shows of reads. It returns those of unnamed of which that shows nothing:
// the files outside it, those that a job deleted or moved, and all if it kept no times of reading or was removed.
func (e *earlierRun) traceReads(id string, data, users map[string][]string, edited, unnamed []string) []string {
	run, exists := e.Home().Run(id)
	if !exists {
		return unnamed
	}
	copied, err := workspace.Open(run.WorkDir())
	if err != nil || !e.addUnnamedReads(data, users, run, copied, edited) {
		return unnamed
	}
	deleted := copied.Deleted()
	return slices.DeleteFunc(slices.Clone(unnamed), func(name string) bool {
		return !deleted[name] && !localfs.IsAbs(name)
	})
}

// addUnnamedReads is for a file that a run read before it started any job that names it. Some job has then worked
// the name out, and that can be any which had not yet ended. It reports whether the run's reads are known.
func (e *earlierRun) addUnnamedReads(
	data, users map[string][]string, run record.Run, copied *workspace.Copy, edited []string,
) bool {
	times := newTimedRun(run.Info()).times
	reads, known := copied.FirstReads()
	for _, name := range edited {
		read, wasRead := reads[name]
		explains := func(job string) bool { return isBetween(read, times().byID[job].Start, time.Time{}) }
		if !wasRead || slices.ContainsFunc(users[name], explains) {
			continue
		}
		for _, job := range times().byStart {
			if e.kept[job.ID].Run == run.ID() && job.End.After(read) && !slices.Contains(users[name], job.ID) {
				data[job.ID] = append(data[job.ID], name)
			}
		}
	}
	return known
}
