// Package record stores each run in a folder of its own.
package record

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strconv"
	"strings"

	"flowrun/flow"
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

// WorkDir is where the run's copy of the project goes.
func (r Run) WorkDir() string { return filepath.Join(r.Dir, "work") }

// ClusterDir is where the run's stand-in for the cluster goes.
func (r Run) ClusterDir() string { return filepath.Join(r.Dir, "cluster") }

// Written returns the folder with all that the run's jobs left behind, or "" if they left nothing.
func (r Run) Written() string {
	written := ""
	for _, dir := range []string{r.WorkDir(), r.ClusterDir(), filepath.Join(r.Dir, "actions"), filepath.Join(r.Dir, "mail")} {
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

// NewRun makes the next run's folder, private to the user.
func (h Home) NewRun() (Run, error) {
	run, err := h.claimNumber()
	if err != nil {
		return run, fmt.Errorf("cannot make a folder for the run in %s: %w; set FLOWRUN_HOME to a folder that you can write to", h, flow.Cause(err))
	}
	return run, nil
}

// claimNumber needs no lock, because only one of several runs can make a folder. The counter is just a hint.
func (h Home) claimNumber() (Run, error) {
	if err := os.MkdirAll(h.RunsDir(), 0o700); err != nil {
		return Run{}, err
	}
	counter := filepath.Join(h.RunsDir(), "latest")
	hint, _ := os.ReadFile(counter)
	latest, _ := strconv.Atoi(strings.TrimSpace(string(hint)))
	for number := max(latest, 0) + 1; ; number++ {
		run := Run{number, filepath.Join(h.RunsDir(), strconv.Itoa(number))}
		if err := os.Mkdir(run.Dir, 0o700); errors.Is(err, fs.ErrExist) {
			continue
		} else if err != nil {
			return run, err
		}
		return run, os.WriteFile(counter, []byte(run.ID()+"\n"), 0o600)
	}
}
