package scenario

import (
	"slices"
	"strconv"
	"strings"

	"flowrun/flow"
	"flowrun/flow/diag"
	"flowrun/internal/config"
	"flowrun/runner/event"
)

// Mismatch is one thing that did not go as expected.
type Mismatch struct {
	diag.Pos
	// Subject is what was looked at, such as "status of load".
	Subject  string `json:"subject"`
	Expected string `json:"expected"`
	Actual   string `json:"actual"`
	// Nearest is the part of a call that comes closest to what was expected.
	Nearest string `json:"nearest,omitempty"`
	// Reason is why the job or flow ended as it did.
	Reason string `json:"reason,omitempty"`
}

func (t *Test) compare(summary event.Summary, commands map[string][]flow.Command, seen *watcher) []Mismatch {
	var mismatches []Mismatch
	if t.Status.Text != "" && t.Status.Text != string(summary.Status) {
		mismatches = append(mismatches, Mismatch{
			Pos: t.Status.Pos, Subject: "status of the flow",
			Expected: t.Status.Text, Actual: string(summary.Status), Reason: summary.Reason,
		})
	}
	results := seen.results(summary)
	for i, expected := range seen.expectations {
		for _, job := range results[i] {
			mismatches = append(mismatches, compareJob(expected.Expectation, job, commands[job.ID])...)
			mismatches = append(mismatches, seen.mismatches(i, job)...)
		}
	}
	if len(mismatches) == 0 {
		return t.localFailures(summary)
	}
	return mismatches
}

// localFailures keeps a scenario that expects a failure from passing by one that the server would not have.
func (t *Test) localFailures(summary event.Summary) (mismatches []Mismatch) {
	for _, job := range summary.Jobs {
		if job.LocalFailure {
			mismatches = append(mismatches, Mismatch{
				Pos: t.Pos, Subject: "run of " + job.ID,
				Expected: "it runs, or is stubbed", Actual: "it cannot run on this machine", Reason: job.Reason,
			})
		}
	}
	return mismatches
}

// results lists the jobs of each expectation.
// It makes up a result if the run has none, as the jobs of a sub-workflow join it only when that starts.
func (w *watcher) results(summary event.Summary) [][]event.JobResult {
	all := make([][]event.JobResult, len(w.expectations))
	for _, job := range summary.Jobs {
		for _, i := range w.placesOf(job.ID) {
			all[i] = append(all[i], job)
		}
	}
	for i, expected := range w.expectations {
		if all[i] == nil {
			const reason = "its sub-workflow did not start"
			node := event.Node{ID: expected.pattern.Text}
			all[i] = []event.JobResult{{Node: node, Status: event.NotRun, Reason: reason}}
		}
	}
	return all
}

func compareJob(expected config.Expectation, job event.JobResult, commands []flow.Command) []Mismatch {
	var mismatches []Mismatch
	reason := job.Reason
	if reason == "" && job.Status == event.Succeeded {
		reason = "nothing kept it from running"
		if job.Stubbed {
			reason += ", and its stub succeeded"
		}
	}
	differ := func(subject, want, got string) {
		mismatches = append(mismatches, Mismatch{
			Pos: expected.Job.Pos, Subject: subject + " of " + job.ID, Expected: want, Actual: got, Reason: reason,
		})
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
	sameArgs := func(want, got flow.Command) bool {
		return slices.Equal(want.Args, got.Args) || got.Bare != nil && slices.Equal(want.Args, got.Bare)
	}
	if expected.Commands != nil && !slices.EqualFunc(want, commands, sameArgs) {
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
