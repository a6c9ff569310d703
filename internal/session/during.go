package session

import (
	"slices"

	"flowrun/internal/engine"
)

// This file tells a user's edit during a run from what the run's jobs wrote.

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
		return wasRunning(use.job) && (use.hasEffects || use.unnamed().MayWrite(w.nameOf(change.Path)))
	})
}
