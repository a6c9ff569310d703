package session

import (
	"slices"
	"sort"
	"sync"
	"time"

	"flowrun/internal/engine"
	"flowrun/internal/record"
	"flowrun/internal/workspace"
	"flowrun/runner/event"
)

// This file tells a user's edit during a run from what the run's jobs wrote.

// changeInRun is a file that changed while runs were in progress.
type changeInRun struct {
	workspace.Change
	// name is that in the project, or else the local path.
	name string
	runs []*timedRun
}

// possibleEdits are the changes that no job of one flow accounts for, in the order of index.
type possibleEdits struct {
	changes []changeInRun
	index   *engine.FileIndex
}

// editsDuring returns, by job, the files that it reads and that changed after it started, in its run or a later
// one of the batch, while no job that could have written them was running.
func (o *outsideChanges) editsDuring(e *earlierRun, uses []engine.FileUse) map[string][]string {
	edits := map[string][]string{}
	if len(o.duringRuns) == 0 {
		return edits
	}
	w := writers{flow: e.Flow, uses: make(map[string]engine.FileUse, len(uses))}
	for _, use := range uses {
		w.uses[use.Job] = use
	}
	// The first run of a flow sorts out most changes for all. The rest may have names that depend on a run's date.
	possible, known := o.possible[e.Flow]
	if !known {
		possible = w.sortOut(o.duringRuns)
		o.possible[e.Flow] = possible
	}
	if len(possible.changes) == 0 {
		return edits
	}
	starts := make(map[string]time.Time, len(e.summary.Jobs))
	for _, job := range e.summary.Jobs {
		starts[job.ID] = job.Start
	}
	for _, use := range uses {
		success, kept := e.kept[use.Job]
		if !kept {
			continue
		}
		started := e.Time
		if success.Run == e.ID() {
			started = starts[use.Job]
		}
		for match := range possible.index.Matches(use.Reads()) {
			if change := possible.changes[match.Place]; change.Time.After(started) && !w.mayHaveMade(change) {
				edits[use.Job] = append(edits[use.Job], change.name)
			}
		}
	}
	return edits
}

// writers are the jobs of one flow, by their ids.
type writers struct {
	flow string
	uses map[string]engine.FileUse
}

func (w writers) sortOut(changes []changeInRun) possibleEdits {
	changes = slices.DeleteFunc(slices.Clone(changes), w.mayHaveMade)
	names := make([]string, len(changes))
	for i, change := range changes {
		names[i] = change.name
	}
	return possibleEdits{changes, engine.NewFileIndex(names)}
}

func (w writers) mayHaveMade(change changeInRun) bool {
	mayWrite := func(job string) bool {
		use, known := w.uses[job]
		return known && (use.HasEffects || use.Unnamed().MayWrite(change.name) || use.Writes().Covers(change.name))
	}
	return slices.ContainsFunc(change.runs, func(run *timedRun) bool {
		return run.Flow != w.flow || slices.ContainsFunc(run.times().runningAt(change.Time), mayWrite)
	})
}

// timedRun is a run, with the times of its jobs once they are needed.
type timedRun struct {
	record.Info
	times func() jobTimes
}

// jobTimes holds the jobs of a run that started. A job that was cut off has no end.
type jobTimes struct {
	byID    map[string]event.JobResult
	byStart []event.JobResult
	// lastEnding holds, for each place in byStart, the place of the job up to there that ended last.
	lastEnding []int
}

func newTimedRun(run record.Info) *timedRun {
	return &timedRun{run, sync.OnceValue(func() jobTimes {
		// Of a damaged journal, the jobs before the damage still count.
		summary, _ := run.NewReplay(record.ReplayOptions{}).Feed(event.Observers{})
		didNoWork := func(job event.JobResult) bool { return job.Start.IsZero() || job.Embeds }
		jobs := slices.DeleteFunc(summary.Jobs, didNoWork)
		slices.SortFunc(jobs, func(a, b event.JobResult) int { return a.Start.Compare(b.Start) })
		t := jobTimes{byID: make(map[string]event.JobResult, len(jobs)), byStart: jobs}
		last := 0
		for i, job := range jobs {
			if job.End.IsZero() || !jobs[last].End.IsZero() && job.End.After(jobs[last].End) {
				last = i
			}
			t.byID[job.ID] = job
			t.lastEnding = append(t.lastEnding, last)
		}
		return t
	})}
}

// runningAt takes the time of a file.
func (t jobTimes) runningAt(at time.Time) (ids []string) {
	isRunning := func(i int) bool { return isBetween(at, t.byStart[i].Start, t.byStart[i].End) }
	started := sort.Search(len(t.byStart), func(i int) bool { return !isBetween(at, t.byStart[i].Start, time.Time{}) })
	for i := started - 1; i >= 0 && isRunning(t.lastEnding[i]); i-- {
		if isRunning(i) {
			ids = append(ids, t.byStart[i].ID)
		}
	}
	return ids
}
