//go:build !unix

package runner

import (
	"math"
	"os"
	"syscall"
)

// Without process groups, a stop reaches only the command itself.

func ownGroup() *syscall.SysProcAttr { return nil }

func terminateGroup(group int) { killGroup(group) }

func killGroup(group int) {
	if process, err := os.FindProcess(group); err == nil {
		_ = process.Kill()
	}
}

func groupAlive(int) bool { return false }

type watchdog struct {
	dir, mark string
	lock      *os.File
}

func (*watchdog) ensure()          {}
func (*watchdog) replace(int, int) {}
func (*watchdog) dismiss()         {}

// MostSlots is how many jobs can run at once within the limit on open files.
func MostSlots() int { return math.MaxInt }
