package session

import (
	"path"
	"slices"
	"strings"
	"sync"
	"time"

	"flowrun/internal/engine"
	"flowrun/internal/localfs"
	"flowrun/internal/pack"
	"flowrun/internal/record"
	"flowrun/internal/workspace"
	"flowrun/runner/event"
)

// This file finds the edits to files that no copy holds. Only its time tells such an edit from what a job wrote.

// The clock of a file system lags by up to one tick.
const tick = 10 * time.Millisecond

// outsideFolders are the mapped ones, and the project's own for a run in place.
func outsideFolders(project *engine.Project, inPlace bool, home record.Home) workspace.Folders {
	runs := home.RunsDir()
	folders := workspace.Folders{Skip: func(dir string) bool {
		return dir == project.Tree.Dir || dir == runs || pack.IsLocalOnlyPath(dir, true)
	}}
	if inPlace {
		folders.Roots = []string{project.Tree.Dir}
	}
	for _, mapping := range project.Paths {
		if !mapping.InProject && !slices.Contains(folders.Roots, mapping.To) {
			folders.Roots = append(folders.Roots, mapping.To)
		}
	}
	return folders
}

// outsideChanges are those since the first run of a batch started.
type outsideChanges struct {
	// nameOf gives a file of the project by its name there, and any other by its local path.
	nameOf func(local string) string
	// files and dirs changed while no run was in progress.
	files, dirs []workspace.Change
	// duringRuns are the other files, in the order of index.
	duringRuns []changeInRun
	index      *engine.FileIndex
}

type changeInRun struct {
	workspace.Change
	runs []*timedRun
}

// timedRun is a run, with the times of its jobs once they are needed.
type timedRun struct {
	record.Info
	jobs func() map[string]event.JobResult
}

func newTimedRun(run record.Info) *timedRun {
	return &timedRun{run, sync.OnceValue(func() map[string]event.JobResult {
		// Of a damaged journal, the jobs before the damage still count.
		summary, _ := run.NewReplay(record.ReplayOptions{}).Feed(event.Observers{})
		jobs := make(map[string]event.JobResult, len(summary.Jobs))
		for _, job := range summary.Jobs {
			jobs[job.ID] = job
		}
		return jobs
	})}
}

// isBetween reports whether a file's time lies between two of the real clock. A zero end has yet to come.
func isBetween(at, start, end time.Time) bool {
	return !start.IsZero() && at.After(start.Add(-tick)) && (end.IsZero() || !at.After(end))
}

func (r *Retry) changesOutside(project *engine.Project) *outsideChanges {
	o := &outsideChanges{nameOf: func(local string) string {
		if name, inside := localfs.Relative(local, project.Tree.Dir); inside {
			return name
		}
		return local
	}}
	runs := make([]*timedRun, len(r.runs))
	since := r.named.Time
	for i, run := range r.runs {
		runs[i] = newTimedRun(run)
		if run.Time.Before(since) {
			since = run.Time
		}
	}
	var names []string
	for _, change := range outsideFolders(project, r.named.request.InPlace, r.named.Home()).ChangedSince(since) {
		var during []*timedRun
		for _, run := range runs {
			if isBetween(change.Time, run.Time, run.End) {
				during = append(during, run)
			}
		}
		switch {
		case during == nil && change.IsDir:
			o.dirs = append(o.dirs, change)
		case during == nil:
			o.files = append(o.files, change)
		case !change.IsDir:
			o.duringRuns = append(o.duringRuns, changeInRun{change, during})
			names = append(names, o.nameOf(change.Path))
		}
	}
	o.index = engine.NewFileIndex(names)
	return o
}

