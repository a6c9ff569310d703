package runner

import (
	"os"
	"syscall"
)

// newPipe keeps the job's end out of the runtime's poller, where it would wake a thread for nothing.
func newPipe() (ours, theirs *os.File, err error) {
	var ends [2]int
	if err := syscall.Pipe2(ends[:], syscall.O_CLOEXEC); err != nil {
		return nil, nil, err
	}
	// This cannot fail on a descriptor that was just made.
	_ = syscall.SetNonblock(ends[0], true)
	return os.NewFile(uintptr(ends[0]), "output"), os.NewFile(uintptr(ends[1]), "output"), nil
}
