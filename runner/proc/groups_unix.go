//go:build unix

package proc

import (
	"context"
	"maps"
	"slices"
	"sync"
	"syscall"
	"time"
)

// groups stops process groups. Each command has one of its own, so that a stop reaches its children too.
type groups struct {
	grace    time.Duration
	force    <-chan struct{}
	watchdog watchdog

	mutex sync.Mutex
	// leftovers maps the leaders of groups that outlived them to their jobs.
	leftovers map[*child]string
}

func newGroups(options Options) *groups {
	adoptOrphans()
	return &groups{
		grace: options.Grace, force: options.Force, leftovers: map[*child]string{},
		watchdog: watchdog{dir: options.Dir, mark: runMark(options.Dir), lock: options.Lock},
	}
}

// ownGroup starts a session, not only a group: as on the server, a job has no terminal to ask for a password on.
func ownGroup() *syscall.SysProcAttr { return &syscall.SysProcAttr{Setsid: true} }

// watch stops a leader's group when ctx is cancelled. wait waits for the leader, and after a stop for the whole group.
func (g *groups) watch(ctx context.Context, leader *child, c Command) (wait func() error) {
	g.watchdog.replace(0, leader.pid)
	stopped := make(chan struct{})
	keepRunning := context.AfterFunc(ctx, func() {
		defer close(stopped)
		g.stop(leader, c.SlowToStop)
		leader.stopped.Store(true)
	})
	return func() error {
		err := leader.wait()
		switch {
		case !keepRunning():
			<-stopped
		case groupAlive(leader):
			// A later job may need it, as it would on the server, so it lives until the run ends.
			g.mutex.Lock()
			defer g.mutex.Unlock()
			g.leftovers[leader] = c.Job
			return err
		}
		g.watchdog.replace(leader.pid, 0)
		return err
	}
}

// stop asks a group to end, and kills it after the grace period.
// It calls slow if the wait grows long enough to look like a hang.
func (g *groups) stop(leader *child, slow func(left time.Duration)) {
	const warnAfter = 2 * time.Second
	gone := func() bool { return !groupAlive(leader) }
	terminateGroup(leader.pid)
	left := g.grace
	if left > warnAfter {
		left -= warnAfter
		ended := await(gone, warnAfter, g.force)
		if !ended && !isClosed(g.force) {
			slow(left)
		}
	}
	if !await(gone, left, g.force) {
		killGroup(leader.pid)
		// Only a process stuck in the kernel outlasts this, and waiting longer would not help.
		await(gone, time.Second, nil)
	}
}

func isClosed(signal <-chan struct{}) bool {
	select {
	case <-signal:
		return true
	default:
		return false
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
	var stopping sync.WaitGroup
	maps.DeleteFunc(g.leftovers, func(leader *child, _ string) bool { return !groupAlive(leader) })
	for leader := range g.leftovers {
		stopping.Go(func() { g.stop(leader, func(time.Duration) {}) })
	}
	stopping.Wait()
	jobs := slices.Compact(slices.Sorted(maps.Values(g.leftovers)))
	g.watchdog.stop()
	if g.stopDaemons() {
		jobs = append(jobs, "")
	}
	return jobs
}

// Signalling fails only for a group that is gone already.
func terminateGroup(group int) {
	_ = syscall.Kill(-group, syscall.SIGTERM)
	_ = syscall.Kill(-group, syscall.SIGCONT)
}

func killGroup(group int) { _ = syscall.Kill(-group, syscall.SIGKILL) }

// groupAlive reaps the members that have died, the leader first, whose status must not be lost.
func groupAlive(leader *child) bool {
	if leader.endedAt().IsZero() {
		return true
	}
	for syscall.Kill(-leader.pid, 0) == nil {
		if reaped, _ := syscall.Wait4(-leader.pid, nil, syscall.WNOHANG, nil); reaped <= 0 {
			return true
		}
	}
	return false
}
