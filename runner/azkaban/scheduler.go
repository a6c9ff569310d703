// Package azkaban holds Azkaban's rules at run time: what is ready, how a job is set up, and what its result means.
package azkaban

import (
	"fmt"
	"strconv"
	"strings"
	"time"

	"flowrun/flow"
	"flowrun/flow/azkaban"
	"flowrun/flow/props"
	"flowrun/runner"
)

// FailureAction is what a run does after a failure that no job handles.
type FailureAction string

// The failure actions.
const (
	FinishRunning  FailureAction = "finish-running"
	CancelAll      FailureAction = "cancel-all"
	FinishPossible FailureAction = "finish-possible"
)

// Settings describe one run.
type Settings struct {
	Run       azkaban.Run
	OnFailure FailureAction
	// Disabled holds the ids of the nodes to skip.
	Disabled map[string]bool
	// SkipsInside ends the nodes of a skipped embedded flow as SKIPPED. The server leaves them as they were.
	SkipsInside bool
	// Outputs are what skipped jobs give, by their ids.
	Outputs map[string]*props.Layer
	Machine flow.Machine
	// EveryBranch takes all macros and conditions to hold, so that a dry run shows every job.
	EveryBranch bool
	// TempDir, if set, holds the jobs' property files in place of their working directories.
	TempDir string
}

// Scheduler implements runner.Rules for one run of a flow.
type Scheduler struct {
	flow     *azkaban.Flow
	settings Settings
	nodes    []node
	byID     map[string]*node
	top      node

	// firstFailure is the first job whose failure was not handled.
	firstFailure *node
	// killed and aborted say why the run was, or are empty.
	killed, aborted string
	abortedAt       *node
	// suspect is the first node whose condition was false for being malformed or for reading nothing.
	suspect *node

	step runner.Step
	// ready holds the nodes whose parents have all ended, so that a long chain needs no recursion.
	ready []*node
}

// node is the state of a job or a flow.
type node struct {
	*flow.Node
	status runner.Status
	// good and bad count the parents that have ended.
	good, bad int
	retries   int
	stubbed   bool
	props     props.Stack
	// output is what children inherit. For an embedded flow, conditions see more: that of all its end nodes.
	output  *props.Layer
	visible props.Stack
	// cause is the node at the root of this one's bad end, perhaps itself.
	cause *node
	// reason is why it ended as it did.
	reason string
	// unfinished and failure are a flow's: how many of its nodes have yet to end, and the job that marked it as failed.
	unfinished int
	failure    *node
}

// NewScheduler prepares a run of f.
func NewScheduler(f *azkaban.Flow, settings Settings) *Scheduler {
	s := &Scheduler{flow: f, settings: settings, nodes: make([]node, len(f.Nodes)), byID: make(map[string]*node, len(f.Nodes))}
	for i, n := range f.Nodes {
		s.nodes[i] = node{Node: n, status: runner.Ready}
		s.byID[n.ID] = &s.nodes[i]
	}
	s.top = node{Node: &flow.Node{Name: f.Name, Inner: f.Top()}, props: f.FlowProps(&s.settings.Run)}
	return s
}

// Nodes implements runner.Rules.
func (s *Scheduler) Nodes() []runner.Node {
	nodes := make([]runner.Node, len(s.nodes))
	for i, n := range s.flow.Nodes {
		nodes[i] = runner.Node{ID: n.ID, Type: n.Type, Embeds: n.Embeds}
	}
	return nodes
}

// Start implements runner.Rules.
func (s *Scheduler) Start() runner.Step {
	for i := range s.nodes {
		if n := &s.nodes[i]; s.settings.Disabled[n.ID] {
			s.publish(n, runner.Change{Status: runner.Disabled})
		}
	}
	s.open(&s.top)
	return s.settle()
}

// Stop implements runner.Rules.
func (s *Scheduler) Stop(reason string) {
	if s.killed == "" {
		s.killed = reason
	}
}

// Ended implements runner.Rules.
func (s *Scheduler) Ended(job string, result runner.Result) runner.Step {
	n := s.byID[job]
	change := runner.Change{Stubbed: result.Stubbed, Reason: result.Reason}
	n.stubbed = result.Stubbed
	switch {
	case result.Killed:
		change.Status, change.Reason = runner.Killed, s.killed+s.aborted
		s.end(n, change, s.killCause(n))
	case result.Problem == nil:
		n.output, n.visible = result.Output, props.Stack{result.Output}
		if n.output == nil {
			n.output = props.NewLayer("", nil)
		}
		change.Status, change.Output = runner.Succeeded, runner.Properties(result.Output)
		s.end(n, change, nil)
	default:
		change.Reason, change.Help = result.Problem.Error(), result.Problem.Help
		s.failAttempt(n, change, result.Code != codeSetUp)
	}
	return s.settle()
}

