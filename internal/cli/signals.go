package cli

import (
	"context"
	"errors"
	"os"
	"os/signal"
	"syscall"
	"time"
)

// interrupts turns the first signal into a stop, and a second into the end of the grace.
type interrupts struct {
	ctx   context.Context
	again chan struct{}
	// leave ends with the second signal, or a hang-up. Neither is a reason to cancel a run on a server.
	leave   context.Context
	release func()
}

// interruption is the cause with which a signal cancels a run.
type interruption struct{ signal syscall.Signal }

func (i interruption) Error() string {
	switch i.signal {
	case syscall.SIGINT:
		return "interrupted by Ctrl-C"
	case syscall.SIGHUP:
		return "the terminal was closed"
	default:
		return "flowrun was told to stop"
	}
}

func watchSignals() *interrupts {
	signals, brokenPipe := make(chan os.Signal, 2), make(chan os.Signal, 1)
	signal.Notify(signals, syscall.SIGINT, syscall.SIGTERM, syscall.SIGQUIT)
	// Under nohup, a run must outlive its terminal.
	if !signal.Ignored(syscall.SIGHUP) {
		signal.Notify(signals, syscall.SIGHUP)
	}
	// Uncaught, SIGPIPE would end flowrun and leave the jobs running. Caught, it is a failed write that stops them.
	signal.Notify(brokenPipe, syscall.SIGPIPE)
	ctx, cancel := context.WithCancelCause(context.Background())
	leave, leaveNow := context.WithCancelCause(context.Background())
	i := &interrupts{ctx: ctx, leave: leave, again: make(chan struct{}), release: func() {
		signal.Stop(signals)
		signal.Stop(brokenPipe)
		close(signals)
	}}
	go func() {
		first, ok := <-signals
		if !ok {
			cancel(nil)
			leaveNow(nil)
			return
		}
		cause := interruption{first.(syscall.Signal)}
		if first == syscall.SIGHUP {
			leaveNow(cause)
		}
		cancel(cause)
		// A closing terminal sends several hang-ups, which must not count as a second Ctrl-C.
		for next := range signals {
			if next != syscall.SIGHUP {
				close(i.again)
				leaveNow(cause)
				// If flowrun is still here then, it is stuck behind a reader, and a third signal must end it.
				time.AfterFunc(2*time.Second, func() { signal.Stop(signals) })
				return
			}
		}
	}()
	return i
}

func (i *interrupts) exitCode() (exitCode, bool) {
	cause, interrupted := errors.AsType[interruption](context.Cause(i.ctx))
	return exitSignal + exitCode(cause.signal), interrupted
}

// interruptible hands do a context that a signal ends, so that do can clean up.
func (c *invocation) interruptible(do func(context.Context) error) error {
	signals := watchSignals()
	defer signals.release()
	err := do(signals.ctx)
	code, interrupted := signals.exitCode()
	if !interrupted || err == nil {
		return err
	}
	// Such an error may say in what state the work was left.
	if cause := context.Cause(signals.ctx); err.Error() != cause.Error() {
		c.complain("%v", err)
	}
	return code
}
