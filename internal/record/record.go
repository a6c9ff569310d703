// Package record stores each run in a folder of its own.
package record

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strconv"

	"flowrun/internal/localfs"
)

// Home is the folder that holds all runs.
type Home string

// FindHome returns $FLOWRUN_HOME, or else flowrun in the XDG state folder.
func FindHome(getenv func(string) string) (Home, error) {
	dir := getenv("FLOWRUN_HOME")
	if state := getenv("XDG_STATE_HOME"); dir == "" && filepath.IsAbs(state) {
		dir = filepath.Join(state, "flowrun")
	}
	if home := getenv("HOME"); dir == "" && home != "" {
		dir = filepath.Join(home, ".local", "state", "flowrun")
	}
	if dir == "" {
		return "", errors.New("there is no folder to keep runs in: set FLOWRUN_HOME")
	}
	dir, err := filepath.Abs(dir)
	return Home(dir), err
}

// RunsDir is the folder whose subfolders are the runs.
func (h Home) RunsDir() string { return filepath.Join(string(h), "runs") }

// Run is the folder of one run.
type Run struct {
	// Number counts the runs of a Home from 1.
	Number int
	Dir    string
}

// ID is how users name the run.
func (r Run) ID() string { return strconv.Itoa(r.Number) }

// Home is the one that holds the run.
func (r Run) Home() Home { return Home(filepath.Dir(filepath.Dir(r.Dir))) }

// WorkDir is where the run's copy of the project goes.
func (r Run) WorkDir() string { return filepath.Join(r.Dir, "work") }

// ListingFile says which files the mapped folders held when the command that made the run ended.
func (r Run) ListingFile() string { return filepath.Join(r.Dir, "folders.json") }

// ClusterDir is where the run's stand-in for the cluster goes.
func (r Run) ClusterDir() string { return filepath.Join(r.Dir, "cluster") }

// OutputDir returns the folder with all that the run's jobs left behind, or "" if they left nothing.
func (r Run) OutputDir() string {
	written := ""
	dirs := []string{r.WorkDir(), r.ClusterDir()}
	for _, name := range []string{"actions", "mail", localfs.TrashDir} {
		dirs = append(dirs, filepath.Join(r.Dir, name))
	}
	for _, dir := range dirs {
		if entries, _ := os.ReadDir(dir); len(entries) == 0 {
			continue
		}
		if written != "" {
			return r.Dir
		}
		written = dir
	}
	return written
}

// IDs returns those of runs.
func IDs(runs []Run) []string {
	ids := make([]string, len(runs))
	for i, run := range runs {
		ids[i] = run.ID()
	}
	return ids
}

func (h Home) numbered(number int) Run {
	return Run{number, filepath.Join(h.RunsDir(), strconv.Itoa(number))}
}

// NewRun makes the next run's folder, private to the user, and starts its journal.
func (h Home) NewRun(origin Origin) (Run, *Journal, error) {
	explain := func(err error) error {
		const help = "set FLOWRUN_HOME to a folder that you can write to"
		return fmt.Errorf("cannot make a folder for the run in %s: %w; %s", h, localfs.Cause(err), help)
	}
	if err := os.MkdirAll(h.RunsDir(), 0o700); err != nil {
		return Run{}, nil, explain(err)
	}
	dir, err := os.Open(h.RunsDir())
	if err != nil {
		return Run{}, nil, explain(err)
	}
	defer dir.Close()
	lock(dir)
	run, err := h.claimNumber(dir)
	if err != nil {
		return run, nil, explain(err)
	}
	journal, err := run.newJournal(origin)
	if err != nil {
		_ = os.RemoveAll(run.Dir)
	}
	return run, journal, err
}

// claimNumber keeps a counter, so that the number of a run that was removed is not used again.
func (h Home) claimNumber(dir *os.File) (Run, error) {
	counter, err := os.OpenFile(filepath.Join(h.RunsDir(), "latest"), os.O_RDWR|os.O_CREATE, 0o600)
	if err != nil {
		return Run{}, err
	}
	defer counter.Close()
	var latest int
	if _, err := fmt.Fscan(counter, &latest); err != nil {
		if runs, _ := h.list(dir); len(runs) > 0 {
			latest = runs[0].Number
		}
	}
	for number := max(latest, 0) + 1; ; number++ {
		run := h.numbered(number)
		// Numbers only grow, so the new one overwrites all of the old.
		if _, err := counter.WriteAt([]byte(run.ID()+"\n"), 0); err != nil {
			return run, err
		}
		if err := os.Mkdir(run.Dir, 0o700); !errors.Is(err, fs.ErrExist) {
			return run, err
		}
	}
}
