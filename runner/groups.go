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
	grace time.Duration
	force <-chan struct{}

	mutex sync.Mutex
	// leftovers maps the groups that outlived their command to its job.
	leftovers map[int]string
}

func newGroups(grace time.Duration, force <-chan struct{}) *groups {
	adoptOrphans()
	return &groups{grace: grace, force: force, leftovers: map[int]string{}}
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
	if !keepRunning() {
		<-stopped
	} else if groupAlive(group) {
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
	terminateGroup(group)
	if !awaitGroup(group, leaderReaped, time.After(g.grace), g.force) {
		killGroup(group)
		// Only a process stuck in the kernel outlasts this, and waiting longer would not help.
		awaitGroup(group, leaderReaped, time.After(time.Second), nil)
	}
}

func awaitGroup(group int, leaderReaped <-chan struct{}, deadline <-chan time.Time, force <-chan struct{}) (gone bool) {
	var poll <-chan time.Time
	for {
		select {
		case <-deadline:
			return false
		case <-force:
			return false
		case <-leaderReaped:
			leaderReaped = nil
		case <-poll:
		}
		if !groupAlive(group) {
			return true
		}
		poll = time.After(10 * time.Millisecond)
	}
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
	return slices.Compact(slices.Sorted(maps.Values(g.leftovers)))
}
