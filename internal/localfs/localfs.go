// Package localfs handles paths and files of this machine: safe names, bounded reads, and paths as a job sees them.
package localfs

import (
	"os"
	"path/filepath"
	"strings"
)

// TrashDir is the folder, in a run's own, that keeps what its actions took out of mapped folders.
const TrashDir = "trash"

// Join is filepath.Join for a path that a job sees. It writes slashes on Windows too, where both kinds work,
// as a backslash means something else in a command.
func Join(dir, name string) string { return filepath.ToSlash(filepath.Join(dir, name)) }

// IsAbs reports whether a job's path is absolute on the server or on this machine. On Windows those differ.
func IsAbs(name string) bool { return strings.HasPrefix(name, "/") || filepath.IsAbs(name) }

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

// Relative returns the path from dir to name, with slashes, and whether name is written as dir or a path below it.
// The path is "" if there is none, as when only one of the two is absolute.
func Relative(name, dir string) (relative string, inside bool) {
	relative, _ = filepath.Rel(dir, name)
	return filepath.ToSlash(relative), filepath.IsLocal(relative)
}

// Exists reports whether anything has that name, even a link to nothing.
func Exists(name string) bool {
	_, err := os.Lstat(name)
	return err == nil
}

// StartsWith reports whether a local path is written as dir or a path below it. A guard needs Within instead.
func StartsWith(name, dir string) bool {
	_, inside := Relative(name, dir)
	return inside
}

// Within reports whether a local path is dir or lies below it, however the two are spelt.
func Within(name, dir string) bool {
	_, found := Inside(name, dir)
	return found
}

// Inside returns the path from dir to a local path that is dir or lies below it. A link to dir does not count as dir.
// Where the spelling does not show it, the disk is asked, as it may ignore case or have one folder in two places.
func Inside(name, dir string) (inside string, found bool) {
	if inside, err := filepath.Rel(dir, name); err == nil && filepath.IsLocal(inside) {
		return inside, true
	}
	folder, err := os.Lstat(dir)
	if err != nil || !filepath.IsAbs(name) {
		return "", false
	}
	for above := filepath.Clean(name); ; above = filepath.Dir(above) {
		if info, err := os.Lstat(above); err == nil && os.SameFile(info, folder) {
			inside, err := filepath.Rel(above, name)
			return inside, err == nil
		}
		if above == filepath.Dir(above) {
			return "", false
		}
	}
}

// Resolve returns the one absolute name that all the ways to a file share.
// Unlike filepath.Abs, it takes ".." from where the current folder really is, as the system does.
func Resolve(name string) string {
	if !filepath.IsAbs(name) {
		// Without a current folder the name stays as it is, and using it says what is wrong.
		if dir, err := os.Getwd(); err == nil {
			name = filepath.Join(RealPath(dir), name)
		}
	}
	return RealPath(name)
}

// Shorten writes a resolved path from the current folder, unless the two share only the root.
func Shorten(name string) string {
	dir := Resolve(".")
	relative, err := filepath.Rel(dir, name)
	if err != nil || strings.HasSuffix(filepath.ToSlash(relative), filepath.ToSlash(name)) {
		return name
	}
	return relative
}

// RepositoryRoot returns the nearest folder at or above an absolute one that version control marks as its top.
func RepositoryRoot(dir string) (root string, found bool) {
	for ; ; dir = filepath.Dir(dir) {
		for _, marker := range []string{".git", ".hg", ".svn"} {
			if Exists(filepath.Join(dir, marker)) {
				return dir, true
			}
		}
		if dir == filepath.Dir(dir) {
			return "", false
		}
	}
}
