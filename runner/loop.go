// Package runner holds the one loop that every run goes through. An engine's Scheduler says what is ready and what
// a result means, and an Executor carries the jobs out.
package runner

import (
	"cmp"
	"container/heap"
	"context"
	"fmt"
	"maps"
	"slices"
	"sync"
	"time"

	"flowrun/runner/event"
)

// Options describe one run. Zero durations mean no limit.
type Options struct {
	Run, Flow, Label string
	// ExtraNodeIDs are ids, besides those of the scheduler's nodes, that events may carry.
	ExtraNodeIDs []string
	// Slots is how many jobs may run at once.
	Slots               int
	Timeout, JobTimeout time.Duration
	// NoBackoff starts a retry at once.
	NoBackoff bool
	// Kept is asked of each task as it is queued, and returns its result if an earlier run has done its work.
	// It may be nil.
	Kept func(job string) (Result, bool)
	// Notes are published before the first job starts.
	Notes []event.Note
}

// Run drives a scheduler to its end. It returns the summary without publishing it, so that the caller can add to it.
// Cancelling ctx stops the run, with its cause as the reason. The error is the observer's first.
func Run(
	ctx context.Context, scheduler Scheduler, executor Executor, observer event.Observer, options Options,
) (event.Summary, error) {
	if options.Kept == nil {
		options.Kept = func(string) (Result, bool) { return Result{}, false }
	}
	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	if options.Timeout > 0 {
		timer := time.AfterFunc(options.Timeout, func() {
			cancel(fmt.Errorf("the run took longer than --timeout %s", options.Timeout))
		})
		defer timer.Stop()
	}
	began := event.Began{
		Time: time.Now(), Run: options.Run, Flow: options.Flow, Label: options.Label,
		Jobs: scheduler.Nodes(), ExtraNodeIDs: options.ExtraNodeIDs,
	}
	l := &loop{
		Options: options, scheduler: scheduler, executor: executor, tally: event.NewTally(began),
		publisher: publisher{observer: observer, fail: cancel},
		pending:   map[string]*pendingTask{}, finished: make(chan struct{}),
	}
	l.post(began)
	for _, note := range options.Notes {
		note.Time = began.Time
		l.post(note)
	}
	l.run(ctx)
	l.deliver()
	l.tally.Outcome = scheduler.Outcome()
	l.tally.End = time.Now()
	return l.tally.Summary, l.err
}

// loop is the state of a run. Workers and timers change it through update, so that a worker whose job has ended
// starts the next one itself: waking another goroutine for that would cost a short job a twentieth of its time.
type loop struct {
	Options
	publisher
	executor Executor
	// finished is closed once no task is left.
	finished chan struct{}

	mutex     sync.Mutex
	scheduler Scheduler
	tally     *event.Tally
	// pending has every task whose result the scheduler has not been given yet.
	pending map[string]*pendingTask
	waiting taskQueue
	running int
	// results wait here for the scheduler, so that one result leading to another needs no recursion.
	results []taskResult
	// stopped is set by a stop for any reason, and cancelled by that of the run's context.
	stopped, cancelled, ended bool
}

type pendingTask struct {
	*Task
	// backoff is set while the task waits out its delay, and ctx and cancel once it has started.
	backoff *time.Timer
	ctx     context.Context
	cancel  context.CancelFunc
	killed  bool
	// reused marks a task that has a kept result, and so nothing to kill.
	reused bool
}

type taskResult struct {
	job    string
	result Result
}

func (l *loop) run(ctx context.Context) {
	l.react(ctx, func() { l.apply(ctx, l.scheduler.Start()) })
	select {
	case <-ctx.Done():
		l.react(ctx, func() {})
		<-l.finished
	case <-l.finished:
	}
}

// react makes a change, and gives each task that can then start a worker of its own.
func (l *loop) react(ctx context.Context, change func()) {
	for _, task := range l.update(ctx, change) {
		go l.work(ctx, task)
	}
	l.deliver()
}

// work carries out a task, and then one of those that its end lets start, until there is none.
func (l *loop) work(ctx context.Context, task *pendingTask) {
	for {
		l.deliver()
		result := l.execute(ctx, task)
		started := l.update(ctx, func() {
			l.running--
			task.cancel()
			result.Killed = task.killed
			l.results = append(l.results, taskResult{task.Job, result})
		})
		if len(started) == 0 {
			l.deliver()
			return
		}
		task = started[0]
		for _, other := range started[1:] {
			go l.work(ctx, other)
		}
	}
}

func (l *loop) execute(ctx context.Context, task *pendingTask) Result {
	if l.JobTimeout > 0 {
		timer := time.AfterFunc(l.JobTimeout, func() { l.react(ctx, func() { l.timeOut(task) }) })
		defer timer.Stop()
	}
	return l.executor.Execute(task.ctx, task.Task, &Log{task: task.Task, events: &l.publisher})
}

