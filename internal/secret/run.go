package secret

import (
	"bytes"
	"context"
	"iter"
	"slices"
	"time"

	"flowrun/flow"
	"flowrun/flow/props"
	"flowrun/runner"
	"flowrun/runner/event"
)

// LearnLaunch takes the secrets of a resolved job.
func (m *Masker) LearnLaunch(launch flow.Launch) {
	if launch.Resolved != nil {
		for key, value := range launch.Resolved {
			m.Learn(key, value)
		}
	}
	m.LearnEnv(launch.Env)
	for _, command := range slices.Concat(launch.Original, launch.Commands) {
		m.LearnArgs(command.Args)
	}
}

// Executor wraps next, to learn each job's secrets before next can report anything about the job.
func (m *Masker) Executor(next runner.Executor) runner.Executor { return executor{m, next} }

type executor struct {
	masker *Masker
	next   runner.Executor
}

func (e executor) Execute(ctx context.Context, task *runner.Task, log *runner.Log) runner.Result {
	m := e.masker
	watched := *task
	watched.Prepare = func() *runner.Work {
		work := task.Prepare()
		m.LearnLaunch(work.Launch)
		if work.PrintsOutput {
			m.mutex.Lock()
			defer m.mutex.Unlock()
			m.captured = put(m.captured, task.Job, true)
		}
		return work
	}
	if m.startHolding(task.Job) {
		const text = "its output is shown when it ends, as it may return a secret that must be masked there"
		// A job that ends sooner leaves nobody waiting.
		timer := time.AfterFunc(2*time.Second, func() { log.Note(event.Info, text, "") })
		defer timer.Stop()
	}
	result := e.next.Execute(ctx, &watched, log)
	m.LearnEntries(result.Output.Entries())
	return result
}

// Observer wraps next, to mask each event before next sees it.
func (m *Masker) Observer(next event.Observer) event.Observer {
	return &observer{masker: m, next: next, held: map[string]heldEvents{}}
}

type observer struct {
	masker *Masker
	next   event.Observer
	held   map[string]heldEvents
}

func (o *observer) Observe(ev event.Event) error {
	m := o.masker
	switch e := ev.(type) {
	case event.Output:
		if e.Stream == event.Stdout && m.captures(e.Job) {
			m.LearnEntries(props.Parse("", string(e.Lines)).Entries)
		}
		if m.holds(e.Job) {
			e.Lines = bytes.Clone(e.Lines)
			return o.hold(e.Job, e, len(e.Lines))
		}
	case event.Call:
		if m.holds(e.Job) {
			return o.hold(e.Job, e, len(e.SQL))
		}
	case event.Change:
		if err := o.release(e.Job); err != nil {
			return err
		}
	}
	return o.mask(ev)
}

func (o *observer) mask(ev event.Event) error {
	m := o.masker
	switch e := ev.(type) {
	case event.Output:
		e.Lines = m.Lines(e.Lines)
		ev = e
	case event.Call:
		ev = m.Call(e)
	case event.Note:
		e.Text = m.Text(e.Text)
		e.Help = m.Text(e.Help)
		ev = e
	case event.Change:
		e.Output = slices.Clone(e.Output)
		for i, property := range e.Output {
			e.Output[i] = event.Property{Key: m.Text(property.Key), Value: m.Value(property.Key, property.Value)}
		}
		e.Reason = m.Text(e.Reason)
		e.Help = m.Text(e.Help)
		ev = e
	case event.Summary:
		ev = m.Summary(e)
	}
	return o.next.Observe(ev)
}

func (m *Masker) captures(job string) bool {
	m.mutex.RLock()
	defer m.mutex.RUnlock()
	return m.captured[job]
}

// Summary returns a masked copy.
func (m *Masker) Summary(summary event.Summary) event.Summary {
	summary.Reason = m.Text(summary.Reason)
	summary.Jobs = slices.Clone(summary.Jobs)
	for i := range summary.Jobs {
		job := &summary.Jobs[i]
		job.Reason = m.Text(job.Reason)
		job.Help = m.Text(job.Help)
	}
	return summary
}

// Among returns a test of whether a text holds one of the secrets among properties.
func Among(properties iter.Seq2[string, string]) func(text string) bool {
	var m Masker
	for key, value := range properties {
		m.Learn(key, value)
	}
	return func(text string) bool { return m.Text(text) != text }
}
