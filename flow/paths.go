package flow

import (
	"errors"
	"io"
	"os"
	"path/filepath"
	"strings"
)

// Mapping gives a path prefix of the server or cluster a local stand-in.
type Mapping struct {
	From string
	// To is absolute, unless InProject: then it is a path in the project, and a run uses its own copy of that.
	To        string
	InProject bool
}

// Local returns the stand-in for a run whose copy of the project is at root.
func (m Mapping) Local(root string) string {
	if m.InProject {
		return JoinLocal(root, m.To)
	}
	return filepath.ToSlash(m.To)
}

// JoinLocal is filepath.Join for a path that a job sees. It writes slashes on Windows too, where both kinds work,
// as a backslash means something else in a command.
func JoinLocal(dir, name string) string { return filepath.ToSlash(filepath.Join(dir, name)) }

// IsAbs reports whether a job's path is absolute on the server or on this machine. On Windows those differ.
func IsAbs(name string) bool { return strings.HasPrefix(name, "/") || filepath.IsAbs(name) }

// CutPath removes a prefix of whole path elements, so that /data is no prefix of /database. rest is "" or starts with a slash.
func CutPath(name, prefix string) (rest string, found bool) {
	rest, found = strings.CutPrefix(name, strings.TrimSuffix(prefix, "/"))
	return rest, found && (rest == "" || rest[0] == '/')
}

// RealPath follows the links in as much of an absolute path as exists.
func RealPath(name string) string {
	if resolved, err := filepath.EvalSymlinks(name); err == nil {
		return resolved
	}
	if dir := filepath.Dir(name); dir != name {
		return filepath.Join(RealPath(dir), filepath.Base(name))
	}
	return name
}

// Within reports whether a local path is dir or lies below it.
func Within(name, dir string) bool {
	inside, err := filepath.Rel(dir, name)
	return err == nil && filepath.IsLocal(inside)
}

// ReadHead returns up to limit bytes of a local file. It refuses all but a regular one, as opening a named pipe would wait for ever.
func ReadHead(name string, limit int) (string, error) {
	if info, err := os.Stat(name); err != nil || !info.Mode().IsRegular() {
		return "", errors.New("not a file")
	}
	file, err := os.Open(name)
	if err != nil {
		return "", err
	}
	defer file.Close()
	head, err := io.ReadAll(io.LimitReader(file, int64(limit)))
	return string(head), err
}