// editsAfter returns the files that have come, gone or changed since a run ended.
// For a folder that the run did not list, a star stands for whatever may be gone from it.
func (o *outsideChanges) editsAfter(run record.Info) (names []string) {
	for _, file := range o.files {
		if file.Time.After(run.End) {
			names = append(names, o.nameOf(file.Path))
		}
	}
	listing := sync.OnceValue(func() workspace.Listing { return workspace.ReadListing(run.ListingFile()) })
	for _, dir := range o.dirs {
		if !dir.Time.After(run.End) {
			continue
		}
		for _, name := range listing().Gone(dir.Path) {
			names = append(names, o.nameOf(name))
		}
		_, listed := listing()[dir.Path]
		siblings, parentListed := listing()[path.Dir(dir.Path)]
		if isNew := parentListed && !slices.Contains(siblings, path.Base(dir.Path)); !listed && !isNew {
			names = append(names, path.Join(o.nameOf(dir.Path), "*"))
		}
	}
	return names
}

// goneUnlisted returns the files and patterns that a job names in a folder for which editsAfter gave a star.
// It leaves out the files that are still there.
func goneUnlisted(project *engine.Project, dir string, named engine.Named) (names []string) {
	local := dir
	if !localfs.IsAbs(dir) {
		local = path.Join(project.Tree.Dir, dir)
	}
	for _, name := range named.NamesIn(dir) {
		if strings.ContainsAny(name, "*?") || !localfs.Exists(path.Join(local, name)) {
			names = append(names, path.Join(dir, name))
		}
	}
	return names
}

// editsDuring returns, by job, the files that it reads and that changed after it started, in its run or a later
// one of the batch, while no job that could have written them was running.
func (o *outsideChanges) editsDuring(e *earlierRun, uses []fileUse) map[string][]string {
	edits := map[string][]string{}
	if len(o.duringRuns) == 0 {
		return edits
	}
	w := &writers{outsideChanges: o, flow: e.Flow, uses: uses}
	own := newTimedRun(e.Info)
	for _, use := range uses {
		success, kept := e.kept[use.job]
		if !kept {
			continue
		}
		started := e.Time
		if success.Run == e.ID() {
			started = own.jobs()[use.job].Start
		}
		for match := range o.index.Matches(use.reads()) {
			if change := o.duringRuns[match.Place]; change.Time.After(started) && !w.mayHaveWritten(match) {
				edits[use.job] = append(edits[use.job], o.nameOf(change.Path))
			}
		}
	}
	return edits
}

// writers tells whether a job may have written a file that changed during a run.
type writers struct {
	*outsideChanges
	flow string
	uses []fileUse
	// naming holds the jobs that name each file to write it, by the file's place.
	naming map[int][]string
	known  map[engine.Match]bool
}

func (w *writers) mayHaveWritten(match engine.Match) bool {
	if w.naming == nil {
		w.naming, w.known = map[int][]string{}, map[engine.Match]bool{}
		for _, use := range w.uses {
			for written := range w.index.Matches(use.writes()) {
				w.naming[written.Place] = append(w.naming[written.Place], use.job)
			}
		}
	}
	if _, known := w.known[match]; !known {
		w.known[match] = slices.ContainsFunc(w.duringRuns[match.Place].runs, func(run *timedRun) bool {
			return w.mayHaveWrittenIn(run, match)
		})
	}
	return w.known[match]
}

func (w *writers) mayHaveWrittenIn(run *timedRun, match engine.Match) bool {
	change, naming := w.duringRuns[match.Place], w.naming[match.Place]
	if run.Flow != w.flow {
		// Its jobs are unknown. They may write what the jobs of this flow write, such as a log.
		return len(naming) > 0 || match.ByFolder
	}
	wasRunning := func(id string) bool {
		job := run.jobs()[id]
		return isBetween(change.Time, job.Start, job.End)
	}
	return slices.ContainsFunc(naming, wasRunning) || slices.ContainsFunc(w.uses, func(use fileUse) bool {
		return wasRunning(use.job) && (use.hasEffects || match.ByFolder && use.mayUseUnnamed(w.nameOf(change.Path)))
	})
}
