//go:build !linux

package runner

import "os"

func newPipe() (ours, theirs *os.File, err error) { return os.Pipe() }