func (s *Scheduler) killCause(n *node) *node {
	if s.settings.OnFailure == CancelAll && s.firstFailure != nil {
		return s.firstFailure
	}
	return n
}

func (s *Scheduler) settle() runner.Step {
	for i := 0; i < len(s.ready) && s.aborted == ""; i++ {
		s.decide(s.ready[i])
	}
	step := s.step
	s.step, s.ready = runner.Step{}, s.ready[:0]
	return step
}

func (s *Scheduler) state(n *flow.Node) *node {
	if n == nil {
		return &s.top
	}
	return &s.nodes[n.Index]
}

func (s *Scheduler) publish(n *node, change runner.Change) {
	n.status, n.reason, change.Job = change.Status, change.Reason, n.ID
	s.step.Events = append(s.step.Events, change)
}

func (s *Scheduler) note(n *node, level runner.Level, text, help string) {
	s.step.Events = append(s.step.Events, runner.Note{Job: n.ID, Level: level, Text: text, Help: help})
}

// open starts a flow.
func (s *Scheduler) open(f *node) {
	f.unfinished = len(f.Inner)
	for _, inner := range f.Inner {
		if len(inner.Parents) == 0 {
			s.ready = append(s.ready, s.state(inner))
		}
	}
}

func (s *Scheduler) decide(n *node) {
	objection := s.objection(n)
	switch {
	case s.aborted != "":
	case n.status == runner.Disabled:
		s.skip(n)
	case objection != nil:
		s.end(n, runner.Change{Status: runner.Cancelled, Reason: objection.reason}, objection.cause)
	default:
		n.props = s.flow.NodeProps(n.Node, s.state(n.Outer).props, s.input(n))
		if n.Embeds {
			s.publish(n, runner.Change{Status: runner.Running})
			s.open(n)
			s.closeIfDone(n)
		} else {
			s.queue(n, runner.Change{}, 0)
		}
	}
}

// skip hands on what was given for the node, or for the jobs inside it.
func (s *Scheduler) skip(n *node) {
	change := runner.Change{Status: runner.Skipped, Reason: "left out of this run"}
	var given []props.Entry
	for _, inner := range flow.Reach(n.Inner, func(inner *flow.Node) []*flow.Node { return inner.Inner }) {
		if given = append(given, s.settings.Outputs[inner.ID].Entries()...); s.settings.SkipsInside {
			s.publish(s.state(inner), change)
		}
	}
	if given = append(given, s.settings.Outputs[n.ID].Entries()...); len(given) > 0 {
		n.output = props.NewLayer("output given for "+n.ID, given)
		n.visible = props.Stack{n.output}
	}
	s.end(n, change, nil)
}

func (s *Scheduler) queue(n *node, change runner.Change, delay time.Duration) {
	change.Status, change.Attempt = runner.Queued, n.retries+1
	s.publish(n, change)
	attempt := &attempt{flow: s.flow, node: n.Node, props: n.props, number: n.retries, settings: &s.settings, absent: s.absentFeeder(n)}
	s.step.Tasks = append(s.step.Tasks, &runner.Task{Job: n.ID, Rank: n.Index, Attempt: change.Attempt, Delay: delay, Prepare: attempt.prepare})
}

// absentFeeder returns a job whose output would have reached n, had it really run. A skipped one comes before a stubbed one.
func (s *Scheduler) absentFeeder(n *node) flow.Withheld {
	var absent flow.Withheld
	for around := n.Node; around != nil; around = around.Outer {
		for _, feeder := range azkaban.Feeders(around) {
			switch state := s.state(feeder); {
			case feeder.Type == azkaban.TypeNoop:
			case state.status == runner.Skipped:
				return flow.Withheld{Job: feeder.ID}
			case state.stubbed && state.status == runner.Succeeded && absent.Job == "":
				absent = flow.Withheld{Job: feeder.ID, Stubbed: true}
			}
		}
	}
	return absent
}

