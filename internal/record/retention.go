package record

import (
	"cmp"
	"os"
	"slices"
	"time"

	"flowrun/internal/localfs"
)

// Retention says which runs are old.
type Retention struct {
	// Keep is how many of the newest stay, whatever their age.
	Keep int
	// Before, if set, also keeps the runs that ended at that time or later.
	Before time.Time
}

// CleanupPlan is what a Retention makes of the runs.
type CleanupPlan struct {
	Old []Run
	// Active and Shared would be old too, but are in progress, or hold the stand-in cluster of a run that stays.
	Active, Shared []Run
	// WithOutput are those of Old in which jobs left files. Whoever removes them sets it.
	WithOutput []Run
	// Kept counts all that stay.
	Kept int
}

// Classify takes the runs newest first, as a run shares only the cluster of an older one.
// A batch counts as one run, and stays or goes whole.
func (r Retention) Classify(runs []Run) CleanupPlan {
	var c CleanupPlan
	needed := map[string]bool{}
	isActive := func(info Info) bool { return info.Active }
	isRecent := func(info Info) bool { return !r.Before.IsZero() && !info.End.Before(r.Before) }
	isNeeded := func(info Info) bool { return needed[info.ID()] && localfs.Exists(info.ClusterDir()) }
	for i, batch := range inBatches(runs) {
		active, shared := slices.IndexFunc(batch, isActive), slices.IndexFunc(batch, isNeeded)
		switch {
		case i < r.Keep || slices.ContainsFunc(batch, isRecent):
		case active >= 0:
			c.Active = append(c.Active, batch[active].Run)
		case shared >= 0:
			c.Shared = append(c.Shared, batch[shared].Run)
		default:
			for _, info := range batch {
				c.Old = append(c.Old, info.Run)
			}
			continue
		}
		for _, info := range batch {
			needed[info.ClusterOf] = true
		}
		c.Kept += len(batch)
	}
	slices.SortFunc(c.Old, func(a, b Run) int { return a.Number - b.Number })
	return c
}

// inBatches groups runs, and keeps their order. A run that is in no batch is a group of its own.
func inBatches(runs []Run) (batches [][]Info) {
	places := map[string]int{}
	for _, run := range runs {
		info := run.Info()
		if stat, err := os.Lstat(run.Dir); info.Err != nil && err == nil {
			info.End = stat.ModTime()
		}
		key := cmp.Or(info.Batch, run.ID())
		place, known := places[key]
		if !known {
			place = len(batches)
			places[key] = place
			batches = append(batches, nil)
		}
		batches[place] = append(batches[place], info)
	}
	return batches
}
