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
		err = &LeftRunning{ID: id, Cause: err}
	}
	return summary, err
}

// LeftRunning is the error for a run whose end flowrun did not see.
type LeftRunning struct {
	ID    string
	Cause error
}

func (l *LeftRunning) Error() string {
	return fmt.Sprintf("%v; %s may still be running on the server: "+
		"follow it with flowrun logs --remote -f %[2]s, or stop it with flowrun cancel --remote %[2]s", l.Cause, l.ID)
}
