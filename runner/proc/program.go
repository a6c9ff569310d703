package proc

import (
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"syscall"
)

// SearchPath returns the folders of an environment's PATH.
func SearchPath(env []string) []string {
	if list, set := LookupEnv(env, "PATH"); set {
		return filepath.SplitList(list)
	}
	return []string{"/bin", "/usr/bin"}
}

// LookupEnv finds a variable among NAME=value pairs. Of two with one name, the later wins.
func LookupEnv(env []string, name string) (value string, set bool) {
	for _, pair := range slices.Backward(env) {
		if value, set = strings.CutPrefix(pair, name+"="); set {
			return value, true
		}
	}
	return "", false
}

// FindProgram looks a name without a slash up in path, and starts a relative one at dir.
func FindProgram(name, dir string, path []string) (string, error) {
	inDir := func(file string) string {
		if filepath.IsAbs(file) {
			return file
		}
		return dir + "/" + file
	}
	if strings.Contains(name, "/") {
		return inDir(name), nil
	}
	for _, folder := range path {
		candidate := inDir(filepath.Join(folder, name))
		if isProgram(candidate) {
			return candidate, nil
		}
	}
	return "", fs.ErrNotExist
}

// isProgram reports whether a file can be started.
// Windows has no execute bits, and goes by a suffix that the name may leave out.
func isProgram(file string) bool {
	info, err := os.Stat(file)
	exists := err == nil && info.Mode().IsRegular()
	if runtime.GOOS == "windows" {
		_, err := exec.LookPath(file)
		return exists || err == nil
	}
	return exists && info.Mode()&0o111 != 0
}

// WithoutForks is for writing a program. A process that was forked meanwhile would hold it open until its exec,
// and a script that started the program in that time would fail with "Text file busy".
func WithoutForks(write func() error) error {
	syscall.ForkLock.RLock()
	defer syscall.ForkLock.RUnlock()
	return write()
}
