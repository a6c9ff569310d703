package session

import (
	"os"
	"path"
	"slices"
	"time"

	"flowrun/internal/engine"
	"flowrun/internal/localfs"
	"flowrun/internal/pack"
	"flowrun/internal/record"
	"flowrun/internal/workspace"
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

// saveListing lists the folders once, after the last of runs, so that a batch does not pay for it with each date.
// It is best effort: without a listing, a retry runs each job that may have read a deleted file.
func (l *Local) saveListing(runs []record.Run) {
	if len(runs) == 0 {
		return
	}
	folders := outsideFolders(l.Project, l.Flags.InPlace, runs[0].Home())
	if len(folders.Roots) == 0 || folders.SaveListing(runs[0].ListingFile()) != nil {
		return
	}
	for _, run := range runs[1:] {
		_ = os.Link(runs[0].ListingFile(), run.ListingFile())
	}
}

// outsideChanges are those since the first run of a batch started.
type outsideChanges struct {
	folders      workspace.Folders
	missingRoots []string
	// listing is the one that was read last.
	listing     workspace.Listing
	listingFile os.FileInfo
	// nameOf gives a file of the project by its name there, and any other by its local path.
	nameOf func(local string) string
	// files and dirs changed while no run was in progress.
	files, dirs []workspace.Change
	// duringRuns are the other files. possible holds those of them that may be edits, by flow.
	duringRuns []changeInRun
	possible   map[string]possibleEdits
}

// isBetween reports whether a file's time lies between two of the real clock. A zero end has yet to come.
func isBetween(at, start, end time.Time) bool {
	return !start.IsZero() && at.After(start.Add(-tick)) && (end.IsZero() || !at.After(end))
}

func (r *Retry) changesOutside(project *engine.Project) *outsideChanges {
	folders := outsideFolders(project, r.named.request.InPlace, r.named.Home())
	o := &outsideChanges{folders: folders, possible: map[string]possibleEdits{}, nameOf: func(local string) string {
		if name, inside := localfs.Relative(local, project.Tree.Dir); inside {
			return name
		}
		return local
	}}
	o.missingRoots = slices.DeleteFunc(slices.Clone(folders.Roots), localfs.Exists)
	runs := make([]*timedRun, len(r.runs))
	since := r.named.Time
	for i, run := range r.runs {
		runs[i] = newTimedRun(run)
		if run.Time.Before(since) {
			since = run.Time
		}
	}
	for _, change := range folders.ChangedSince(since) {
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
			o.duringRuns = append(o.duringRuns, changeInRun{change, o.nameOf(change.Path), during})
		}
	}
	return o
}

// editsAfter returns the files that have come, gone or changed since a run ended.
// For a folder that the run did not list, a star stands for any file in it.
func (o *outsideChanges) editsAfter(run record.Info) (names []string) {
	for _, file := range o.files {
		if file.Time.After(run.End) {
			names = append(names, o.nameOf(file.Path))
		}
	}
	if len(o.dirs)+len(o.missingRoots) == 0 {
		return names
	}
	listing := o.listingOf(run.Run)
	var local []string
	for _, root := range o.missingRoots {
		if _, listed := listing[root]; listed {
			local = append(local, listing.Gone(root)...)
		}
	}
	for _, dir := range o.dirs {
		if dir.Time.After(run.End) {
			files, known := o.folders.Compare(listing, dir.Path)
			if !known {
				files = []string{path.Join(dir.Path, "*")}
			}
			local = append(local, files...)
		}
	}
	for _, name := range local {
		names = append(names, o.nameOf(name))
	}
	return names
}

// listingOf reads a file only once for the runs in a row that share it.
func (o *outsideChanges) listingOf(run record.Run) workspace.Listing {
	// Without the file, the listing is empty.
	info, _ := os.Stat(run.ListingFile())
	if !os.SameFile(info, o.listingFile) {
		o.listing = workspace.ReadListing(run.ListingFile())
		o.listingFile = info
	}
	return o.listing
}
