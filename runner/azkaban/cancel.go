package azkaban

import (
	"fmt"
	"slices"
	"strings"

	"flowrun/condition"
	"flowrun/flow"
	"flowrun/flow/azkaban"
	"flowrun/flow/azkaban/behaviour"
	"flowrun/flow/diag"
	"flowrun/internal/phrase"
	"flowrun/runner/event"
)

// cancelReason is why a node whose parents have ended does not run.
type cancelReason struct {
	text string
	// short is text without its lead-in and details. It is set if the node's own branch was not taken.
	short string
	// cause is the node at the root of it: the node itself, if its own branch was not taken.
	cause *node
}

// branchNotTaken is the reason of a node whose own macro does not hold.
func branchNotTaken(n *node, text string) *cancelReason {
	return &cancelReason{text: text, short: text, cause: n}
}

// cancelReason returns nil if the node may run. The condition is evaluated even if
// the run is failing, because on the server that can still abort the run.
func (s *Scheduler) cancelReason(n *node) *cancelReason {
	var own *cancelReason
	if !s.settings.IgnoreConditions {
		own = s.checkMacro(n)
		if own == nil {
			own = s.checkCondition(n)
		}
	}
	switch {
	case s.killReason != "":
		return &cancelReason{text: s.killReason, cause: s.killCause(n)}
	case own != nil && own.cause != n:
		return own
	case s.firstFailure != nil && s.settings.OnFailure == azkaban.FinishRunning:
		reason := s.firstFailure.ID + " failed, and the failure action is finish-running"
		if own == nil && n.bad > 0 {
			macro := s.flow.Definition(n.Node).Macro()
			reason += "; a failure counts unless every child of that job has a macro such as " + string(macro)
		}
		return &cancelReason{text: reason, cause: s.firstFailure}
	}
	return own
}

func (s *Scheduler) checkMacro(n *node) *cancelReason {
	macro := s.flow.Definition(n.Node).Macro()
	if macro.Holds(n.good, n.bad) {
		return nil
	}
	if len(n.Parents) == 0 {
		return branchNotTaken(n, string(macro)+" is never true for a job without parents")
	}
	if macro == condition.AllFailed || macro == condition.OneFailed {
		good := n.Parents[slices.IndexFunc(n.Parents, func(p *flow.Node) bool { return s.state(p).status.Good() })]
		return branchNotTaken(n, fmt.Sprintf("%s is false: %s", macro, describeEnd(s.state(good))))
	}
	cause := s.worstCause(n.Parents)
	reason := describeEnd(cause)
	if cause.status == event.Cancelled {
		reason = describeBranch(cause)
	}
	if macro == condition.OneSuccess {
		reason = "one_success is false: " + reason
	}
	return &cancelReason{text: reason, cause: cause}
}

func describeBranch(n *node) string {
	return "the branch at " + n.ID + " was not taken (" + phrase.Shorten(n.shortReason, 200) + ")"
}

// worstCause returns the root of the bad ends among nodes, a failure before a branch not taken, or nil.
func (s *Scheduler) worstCause(nodes []*flow.Node) *node {
	var worst *node
	for _, n := range nodes {
		cause := s.state(n).cause
		if cause != nil && (worst == nil || worst.status == event.Cancelled && cause.status != event.Cancelled) {
			worst = cause
		}
	}
	return worst
}

