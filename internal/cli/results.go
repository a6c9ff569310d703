package cli

import (
	"errors"
	"io"
	"slices"
	"sync"

	"flowrun/flow"
	"flowrun/internal/output/console"
	"flowrun/internal/output/jsonout"
	"flowrun/internal/output/junit"
	"flowrun/internal/output/report"
	"flowrun/internal/secret"
	"flowrun/runner/event"
)

const outputGroup = "group"

// resultOptions say how a run is shown, and where its results go.
type resultOptions struct {
	output                 string
	quiet                  bool
	summary, junit, report resultFile
}

func (o *resultOptions) resultFlags() []flag {
	return []flag{
		choiceFlag(&o.output, "output", "MODE", "the MODE of showing lines, as they come or job by job",
			"prefixed", outputGroup),
		switchFlag(&o.quiet, "quiet", "show only failures and the verdict", "q"),
		fileFlag(&o.summary, "summary", "also write each run's end event as JSON to FILE"),
		fileFlag(&o.junit, "junit", "also write each job's result as JUnit XML to FILE"),
		fileFlag(&o.report, "report", "also write the graph, a timeline and the logs as one HTML page to FILE"),
	}
}

func (o *resultOptions) wantsResults() bool { return o.summary.name+o.junit.name+o.report.name != "" }

// results gathers the runs of one command, which may overlap, for --summary, --junit and --report.
type results struct {
	mutex sync.Mutex
	runs  []*runResult
	page  *report.Page
}

type runResult struct {
	all      *results
	excerpts console.Excerpts
	summary  event.Summary
}

// observers returns those that gather one run for the files that are wanted.
func (r *results) observers(wanted resultOptions, f *flow.Flow) (observers event.Observers) {
	if wanted.report.name != "" {
		observers = append(observers, r.page.Observer(f))
	}
	if wanted.summary.name != "" || wanted.junit.name != "" {
		observers = append(observers, &runResult{all: r, excerpts: console.Excerpts{}})
	}
	return observers
}

func (r *runResult) Observe(ev event.Event) error {
	if summary, ended := ev.(event.Summary); ended {
		r.all.mutex.Lock()
		defer r.all.mutex.Unlock()
		r.summary = summary
		r.all.runs = append(r.all.runs, r)
	}
	return r.excerpts.Observe(ev)
}

// writeResults writes the files once all runs have ended, however they did, and returns how the command ends.
func (c *invocation) writeResults(r *results, files resultOptions, outcome error) error {
	slices.SortStableFunc(r.runs, func(a, b *runResult) int { return a.summary.Start.Compare(b.summary.Start) })
	for _, err := range []error{
		files.summary.write(func(out io.Writer) error {
			return r.writeEnds(secret.Writer{Masker: c.secrets, Out: out, JSON: true})
		}),
		files.junit.write(func(out io.Writer) error { return junit.Write(out, r.suites(outcome), c.secrets.Text) }),
		// Even if no run began, so that an earlier page is not taken for this command's.
		files.report.write(r.page.Write),
	} {
		if err != nil && (outcome == nil || errors.Is(outcome, exitFailed)) {
			outcome = err
		} else if err != nil {
			c.complain("%v", err)
		}
	}
	return outcome
}

func (r *results) writeEnds(out io.Writer) error {
	for _, run := range r.runs {
		if err := jsonout.End(out, run.summary); err != nil {
			return err
		}
	}
	return nil
}

// suites adds one for the command if it fails for what no run shows: --strict, or a stop between two runs.
func (r *results) suites(outcome error) []junit.Suite {
	var suites []junit.Suite
	for _, run := range r.runs {
		suites = append(suites, junit.RunSuite(run.summary, run.excerpts.Of))
	}
	if outcome != nil && !slices.ContainsFunc(suites, junit.Suite.Failed) {
		failure := junit.Case{Class: "flowrun", Name: "(command)", Failure: "flowrun ended with: " + outcome.Error()}
		suites = append(suites, junit.Suite{Name: "flowrun", Cases: []junit.Case{failure}})
	}
	return suites
}
