package azkaban

import (
	"cmp"
	"context"
	"fmt"
	"net/url"
	"slices"

	"flowrun/internal/remote"
	"flowrun/runner/event"
)

type watch struct {
	client *client
	id     string
	run    *tree
	logs   map[logName]*jobLog
	// stored means that the run's logs now come from the server's database, where each is in one piece.
	stored bool
}

// Watch implements remote.Server.
func (c *client) Watch(id string) remote.Watch {
	return &watch{client: c, id: id, logs: map[logName]*jobLog{}}
}

// Poll implements remote.Watch.
func (w *watch) Poll(ctx context.Context) (state remote.State, err error) {
	if err := w.refresh(ctx); err != nil {
		return state, err
	}
	run := w.run
	state = remote.State{
		Flow: run.FlowID, Outcome: event.Outcome{Status: event.Running}, Ended: run.hasEnded(),
		Start: cmp.Or(run.StartTime.time(), run.SubmitTime.time()), End: run.EndTime.time(),
	}
	if run.Status == "PAUSED" {
		state.Phase = "the run is paused on the server, which shows no job's end until it is resumed"
	}
	for _, n := range run.nodes {
		if err := w.dropFalseStart(ctx, n); err != nil {
			return remote.State{}, err
		}
		state.Jobs = append(state.Jobs, run.jobState(n))
	}
	if state.Ended {
		state.Outcome, err = w.client.outcome(ctx, run)
		state.Ended = err == nil
	}
	return state, err
}

// refresh reads the whole tree at the start and at the end, and only its changes in between.
func (w *watch) refresh(ctx context.Context) error {
	if w.run != nil {
		// What changes in the very millisecond of the last update would otherwise be missed.
		since := fmt.Sprint(max(w.run.UpdateTime-1, -1))
		update, err := ask[node](ctx, w.client, "/executor", "fetchexecflowupdate",
			url.Values{"execid": {w.id}, "lastUpdateTime": {since}})
		if err != nil {
			return err
		}
		if !update.hasEnded() && update.Status != "" {
			w.run.apply(&w.run.node, &update)
			return nil
		}
	}
	run, err := w.client.execution(ctx, w.id)
	if err == nil {
		w.run = run
	}
	return err
}

// dropFalseStart is for a job that was killed while it waited for its turn. The server gives it a start all the same.
func (w *watch) dropFalseStart(ctx context.Context, n *node) error {
	if n.Status != event.Killed || n.embeds() || n.StartTime <= 0 || n.EndTime-n.StartTime > 1000 {
		return nil
	}
	head, err := w.client.logPage(ctx, logName{w.id, n.path, n.Attempt + 1}, 0, headSize)
	if err == nil && head.Length < headSize && !isBeginning(head.Data) {
		n.StartTime = -1
	}
	return err
}

func (t *tree) apply(n, update *node) {
	if n == nil {
		return
	}
	n.progress = update.progress
	for _, inner := range update.Nodes {
		if inner != nil {
			t.apply(t.byPath[n.pathOf(inner.Name)], inner)
		}
	}
}

func (t *tree) jobState(n *node) remote.JobState {
	job := remote.JobState{Node: t.describe(n), Status: n.Status, Updated: n.UpdateTime.time()}
	byNumber := func(a, b progress) int { return a.Attempt - b.Attempt }
	attempts := slices.SortedFunc(slices.Values(n.PastAttempts), byNumber)
	switch n.Status {
	case event.Ready, event.Queued:
	case event.Disabled, event.Skipped:
		job.Reason = "left out of this run"
	case event.Cancelled:
		job.Reason = t.whyCancelled(n)
	case event.Killed, executionStopped:
		job.Status = event.Killed
		job.Reason = "killed on the server"
		attempts = append(attempts, n.progress)
	default:
		if !n.hasEnded() {
			job.Status = event.Running
		}
		attempts = append(attempts, n.progress)
	}
	if n.embeds() && (n.Status == event.Failed || n.Status == event.Killed) {
		job.Reason = "a job in it did not succeed"
	}
	for _, attempt := range attempts {
		if attempt.StartTime > 0 {
			job.Attempts = append(job.Attempts, remote.Attempt{
				Start: attempt.StartTime.time(), End: attempt.EndTime.time(),
			})
		}
	}
	return job
}

// whyCancelled says what can be told from the tree, as the server records no reason.
func (t *tree) whyCancelled(n *node) string {
	for _, parent := range t.parents(n) {
		if parent.Status.Bad() && n.Condition == "" {
			return parent.path + " ended " + string(parent.Status)
		}
	}
	if n.Condition != "" {
		return "its condition is false, or the run was stopping: " + plain(n.Condition)
	}
	return "the run was failing, or was cancelled"
}
