package session

import (
	"context"
	"fmt"
	"time"

	"flowrun/internal/plan"
	"flowrun/internal/record"
	"flowrun/internal/remote"
	"flowrun/runner/event"
)

// Remote is the Backend whose runs take place on a real server.
type Remote struct {
	Server remote.Server
	Start  Start
	// Leave, once it is done, stops following the runs, and lets them go on.
	Leave context.Context
	// Timeout cancels a run that takes longer, unless it is 0.
	Timeout time.Duration
	// Detach returns as soon as a run has started.
	Detach bool

	// lastAction is the id of the latest action of a coordinator. A session starts its runs one at a time.
	lastAction string
}

// Start starts a run on the server, and returns its id and what to tell the user about it.
type Start func(context.Context, plan.Run) (id string, notes []event.Note, err error)

// Run implements Backend. Once ctx is done it cancels the run on the server, and waits for its end.
func (r *Remote) Run(
	ctx context.Context, run plan.Run, folder record.Run, events event.Observer,
) (event.Summary, error) {
	// A start that ctx broke off would leave a run whose id no one knows.
	id, notes, err := r.Start(r.Leave, run)
	if err != nil {
		return event.Summary{}, err
	}
	if run.Request.Firing != nil {
		r.lastAction = id
	}
	if r.Detach {
		began := event.Began{Time: time.Now(), Run: folder.ID(), Remote: id, Flow: run.Flow.Name, Jobs: []event.Node{}}
		summary := event.NewTally(began).Summary
		summary.Outcome = event.Outcome{Status: event.Unknown, Reason: "it was started with --detach"}
		summary.End = began.Time
		return summary, events.Observe(began)
	}
	if r.Timeout > 0 {
		var release func()
		ctx, release = context.WithTimeoutCause(ctx, r.Timeout, fmt.Errorf("--timeout %s has passed", r.Timeout))
		defer release()
	}
	every := func(string) bool { return true }
	follower := remote.Follower{
		Server: r.Server, ID: id, Run: folder.ID(), Label: run.Request.Label, Notes: notes, Output: every, Stop: ctx,
	}
	summary, err := follower.Follow(r.Leave, events)
	if err != nil && summary.Status == event.Unknown {
		// The cause is not wrapped, so that this is shown even if that is a closed output.
		err = fmt.Errorf("%s; %s may still be running on the server: follow it with flowrun logs %[2]s --remote -f, "+
			"or stop it with flowrun cancel %[2]s --remote", err.Error(), id)
	}
	return summary, err
}

// cancelRest is for a stop that left runs unstarted. If it came between two actions of a coordinator,
// it found no run to cancel, and the server would go on to the next action.
func (r *Remote) cancelRest() error {
	if r.lastAction == "" {
		return nil
	}
	if err := r.Server.Cancel(r.Leave, r.lastAction); err != nil {
		return fmt.Errorf("the coordinator of %s may still be running on the server: %w", r.lastAction, err)
	}
	return nil
}
