package oozie

import (
	"cmp"
	"context"
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"time"

	"flowrun/flow/oozie"
	"flowrun/internal/phrase"
	"flowrun/internal/remote"
	"flowrun/runner/event"
)

// maxDepth is beyond the server's limit on sub-workflows within each other.
const maxDepth = 64

// watch implements remote.Watch for a workflow, or a coordinator's action.
type watch struct {
	*client
	id string
	// graphs holds the definitions by workflow, and finished the sub-workflows that cannot change any more.
	graphs   map[string]*oozie.Workflow
	finished map[string]job
	// top and actions are the workflow and the nodes that had started at the last poll.
	top     job
	actions map[string]action
	// logs holds each workflow's log, if it was read since that poll. shown counts the lines passed on, by node.
	logs  map[string]workflowLog
	shown map[string]int
	// warnedOfTime means that the user was warned that the action is not for the planned time.
	warnedOfTime bool
}

// Watch implements remote.Server.
func (c *client) Watch(id string) remote.Watch { return c.watch(id) }

func (c *client) watch(id string) *watch {
	return &watch{
		client: c, id: id,
		graphs: map[string]*oozie.Workflow{}, finished: map[string]job{}, shown: map[string]int{},
	}
}

// Poll implements remote.Watch.
func (w *watch) Poll(ctx context.Context) (remote.State, error) {
	w.actions = map[string]action{}
	w.logs = map[string]workflowLog{}
	switch of := kindOf(w.id); of {
	case kindAction:
		return w.pollAction(ctx)
	case kindCoordinator, kindBundle:
		return remote.State{}, fmt.Errorf("%s is a %s; name one of its actions or workflows", w.id, of)
	}
	return w.pollWorkflow(ctx, w.id)
}

func (w *watch) pollAction(ctx context.Context) (remote.State, error) {
	coordinatorID, _, _ := strings.Cut(w.id, "@")
	a, err := info[action](ctx, w.client, w.id, nil)
	expected := w.ownerOf(w.id).nominal
	switch {
	case isUnknown(err) && !expected.IsZero():
		return w.pollFutureAction(ctx, coordinatorID, expected)
	case err != nil:
		return remote.State{}, err
	case !expected.IsZero() && !expected.Equal(a.NominalTime.Time) && !w.warnedOfTime:
		// The coordinator's start and end have been checked, so the action is still one of those asked for.
		w.warnedOfTime = true
		w.Warn(fmt.Sprintf("the server made %s for %s, where flowrun expected %s",
			w.id, label(a.NominalTime.Time), label(expected)))
	}
	// In these states an action that is rerun still names its workflow, which still has the old end.
	if a.ExternalID != "" && !slices.Contains([]string{"WAITING", "READY", "SUBMITTED", "TIMEDOUT"}, a.Status) {
		state, err := w.pollWorkflow(ctx, a.ExternalID)
		state.Label = label(a.NominalTime.Time)
		switch {
		case !hasEnded(a.Status):
			// Until the coordinator has heard of the end, the action cannot be retried.
			state.Ended = false
			state.Outcome = event.Outcome{Status: event.Running}
		case state.Ended && a.Status == "FAILED" && a.failure() != "":
			state.Outcome = event.Outcome{Status: event.Failed, Reason: a.failure()}
		}
		return state, err
	}
	state, err := w.unstarted(ctx, cmp.Or(a.ExternalID, coordinatorID), a.NominalTime.Time)
	if a.ExternalID == "" {
		state.Start = a.CreatedTime.Time
	}
	isSeparator := func(r rune) bool { return r == '#' || r == '!' }
	missing := phrase.List(strings.FieldsFunc(a.MissingDependencies+"#"+a.PushMissingDependencies, isSeparator), 3)
	switch {
	case hasEnded(a.Status):
		reason := cmp.Or(a.failure(), "the action was "+strings.ToLower(a.Status)+" before its workflow started")
		endUnstarted(&state, event.Status(a.Status), reason)
		state.End = a.LastModifiedTime.Time
		if a.Status == "TIMEDOUT" {
			state.Outcome = event.Outcome{Status: event.Waiting, Reason: "the server gave up waiting for " + missing}
		}
	case a.Status == "SUSPENDED":
		state.Phase = "the action is suspended on the server"
	case a.Status == "WAITING" && missing != "":
		state.Phase = "the server waits for " + missing
	default:
		state.Phase = "the action waits for its time and its turn"
	}
	return state, err
}