func (s *Scheduler) checkCondition(n *node) *cancelReason {
	d := s.flow.Definition(n.Node)
	if d.Condition == nil {
		return nil
	}
	project := s.flow.Project
	for _, ref := range d.Condition.Refs {
		if s.sibling(n, ref.Job) == nil && project.Release.Has(behaviour.UnknownJobAborts) {
			const unknownJob = "the condition of %s reads job %q, which is not in this flow"
			s.abort(n, diag.Problemf(d.ConditionPos, unknownJob, n.ID, ref.Job).
				WithHelp("add that job to its dependencies"))
			return nil
		}
	}
	verdict := d.Condition.Eval(s.outputsFor(n), project.MissingValue())
	for _, ref := range verdict.Unsafe {
		text := fmt.Sprintf("the value of %s contains a quote, a backslash or a line break; here it stays text", ref)
		help := "the server pastes it into JavaScript, so its result may differ; output a value without them"
		s.note(n, event.Warning, text, help)
	}
	if verdict.Holds {
		if len(d.Condition.Refs) > 0 {
			s.note(n, event.Detail, "its condition is true: "+verdict.Filled, "")
		}
		return nil
	}
	short := d.Condition.Text
	if verdict.Filled != d.Condition.Text {
		short += ", here " + phrase.Shorten(verdict.Filled, 200)
	}
	reason := "its condition is false: " + short
	if verdict.Err != nil {
		reason += "; " + verdict.Err.Error()
	}
	for _, ref := range verdict.Missing {
		reason += "; " + s.explainMissing(n, ref)
	}
	if len(verdict.Missing) > 0 && project.MissingValue() == condition.Unfilled {
		reason += s.explainUnfilled(n, verdict.Missing)
	}
	if (verdict.Err != nil || len(verdict.Missing) > 0) && s.faultyCondition == nil && n.status != event.Disabled {
		s.faultyCondition = n
	}
	return &cancelReason{text: reason, short: short, cause: n}
}

// outputsFor looks up what the condition of n reads.
func (s *Scheduler) outputsFor(n *node) func(condition.Ref) (string, bool) {
	return func(ref condition.Ref) (string, bool) {
		source := s.sibling(n, ref.Job)
		if source == nil {
			return "", false
		}
		return source.forConditions.Get(ref.Key), source.forConditions.Lookup(ref.Key) != nil
	}
}

// explainUnfilled ends the reason of a false condition with missing values, where another release would differ.
func (s *Scheduler) explainUnfilled(n *node, missing []condition.Ref) string {
	const text = "; a missing value makes the whole condition false"
	release := s.flow.Project.Release
	switch {
	case slices.ContainsFunc(missing, func(ref condition.Ref) bool { return s.sibling(n, ref.Job) == nil }):
		return release.WithHint(text, behaviour.UnknownJobAborts)
	case s.flow.Definition(n.Node).Condition.Eval(s.outputsFor(n), condition.Null).Holds:
		return release.WithHint(text, behaviour.MissingValueIsNull)
	}
	return ""
}

func (s *Scheduler) sibling(n *node, name string) *node {
	if n.Outer != nil {
		name = n.Outer.ID + ":" + name
	}
	return s.byID[name]
}

func (s *Scheduler) explainMissing(n *node, ref condition.Ref) string {
	source := s.sibling(n, ref.Job)
	if source == nil {
		return fmt.Sprintf("job %q is not in this flow", ref.Job)
	}
	var keys []string
	for entry := range source.forConditions.All() {
		keys = append(keys, entry.Key)
	}
	switch {
	case source.stubbed && source.status == event.Succeeded || source.status == event.Skipped:
		flag := flow.MissingOutput{Job: source.ID, Key: ref.Key}.Flag()
		return fmt.Sprintf("%s did not really run; give its output with %s", source.ID, flag)
	case len(keys) > 0:
		return fmt.Sprintf("%s did not output %q, only %s", source.ID, ref.Key, phrase.List(keys, 5))
	case source.status == event.Succeeded:
		return source.ID + " output nothing"
	case source.status.Ended():
		return describeEnd(source) + ", so it has no output"
	}
	return source.ID + " had not ended, and a condition does not wait for the jobs that it names"
}

func describeEnd(n *node) string {
	if n.status == event.Succeeded || n.status == event.Failed {
		return n.ID + " " + strings.ToLower(string(n.status))
	}
	return fmt.Sprintf("%s was %s", n.ID, strings.ToLower(string(n.status)))
}
