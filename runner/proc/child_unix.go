//go:build unix

package proc

import (
	"errors"
	"fmt"
	"sync"
	"sync/atomic"
	"syscall"
	"time"
)

// child is a command that was started. Unlike os.Process, it can be asked whether it has ended,
// so one goroutine can both read its output and wait for it.
type child struct {
	pid int
	// stopped means that a stop has ended its whole group.
	stopped atomic.Bool

	mutex  sync.Mutex
	ended  time.Time
	result error
}

// wait returns nil if the command succeeded.
func (c *child) wait() error {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	c.reap(0)
	return c.result
}

// endedAt does not wait. It returns when the end was first seen, or zero.
func (c *child) endedAt() time.Time {
	if !c.mutex.TryLock() {
		return time.Time{}
	}
	defer c.mutex.Unlock()
	c.reap(syscall.WNOHANG)
	return c.ended
}

func (c *child) reap(options int) {
	for c.ended.IsZero() {
		var status syscall.WaitStatus
		switch pid, err := syscall.Wait4(c.pid, &status, options, nil); {
		case errors.Is(err, syscall.EINTR):
		case err != nil:
			c.ended = time.Now()
			c.result = err
		case pid == 0:
			return
		default:
			c.ended = time.Now()
			c.result = exitError(status)
		}
	}
}

func exitError(status syscall.WaitStatus) error {
	switch code := status.ExitStatus(); {
	case code == 0:
		return nil
	case code > 0:
		return &ExitError{code, fmt.Sprint("exit status ", code)}
	}
	return &ExitError{-1, "signal: " + status.Signal().String()}
}
