package intercept

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"sync"
	"sync/atomic"
	"time"

	"flowrun/flow"
	"flowrun/flow/diag"
	"flowrun/flow/shell"
	"flowrun/internal/phrase"
	"flowrun/runner"
	"flowrun/runner/event"
	"flowrun/runner/proc"
	"flowrun/runner/stub"
)

// attempt is one attempt of a job. Its calls may come at the same time.
type attempt struct {
	*Executor
	ctx     context.Context
	task    *runner.Task
	log     *runner.Log
	start   time.Time
	jobType string
	// getenv returns a variable that the job inherits.
	getenv func(name string) string
	// originals are the commands as the server has them, or nil if they are the same. next is the one to start.
	commands, originals []flow.Command
	next                int
	// dir is the working directory.
	dir string
	// id is its number in the run, or "" while nothing of it has been intercepted.
	id     string
	output atomic.Pointer[proc.Output]
	ended  atomic.Bool
	// mergedOutput means that stdout and stderr are one pipe.
	mergedOutput atomic.Bool

	mutex sync.Mutex
	// failure fails the job, whatever its script makes of the call.
	failure      *diag.Problem
	failedCalls  []string
	stubbedCalls int
	warned       map[string]bool
	readers      readers
}

// Adapt implements runner.Interceptor.
func (a *attempt) Adapt(command *proc.Command) error {
	if failure := a.failed(); failure != nil {
		return failure
	}
	a.dir = command.Dir
	args := command.Args
	if original := a.original(); original != nil && shell.InlineScript(original) >= 0 && len(original) == len(args) {
		// The copy replaces programs itself, so that their calls are seen.
		args = slices.Clone(args)
		args[shell.InlineScript(original)] = original[shell.InlineScript(original)]
	}
	where := place{dir: command.Dir, path: a.Stubs.Prerequisites.Path}
	if command.DirFirst {
		where.path = append([]string{"."}, where.path...)
	}
	hasScript := !a.isReplaced() && a.startsScript(args, command.DirFirst, where)
	if !hasScript && !a.Stubs.StubsCalls() && len(a.Substitutions.Programs) == 0 {
		return nil
	}
	f, err := a.folder()
	if err != nil {
		return a.fail(diag.Problemf(diag.Pos{}, "cannot set up the stand-ins for its programs: %v", err))
	}
	a.register()
	command.PathFirst = f.standIns
	if hasScript || a.Stubs.Clients {
		command.PathFirst = f.pathFirst()
	}
	if !a.isReplaced() && a.stubbedBehind(f, args[0], where) != "" {
		command.Args = slices.Concat([]string{f.dispatcher(), f.lookPath(args[0], where)}, args[1:])
	} else if hasScript {
		if command.Args, err = a.commandFor(f, args, where); err != nil {
			return err
		}
	}
	command.Env = append(slices.Clip(command.Env), attemptVariable+"="+a.id)
	if hasScript && a.needsPythonHook(command.Args, where) {
		command.Env = append(command.Env, f.withPythonHook(command.Env, a.getenv(pythonPath)))
	}
	a.mergedOutput.Store(command.Stderr == nil)
	for _, stream := range []*func([]byte){&command.Stdout, &command.Stderr} {
		if publish := *stream; publish != nil {
			*stream = func(lines []byte) { publish(f.withOriginals(lines)) }
		}
	}
	started := command.Started
	command.Started = func(output *proc.Output) {
		a.output.Store(output)
		started(output)
	}
	return nil
}

func (a *attempt) register() {
	a.Executor.mutex.Lock()
	defer a.Executor.mutex.Unlock()
	if a.id == "" {
		a.id = strconv.Itoa(len(a.attempts))
		a.attempts = append(a.attempts, a)
	}
}

// original returns the next command as the server has it, or nil if nothing was changed.
func (a *attempt) original() []string {
	if a.next < len(a.originals) && len(a.originals[a.next].Args) > 0 {
		return a.originals[a.next].Args
	}
	return nil
}

// isReplaced reports whether programs: has put another in place of the next command's own.
func (a *attempt) isReplaced() bool {
	original := a.original()
	return original != nil && a.Substitutions.Replacement(original[0]) != nil && !shell.IsInterpreter(original[0])
}

// Ended implements runner.Interceptor.
func (a *attempt) Ended(err error) {
	if exit, ran := errors.AsType[*proc.ExitError](err); a.isReplaced() && (ran || err == nil) {
		made := stub.CallOf(a.original(), func(name string) string { return a.readSQL(name, "") })
		if ran {
			made.Exit = exit.Code
		}
		a.log.Call(made)
	}
	a.next++
}

// fail is always flowrun's own decision, where the server would go by the script's exit code.
func (a *attempt) fail(problem *diag.Problem) error {
	a.mutex.Lock()
	defer a.mutex.Unlock()
	a.failure = cmp.Or(a.failure, problem.WithLocalCause())
	return problem
}

func (a *attempt) failed() *diag.Problem {
	a.mutex.Lock()
	defer a.mutex.Unlock()
	return a.failure
}

// catchUp puts what follows after the lines that the job has printed. It reports whether the job is still running.
func (a *attempt) catchUp() bool {
	if output := a.output.Load(); output != nil {
		output.CatchUp()
	}
	return !a.ended.Load()
}

// record publishes a call. isAnswer means that its exit code is what was asked for, as with a test.
func (a *attempt) record(made event.Call, isAnswer bool) {
	if !a.catchUp() {
		return
	}
	a.log.Call(made)
	a.mutex.Lock()
	defer a.mutex.Unlock()
	if made.Stubbed {
		a.stubbedCalls++
	}
	if made.Exit != 0 && !isAnswer {
		failure := fmt.Sprintf("%s failed with exit code %d", made.Program, made.Exit)
		if !slices.Contains(a.failedCalls, failure) {
			a.failedCalls = append(a.failedCalls, failure)
		}
	}
}

// warn says each thing once.
func (a *attempt) warn(text, help string) {
	a.mutex.Lock()
	repeated := a.warned[text]
	if a.warned == nil {
		a.warned = map[string]bool{}
	}
	a.warned[text] = true
	a.mutex.Unlock()
	if !repeated && a.catchUp() {
		a.log.Note(event.Warning, text, help)
	}
}

func (a *attempt) finish(result runner.Result) runner.Result {
	a.ended.Store(true)
	a.mutex.Lock()
	defer a.mutex.Unlock()
	result.StubbedCalls = a.stubbedCalls
	switch {
	case a.failure != nil:
		result.Problem = a.failure
	case result.Problem == nil && len(a.failedCalls) > 0:
		result.Reason = "the script went on after " + phrase.List(a.failedCalls, 3)
		result.Help = "the server counts that as a success too; to stop at such a failure, exit there or use set -e"
	}
	return result
}
