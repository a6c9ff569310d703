package azkaban

import (
	"io"
	"maps"
	"slices"
	"strings"
	"testing"
	"time"

	"pgregory.net/rapid"

	"flowrun/flow"
	"flowrun/flow/azkaban"
	"flowrun/flow/azkaban/load"
	"flowrun/flow/diag"
	"flowrun/flow/props"
	"flowrun/runner"
	"flowrun/runner/event"
)

// loadFlow reads the nodes of a Flow 2.0 file, each a YAML mapping.
func loadFlow(t rapid.TB, nodes ...string) *azkaban.Flow {
	t.Helper()
	files := map[string]string{
		"main.flow": "nodes: [" + strings.Join(nodes, ",\n  ") + "]\n",
		"p.project": "azkaban-flow-version: 2.0\n",
	}
	open := func(path string) (io.ReadCloser, error) { return io.NopCloser(strings.NewReader(files[path])), nil }
	tree := &flow.Tree{Name: "p", Open: open}
	for _, path := range slices.Sorted(maps.Keys(files)) {
		tree.Files = append(tree.Files, flow.File{Path: path, Size: int64(len(files[path]))})
	}
	project, found := load.Project(tree, azkaban.Server{})
	project.Findings = found.Sorted()
	if !project.Runnable() || len(project.Flows) != 1 {
		t.Fatalf("cannot run %s: %+v", files["main.flow"], project.Findings)
	}
	return project.Flow(project.Flows[0])
}

func failure() runner.Result { return runner.Result{Problem: &diag.Problem{Message: "exit status 1"}} }

// example drives a scheduler by hand, and keeps the last change of each node.
type example struct {
	*testing.T
	scheduler *Scheduler
	decisions runner.Decisions
	last      map[string]event.Change
}

func start(t *testing.T, settings Settings, nodes ...string) *example {
	t.Helper()
	e := &example{T: t, scheduler: NewScheduler(loadFlow(t, nodes...), settings), last: map[string]event.Change{}}
	e.record(e.scheduler.Start())
	return e
}

func (e *example) record(decisions runner.Decisions) {
	e.decisions = decisions
	for _, ev := range decisions.Events {
		if change, ok := ev.(event.Change); ok {
			e.last[change.Job] = change
		}
	}
}

func (e *example) end(job string, result runner.Result) { e.record(e.scheduler.Ended(job, result)) }

func (e *example) want(job string, status event.Status, cause, reason string) {
	e.Helper()
	if got := e.last[job]; got.Status != status || got.Cause != cause || !strings.Contains(got.Reason, reason) {
		e.Errorf("%s is %s because of %q: %s\nwant %s because of %q: %s",
			job, got.Status, got.Cause, got.Reason, status, cause, reason)
	}
}

func (e *example) wantKill(jobs ...string) {
	e.Helper()
	if !slices.Equal(e.decisions.Kill, jobs) {
		e.Errorf("kills %q, want %q", e.decisions.Kill, jobs)
	}
}

// wantOutcome needs only a part of the reason.
func (e *example) wantOutcome(want event.Outcome) {
	e.Helper()
	got := e.scheduler.Outcome()
	sameEnd := got.Status == want.Status && got.OK == want.OK && got.Cause == want.Cause
	if !sameEnd || !strings.Contains(got.Reason, want.Reason) {
		e.Errorf("the outcome is %+v, want %+v", got, want)
	}
}

func TestAFailureIsTheCauseOfEverythingBelowIt(t *testing.T) {
	e := start(t, Settings{OnFailure: azkaban.FinishPossible},
		`{name: a, type: noop}`, `{name: b, type: noop, dependsOn: [a]}`, `{name: c, type: noop, dependsOn: [b]}`)
	e.end("a", failure())
	e.want("a", event.Failed, "", "exit status 1")
	e.want("b", event.Cancelled, "a", "a failed")
	e.want("c", event.Cancelled, "a", "a failed")
	e.wantOutcome(event.Outcome{Status: event.Failed, Cause: "a", Reason: "a failed"})
}

func TestAHandlerBesideAPlainChildIsToldWhyItCannotRun(t *testing.T) {
	e := start(t, Settings{OnFailure: azkaban.FinishRunning},
		`{name: a, type: noop}`, `{name: b, type: noop, dependsOn: [a]}`,
		`{name: alert, type: noop, dependsOn: [a], condition: one_failed}`)
	e.end("a", failure())
	e.want("alert", event.Cancelled, "a",
		"finish-running; a failure counts unless every child of that job has a macro such as one_failed")
}

func TestAHandledFailureSucceedsAndSaysWhy(t *testing.T) {
	e := start(t, Settings{OnFailure: azkaban.CancelAll},
		`{name: a, type: noop}`, `{name: alert, type: noop, dependsOn: [a], condition: one_failed}`)
	e.end("a", failure())
	e.wantKill()
	e.end("alert", runner.Result{})
	e.wantOutcome(event.Outcome{
		Status: event.Succeeded, OK: true, Cause: "a", Reason: "a failed, but the server does not count",
	})
}

func TestABranchNotTakenEndsKilledButIsNoFailure(t *testing.T) {
	e := start(t, Settings{OnFailure: azkaban.FinishRunning},
		`{name: a, type: noop}`, `{name: alert, type: noop, dependsOn: [a], condition: one_failed}`,
		`{name: page, type: noop, dependsOn: [alert]}`)
	e.end("a", runner.Result{})
	e.want("alert", event.Cancelled, "", "one_failed is false: a succeeded")
	e.want("page", event.Cancelled, "alert", "the branch at alert was not taken")
	e.wantOutcome(event.Outcome{Status: event.Killed, OK: true, Reason: "nothing failed"})
}

