//go:build unix

package runner

import "syscall"

// ownGroup starts a session, not only a group: as on the server, a job has no terminal to ask for a password on.
func ownGroup() *syscall.SysProcAttr { return &syscall.SysProcAttr{Setsid: true} }

// Signalling fails only for a group that is gone already.
func terminateGroup(group int) {
	_ = syscall.Kill(-group, syscall.SIGTERM)
	_ = syscall.Kill(-group, syscall.SIGCONT)
}

func killGroup(group int) { _ = syscall.Kill(-group, syscall.SIGKILL) }

// groupAlive may be called only after the group's leader was waited for, as it reaps the other members.
func groupAlive(group int) bool {
	for syscall.Kill(-group, 0) == nil {
		if reaped, _ := syscall.Wait4(-group, nil, syscall.WNOHANG, nil); reaped <= 0 {
			return true
		}
	}
	return false
}

// MostSlots is how many jobs can run at once within the limit on open files.
func MostSlots() int {
	const reserved, perJob, plenty = 20, 8, 1 << 30
	var limit syscall.Rlimit
	if err := syscall.Getrlimit(syscall.RLIMIT_NOFILE, &limit); err != nil {
		return plenty
	}
	return max((int(min(limit.Cur, plenty))-reserved)/perJob, 1)
}
