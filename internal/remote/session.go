package remote

import (
	"crypto/sha256"
	"encoding/hex"
	"os"
	"path/filepath"
	"runtime"

	"flowrun/internal/localfs"
)

// SessionFile keeps one user's session with one server between commands. The zero value keeps none.
// Without the file the user only has to log in again, so its methods do not fail.
type SessionFile struct {
	path string
	// learn is told each session, so that it is masked.
	learn func(session string)
}

// NewSessionFile names the file after the address and the user, so that no other server is sent what it holds.
func NewSessionFile(dir, address, user string, learn func(session string)) SessionFile {
	sum := sha256.Sum256([]byte(address + "\n" + user))
	return SessionFile{filepath.Join(dir, hex.EncodeToString(sum[:16])), learn}
}

// Load returns "" unless there is a file that only its owner can read.
func (f SessionFile) Load() string {
	info, err := os.Lstat(f.path)
	if err != nil || !localfs.IsOwn(info) || info.Mode()&^0o600 != 0 && runtime.GOOS != "windows" {
		return ""
	}
	session, _ := localfs.ReadHead(f.path, 4<<10)
	f.learn(session)
	return session
}

// Save replaces the file in one step, as other commands may be reading it.
func (f SessionFile) Save(session string) {
	if f.path == "" {
		return
	}
	f.learn(session)
	_ = os.MkdirAll(filepath.Dir(f.path), 0o700)
	file, err := os.CreateTemp(filepath.Dir(f.path), "new-")
	if err != nil {
		return
	}
	_, err = file.WriteString(session)
	if file.Close() != nil || err != nil || os.Rename(file.Name(), f.path) != nil {
		_ = os.Remove(file.Name())
	}
}
