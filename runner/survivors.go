package runner

import (
	"crypto/sha256"
	"fmt"
	"os"
	"syscall"
	"time"
)

// runMark is the variable by which a run's processes are known, even those that have left their job's group.
func runMark(dir string) string { return fmt.Sprintf("FLOWRUN_RUN=%.12x", sha256.Sum256([]byte(dir))) }

// KillSurvivors kills what is left of the run in a folder, and returns once it is gone.
func KillSurvivors(dir string) { killMarked(runMark(dir)) }

func killMarked(mark string) {
	// Only a process stuck in the kernel outlasts this.
	deadline := time.Now().Add(5 * time.Second)
	for signalMarked(mark, os.Kill) && time.Now().Before(deadline) {
		time.Sleep(time.Millisecond)
	}
}

func signalMarked(mark string, signal os.Signal) (found bool) {
	for _, pid := range marked(mark) {
		if process, err := os.FindProcess(pid); err == nil {
			found = process.Signal(signal) == nil || found
			_ = process.Release()
		}
	}
	return found
}

// stopDaemons stops the processes that have left their job's group, and reports whether there were any.
func (g *groups) stopDaemons() bool {
	mark := g.watchdog.mark
	if !hasChildren() || !signalMarked(mark, syscall.SIGTERM) {
		return false
	}
	if !await(func() bool { return len(marked(mark)) == 0 }, g.grace, g.force) {
		killMarked(mark)
	}
	return true
}
