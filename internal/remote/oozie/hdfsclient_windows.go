package oozie

import (
	"os/exec"
	"syscall"
)

// shieldFromTerminal keeps Ctrl-C from the client, so that flowrun decides whether it stops.
func shieldFromTerminal(command *exec.Cmd) {
	command.SysProcAttr = &syscall.SysProcAttr{CreationFlags: syscall.CREATE_NEW_PROCESS_GROUP}
}