// unstarted is the state of an action without a running workflow. id is its earlier workflow, or its coordinator.
func (w *watch) unstarted(ctx context.Context, id string, nominal time.Time) (remote.State, error) {
	state := remote.State{Label: label(nominal), Outcome: event.Outcome{Status: event.Running}}
	f := w.ownerOf(w.id).flow
	if f == nil {
		j, err := w.head(ctx, id)
		state.Flow = j.name()
		if err != nil || kindOf(id) != kindWorkflow {
			return state, err
		}
		graph, err := w.graph(ctx, id)
		if err != nil {
			return state, err
		}
		f = graph.Graph()
	}
	state.Flow = cmp.Or(state.Flow, f.Name)
	for _, n := range f.Nodes {
		if !n.Control {
			node := remote.Node{Node: event.Node{ID: n.ID, Type: n.Type}}
			state.Jobs = append(state.Jobs, remote.JobState{Node: node, Status: event.Ready})
		}
	}
	return state, nil
}

func endUnstarted(state *remote.State, status event.Status, reason string) {
	state.Ended = true
	state.Outcome = event.Outcome{Status: status, Reason: reason}
	for i := range state.Jobs {
		state.Jobs[i].Status = event.NotRun
		state.Jobs[i].Reason = "the workflow did not start"
	}
}

// pollFutureAction is for an action that the server has not made, and perhaps never will.
func (w *watch) pollFutureAction(ctx context.Context, coordinatorID string, nominal time.Time) (remote.State, error) {
	coordinator, err := w.head(ctx, coordinatorID)
	state, _ := w.unstarted(ctx, coordinatorID, nominal) // it makes no call for an action of this command
	if err != nil || coordinator.mayMakeMore() {
		state.Phase = "the coordinator is " + coordinator.Status + ", and has not made this action yet"
		return state, err
	}
	// It may have been made since the first question.
	if _, err := info[action](ctx, w.client, w.id, nil); !isUnknown(err) {
		return state, err
	}
	status := event.Failed
	if coordinator.Status == "KILLED" {
		status = event.Killed
	}
	endUnstarted(&state, status, "the coordinator is "+coordinator.Status+", and will not make this action")
	return state, nil
}

func (w *watch) pollWorkflow(ctx context.Context, id string) (state remote.State, err error) {
	if w.top, err = info[job](ctx, w.client, id, nil); err != nil {
		return state, err
	}
	top := w.top
	state = remote.State{Flow: top.AppName, Start: cmp.Or(top.StartTime.Time, top.CreatedTime.Time)}
	state.Status = event.Running
	if err := w.addJobs(ctx, &state, top, ""); err != nil {
		return state, err
	}
	anyRunning := slices.ContainsFunc(state.Jobs, func(job remote.JobState) bool { return !job.Status.Ended() })
	switch {
	case top.Status == "SUSPENDED":
		state.Phase = "the workflow is suspended on the server; to go on, run: oozie job -resume " + id
	case top.Status == "PREP":
		state.Phase = "the workflow has not been started yet"
	case hasEnded(top.Status) && !anyRunning:
		state.Ended, state.End = true, top.EndTime.Time
		state.Outcome = outcomeOf(top)
	}
	return state, nil
}

func outcomeOf(workflow job) event.Outcome {
	outcome := event.Outcome{Status: event.Status(workflow.Status), OK: workflow.Status == "SUCCEEDED"}
	for _, a := range workflow.Actions {
		switch {
		case outcome.OK && a.Status == "ERROR":
			outcome.Reason = cmp.Or(outcome.Reason, a.Name+" failed, but its error transition led on to the end")
		case !outcome.OK && a.Status == "FAILED":
			outcome.Reason = a.Name + " failed, and the server took no error transition: " + a.failure()
		case workflow.Status == "KILLED" && a.Type == ":KILL:" && !isEarlier(a, workflow):
			outcome.Reason = strings.TrimSuffix("kill node "+a.Name+": "+remote.OneLine(a.ErrorMessage), ": ")
		}
	}
	if workflow.Status == "KILLED" {
		outcome.Reason = cmp.Or(outcome.Reason, "it was killed on the server")
	}
	return outcome
}

// isEarlier reports whether a node is left from before a rerun. The server's times are in whole seconds.
func isEarlier(a action, workflow job) bool {
	return workflow.Run > 0 && !a.EndTime.IsZero() && !a.EndTime.After(workflow.StartTime.Time) &&
		(a.StartTime.Before(workflow.StartTime.Time) || !hasEnded(workflow.Status) && a.Status != "OK")
}

func (w *watch) graph(ctx context.Context, id string) (*oozie.Workflow, error) {
	if w.graphs[id] == nil {
		text, err := w.call(ctx, http.MethodGet, "job/"+id, url.Values{"show": {"definition"}}, nil)
		if err != nil {
			return nil, err
		}
		if w.graphs[id], err = oozie.ParseWorkflow(string(text)); err != nil {
			return nil, fmt.Errorf("cannot read the definition of %s: %w", id, err)
		}
	}
	return w.graphs[id], nil
}