func TestAJoinBlamesAFailureBeforeABranchNotTaken(t *testing.T) {
	e := start(t, Settings{OnFailure: azkaban.FinishPossible},
		`{name: a, type: noop, condition: one_failed}`, `{name: b, type: noop}`,
		`{name: join, type: noop, dependsOn: [a, b]}`)
	e.want("a", event.Cancelled, "", "is never true for a job without parents")
	e.end("b", failure())
	e.want("join", event.Cancelled, "b", "b failed")
}

func TestAConditionOnAMissingValueIsNotJustABranchNotTaken(t *testing.T) {
	e := start(t, Settings{OnFailure: azkaban.FinishRunning},
		`{name: a, type: noop}`, `{name: b, type: noop, dependsOn: [a], condition: "${a:row} == 1"}`)
	e.end("a", runner.Result{Output: props.NewLayer("a", []props.Entry{{Key: "rows", Value: "1"}})})
	e.want("b", event.Cancelled, "", `a did not output "row", only rows`)
	e.wantOutcome(event.Outcome{Status: event.Killed, Cause: "b", Reason: "never output"})
}

func TestABranchNotTakenIsQuotedWithoutItsDetails(t *testing.T) {
	e := start(t, Settings{OnFailure: azkaban.FinishRunning},
		`{name: a, type: noop}`,
		`{name: b, type: noop, dependsOn: [a], condition: "${a:state} == 'ok' && ${a:rows} == 1"}`,
		`{name: c, type: noop, dependsOn: [b]}`)
	e.end("a", runner.Result{Output: props.NewLayer("a", []props.Entry{{Key: "state", Value: "late; retry"}})})
	e.want("b", event.Cancelled, "", `; a did not output "rows"`)
	e.want("c", event.Cancelled, "b", "not taken (${a:state} == 'ok' && ${a:rows} == 1, here 'late; retry' == 'ok' &&")
	if reason := e.last["c"].Reason; strings.Contains(reason, "did not output") {
		t.Errorf("the reason of c has the details too: %s", reason)
	}
}

func TestCancelAllBlamesTheFailureForWhatItKills(t *testing.T) {
	e := start(t, Settings{OnFailure: azkaban.CancelAll},
		`{name: a, type: noop}`, `{name: b, type: noop}`,
		`{name: c, type: noop, dependsOn: [b], condition: all_done}`)
	e.end("a", failure())
	e.wantKill("b")
	e.end("b", runner.Result{Killed: true})
	e.want("b", event.Killed, "a", "a failed, and the failure action is cancel-all")
	e.want("c", event.Cancelled, "a", "cancel-all")
	e.wantOutcome(event.Outcome{Status: event.Killed, Cause: "a", Reason: "cancel-all"})
}

func TestARetryWaitsItsBackoffAndIsDroppedOnceTheRunIsFailing(t *testing.T) {
	e := start(t, Settings{OnFailure: azkaban.FinishRunning},
		`{name: a, type: noop, config: {retries: 2, retry.backoff: 1500}}`, `{name: b, type: noop}`)
	e.end("a", failure())
	e.want("a", event.Queued, "", "exit status 1; retry 1 of 2")
	if tasks := e.decisions.Tasks; len(tasks) != 1 || tasks[0].Delay != 1500*time.Millisecond {
		t.Errorf("got %+v, want one task with a delay of 1.5s", tasks)
	}
	e.end("b", failure())
	e.end("a", failure())
	e.want("a", event.Cancelled, "b", "exit status 1; not retried, as b failed")
}

func TestAFailureInAnEmbeddedFlowIsTheCauseOutsideIt(t *testing.T) {
	e := start(t, Settings{OnFailure: azkaban.FinishPossible},
		`{name: sub, type: flow, nodes: [{name: a, type: noop}]}`, `{name: b, type: noop, dependsOn: [sub]}`)
	e.end("sub:a", failure())
	e.want("sub", event.Failed, "sub:a", "sub:a failed")
	e.want("b", event.Cancelled, "sub:a", "sub:a failed")
}

func TestRetriesThatAreNoNumberAbortTheRunAtTheFirstFailure(t *testing.T) {
	e := start(t, Settings{OnFailure: azkaban.FinishPossible},
		`{name: a, type: noop, config: {retries: many}}`, `{name: b, type: noop}`,
		`{name: c, type: noop, dependsOn: [b]}`)
	e.end("a", failure())
	e.wantKill("b")
	e.end("b", runner.Result{Killed: true})
	e.want("b", event.Killed, "", "the run was aborted")
	if change, decided := e.last["c"]; decided {
		t.Errorf("got %+v, want c left as it was", change)
	}
	e.wantOutcome(event.Outcome{Status: event.Failed, Cause: "a", Reason: `retries is "many"`})
}

func TestAStopKeepsItsFirstReasonAndStillSkipsDisabledJobs(t *testing.T) {
	e := start(t, Settings{OnFailure: azkaban.FinishRunning, Disabled: map[string]bool{"b": true}},
		`{name: a, type: noop}`, `{name: b, type: noop, dependsOn: [a]}`, `{name: c, type: noop, dependsOn: [b]}`)
	e.scheduler.Stop("interrupted")
	e.scheduler.Stop("too late")
	e.end("a", runner.Result{Killed: true})
	e.want("b", event.Skipped, "", "left out")
	e.want("c", event.Cancelled, "", "interrupted")
	e.wantOutcome(event.Outcome{Status: event.Killed, Reason: "interrupted"})
}
