// Package proc starts, watches and stops the processes of a run.
package proc

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"syscall"
	"time"

	"flowrun/internal/localfs"
)

// Supervisor starts the processes of one run, and sees to it that none outlives the run.
type Supervisor struct {
	breakAt func(line []byte) int
	env     []string
	path    []string
	// stdin is the null device. If stdinErr says why it could not be opened, no job can start.
	stdin    *os.File
	stdinErr error
	groups   *groups
	// buffers recycles the space in which output is cut into lines.
	buffers sync.Pool
	// sparePipe is for the next process.
	sparePipe atomic.Pointer[[2]int]
	files     filePool
}

// Options describe the machine that jobs see, and how they are stopped.
type Options struct {
	// Env is the environment that stands for the server's.
	Env []string
	// Dir is a folder that only this run has.
	Dir string
	// Lock, if not nil, stays open until the jobs are dead, even if flowrun is killed.
	Lock *os.File
	// Grace is the time between SIGTERM and SIGKILL. Closing Force cuts it short.
	Grace time.Duration
	Force <-chan struct{}
	// BreakAt, if not nil, chooses where a line of more than MaxLineSize is broken, at or before that limit.
	BreakAt func(line []byte) int
}

// NewSupervisor returns one that must be closed.
func NewSupervisor(options Options) *Supervisor {
	s := &Supervisor{
		env:     mergeEnv(options.Env, []string{runMark(options.Dir)}),
		path:    SearchPath(options.Env),
		groups:  newGroups(options),
		files:   filePool{runDir: options.Dir},
		breakAt: options.BreakAt,
	}
	s.stdin, s.stdinErr = os.Open(os.DevNull)
	return s
}

// Close stops what jobs left running in the background, and returns those jobs.
// "" stands for processes that had left their job's group.
func (s *Supervisor) Close() []string {
	_ = s.stdin.Close()
	s.closeSparePipe()
	defer s.files.close()
	return s.groups.stopLeftovers()
}

// CleanUp does for the run in a folder, which was cut off, what Close would have done.
// Files that it cannot remove go with the run, or when the machine restarts.
func CleanUp(runDir string) {
	killSurvivors(runDir)
	_ = os.RemoveAll(memoryDir(runDir))
	_ = os.RemoveAll(diskDir(runDir))
}

// runKey follows from a run's folder, by whichever path that is reached, so that CleanUp can find what the run left.
func runKey(dir string) string {
	return fmt.Sprintf("%.12x", sha256.Sum256([]byte(localfs.RealPath(dir))))
}

// runMark is the variable by which a run's processes are known, even those that have left their job's group.
func runMark(dir string) string { return "FLOWRUN_RUN=" + runKey(dir) }

// Command is a process to run. Its standard input is empty.
type Command struct {
	// Job is the id by which Close names what the process left running.
	Job  string
	Args []string
	Dir  string
	// Env adds NAME=value pairs to the environment. Of two with one name, the later wins.
	Env []string
	// DirFirst puts the working directory at the front of PATH.
	DirFirst bool
	// PathFirst, if set, goes in front of the PATH that the process gets. The program itself is not looked up there.
	PathFirst string
	// Started is called once the start has been tried, and before any output. After a failure it gets nil.
	Started func(*Output)
	// Stdout and Stderr get whole lines, each from a goroutine of its own. If Stderr is nil, Stdout gets both streams.
	Stdout, Stderr func(lines []byte)
	// SlowToStop is called if the process outlasts SIGTERM, with the time left until SIGKILL. It must not block.
	SlowToStop func(left time.Duration)
}

// StartError means that a command could not be started.
type StartError struct {
	Program string
	Err     error
}

func (e *StartError) Error() string {
	switch {
	case errors.Is(e.Err, fs.ErrNotExist) && !strings.Contains(e.Program, "/"):
		return fmt.Sprintf("cannot start %q: no such program in PATH", e.Program)
	case errors.Is(e.Err, syscall.EINVAL):
		return fmt.Sprintf("cannot start %q: an argument or variable contains a NUL character", e.Program)
	}
	return fmt.Sprintf("cannot start %q: %v", e.Program, localfs.Cause(e.Err))
}

func (e *StartError) Unwrap() error { return e.Err }

// ExitError means that a command ran and failed.
type ExitError struct {
	// Code is -1 if a signal ended it.
	Code  int
	state string
}

func (e *ExitError) Error() string { return e.state }

func mergeEnv(base, added []string) []string {
	last := make(map[string]int, len(added))
	for i, pair := range added {
		name, _, _ := strings.Cut(pair, "=")
		last[name] = len(base) + i
	}
	env := slices.Concat(base, added)
	kept := env[:0]
	for i, pair := range env {
		name, _, _ := strings.Cut(pair, "=")
		if winner, overridden := last[name]; !overridden || winner == i {
			kept = append(kept, pair)
		}
	}
	return kept
}

// Getenv returns a variable of the environment that every process gets.
func (s *Supervisor) Getenv(name string) string {
	value, _ := LookupEnv(s.env, name)
	return value
}
