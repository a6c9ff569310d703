package remote

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"flowrun/runner/event"
)

// defaultPatience outlasts a restart of the server.
const defaultPatience = 2 * time.Minute

// Follower turns a run on the server into events.
type Follower struct {
	Server Server
	// ID is the server's, and Run the id that the events carry.
	ID, Run string
	// Label is for a run that has none on the server.
	Label string
	// Notes come right after the first event.
	Notes []event.Note
	// Output picks the jobs whose logs are read. If it is nil, none is.
	Output func(job string) bool
	// Once shows the run as far as it has come, without waiting for its end.
	Once bool
	// Stop, once it is done, cancels the run on the server. It may be nil.
	Stop context.Context
	// Patience is how long the server may stay out of reach, if not the default.
	Patience time.Duration
}

// following is a Follower at work.
type following struct {
	Follower
	watch    Watch
	observer event.Observer
	tally    *event.Tally
	jobs     map[string]*followedJob
	phase    string
	// open are the logs that are not complete, in the order in which their attempts started.
	open []*followedLog
	// active means that an event was sent since the last pause.
	active bool
	// stopped is why the run was cancelled from here, or nil.
	stopped error
}

type followedLog struct {
	Log
	complete bool
}

type followedJob struct {
	// started and ended count the attempts that have been reported.
	started, ended int
	status         event.Status
	log            *followedLog
	failure        string
	node           Node
	// cause is the job at the root of its bad end. innerFailure is the first job that failed in an embedded flow.
	cause, innerFailure string
}

// Follow sends all events but the Summary, which it returns. If it gives up before the run's end, as it does
// once ctx is done, the status is event.Unknown and the error says why.
func (f Follower) Follow(ctx context.Context, observer event.Observer) (event.Summary, error) {
	w := &following{Follower: f, watch: f.Server.Watch(f.ID), observer: observer, jobs: map[string]*followedJob{}}
	var stop <-chan struct{}
	if f.Stop != nil {
		stop = f.Stop.Done()
	}
	for pause := firstPause; ; pause = longer(pause) {
		state, err := w.update(ctx)
		if err != nil && stop != nil && f.Stop.Err() != nil && ctx.Err() == nil {
			// Ctrl-C also ends the reader of a pipe, which must not keep the run from being cancelled.
			_ = f.Server.Cancel(ctx, f.ID)
		}
		if err != nil || state.Ended || f.Once {
			return w.summary(state, err), err
		}
		if w.active {
			pause = max(pause/3, firstPause)
			w.active = false
		}
		select {
		case <-time.After(pause):
		case <-ctx.Done():
		case <-stop:
			stop, pause = nil, firstPause
			if err := w.cancel(ctx); err != nil {
				return w.summary(state, err), err
			}
		}
	}
}

// Observe implements event.Observer, for the logs.
func (w *following) Observe(ev event.Event) error {
	w.active = true
	return w.observer.Observe(ev)
}

func (w *following) note(level event.Level, format string, args ...any) error {
	return w.Observe(event.Note{Time: time.Now(), Level: level, Text: fmt.Sprintf(format, args...)})
}

// keepTrying repeats a call for as long as the server may only be out of reach.
func (w *following) keepTrying(ctx context.Context, call func() error) (err error) {
	// A command that only reads fails at once if the server was never reached.
	neverReached := w.tally == nil && w.Stop == nil
	for try := range Tries(ctx, cmp.Or(w.Patience, defaultPatience)) {
		err = call()
		if !IsTemporary(err) || neverReached {
			break
		}
		// A fault that passes in a moment is not worth a line.
		if try == 3 && w.tally != nil {
			if err := w.note(event.Warning, "%v; trying again", err); err != nil {
				return err
			}
		}
	}
	if err != nil && ctx.Err() != nil {
		return context.Cause(ctx)
	}
	return err
}

func (w *following) cancel(ctx context.Context) error {
	if ctx.Err() != nil {
		return context.Cause(ctx)
	}
	w.stopped = context.Cause(w.Stop)
	refusal := w.keepTrying(ctx, func() error { return w.Server.Cancel(ctx, w.ID) })
	if refusal == nil {
		return w.note(event.Info, "%v: cancelling %s on the server, and waiting for its end", w.stopped, w.ID)
	}
	if state, err := w.update(ctx); err == nil && state.Ended {
		return nil
	}
	return fmt.Errorf("could not cancel it: %w", refusal)
}

