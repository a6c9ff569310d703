package scenario

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"

	"flowrun/flow"
	"flowrun/internal/config"
	"flowrun/internal/workspace"
	"flowrun/runner"
)

// Result is how a scenario went.
type Result struct {
	Name       string        `json:"name"`
	Flow       string        `json:"flow"`
	Passed     bool          `json:"passed"`
	Mismatches []Mismatch    `json:"mismatches,omitempty"`
	Duration   time.Duration `json:"-"`
}

// Mismatch is one thing that did not go as expected.
type Mismatch struct {
	flow.Pos
	// Subject is what was looked at, such as "status of load".
	Subject  string `json:"subject"`
	Expected string `json:"expected"`
	Actual   string `json:"actual"`
	// Reason is why the job or flow ended as it did.
	Reason string `json:"reason,omitempty"`
}

// Run runs the scenario, and leaves no record. wrap is put around its executor.
func (t *Test) Run(ctx context.Context, options runner.LocalOptions, wrap func(runner.Executor) runner.Executor, observer runner.Observer) (Result, error) {
	start := time.Now()
	request, slots := t.request, 1
	if len(t.Real) > 0 {
		dir, err := os.MkdirTemp("", "flowrun-test-")
		if err != nil {
			return Result{}, err
		}
		defer func() { _ = os.RemoveAll(dir) }()
		request.Dir, request.Root, request.Cluster, slots = dir, filepath.Join(dir, "work"), filepath.Join(dir, "cluster"), 10
		options.Dir = dir
		if err := workspace.Check(t.project.Tree); err != nil {
			return Result{}, err
		}
		if _, err := workspace.Make(t.project.Tree, request.Root, func() error { return context.Cause(ctx) }); err != nil {
			return Result{}, err
		}
	}
	local := runner.NewLocal(options)
	defer local.Close()
	spy := &commandSpy{commands: map[string][]flow.Command{}, next: runner.Stubs{
		Real: local, List: t.stubs, Inventory: runner.Inventory{Path: runner.SearchPath(options.Env)}, Outputs: request.Outputs,
	}}
	summary, err := runner.Run(ctx, t.project.Rules(t.flow, request), wrap(spy), observer, runner.Options{Flow: t.flow.Name, Slots: slots, NoWaits: true})
	if err == nil {
		err = observer.Observe(summary)
	}
	result := Result{Name: t.Name, Flow: t.flow.Name, Mismatches: t.compare(summary, spy.commands), Duration: time.Since(start)}
	result.Passed = len(result.Mismatches) == 0
	return result, err
}

// commandSpy keeps each job's last commands, as the server would run them.
type commandSpy struct {
	next     runner.Executor
	mutex    sync.Mutex
	commands map[string][]flow.Command
}

func (s *commandSpy) Execute(ctx context.Context, task *runner.Task, log *runner.Log) runner.Result {
	watched := *task
	watched.Prepare = func() *runner.Work {
		work := task.Prepare()
		s.mutex.Lock()
		defer s.mutex.Unlock()
		if s.commands[task.Job] = work.Original; work.Original == nil {
			s.commands[task.Job] = work.Commands
		}
		return work
	}
	return s.next.Execute(ctx, &watched, log)
}

func (t *Test) compare(summary runner.Summary, commands map[string][]flow.Command) []Mismatch {
	var mismatches []Mismatch
	if t.Status.Text != "" && t.Status.Text != string(summary.Status) {
		mismatches = append(mismatches, Mismatch{t.Status.Pos, "status of the flow", t.Status.Text, string(summary.Status), summary.Reason})
	}
	for _, expected := range t.Jobs {
		pattern := runner.NewPattern(expected.Job.Text)
		jobs := slices.DeleteFunc(slices.Clone(summary.Jobs), func(job runner.JobResult) bool { return !pattern.Matches(job.ID) })
		if len(jobs) == 0 {
			jobs = []runner.JobResult{{Node: runner.Node{ID: expected.Job.Text}, Status: runner.NotRun, Reason: "its sub-workflow did not start"}}
		}
		for _, job := range jobs {
			mismatches = append(mismatches, compareJob(expected, job, commands[job.ID])...)
		}
	}
	return mismatches
}

func compareJob(expected config.Expectation, job runner.JobResult, commands []flow.Command) []Mismatch {
	var mismatches []Mismatch
	reason := job.Reason
	if reason == "" && job.Status == runner.Succeeded {
		reason = "nothing kept it from running"
		if job.Stubbed {
			reason += ", and its stub succeeded"
		}
	}
	differ := func(subject, want, got string) {
		mismatches = append(mismatches, Mismatch{expected.Job.Pos, fmt.Sprintf("%s of %s", subject, job.ID), want, got, reason})
	}
	if expected.Status != "" && expected.Status != job.Status {
		differ("status", string(expected.Status), string(job.Status))
	}
	if expected.Attempts != nil && *expected.Attempts != job.Attempts {
		differ("attempts", strconv.Itoa(*expected.Attempts), strconv.Itoa(job.Attempts))
	}
	want := make([]flow.Command, len(expected.Commands))
	for i, args := range expected.Commands {
		want[i].Args = args
	}
	if expected.Commands != nil && !slices.EqualFunc(want, commands, func(a, b flow.Command) bool { return slices.Equal(a.Args, b.Args) }) {
		if job.Attempts > 0 {
			reason = ""
		}
		differ("commands", showCommands(want), showCommands(commands))
	}
	return mismatches
}

func showCommands(commands []flow.Command) string {
	if len(commands) == 0 {
		return "none"
	}
	lines := make([]string, len(commands))
	for i, command := range commands {
		lines[i] = command.String()
	}
	return strings.Join(lines, " ; ")
}
