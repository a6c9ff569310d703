package e2e

import (
	"bytes"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"
)

// The JSON is declared again here, so that renaming one of the product's fields fails the cases.

type caseVerdict struct {
	Accepted bool
	Findings []struct{ Severity, Rule, File, Message string }
}

type caseGraphs struct {
	Flows []struct {
		Name  string
		Nodes []struct {
			ID        string
			DependsOn []string
		}
	}
}

type caseEvent struct {
	Event, Job, Stream, Text, Status, Reason string
	// Jobs is in the start event too, without results.
	Jobs []struct {
		ID, Status, Reason string
		Attempts           int
	}
}

func anyOrder() cmp.Option { return cmpopts.SortSlices(strings.Compare) }

// validate returns the verdict and the text of each error finding.
func (c *caseProject) validate(t *testing.T) (verdict caseVerdict, errors []string) {
	t.Helper()
	code, out := c.runCommand(t, "validate")
	projects := decodeJSON[struct{ Projects []caseVerdict }](t, out).Projects
	if len(projects) != 1 {
		t.Fatalf("validate reports %d projects, want 1", len(projects))
	}
	for _, finding := range projects[0].Findings {
		if finding.Severity == "error" {
			errors = append(errors, finding.File+" "+finding.Message)
		}
	}
	checkEqual(t, "validate's exit code", code, min(len(errors), 1))
	return projects[0], errors
}

func (c *caseProject) checkLoad(t *testing.T) {
	want := c.want.Load
	verdict, errors := c.validate(t)
	if verdict.Accepted != want.OK {
		t.Fatalf("accepted is %t, want %t; errors: %q", verdict.Accepted, want.OK, errors)
	}
	if !want.OK && len(errors) == 0 {
		t.Error("refused with no error finding")
	}
	for _, word := range want.Mentions {
		if !strings.Contains(strings.Join(errors, " "), word) {
			t.Errorf("no error names %q: %q", word, errors)
		}
	}
	if !want.OK || want.Flows == nil {
		return
	}
	code, out := c.runCommand(t, "graph")
	checkEqual(t, "graph's exit code", code, 0)
	flows := map[string]map[string][]string{}
	for _, flow := range decodeJSON[caseGraphs](t, out).Flows {
		flows[flow.Name] = map[string][]string{}
		for _, node := range flow.Nodes {
			flows[flow.Name][node.ID] = node.DependsOn
		}
	}
	checkEqual(t, "graph", flows, want.Flows, anyOrder())
}

func (c *caseProject) checkFindings(t *testing.T) {
	if c.want.Findings == nil {
		return
	}
	verdict, _ := c.validate(t)
	if len(c.want.Findings) == 0 && len(verdict.Findings) > 0 {
		t.Errorf("want no findings, got %+v", verdict.Findings)
	}
	reported := map[string]bool{}
	for _, finding := range verdict.Findings {
		reported[finding.Rule] = true
	}
	for _, rule := range c.want.Findings {
		if !reported[rule] {
			t.Errorf("no %s finding among %+v", rule, verdict.Findings)
		}
	}
}

func (c *caseProject) checkSchedule(t *testing.T) {
	_, out := c.runCommand(t, "schedule")
	got := decodeJSON[struct{ Actions []caseAction }](t, out).Actions
	checkEqual(t, "schedule", got, c.want.Schedule, anyActionOrder())
}

func anyActionOrder() cmp.Option {
	return cmpopts.SortSlices(func(a, b caseAction) int { return strings.Compare(fmt.Sprint(a), fmt.Sprint(b)) })
}

func (c *caseProject) checkRuns(t *testing.T) {
	oozie := c.isOozie(t)
	if !oozie && c.want.Load.Flows != nil {
		c.checkDryRun(t, c.want.Runs[0].Flow)
	}
	for i, run := range c.want.Runs {
		t.Run(fmt.Sprint("run ", i+1), func(t *testing.T) { c.checkRun(t, run, oozie) })
	}
}