// addJobs adds the actions of a workflow, each with those of its sub-workflow. outer is its caller, or "".
func (w *watch) addJobs(ctx context.Context, state *remote.State, workflow job, outer string) error {
	graph, err := w.graph(ctx, workflow.ID)
	if err != nil {
		return err
	}
	prefix := strings.TrimPrefix(outer+":", ":")
	reached := make(map[string]action, len(workflow.Actions))
	for _, a := range workflow.Actions {
		reached[a.Name] = a
	}
	// before holds the actions that lead to each node, through any control nodes.
	before := map[*oozie.Node][]string{}
	for _, n := range graph.Nodes {
		last := before[n]
		if n.Kind == oozie.KindAction {
			node := remote.Node{Node: event.Node{ID: prefix + n.Name, Type: n.Type}, Outer: outer, Parents: last}
			if err := w.addJob(ctx, state, node, reached[n.Name], workflow); err != nil {
				return err
			}
			last = []string{node.ID}
		}
		for _, t := range n.Transitions {
			before[t.To] = slices.Compact(slices.Sorted(slices.Values(slices.Concat(before[t.To], last))))
		}
	}
	return nil
}

func (w *watch) addJob(ctx context.Context, state *remote.State, node remote.Node, a action, workflow job) error {
	job, at := jobState(a, workflow), len(state.Jobs)
	job.Node = node
	state.Jobs = append(state.Jobs, job)
	if len(job.Attempts) == 0 {
		return nil
	}
	w.actions[node.ID] = a
	if node.Type == oozie.TypeSubWorkflow && kindOf(a.ExternalID) == kindWorkflow {
		if err := w.addChild(ctx, state, node.ID); err != nil {
			return err
		}
	}
	// The server's times are in whole seconds. Nanoseconds put a caller's end after that of its sub-workflow.
	for i := range job.Attempts {
		attempt := &job.Attempts[i]
		attempt.Start = attempt.Start.Add(time.Duration(at * maxDepth))
		if !attempt.End.IsZero() {
			attempt.End = attempt.End.Add(time.Duration(len(state.Jobs)*maxDepth - strings.Count(node.ID, ":") - 1))
		}
	}
	return nil
}

func (w *watch) addChild(ctx context.Context, state *remote.State, caller string) (err error) {
	a := w.actions[caller]
	child, known := w.finished[a.ExternalID]
	if !known {
		child, err = info[job](ctx, w.client, a.ExternalID, nil)
	}
	// A sub-workflow may run on another server.
	if isUnknown(err) || strings.Count(caller, ":") >= maxDepth-2 {
		return nil
	} else if err != nil {
		return err
	}
	if hasEnded(child.Status) && !a.EndTime.IsZero() {
		w.finished[a.ExternalID] = child
	}
	return w.addJobs(ctx, state, child, caller)
}

// jobState takes the zero action for a node that has not been reached.
func jobState(a action, workflow job) remote.JobState {
	state := remote.JobState{Status: event.Running, Updated: cmp.Or(a.EndTime.Time, workflow.EndTime.Time)}
	afterEnd := cmp.Or(workflow.EndTime.Time, time.Now()).Add(time.Millisecond / 2)
	switch earlier := isEarlier(a, workflow); {
	case earlier && a.Status == "OK":
		return remote.JobState{Status: event.Skipped, Reason: "it succeeded before", Updated: workflow.StartTime.Time}
	case (a.Status == "" || earlier) && hasEnded(workflow.Status):
		return remote.JobState{Status: event.NotRun, Reason: "no transition led to it", Updated: afterEnd}
	case a.Status == "" || earlier || a.Status == "PREP" && !hasEnded(workflow.Status):
		return remote.JobState{Status: event.Ready}
	case a.Status == "OK":
		state.Status = event.Succeeded
	case a.Status == "ERROR" && a.Type == oozie.TypeSubWorkflow && a.ErrorMessage == "":
		state.Status, state.Reason = event.Failed, "its workflow ended "+a.ExternalStatus
	case a.Status == "ERROR" || a.Status == "FAILED":
		state.Status, state.Reason = event.Failed, a.failure()
	case a.Status == "KILLED" || hasEnded(workflow.Status):
		state.Status, state.Reason = event.Killed, "the workflow was "+workflow.Status
	case a.Status == "USER_RETRY":
		state.Status = event.Queued
		state.Reason = fmt.Sprintf("%s; retry %d of %d", a.failure(), a.UserRetryCount, a.UserRetryMax)
	}
	// The server gives one start and one end for all attempts.
	start := cmp.Or(a.StartTime.Time, state.Updated, workflow.StartTime.Time)
	state.Attempts = slices.Repeat([]remote.Attempt{{Start: start, End: start}}, min(max(a.UserRetryCount, 0), 1000))
	switch {
	case state.Status.Ended():
		state.Attempts = append(state.Attempts, remote.Attempt{Start: start, End: cmp.Or(state.Updated, start)})
	case state.Status == event.Running:
		state.Attempts = append(state.Attempts, remote.Attempt{Start: start})
	}
	return state
}
