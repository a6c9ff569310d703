package azkaban

import (
	"strconv"
	"time"

	"flowrun/flow/azkaban"
	"flowrun/flow/diag"
	"flowrun/runner/event"
)

// failAttempt decides on a failure and what follows from it at once,
// so that no one sees a job as failed that is about to be retried.
func (s *Scheduler) failAttempt(n *node, change event.Change, mayCountAsSuccess bool) {
	settings := n.props
	if s.flow.Project.Server.EagerParams {
		settings = settings.WithOverrides(s.settings.Run.Params, s.flow.Defaults)
	}
	if mayCountAsSuccess && azkaban.IsTrue(settings.Get("job.succeed.on.failure")) {
		change.Status = event.FailedSucceeded
		change.Reason += "; job.succeed.on.failure is set"
		s.end(n, change, nil)
		return
	}
	retries, problem := azkaban.Retries(settings)
	var backoff time.Duration
	if problem == nil && n.retries < retries {
		backoff, problem = azkaban.Backoff(settings)
	}
	switch {
	case problem != nil:
		change.Status = event.Failed
		s.publish(n, change)
		s.abort(n, problem)
	case n.retries < retries && s.abortReason == "":
		n.retries++
		s.retry(n, change, retries, backoff)
	default:
		s.fail(n, change)
	}
}

func (s *Scheduler) retry(n *node, change event.Change, retries int, backoff time.Duration) {
	cancel := s.cancelReason(n)
	if cancel != nil {
		n.shortReason = change.Reason
		change.Status = event.Cancelled
		change.Reason += "; not retried, as " + cancel.text
		s.end(n, change, cancel.cause)
		return
	}
	change.Reason += "; retry " + strconv.Itoa(n.retries) + " of " + strconv.Itoa(retries)
	s.queue(n, change, backoff)
}

func (s *Scheduler) fail(n *node, change event.Change) {
	change.Status = event.Failed
	if !s.flow.FailureIsHandled(n.Node) {
		for f := n; f != &s.top; {
			f = s.state(f.Outer)
			if f.failure == nil {
				f.failure = n
			}
		}
		if s.firstFailure == nil {
			s.firstFailure = n
		}
	}
	s.end(n, change, n)
	if s.firstFailure == n && s.settings.OnFailure == azkaban.CancelAll {
		s.Stop(n.ID + " failed, and the failure action is cancel-all")
		s.killActive()
	}
}

// abort ends the run at once, as an exception in the server's scheduler does. Nodes keep the status that they had.
func (s *Scheduler) abort(n *node, problem *diag.Problem) {
	if s.abortReason != "" {
		return
	}
	s.killReason = ""
	s.abortReason = "the run was aborted: " + problem.Error()
	s.abortedAt = n
	s.note(n, event.Warning, s.abortReason, problem.Help)
	s.killActive()
}

func (s *Scheduler) killActive() {
	for i := range s.nodes {
		if s.nodes[i].status == event.Queued {
			s.decisions.Kill = append(s.decisions.Kill, s.nodes[i].ID)
		}
	}
}

func (s *Scheduler) killCause(n *node) *node {
	if s.settings.OnFailure == azkaban.CancelAll && s.firstFailure != nil {
		return s.firstFailure
	}
	return n
}
