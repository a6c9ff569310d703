package runner

import (
	"os"
	"os/exec"
	"runtime"
)

// isProgram reports whether a file can be started. Windows has no execute bits, and goes by a suffix that the name may leave out.
func isProgram(file string) bool {
	info, err := os.Stat(file)
	exists := err == nil && info.Mode().IsRegular()
	if runtime.GOOS == "windows" {
		_, err := exec.LookPath(file)
		return exists || err == nil
	}
	return exists && info.Mode()&0o111 != 0
}
