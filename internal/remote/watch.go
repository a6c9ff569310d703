package remote

import (
	"context"
	"time"

	"flowrun/runner/event"
)

// Watch reads one run from the server, and remembers how far it has come. One goroutine uses it.
// After an error that is Temporary, the same call is made again.
type Watch interface {
	// Poll asks what has changed.
	Poll(ctx context.Context) (State, error)
	// ReadLog passes on all that an attempt's log has gained since the last call: what the job printed as
	// event.Output, and the server's own lines as notes. It is called only for an attempt that has started.
	ReadLog(ctx context.Context, log Log, events event.Observer) (LogState, error)
}

// State is a run at one moment, in the statuses that a local run has.
type State struct {
	Flow, Label string
	// Status is Running until the run has Ended. Reason may be left for Follow to fill in.
	event.Outcome
	Ended      bool
	Start, End time.Time
	// Phase is a sentence on a state that a local run lacks, such as a pause or a wait for input, or "".
	Phase string
	// Jobs holds all nodes in starting order the first time, and after that at least those that are new or changed.
	Jobs []JobState
}

// JobState is one node of a State.
type JobState struct {
	Node
	// Status is Ready until something happens to it.
	Status event.Status
	Reason string
	// Attempts are those that have started. An embedded flow has at most one.
	Attempts []Attempt
	// Updated is when it got its status.
	Updated time.Time
}

// Attempt is one start of a job. End is zero while it runs.
type Attempt struct{ Start, End time.Time }

// Log names the log of one attempt, which counts from 1, and says whether it can still grow.
type Log struct {
	Job                    string
	Attempt                int
	AttemptEnded, RunEnded bool
}

// LogState is what came of reading a log.
type LogState struct {
	// Complete means that there will never be more. A log that is not is read again once the run has ended.
	Complete bool
	// Failure is why the attempt failed, if the log says so.
	Failure string
}
