package proc

import (
	"crypto/sha256"
	"encoding/hex"
	"os"
	"runtime"
)

// memoryDir follows from the run's folder, so that whoever cleans up after a run that was cut off can find it.
func memoryDir(runDir string) string {
	sum := sha256.Sum256([]byte(runDir))
	return "/dev/shm/run-" + hex.EncodeToString(sum[:12])
}

// MakeMemoryDir makes a private folder for a run, whose files never reach the disk.
// It returns "" on a system without such a place, or if someone else has taken the name.
func MakeMemoryDir(runDir string) string {
	dir := memoryDir(runDir)
	if runtime.GOOS != "linux" || os.Mkdir(dir, 0o700) != nil {
		return ""
	}
	return dir
}

// RemoveMemoryDir is best effort: at the latest, the folder goes when the machine restarts.
func RemoveMemoryDir(runDir string) { _ = os.RemoveAll(memoryDir(runDir)) }
