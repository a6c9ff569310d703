package oozie

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	"flowrun/flow/oozie"
	"flowrun/runner"
	"flowrun/runner/event"
)

// maxWorkflows bounds one run. The limit on depth does not, as a workflow may start itself more than once.
const maxWorkflows = 2000

// action is an action node that a transition has reached.
type action struct {
	arrival
	id    string
	retry oozie.Retry
	// attempts counts those that were queued.
	attempts int
	// child is the sub-workflow that it has started, or nil.
	child *instance
}

func (s *Scheduler) startAction(arrived arrival) {
	a := &action{arrival: arrived, id: arrived.in.id(arrived.to)}
	if s.settings.Skipped[a.id] {
		state := oozie.NodeState{Skipped: true, ID: a.id, Data: s.settings.Outputs[a.id]}
		s.succeed(a, event.Change{Status: event.Skipped, Reason: "left out of this run"}, state)
		return
	}
	retry, problem := a.in.Retry(a.to)
	if problem != nil {
		s.failWorkflow(a, event.Change{Reason: problem.Error(), Help: problem.Help})
		return
	}
	a.retry = retry
	a.in.running = append(a.in.running, a)
	s.queue(a, event.Change{}, 1, 0)
}

func (s *Scheduler) queue(a *action, change event.Change, number int, delay time.Duration) {
	a.attempts = number
	try := &attempt{in: a.in, node: a.to, id: a.id, number: number, serial: s.tasks}
	change.Job = a.id
	change.Status = event.Queued
	change.Attempt = number
	s.publish(change)
	s.active[a.id] = a
	task := &runner.Task{Job: a.id, Rank: s.tasks, Attempt: number, Delay: delay, Prepare: try.prepare}
	s.decisions.Tasks = append(s.decisions.Tasks, task)
	s.tasks++
}

// Ended implements runner.Scheduler.
func (s *Scheduler) Ended(job string, result runner.Result) runner.Decisions {
	a := s.active[job]
	delete(s.active, job)
	change := event.Change{Stubbed: result.Stubbed, Reason: result.Reason}
	switch {
	case result.Killed || a.in.ended():
		change.Status = event.Killed
		change.Reason = cmp.Or(a.in.endReason, s.stopReason)
		s.endAction(a, change)
	case result.Problem != nil:
		change.Reason, change.Help = result.Problem.Error(), result.Problem.Help
		s.failAttempt(a, change, result)
	case result.SubFlow != nil && s.workflows >= maxWorkflows:
		change.Status = event.Failed
		change.Reason = fmt.Sprintf("the run has started %d workflows, which is the limit", maxWorkflows)
		s.endAction(a, change)
		s.finish(s.top, event.Failed, change.Reason)
	case result.SubFlow != nil:
		a.child = s.startInstance(result.SubFlow.(*oozie.Job), a)
	default:
		change.Status = event.Succeeded
		change.Output = event.Properties(result.Output)
		state := oozie.NodeState{
			ExternalStatus: a.to.ExternalStatus(true), Data: result.Output, Stubbed: result.Stubbed, ID: a.id,
		}
		s.succeed(a, change, state)
	}
	return s.followTransitions()
}

func (s *Scheduler) endAction(a *action, change event.Change) {
	a.in.running = slices.DeleteFunc(a.in.running, func(other *action) bool { return other == a })
	change.Job = a.id
	if change.Status == event.Failed {
		a.in.failed = append(a.in.failed, a)
	}
	s.publish(change)
}

func (s *Scheduler) succeed(a *action, change event.Change, state oozie.NodeState) {
	s.endAction(a, change)
	a.in.leave(a.to, a.to.OK(), state, notRunReason{reason: a.id + " did not fail"})
	s.take(a.in, a.to, a.to.OK(), a.fork)
}

func (s *Scheduler) failAttempt(a *action, change event.Change, result runner.Result) {
	state := s.failedState(a.to, result)
	code := cmp.Or(state.ErrorCode, "none")
	retried := a.attempts - 1
	retriable := s.project.Server.IsRetriable(state.ErrorCode)
	// The server would not have had such a failure, so there is no reason to sit through its waits.
	onlyLocal := result.Problem.IsOnlyLocal()
	switch {
	case state.ErrorCode == oozie.CodeEL || state.ErrorCode == oozie.CodeBadSetting:
		s.failWorkflow(a, change)
	case retriable && retried < a.retry.Max && s.stopReason == "" && !onlyLocal:
		delay := a.retry.Interval
		if a.retry.Exponential {
			delay <<= retried
		}
		change.Reason += fmt.Sprintf(" (%s); retry %d of %d", code, retried+1, a.retry.Max)
		s.queue(a, change, a.attempts+1, delay)
	default:
		change.Reason += " (error code " + code + ")"
		if onlyLocal && a.retry.Max > 0 {
			change.Reason += "; not retried, as it cannot start on this machine"
		} else if !retriable && a.retry.Max > 0 {
			change.Reason += ", which the server does not retry"
			if commandFailed(a.to, result) {
				change.Reason = s.project.Server.WithRetryHint(change.Reason, a.to)
			}
		}
		s.fail(a, change, state)
	}
}

func (s *Scheduler) fail(a *action, change event.Change, state oozie.NodeState) {
	change.Status = event.Failed
	s.endAction(a, change)
	a.in.leave(a.to, a.to.OnError(), state, notRunReason{a.id + " failed", cmp.Or(change.Cause, a.id)})
	s.take(a.in, a.to, a.to.OnError(), a.fork)
}

// failWorkflow takes no error transition, as the server does when it cannot even start an action.
func (s *Scheduler) failWorkflow(a *action, change event.Change) {
	change.Status = event.Failed
	s.endAction(a, change)
	s.finish(a.in, event.Failed, a.id+" could not be started, so the server ignores its error transition")
}

func (s *Scheduler) childEnded(child *instance) {
	a := child.caller
	state := oozie.NodeState{ExternalStatus: string(child.status)}
	switch {
	case a.in.ended():
		s.endAction(a, event.Change{Status: event.Killed, Reason: a.in.endReason})
	case child.status == event.Succeeded:
		s.succeed(a, event.Change{Status: event.Succeeded}, state)
	default:
		reason := fmt.Sprintf("its workflow ended %s: %s", child.status, child.endReason)
		s.fail(a, event.Change{Reason: reason, Cause: child.rootFailure()}, state)
	}
}

// failedState is what expressions see of a failed attempt.
func (s *Scheduler) failedState(node *oozie.Node, result runner.Result) oozie.NodeState {
	state := oozie.NodeState{
		ErrorCode: cmp.Or(result.Code, "1"), ErrorMessage: result.Problem.Message,
		ExternalStatus: node.ExternalStatus(false),
	}
	if commandFailed(node, result) {
		state.ErrorCode, state.ErrorMessage = s.project.Server.ExitError(node, cmp.Or(result.ExitCode, 1))
	}
	return state
}

// commandFailed reports whether the action's command, or a stub in its place, ran and failed.
func commandFailed(node *oozie.Node, result runner.Result) bool {
	return (node.UsesLauncher() || node.Type == oozie.TypeSSH) && (result.ExitCode != 0 || result.Stubbed)
}
