package cluster

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"syscall"
	"time"

	"flowrun/internal/localfs"
)

// This file moves and copies local files and folders. None of it replaces a file: a name in use is fs.ErrExist.

// moveTo reports whether all has arrived. It may have despite an error, if a part of the original cannot be removed.
func moveTo(ctx context.Context, from, to string) (arrived bool, err error) {
	if err := renameTo(from, to); !errors.Is(err, syscall.EXDEV) {
		return err == nil, err
	}
	if err := copyTo(ctx, from, to); err != nil {
		return false, err
	}
	return true, os.RemoveAll(from)
}

func renameTo(from, to string) error {
	info, err := os.Lstat(from)
	if err != nil {
		return err
	}
	if _, err := os.Lstat(to); err == nil {
		return fs.ErrExist
	}
	if info.IsDir() {
		// The system lets a folder replace nothing that holds data.
		return withoutNames(os.Rename(from, to))
	}
	// Another action or process may want the name at the same moment, so it is taken first.
	placeholder, err := os.OpenFile(to, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600)
	if err != nil {
		return err
	}
	if err = andThen(placeholder.Close(), func() error { return os.Rename(from, to) }); err != nil {
		_ = os.Remove(to)
	}
	return withoutNames(err)
}

// linkOrRename gives a file a name in one step where there are hard links. The old name may stay.
func linkOrRename(from, to string) error {
	if err := os.Link(from, to); err == nil || errors.Is(err, fs.ErrExist) {
		return withoutNames(err)
	}
	return renameTo(from, to)
}

func withoutNames(err error) error {
	if linkErr, ok := errors.AsType[*os.LinkError](err); ok {
		return linkErr.Err
	}
	return err
}

// copyTo keeps links, modes and times. The copy gets its name only once it is whole.
func copyTo(ctx context.Context, from, to string) error {
	if localfs.Within(to, from) {
		return errors.New("a folder cannot go into itself")
	}
	partial, err := os.MkdirTemp(filepath.Dir(to), ".partial-")
	if err != nil {
		return err
	}
	defer removeCopy(partial)
	copied := filepath.Join(partial, "copy")
	return andThen(copyTree(ctx, from, copied), func() error { return renameTo(copied, to) })
}

func copyTree(ctx context.Context, from, to string) error {
	info, err := os.Lstat(from)
	switch {
	case err != nil:
	case ctx.Err() != nil:
		err = ctx.Err()
	case info.Mode().Type() == fs.ModeSymlink:
		target, err := os.Readlink(from)
		return andThen(err, func() error { return os.Symlink(target, to) })
	case info.IsDir():
		err = copyEntries(ctx, from, to)
	default:
		if err = copyRegular(from, to, info); err != nil {
			return fmt.Errorf("%s: %w", from, localfs.Cause(err))
		}
	}
	if err != nil {
		return err
	}
	return andThen(os.Chmod(to, info.Mode()), func() error { return os.Chtimes(to, time.Time{}, info.ModTime()) })
}

var errNotRegular = errors.New("it is not a regular file")

func copyRegular(from, to string, info fs.FileInfo) error {
	if !info.Mode().IsRegular() {
		return errNotRegular
	}
	return localfs.CopyFile(from, to, 0o600)
}

func copyEntries(ctx context.Context, from, to string) error {
	entries, err := os.ReadDir(from)
	err = andThen(err, func() error { return os.Mkdir(to, 0o700) })
	for _, entry := range entries {
		if err == nil && !isPipeOrSocket(entry.Type()) {
			err = copyTree(ctx, filepath.Join(from, entry.Name()), filepath.Join(to, entry.Name()))
		}
	}
	return err
}

// isPipeOrSocket reports whether a file is a pipe or a socket, in which nothing is stored.
func isPipeOrSocket(mode fs.FileMode) bool { return mode&(fs.ModeNamedPipe|fs.ModeSocket) != 0 }

// removeCopy removes what copyTree made, which may hold read-only folders. What it cannot remove stays.
func removeCopy(top string) {
	_ = filepath.WalkDir(top, func(name string, entry fs.DirEntry, _ error) error {
		if entry != nil && entry.IsDir() {
			_ = os.Chmod(name, 0o700)
		}
		return nil
	})
	_ = os.RemoveAll(top)
}

// andThen returns err, or if that is nil, what next returns.
func andThen(err error, next func() error) error {
	if err != nil {
		return err
	}
	return next()
}
