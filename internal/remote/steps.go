package remote

import (
	"cmp"
	"context"
	"slices"
	"time"

	"flowrun/runner/event"
)

// step is a change that a poll has shown.
type step struct {
	event.Change
	job *followedJob
	// endsAttempt means that the rest of the job's log comes first.
	endsAttempt bool
}

// steps puts what has happened since the last poll in the order of the server's clock.
func (w *following) steps(state State) (steps []step) {
	for _, now := range state.Jobs {
		job := w.jobs[now.ID]
		add := func(at time.Time, status event.Status, attempt int, endsAttempt bool) {
			if n := len(steps); n > 0 && steps[n-1].job == job && at.Before(steps[n-1].Time) {
				at = steps[n-1].Time
			}
			change := event.Change{Time: at, Job: now.ID, Status: status, Attempt: attempt}
			if status == now.Status {
				change.Reason = now.Reason
			}
			steps = append(steps, step{change, job, endsAttempt})
			job.status = status
		}
		for i := job.ended; i < len(now.Attempts); i++ {
			attempt, last := now.Attempts[i], i == len(now.Attempts)-1
			if i == job.started {
				job.started++
				add(attempt.Start, event.Running, i+1, false)
			}
			switch end := cmp.Or(attempt.End, now.Updated, attempt.Start); {
			case last && now.Status.Ended():
				job.ended++
				add(end, now.Status, 0, true)
			case !last || !attempt.End.IsZero() && now.Status != event.Running:
				job.ended++
				add(end, event.Queued, i+2, true)
			}
		}
		// A disabled job that the run never reached does not become SKIPPED.
		if now.Status != job.status && (now.Status.Ended() || state.Ended && now.Status == event.Disabled) {
			add(cmp.Or(now.Updated, state.End, time.Now()), now.Status, 0, false)
		}
	}
	slices.SortStableFunc(steps, func(a, b step) int { return a.Time.Compare(b.Time) })
	return steps
}

func (w *following) apply(ctx context.Context, s step, runEnded bool) error {
	if log := s.job.log; s.endsAttempt && log != nil {
		log.AttemptEnded, log.RunEnded = true, runEnded
		if err := w.read(ctx, log); err != nil {
			return err
		}
		if s.Status != event.Succeeded {
			s.Reason = cmp.Or(s.Reason, s.job.failure)
		}
	}
	if s.Status == event.Running && !s.job.node.Embeds && w.Output != nil && w.Output(s.Job) {
		s.job.log = &followedLog{Log: Log{Job: s.Job, Attempt: s.Attempt}}
		s.job.failure = ""
		w.open = append(w.open, s.job.log)
	}
	w.explain(&s)
	w.tally.Apply(s.Change)
	return w.Observe(s.Change)
}

// explain adds the cause of a bad end, which the server does not record.
func (w *following) explain(s *step) {
	job := s.job
	switch {
	case !s.Status.Bad():
		return
	case s.Status == event.Failed && job.node.Embeds && job.innerFailure != "":
		s.Cause = job.innerFailure
		s.Reason = s.Cause + " failed"
	case s.Status == event.Failed:
		s.Reason = cmp.Or(s.Reason, "the server gives no reason")
	case s.Status == event.Cancelled && job.started == 0:
		for _, id := range job.node.Parents {
			if parent := w.jobs[id]; parent != nil {
				s.Cause = cmp.Or(s.Cause, parent.cause)
			}
		}
	}
	job.cause = cmp.Or(s.Cause, s.Job)
	if outer := w.jobs[job.node.Outer]; outer != nil && s.Status == event.Failed {
		outer.innerFailure = cmp.Or(outer.innerFailure, job.cause)
	}
}