// failAttempt settles a failure and its consequences in one step, so that no one sees a job that is about to be retried as failed.
func (s *Scheduler) failAttempt(n *node, change runner.Change, forgivable bool) {
	settings := n.props
	if s.flow.Project.Server.EagerParams {
		settings = settings.Under(s.settings.Run.Params, s.flow.Defaults)
	}
	if forgivable && azkaban.IsTrue(settings.Get("job.succeed.on.failure")) {
		change.Status, change.Reason = runner.FailedSucceeded, change.Reason+"; job.succeed.on.failure is set"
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
		change.Status = runner.Failed
		s.publish(n, change)
		s.abort(n, problem)
	case n.retries < retries && s.aborted == "":
		n.retries++
		s.retry(n, change, retries, backoff)
	default:
		s.fail(n, change)
	}
}

func (s *Scheduler) retry(n *node, change runner.Change, retries int, backoff time.Duration) {
	objection := s.objection(n)
	if objection != nil {
		change.Status, change.Reason = runner.Cancelled, change.Reason+"; not retried, as "+objection.reason
		s.end(n, change, objection.cause)
		return
	}
	change.Reason += "; retry " + strconv.Itoa(n.retries) + " of " + strconv.Itoa(retries)
	if backoff > 0 {
		change.Reason += " in " + backoff.String()
	}
	s.queue(n, change, backoff)
}

func (s *Scheduler) fail(n *node, change runner.Change) {
	change.Status = runner.Failed
	if !s.flow.Handled(n.Node) {
		for f := n; f != &s.top; {
			if f = s.state(f.Outer); f.failure == nil {
				f.failure = n
			}
		}
		if s.firstFailure == nil {
			s.firstFailure = n
		}
	}
	s.end(n, change, n)
	if s.firstFailure == n && s.settings.OnFailure == CancelAll {
		s.Stop(n.ID + " failed, and the failure action is cancel-all")
		s.killActive()
	}
}

// abort ends the run at once, as an exception in the server's scheduler does. Nodes keep the status that they had.
func (s *Scheduler) abort(n *node, problem *flow.Problem) {
	if s.aborted != "" {
		return
	}
	s.killed, s.aborted, s.abortedAt = "", "the run was aborted: "+problem.Error(), n
	s.note(n, runner.Warning, s.aborted, problem.Help)
	s.killActive()
}

func (s *Scheduler) killActive() {
	for i := range s.nodes {
		if s.nodes[i].status == runner.Queued {
			s.step.Kill = append(s.step.Kill, s.nodes[i].ID)
		}
	}
}

// end publishes a node's last status, and passes the news on to its children and its flow.
func (s *Scheduler) end(n *node, change runner.Change, cause *node) {
	if n.cause = cause; cause != nil && cause != n {
		change.Cause = cause.ID
	}
	s.publish(n, change)
	if s.aborted != "" {
		return
	}
	for _, child := range n.Children {
		child := s.state(child)
		if n.status.Good() {
			child.good++
		} else {
			child.bad++
		}
		if child.good+child.bad == len(child.Parents) {
			s.ready = append(s.ready, child)
		}
	}
	s.state(n.Outer).unfinished--
	s.closeIfDone(s.state(n.Outer))
}

func (s *Scheduler) closeIfDone(f *node) {
	if f.unfinished == 0 && f != &s.top {
		s.collectOutput(f)
		status, reason, cause := s.flowStatus(f)
		s.end(f, runner.Change{Status: status, Reason: reason}, cause)
	}
}

// input merges the output of a node's parents.
func (s *Scheduler) input(n *node) *props.Layer {
	var givers []*flow.Node
	for _, parent := range n.Parents {
		if len(s.state(parent).output.Entries()) > 0 {
			givers = append(givers, parent)
		}
	}
	if len(givers) == 1 {
		return s.state(givers[0]).output
	}
	var entries []props.Entry
	for _, parent := range azkaban.HashOrder(givers, len(n.Parents)) {
		entries = append(entries, s.state(parent).output.Entries()...)
	}
	return props.NewLayer("parents' output", entries)
}

// collectOutput gives an embedded flow the output of its end nodes. Children inherit only one of them, even an empty one.
func (s *Scheduler) collectOutput(f *node) {
	var ends []*flow.Node
	for _, inner := range f.Inner {
		if len(inner.Children) == 0 && s.state(inner).output != nil {
			ends = append(ends, inner)
		}
	}
	ends = azkaban.HashOrder(ends, len(f.Inner))
	for i := len(ends) - 1; i >= 0; i-- {
		f.visible = append(f.visible, s.state(ends[i]).output)
	}
	if len(ends) > 0 {
		f.output = f.visible[0]
	}
}

func describeEnd(n *node) string {
	if n.status == runner.Succeeded || n.status == runner.Failed {
		return n.ID + " " + strings.ToLower(string(n.status))
	}
	return fmt.Sprintf("%s was %s", n.ID, strings.ToLower(string(n.status)))
}
