//go:build !unix

package runner

import (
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