// update makes a change and lets the scheduler decide what follows. It returns the tasks that are to start now.
func (l *loop) update(ctx context.Context, change func()) (started []*pendingTask) {
	l.mutex.Lock()
	defer l.mutex.Unlock()
	if l.ended {
		return nil
	}
	// A signal may have killed a job before the stop was noticed.
	l.checkCancelled(ctx)
	change()
	for i := 0; i < len(l.results); i++ {
		delete(l.pending, l.results[i].job)
		l.applyResult(ctx, l.results[i].job, l.results[i].result)
	}
	l.results = l.results[:0]
	if len(l.pending) == 0 {
		l.ended = true
		close(l.finished)
	}
	for l.running < l.Slots && len(l.waiting) > 0 && ctx.Err() == nil {
		if task := heap.Pop(&l.waiting).(*pendingTask); !task.killed {
			task.ctx, task.cancel = context.WithCancel(ctx)
			l.running++
			l.change(event.Change{Time: time.Now(), Job: task.Job, Status: event.Running, Attempt: task.Attempt})
			started = append(started, task)
		}
	}
	return started
}

func (l *loop) checkCancelled(ctx context.Context) {
	if !l.cancelled && ctx.Err() != nil {
		l.cancelled = true
		l.stop(context.Cause(ctx).Error(), func(*pendingTask) bool { return true })
	}
}

// timeOut spares the other jobs that are running, which have not used up their own time.
func (l *loop) timeOut(task *pendingTask) {
	if l.pending[task.Job] == task {
		reason := fmt.Sprintf("%s took longer than --job-timeout %s", task.Job, l.JobTimeout)
		l.stop(reason, func(t *pendingTask) bool { return t == task || t.cancel == nil })
	}
}

func (l *loop) endBackoff(task *pendingTask) {
	task.backoff = nil
	if task.killed {
		l.results = append(l.results, taskResult{task.Job, Result{Killed: true}})
	} else {
		heap.Push(&l.waiting, task)
	}
}

// applyResult also adds to the job's next status what is the same for every engine.
func (l *loop) applyResult(ctx context.Context, job string, result Result) {
	decisions := l.scheduler.Ended(job, result)
	for i, ev := range decisions.Events {
		if change, ok := ev.(event.Change); ok && change.Job == job {
			change.StubbedCalls = result.StubbedCalls
			change.LocalFailure = result.Problem.IsOnlyLocal()
			change.Help = cmp.Or(change.Help, result.Help)
			decisions.Events[i] = change
			break
		}
	}
	l.apply(ctx, decisions)
}

func (l *loop) apply(ctx context.Context, decisions Decisions) {
	now := time.Now()
	for _, ev := range decisions.Events {
		switch ev := ev.(type) {
		case event.Change:
			ev.Time = now
			if ev.Status == event.Queued && ev.Attempt > 1 {
				l.addWait(&ev, decisions.Tasks)
			}
			l.change(ev)
		case event.Added:
			l.tally.Add(ev)
			l.post(ev)
		case event.Note:
			ev.Time = now
			l.post(ev)
		}
	}
	for _, task := range decisions.Tasks {
		pending := &pendingTask{Task: task}
		l.pending[task.Job] = pending
		if result, kept := l.Kept(task.Job); kept {
			pending.reused = true
			l.results = append(l.results, taskResult{task.Job, result})
		} else if task.Delay > 0 && !l.NoBackoff {
			pending.backoff = time.AfterFunc(task.Delay, func() { l.react(ctx, func() { l.endBackoff(pending) }) })
		} else {
			heap.Push(&l.waiting, pending)
		}
	}
	for _, job := range decisions.Kill {
		if task := l.pending[job]; task != nil {
			l.kill(task)
		}
	}
}

// addWait says when the retry that a change tells of will start.
func (l *loop) addWait(change *event.Change, tasks []*Task) {
	i := slices.IndexFunc(tasks, func(task *Task) bool { return task.Job == change.Job })
	switch {
	case i < 0 || tasks[i].Delay == 0:
	case l.NoBackoff:
		change.Reason += " now, not in " + tasks[i].Delay.String()
	default:
		change.Reason += " in " + tasks[i].Delay.String()
		change.Due = change.Time.Add(tasks[i].Delay)
	}
}

func (l *loop) change(change event.Change) {
	l.tally.Apply(change)
	l.post(change)
}

func (l *loop) stop(reason string, affected func(*pendingTask) bool) {
	if !l.stopped {
		l.stopped = true
		l.post(event.Note{Time: time.Now(), Level: event.Warning, Text: "stopping: " + reason})
	}
	l.scheduler.Stop(reason)
	byRank := func(a, b *pendingTask) int { return a.Rank - b.Rank }
	for _, task := range slices.SortedFunc(maps.Values(l.pending), byRank) {
		if affected(task) {
			l.kill(task)
		}
	}
}

func (l *loop) kill(task *pendingTask) {
	if task.killed || task.reused {
		return
	}
	task.killed = true
	switch {
	case task.cancel != nil:
		task.cancel()
	case task.backoff == nil || task.backoff.Stop():
		l.results = append(l.results, taskResult{task.Job, Result{Killed: true}})
	}
}

// taskQueue is a heap that hands out the lowest rank first, so that one slot always gives the same order.
type taskQueue []*pendingTask

func (q *taskQueue) Len() int           { return len(*q) }
func (q *taskQueue) Less(i, j int) bool { return (*q)[i].Rank < (*q)[j].Rank }
func (q *taskQueue) Swap(i, j int)      { (*q)[i], (*q)[j] = (*q)[j], (*q)[i] }
func (q *taskQueue) Push(task any)      { *q = append(*q, task.(*pendingTask)) }

func (q *taskQueue) Pop() any {
	last := (*q)[len(*q)-1]
	*q = (*q)[:len(*q)-1]
	return last
}
