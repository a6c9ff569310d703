package runner

import (
	"context"
	"sync"

	"flowrun/flow"
)

// Dry is the executor of a dry run: it resolves each job, starts nothing, and reports success.
type Dry struct {
	mutex    sync.Mutex
	launches map[string]flow.Launch
}

// Execute implements Executor.
func (d *Dry) Execute(_ context.Context, task *Task, _ *Log) Result {
	launch := task.Prepare().Launch
	d.mutex.Lock()
	defer d.mutex.Unlock()
	if d.launches == nil {
		d.launches = map[string]flow.Launch{}
	}
	d.launches[task.Job] = launch
	return Result{}
}

// Launch returns what a job would have started, once the run has ended.
func (d *Dry) Launch(job string) (flow.Launch, bool) {
	launch, ok := d.launches[job]
	return launch, ok
}
