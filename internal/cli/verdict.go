package cli

import (
	"cmp"
	"fmt"

	"flowrun/internal/output/console"
	"flowrun/internal/phrase"
	"flowrun/internal/plan"
	"flowrun/runner/event"
)

// withVerdict gives a summary the outcome that the screen shows and that the exit code follows.
// It differs from the flow's status where that ended well, but work was left out or --strict objects.
func (v *batchView) withVerdict(run plan.Run, summary event.Summary) event.Summary {
	if !summary.OK {
		return summary
	}
	if reason := cmp.Or(onlyReason(run.Missed(summary)), localFailureReason(summary)); reason != "" {
		summary.Outcome = event.Outcome{Status: console.Incomplete, Reason: reason, Cause: summary.Cause}
	} else if reason := v.strictReason(summary); reason != "" {
		summary.Outcome = event.Outcome{Status: console.FailedStrict, Reason: reason, Cause: summary.Cause}
	}
	return summary
}

// verdictObserver shows a run with the summary of withVerdict.
type verdictObserver struct {
	view *batchView
	run  plan.Run
	next event.Observer
}

func (o verdictObserver) Observe(ev event.Event) error {
	if summary, ended := ev.(event.Summary); ended {
		ev = o.view.withVerdict(o.run, summary)
	}
	return o.next.Observe(ev)
}

// judge keeps a run's verdict for the batch's table, and reports whether it is a failure.
func (v *batchView) judge(run plan.Run, summary event.Summary) (failed bool) {
	if v.options.detach {
		return false
	}
	judged := v.withVerdict(run, summary)
	v.verdicts = append(v.verdicts, judged)
	// The JSON has only the server's status.
	if v.json() && judged.OK != summary.OK {
		v.complain("flow %s %s: %s", judged.Flow, judged.Status, judged.Reason)
	}
	return !judged.OK
}

// onlyReason says why the jobs that --only chose did not run, or returns "" if there are none.
func onlyReason(missed []event.JobResult) string {
	if len(missed) == 0 {
		return ""
	}
	first := missed[0]
	text := fmt.Sprintf("--only %s did not run: %s", first.ID, cmp.Or(first.Reason, "it was not reached"))
	if len(missed) > 1 {
		text += "; nor did " + phrase.Count(len(missed)-1, "other job")
	}
	return text
}

// localFailureReason names a job whose failure the flow handled, and the server would not have had. It may return "".
func localFailureReason(summary event.Summary) string {
	for _, job := range summary.Jobs {
		if job.LocalFailure {
			return job.ID + " cannot run on this machine"
		}
	}
	return ""
}

// strictReason returns why --strict fails a run, or "".
func (v *batchView) strictReason(summary event.Summary) string {
	if !v.options.strict {
		return ""
	}
	for _, job := range summary.Jobs {
		if job.Status == event.Failed {
			return job.ID + " failed"
		}
	}
	for _, job := range summary.Jobs {
		if job.Stubbed {
			return job.ID + " was stubbed"
		}
		if job.StubbedCalls > 0 {
			return job.ID + " had " + phrase.Count(job.StubbedCalls, "call") + " stubbed"
		}
	}
	if summary.Remote == "" && !v.batch.Project.Accepted() {
		return "the server would reject the project"
	}
	return ""
}
