package runner

import (
	"context"
	"time"

	"flowrun/flow"
	"flowrun/flow/diag"
	"flowrun/flow/props"
	"flowrun/runner/event"
)

// Scheduler is an engine's scheduling, as a state machine without goroutines or timers. Only the loop calls it.
type Scheduler interface {
	// Nodes lists the flow's nodes in starting order.
	Nodes() []event.Node
	Start() Decisions
	// Ended reports the result of a task. Every task gets exactly one, even if it never started.
	Ended(job string, result Result) Decisions
	// Stop means that nothing new may be queued. The loop itself ends the tasks that it holds.
	Stop(reason string)
	// Outcome is asked for once no task is left.
	Outcome() event.Outcome
}

// Decisions is what a Scheduler decided at the start, or after one task ended.
type Decisions struct {
	// Events holds a Change, an Added or a Note for each decision, without a time.
	Events []event.Event
	Tasks  []*Task
	// Kill names jobs whose tasks are to end now.
	Kill []string
}

// Task is one attempt of a job.
type Task struct {
	Job string
	// Rank orders the tasks that wait for a slot.
	Rank int
	// Attempt counts from 1.
	Attempt int
	// Delay is the wait before a retry.
	Delay time.Duration
	// Prepare resolves the job by the clock of that moment. It changes nothing, and is called outside the loop.
	Prepare func() *Work
}

// WithWork returns a copy of the task that is prepared already, for one executor to hand to the next.
func (t Task) WithWork(work *Work) *Task {
	t.Prepare = func() *Work { return work }
	return &t
}

// Work is a job ready to be carried out, shown or stubbed.
type Work struct {
	flow.Launch
	// Perform does the job for real, and fails it if Launch has a problem.
	Perform func(ctx context.Context, host *Host) Result
}

// Result is how an attempt ended. The zero value is a success.
type Result struct {
	// Problem is why it failed, or nil.
	Problem *diag.Problem
	// Code is the engine's own name for the kind of failure.
	Code string
	// NotStarted means that the failure is that of a command which could not be started.
	NotStarted bool
	// ExitCode is that of a command that ran and failed, as the server sees it, or 0.
	ExitCode int
	// SubFlow is the flow that the job starts, and with which it will end, or nil.
	SubFlow SubFlow
	Killed  bool
	Stubbed bool
	// Output is handed on only after a success. After a failure, it still shows which secrets to mask.
	Output *props.Layer
	// Reason is a note on a success, or "".
	Reason string
	// Help, on a success, makes Reason a warning.
	Help string
	// StubbedCalls counts those inside a job that really ran.
	StubbedCalls int
}

// SubFlow is a flow that is read only when a job starts it.
type SubFlow interface{ Graph() *flow.Flow }

// Executor carries tasks out. Real, dry and stubbed runs differ only in theirs.
type Executor interface {
	Execute(ctx context.Context, task *Task, log *Log) Result
}

// Log publishes events about one attempt. It is safe for concurrent use.
type Log struct {
	task   *Task
	events *publisher
}

// Note says something about the attempt.
func (l *Log) Note(level event.Level, text, help string) {
	l.events.publish(event.Note{Time: time.Now(), Job: l.task.Job, Level: level, Text: text, Help: help})
}

// Print publishes whole lines of the job's own output, each ending in a line feed.
func (l *Log) Print(stream event.Stream, lines []byte) {
	l.events.publish(event.Output{
		Time: time.Now(), Job: l.task.Job, Attempt: l.task.Attempt, Stream: stream, Lines: lines,
	})
}

// Call publishes a call that the attempt made.
func (l *Log) Call(call event.Call) {
	call.Time = time.Now()
	call.Job = l.task.Job
	call.Attempt = l.task.Attempt
	l.events.publish(call)
}
