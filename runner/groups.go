package runner

import (
	"context"
	"maps"
	"os"
	"slices"
	"sync"
	"time"
)

// groups stops process groups. Each command has one of its own, so that a stop reaches its children too.
type groups struct {
	grace    time.Duration
	force    <-chan struct{}
	watchdog watchdog

	mutex sync.Mutex
	// leftovers maps the groups that outlived their command to its job.
	leftovers map[int]string
}

func newGroups(options LocalOptions) *groups {
	adoptOrphans()
	return &groups{
		grace: options.Grace, force: options.Force, leftovers: map[int]string{},
		watchdog: watchdog{dir: options.Dir, mark: runMark(options.Dir), lock: options.Lock},
	}
}

// wait waits for a process that leads a group. If ctx is cancelled, it returns once the whole group is gone.
func (g *groups) wait(ctx context.Context, process *os.Process, job string) error {
	group := process.Pid
	reaped, stopped := make(chan struct{}), make(chan struct{})
	keepRunning := context.AfterFunc(ctx, func() {
		defer close(stopped)
		g.stop(group, reaped)
	})
	state, err := process.Wait()
	close(reaped)
	switch {
	case !keepRunning():
		<-stopped
		g.watchdog.replace(group, 0)
	case !groupAlive(group):
		g.watchdog.replace(group, 0)
	default:
		// A later job may need it, as it would on the server, so it lives until the run ends.
		g.mutex.Lock()
		g.leftovers[group] = job
		g.mutex.Unlock()
	}
	if err == nil && !state.Success() {
		return &ExitError{Code: state.ExitCode(), state: state.String()}
	}
	return err
}

// stop asks a group to end, and kills it after the grace. leaderReaped closes once its leader was waited for.
func (g *groups) stop(group int, leaderReaped <-chan struct{}) {
	gone := func() bool {
		select {
		case <-leaderReaped:
			return !groupAlive(group)
		default:
			return false
		}
	}
	terminateGroup(group)
	if !await(gone, g.grace, g.force) {
		killGroup(group)
		// Only a process stuck in the kernel outlasts this, and waiting longer would not help.
		await(gone, time.Second, nil)
	}
}

// await polls until done, and returns false if the time is up first or force is closed.
func await(done func() bool, limit time.Duration, force <-chan struct{}) bool {
	deadline := time.After(limit)
	for pause := time.Millisecond; !done(); pause = min(2*pause, 50*time.Millisecond) {
		select {
		case <-deadline:
			return false
		case <-force:
			return false
		case <-time.After(pause):
		}
	}
	return true
}

func (g *groups) stopLeftovers() []string {
	reaped := make(chan struct{})
	close(reaped)
	var stopping sync.WaitGroup
	maps.DeleteFunc(g.leftovers, func(group int, _ string) bool { return !groupAlive(group) })
	for group := range g.leftovers {
		stopping.Go(func() { g.stop(group, reaped) })
	}
	stopping.Wait()
	jobs := slices.Compact(slices.Sorted(maps.Values(g.leftovers)))
	g.watchdog.dismiss()
	if g.stopDaemons() {
		jobs = append(jobs, "")
	}
	return jobs
}
