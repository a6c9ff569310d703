// Package intercept makes stubs, programs and paths hold inside the scripts that jobs run.
//
// It catches a call in two ways. Small stand-ins come first in PATH, for a program that is started by its bare name
// from any language. And a shell runs a private copy of each script, in which other commands start with a dispatcher.
// While any program is stubbed, Python starts its commands with the dispatcher too.
// The stand-ins and the dispatcher are the same shell script. It sends its arguments to flowrun through a named pipe,
// and runs the line that it gets back.
// Every decision is therefore made here, on a call's final arguments.
package intercept

import (
	"context"
	"fmt"
	"path/filepath"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"flowrun/flow"
	"flowrun/runner"
	"flowrun/runner/cluster"
	"flowrun/runner/gnudate"
	"flowrun/runner/stub"
)

// Settings describe one run.
type Settings struct {
	Stubs         stub.Executor
	Substitutions flow.Substitutions
	Cluster       cluster.Cluster
	// Clock is what date is to show as a job starts. If it is zero, date is left alone.
	Clock time.Time
	User  string
	// Dir is a folder that only this run has.
	Dir string
}

// Executor runs jobs with Next, and intercepts what they start. It must be closed after the last process has ended.
type Executor struct {
	Settings
	Next  runner.Executor
	paths paths

	// folder is made when the first job needs it, which sets started.
	folder  func() (*folder, error)
	started atomic.Bool
	// These look once for GNU date, and for the stubbed programs that this machine has.
	gnuDate   func() (string, error)
	installed func() map[int64][]string

	mutex sync.Mutex
	// attempts are numbered by their place here, which is how their stand-ins name them.
	attempts []*attempt
	// binaries are the programs outside the run that were found to be no scripts.
	binaries map[string]bool
}

// New returns an executor in front of next. Its files are made only when a job needs them.
func New(settings Settings, next runner.Executor) *Executor {
	e := &Executor{Settings: settings, Next: next, paths: newPaths(settings), binaries: map[string]bool{}}
	e.folder = sync.OnceValues(func() (*folder, error) {
		e.started.Store(true)
		dir := filepath.Join(e.Dir, FolderName)
		return openFolder(dir, e.standIns(), e.paths.aliases.All, e.Stubs.StubsCalls(), e.serve)
	})
	e.gnuDate = sync.OnceValues(func() (string, error) { return gnudate.Find(e.Stubs.Prerequisites.Path) })
	e.installed = sync.OnceValue(e.installedStubbed)
	return e
}

// Close removes the stand-ins and the copies, which may hold passwords.
func (e *Executor) Close() {
	if !e.started.Load() {
		return
	}
	if f, err := e.folder(); err == nil {
		f.close()
	}
}

// standIns lists the bare names that lead to flowrun even from inside a real client.
func (e *Executor) standIns() []string {
	names := e.Stubs.ProgramNames()
	names = append(names, linksTo(names, e.Stubs.Prerequisites.Path)...)
	for _, program := range e.Substitutions.Programs {
		if !strings.Contains(program.From, "/") {
			names = append(names, program.From)
		}
	}
	if !e.Clock.IsZero() {
		names = append(names, "date")
	}
	return names
}

// Execute implements runner.Executor.
func (e *Executor) Execute(ctx context.Context, task *runner.Task, log *runner.Log) runner.Result {
	work := *task.Prepare()
	perform := work.Perform
	work.Perform = func(ctx context.Context, host *runner.Host) runner.Result {
		a := &attempt{Executor: e, ctx: ctx, task: task, log: log, start: time.Now(), jobType: work.Type}
		a.commands, a.originals = work.Commands, work.Original
		a.getenv = host.Getenv
		host.Interceptor = a
		return a.finish(perform(ctx, host))
	}
	return e.Next.Execute(ctx, task.WithWork(&work), log)
}

// serve answers one call of a stand-in.
func (e *Executor) serve(c *call) {
	e.mutex.Lock()
	var a *attempt
	if number, err := strconv.Atoi(c.attempt); err == nil && number >= 0 && number < len(e.attempts) {
		a = e.attempts[number]
	} else {
		a = e.onlyRunning()
	}
	e.mutex.Unlock()
	if a == nil {
		const message = "flowrun: cannot tell which job started %s, as %s is unset\n"
		c.exit(cannotStart, "", fmt.Sprintf(message, c.args[0], attemptVariable))
		return
	}
	a.answer(c)
}

// onlyRunning is the attempt for a call whose environment was emptied on the way, or nil if there is a doubt.
func (e *Executor) onlyRunning() (only *attempt) {
	for _, a := range e.attempts {
		if a.ended.Load() {
			continue
		}
		if only != nil {
			return nil
		}
		only = a
	}
	return only
}
