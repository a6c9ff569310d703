// Package runner holds the one loop that every run goes through. An engine's Scheduler says what is ready and what
// a result means, and an Executor carries the jobs out.
package runner

import (
	"cmp"
	"container/heap"
	"context"
	"fmt"
	"maps"
	"runtime"
	"slices"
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
		pending:   map[string]*pendingTask{}, messages: make(chan message), idle: make(chan func()),
	}
	l.post(began)
	for _, note := range options.Notes {
		note.Time = began.Time
		l.post(note)
	}
	l.run(ctx)
	close(l.idle)
	l.deliver()
	l.tally.Outcome = scheduler.Outcome()
	l.tally.End = time.Now()
	return l.tally.Summary, l.err
}

// loop owns all state of a run. Workers and timers only send it messages.
type loop struct {
	Options
	publisher
	scheduler Scheduler
	executor  Executor
	tally     *event.Tally
	// pending has every task whose result the scheduler has not been given yet.
	pending map[string]*pendingTask
	waiting taskQueue
	running int
	// results wait here for the scheduler, so that one result leading to another needs no recursion.
	results  []message
	messages chan message
	// idle is where workers wait for another task.
	idle    chan func()
	stopped bool
}

type pendingTask struct {
	*Task
	// backoff is set while the task waits out its delay, and cancel while it runs.
	backoff *time.Timer
	cancel  context.CancelFunc
	killed  bool
	// reused marks a task that has a kept result, and so nothing to kill.
	reused bool
}

type message struct {
	task   *pendingTask
	kind   messageKind
	result Result
}

type messageKind int

const (
	taskEnded messageKind = iota
	taskDue
	taskTimedOut
)

func (l *loop) run(ctx context.Context) {
	done := ctx.Done()
	checkStop := func() {
		if done != nil && ctx.Err() != nil {
			done = nil
			l.stop(context.Cause(ctx).Error(), func(*pendingTask) bool { return true })
		}
	}
	checkStop()
	l.apply(l.scheduler.Start())
	for {
		checkStop()
		for i := 0; i < len(l.results); i++ {
			delete(l.pending, l.results[i].task.Job)
			l.applyResult(l.results[i].task.Job, l.results[i].result)
		}
		l.results = l.results[:0]
		if len(l.pending) == 0 {
			return
		}
		before := l.running
		for l.running < l.Slots && len(l.waiting) > 0 && ctx.Err() == nil {
			if task := heap.Pop(&l.waiting).(*pendingTask); !task.killed {
				l.start(ctx, task)
			}
		}
		if l.running > before {
			// The worker goes first, so that another core writes the events while it sets up its job.
			runtime.Gosched()
		}
		l.deliver()
		select {
		case <-done:
		case msg := <-l.messages:
			// A signal may have killed the job before the loop noticed the stop.
			checkStop()
			l.handle(msg)
		}
	}
}

func (l *loop) handle(msg message) {
	switch msg.kind {
	case taskEnded:
		l.running--
		msg.task.cancel()
		msg.result.Killed = msg.task.killed
		l.results = append(l.results, msg)
	case taskDue:
		msg.task.backoff = nil
		if msg.task.killed {
			l.results = append(l.results, message{task: msg.task, result: Result{Killed: true}})
		} else {
			heap.Push(&l.waiting, msg.task)
		}
	case taskTimedOut:
		// Other jobs that are running have not used up their own time, so they may finish.
		reason := fmt.Sprintf("%s took longer than --job-timeout %s", msg.task.Job, l.JobTimeout)
		l.stop(reason, func(t *pendingTask) bool { return t == msg.task || t.cancel == nil })
	}
}

// applyResult also adds to the job's next status what is the same for every engine.
func (l *loop) applyResult(job string, result Result) {
	decisions := l.scheduler.Ended(job, result)
	for i, ev := range decisions.Events {
		if change, ok := ev.(event.Change); ok && change.Job == job {
			change.StubbedCalls = result.StubbedCalls
			change.Help = cmp.Or(change.Help, result.Help)
			decisions.Events[i] = change
			break
		}
	}
	l.apply(decisions)
}

func (l *loop) apply(decisions Decisions) {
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
			l.results = append(l.results, message{task: pending, result: result})
		} else if task.Delay > 0 && !l.NoBackoff {
			pending.backoff = time.AfterFunc(task.Delay, func() { l.messages <- message{task: pending, kind: taskDue} })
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

func (l *loop) start(ctx context.Context, task *pendingTask) {
	ctx, task.cancel = context.WithCancel(ctx)
	l.running++
	l.change(event.Change{Time: time.Now(), Job: task.Job, Status: event.Running, Attempt: task.Attempt})
	work := func() {
		finish := l.limitTime(task)
		result := l.executor.Execute(ctx, task.Task, &Log{task: task.Task, events: &l.publisher})
		finish()
		l.messages <- message{task: task, kind: taskEnded, result: result}
	}
	// A worker that is used again has grown its stack already.
	select {
	case l.idle <- work:
	default:
		go func() {
			for ; work != nil; work = <-l.idle {
				work()
			}
		}()
	}
}

// limitTime starts a job's timeout. Once finish has returned, its message has been sent or never will be,
// so it cannot come after the job's end.
func (l *loop) limitTime(task *pendingTask) (finish func()) {
	if l.JobTimeout == 0 {
		return func() {}
	}
	sent := make(chan struct{})
	timer := time.AfterFunc(l.JobTimeout, func() {
		l.messages <- message{task: task, kind: taskTimedOut}
		close(sent)
	})
	return func() {
		if !timer.Stop() {
			<-sent
		}
	}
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
		l.results = append(l.results, message{task: task, result: Result{Killed: true}})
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
