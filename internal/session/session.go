// Package session carries out planned runs: it gives each a record, decides which may overlap, and hands them
// to a Backend. It also continues an earlier run, and cleans up after runs that were cut off.
package session

import (
	"cmp"
	"context"
	"os"
	"path/filepath"
	"time"

	"flowrun/internal/engine"
	"flowrun/internal/phrase"
	"flowrun/internal/plan"
	"flowrun/internal/record"
	"flowrun/internal/secret"
	"flowrun/runner/event"
)

// Backend is where runs take place.
type Backend interface {
	// Run carries out a request and sends its events, except the Summary, which it returns.
	// It may keep files in folder. An error before the first event means that nothing was started.
	Run(ctx context.Context, run plan.Run, folder record.Run, events event.Observer) (event.Summary, error)
}

// Session is the runs of one command.
type Session struct {
	Home    record.Home
	Backend Backend
	// Server is the address of a Remote backend's, and otherwise "".
	Server  string
	Secrets *secret.Masker
	// Settings says what is in force for a request.
	Settings func(engine.Request) event.Settings
	// Outputs returns what shows a run. It is given masked events.
	Outputs func(Starting) (event.Observer, error)
	// IsFailure judges a run that has ended. With StopOnFailure, no run starts after one that failed.
	IsFailure     func(plan.Run, event.Summary) bool
	StopOnFailure bool
	// ParallelRuns is how many runs may go on at once, if their lanes allow it.
	ParallelRuns int
	// Retry has planned the runs, or is nil.
	Retry *Retry
}

// Starting is a run that has its record, and is about to start.
type Starting struct {
	plan.Run
	Folder record.Run
	// LogPath returns the record's file for a job's output.
	LogPath func(job string) string
	// First means that the session has started no other run.
	First bool
}

// Result is what came of a session.
type Result struct {
	// Summaries are masked, and in the order in which the runs ended.
	Summaries  []event.Summary
	NotStarted []plan.Run
	Failed     bool
}

// queue is the state of a session in progress.
type queue struct {
	*Session
	Result
	planned []plan.Run
	running int
	ended   chan endedRun
	// cluster is the stand-in that the runs share, so that one can read what another wrote.
	cluster string
	// batch is the id of the first run, once a command with several has begun it.
	batch string
	// begun are the folders of the runs so far.
	begun []record.Run
}

type endedRun struct {
	plan.Run
	summary event.Summary
	err     error
}

// Run carries out runs. After the first error, or once ctx is cancelled, it starts no more and waits for the others.
func (s *Session) Run(ctx context.Context, runs []plan.Run) (Result, error) {
	q := &queue{Session: s, planned: runs, ended: make(chan endedRun)}
	left := newBacklog(runs, q.isReady)
	if s.Retry != nil {
		q.cluster = s.Retry.named.sharedCluster()
		q.batch = s.Retry.named.Batch
	}
	q.pruneCutOffRuns()
	var failure error
	for {
		for failure == nil && q.running < s.ParallelRuns && ctx.Err() == nil && (!q.Failed || !s.StopOnFailure) {
			next := left.next(q.running == 0)
			if next == nil {
				break
			}
			failure = q.start(ctx, *next.run)
			if failure == nil {
				left.markStarted(next)
			}
		}
		if q.running == 0 {
			q.NotStarted = left.notStarted()
			backend, isRemote := s.Backend.(*Remote)
			if isRemote && ctx.Err() != nil && backend.Leave.Err() == nil && len(q.NotStarted) > 0 {
				failure = cmp.Or(backend.cancelRest(), failure)
			}
			if local, isLocal := s.Backend.(*Local); isLocal {
				local.saveListing(q.begun)
			}
			return q.Result, failure
		}
		ended := <-q.ended
		q.running--
		left.markEnded(ended.Lane, ended.summary.Status != event.Waiting)
		failure = cmp.Or(failure, ended.err)
		q.Summaries = append(q.Summaries, ended.summary)
		if s.IsFailure(ended.Run, ended.summary) {
			q.Failed = true
		}
	}
}

func (q *queue) isReady(run *plan.Run) bool {
	request := run.Request
	request.Cluster = q.cluster
	return request.Firing == nil || len(request.Firing.MissingInputs(request)) == 0
}

// start returns once the run has begun, so that runs are set up one at a time. One that cannot begin leaves no record.
func (q *queue) start(ctx context.Context, run plan.Run) error {
	settings := q.Settings(run.Request)
	origin := q.origin(run, settings)
	folder, journal, err := q.Home.NewRun(origin)
	if err != nil {
		return err
	}
	discard := func(err error) error {
		_ = folder.Remove()
		_ = journal.Close()
		return err
	}
	if origin.StartsBatch {
		if err := folder.WriteBatch(batchOf(q.planned, q.StopOnFailure)); err != nil {
			return discard(err)
		}
		q.batch = folder.ID()
	}
	request := &run.Request
	request.Number = folder.Number
	request.UUID = engine.NewUUID()
	request.Start = request.Now()
	request.Dir = folder.Dir
	request.Cluster = cmp.Or(q.cluster, folder.ClusterDir())
	outputs, err := q.Outputs(Starting{run, folder, journal.LogPath, len(q.Summaries)+q.running == 0})
	if err != nil {
		return discard(err)
	}
	began := make(chan error)
	events := &firstEvent{began: began, settings: settings, next: q.Secrets.Observer(event.Observers{journal, outputs})}
	go func() {
		summary, err := q.Backend.Run(ctx, run, folder, events)
		if !events.seen && err != nil {
			began <- err
			return
		}
		err = cmp.Or(err, events.Observe(summary), journal.Close())
		q.ended <- endedRun{run, q.Secrets.Summary(summary), err}
	}()
	if err := <-began; err != nil {
		return discard(err)
	}
	q.cluster = request.Cluster
	q.begun = append(q.begun, folder)
	q.running++
	return nil
}

// firstEvent closes began when it sees an event for the first time, and adds the settings to it.
type firstEvent struct {
	began    chan error
	seen     bool
	settings event.Settings
	next     event.Observer
}

func (f *firstEvent) Observe(ev event.Event) error {
	if !f.seen {
		f.seen = true
		close(f.began)
	}
	if began, ok := ev.(event.Began); ok {
		began.Settings = f.settings
		ev = began
	}
	return f.next.Observe(ev)
}

// pruneCutOffRuns keeps such runs from piling up whole copies of their projects.
func (q *queue) pruneCutOffRuns() {
	for _, run := range q.Home.Unpruned() {
		Prune(run)
	}
}

func (q *queue) origin(run plan.Run, settings event.Settings) record.Origin {
	origin := record.Origin{
		Project: run.Request.Project, Flow: run.Flow.Name, Label: run.Request.Label, Time: time.Now(),
		Server: q.Server, Batch: q.batch, Index: run.Index, StartsBatch: q.batch == "" && len(q.planned) > 1,
	}
	origin.Params = make(map[string]string, len(settings.Params))
	for key, value := range settings.Params {
		// The journal's first line must stay short, as history reads it for every run.
		origin.Params[key] = phrase.Shorten(value, 200)
	}
	// Without it the run is only harder to find again.
	origin.StartedIn, _ = os.Getwd()
	if q.cluster != "" {
		origin.ClusterOf = filepath.Base(filepath.Dir(q.cluster))
	}
	if earlier := q.Retry.earlier(run); earlier != nil {
		origin.RetryOf = earlier.ID()
	}
	return origin
}