func (w *following) update(ctx context.Context) (state State, err error) {
	err = w.keepTrying(ctx, func() (err error) {
		state, err = w.watch.Poll(ctx)
		return err
	})
	if err != nil {
		return state, err
	}
	if err := w.addNodes(state); err != nil {
		return state, err
	}
	for _, step := range w.steps(state) {
		if err := w.apply(ctx, step, state.Ended); err != nil {
			return state, err
		}
	}
	for _, log := range w.open {
		log.RunEnded = state.Ended
		if !log.AttemptEnded || log.RunEnded {
			err = cmp.Or(err, w.read(ctx, log))
		}
	}
	w.open = slices.DeleteFunc(w.open, func(log *followedLog) bool { return log.complete })
	if state.Phase != w.phase && state.Phase != "" {
		err = cmp.Or(err, w.note(event.Info, "%s", state.Phase))
	}
	w.phase = state.Phase
	return state, err
}

func (w *following) addNodes(state State) (err error) {
	var added []event.Added
	nodes := []event.Node{}
	for _, job := range state.Jobs {
		if w.jobs[job.ID] != nil {
			continue
		}
		w.jobs[job.ID] = &followedJob{status: event.Ready, node: job.Node}
		nodes = append(nodes, job.Node.Node)
		if len(added) == 0 || added[len(added)-1].Outer != job.Outer {
			added = append(added, event.Added{Outer: job.Outer})
		}
		added[len(added)-1].Jobs = append(added[len(added)-1].Jobs, job.Node.Node)
	}
	if w.tally == nil {
		return w.begin(state, nodes)
	}
	for _, group := range added {
		w.tally.Add(group)
		err = cmp.Or(err, w.Observe(group))
	}
	return err
}

func (w *following) begin(state State, nodes []event.Node) error {
	began := event.Began{
		Time: cmp.Or(state.Start, time.Now()), Run: w.Run, Remote: w.ID,
		Flow: state.Flow, Label: cmp.Or(state.Label, w.Label), Jobs: nodes,
	}
	w.tally = event.NewTally(began)
	err := w.Observe(began)
	for _, note := range w.Notes {
		note.Time = began.Time
		err = cmp.Or(err, w.Observe(note))
	}
	return err
}

// read passes on what is new in a log.
func (w *following) read(ctx context.Context, log *followedLog) error {
	if log.complete {
		return nil
	}
	job := w.jobs[log.Job]
	return w.keepTrying(ctx, func() error {
		state, err := w.watch.ReadLog(ctx, log.Log, w)
		job.failure = cmp.Or(state.Failure, job.failure)
		log.complete = err == nil && state.Complete
		return err
	})
}

func (w *following) summary(state State, err error) event.Summary {
	s := event.Summary{Run: w.Run, Remote: w.ID}
	if w.tally != nil {
		s = w.tally.Summary
	}
	s.Outcome = state.Outcome
	s.End = cmp.Or(state.End, time.Now())
	switch {
	case err != nil && !state.Ended:
		s.Outcome = event.Outcome{Status: event.Unknown, Reason: "flowrun stopped following it"}
	case state.Ended && !s.OK:
		s.Cause = cmp.Or(s.Cause, firstToFail(s.Jobs))
		if job, ok := s.Job(s.Cause); ok && s.Reason == "" {
			s.Reason = job.ID + " " + failureVerb(job.Status)
		}
		if w.stopped != nil && !errors.Is(w.stopped, context.Canceled) {
			s.Reason = w.stopped.Error()
		}
	}
	return s
}

func failureVerb(status event.Status) string {
	if status == event.Failed {
		return "failed"
	}
	return "was " + strings.ToLower(string(status))
}

// firstToFail returns the job at the root of a failure, which the server does not name, or "".
func firstToFail(jobs []event.JobResult) string {
	var first event.JobResult
	for _, job := range jobs {
		if job.Status == event.Failed && !job.Embeds && (first.ID == "" || job.End.Before(first.End)) {
			first = job
		}
	}
	return first.ID
}