func (c *caseProject) isOozie(t *testing.T) bool {
	if _, err := os.Stat(filepath.Join(c.path, "job.properties")); err != nil {
		return false
	}
	paths := slices.Collect(maps.Keys(snapshotFiles(t, c.path)))
	return slices.ContainsFunc(paths, func(path string) bool { return strings.HasSuffix(path, ".xml") })
}

func (c *caseProject) checkDryRun(t *testing.T, flow string) {
	code, out := c.runCommand(t, "run", flow, "--dry-run")
	checkEqual(t, "the dry run's exit code", code, 0)
	plans := decodeJSON[caseGraphs](t, out).Flows
	if len(plans) != 1 {
		t.Fatalf("the dry run shows %d flows, want 1", len(plans))
	}
	parents := c.want.Load.Flows[flow]
	var order []string
	for _, node := range plans[0].Nodes {
		for _, parent := range parents[node.ID] {
			if !slices.Contains(order, parent) {
				t.Errorf("the dry run has %s before its parent %s", node.ID, parent)
			}
		}
		order = append(order, node.ID)
	}
	checkEqual(t, "the dry run's nodes", order, slices.Collect(maps.Keys(parents)), anyOrder())
}

func (c *caseProject) checkRun(t *testing.T, want caseRun, oozie bool) {
	code, out := c.runCommand(t, "run", slices.Concat(want.args(), c.runFlags)...)
	var last caseEvent
	stdout := map[string][]string{}
	for line := range bytes.Lines(out) {
		last = decodeJSON[caseEvent](t, line)
		if last.Event == "line" && last.Stream == "stdout" {
			stdout[last.Job] = append(stdout[last.Job], last.Text)
		}
	}
	if last.Event != "end" {
		t.Fatalf("the last event is %+v, want the end", last)
	}
	got := map[string]caseJob{}
	for _, job := range last.Jobs {
		expected, listed := want.Jobs[job.ID]
		if !listed && job.Attempts == 0 {
			continue
		}
		got[job.ID] = expected.narrow(job.Status, job.Attempts, stdout[job.ID])
	}
	checkEqual(t, "jobs", got, want.Jobs)
	checkEqual(t, "the flow's status", last.Status, want.Status)
	if codes := want.exitCodes(oozie); !slices.Contains(codes, code) {
		t.Errorf("exit code %d, want one of %v", code, codes)
	}
	if t.Failed() {
		t.Logf("run %q ended with %+v", want.args(), last)
	}
}

// narrow is a job's result without the parts that j leaves open.
func (j caseJob) narrow(status string, attempts int, stdout []string) caseJob {
	result := caseJob{Status: status}
	if j.Attempts != nil {
		result.Attempts = &attempts
	}
	if j.Stdout != nil {
		result.Stdout = stdout
	}
	return result
}

func (r caseRun) args() []string {
	// The limit turns a job that hangs into a failure of this case alone.
	args := []string{r.Flow, "--timeout", "1m"}
	for _, key := range slices.Sorted(maps.Keys(r.Params)) {
		args = append(args, "-p", key+"="+r.Params[key])
	}
	for _, job := range r.Skip {
		args = append(args, "--skip", job)
	}
	if r.OnFailure != "" {
		args = append(args, "--on-failure", r.OnFailure)
	}
	return args
}

func (r caseRun) exitCodes(oozie bool) []int {
	// Embedded flows have no attempts.
	anyJobFailed := slices.ContainsFunc(slices.Collect(maps.Values(r.Jobs)), func(job caseJob) bool {
		return job.Attempts != nil && (job.Status == "FAILED" || job.Status == "KILLED")
	})
	switch {
	case r.Exit != nil:
		return []int{*r.Exit}
	case r.Status == "SUCCEEDED":
		return []int{0}
	case r.Status == "KILLED" && !oozie && !anyJobFailed:
		// It depends on why the branch was not taken, which the case does not say.
		return []int{0, 1}
	}
	return []int{1}
}
