//go:build unix

package oozie

import (
	"os/exec"
	"syscall"
)

// shieldFromTerminal keeps Ctrl-C from the client, so that flowrun decides whether it stops.
func shieldFromTerminal(command *exec.Cmd) {
	command.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	command.Cancel = func() error { return syscall.Kill(-command.Process.Pid, syscall.SIGKILL) }
}
