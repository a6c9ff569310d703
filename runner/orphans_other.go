//go:build !linux

package runner

// adoptOrphans has nothing to do where the system's init always reaps them.
func adoptOrphans() {}
