package cluster

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strconv"
	"strings"

	"flowrun/flow/diag"
	"flowrun/flow/oozie"
	"flowrun/internal/localfs"
)

// codedError is a failure for which the server has an error code of its own.
type codedError struct{ code, message string }

func (e codedError) Error() string { return e.message }

// Apply runs one command of Oozie's fs action. On a retry, the server ignores a move that it cannot make.
func (c Cluster) Apply(ctx context.Context, o oozie.Operation, retrying bool) (code string, problem *diag.Problem) {
	if o.Problem != nil {
		return o.Code, o.Problem
	}
	var err error
	switch o.Name {
	case "mkdir":
		err = c.mkdir(o.Path)
	case "touchz":
		err = c.touch(o.Path)
	case "delete":
		err = c.each(o, "", func(p oozie.Path) error { return c.remove(ctx, p) })
	case "move":
		err = c.moveAll(ctx, o)
	case "chmod":
		err = c.each(o, "FS009", func(p oozie.Path) error { return c.chmod(p, o.Mode, o.Depth) })
	default:
		// Groups and replication mean nothing here, but the path must exist.
		err = c.each(o, "FS009", func(oozie.Path) error { return nil })
	}
	coded, hasCode := errors.AsType[codedError](err)
	switch {
	case err == nil || hasCode && retrying && o.Name == "move":
		return "", nil
	case !hasCode:
		return "FLOWRUN", diag.Problemf(o.Pos, "cannot %s: %v", o, localfs.Cause(err)).WithLocalCause()
	}
	return coded.code, diag.Problemf(o.Pos, "cannot %s: %v", o, err)
}

// each visits what the operation's pattern matches. noMatch is the code for nothing, or "" if that is fine.
func (c Cluster) each(o oozie.Operation, noMatch string, visit func(oozie.Path) error) error {
	matches, err := c.glob(o.Path, o.Literal)
	if err == nil && len(matches) == 0 && noMatch != "" {
		return codedError{noMatch, "nothing matches"}
	}
	if o.MostMatches > 0 && len(matches) > o.MostMatches {
		return codedError{"FS013", fmt.Sprintf("more than %d paths match, which is the server's limit", o.MostMatches)}
	}
	removes := o.Name == "delete" || o.Name == "move"
	for _, match := range matches {
		if removes && o.EndsInSlash {
			if err := c.refuseWholeMapping(match, endsInSlash); err != nil {
				return err
			}
		}
		if err := visit(match); err != nil {
			return err
		}
	}
	return err
}

const endsInSlash = "the path ends in a slash, as with an empty variable,"

// refuseWholeMapping refuses p if it is a whole mapped folder. doubt says why the user may not have meant that.
func (c Cluster) refuseWholeMapping(p oozie.Path, doubt string) error {
	if mount, inside, _ := c.mounts.Find(p); inside == "." && !mount.InProject {
		return errors.New(doubt + " and would remove the whole mapped folder " + mount.To)
	}
	return nil
}

func (c Cluster) mkdir(p oozie.Path) error {
	name, err := c.writable(p)
	return andThen(err, func() error { return os.MkdirAll(name, 0o777) })
}

func (c Cluster) touch(p oozie.Path) error {
	name, err := c.writable(p)
	if err != nil {
		return err
	}
	if info, err := os.Lstat(name); err == nil {
		if !info.Mode().IsRegular() || info.Size() > 0 {
			return codedError{"FS015", "it is a folder, or a file that is not empty"}
		}
		return nil
	}
	return andThen(os.MkdirAll(filepath.Dir(name), 0o777), func() error { return os.WriteFile(name, nil, 0o666) })
}

func (c Cluster) remove(ctx context.Context, p oozie.Path) error {
	name, err := c.removable(p)
	switch {
	case err != nil:
		return err
	case c.outlastsRun(p):
		return c.trash(ctx, p, name)
	}
	return os.RemoveAll(name)
}

func (c Cluster) isDir(p oozie.Path) bool {
	info, err := os.Stat(c.Local(p))
	return err == nil && info.IsDir() || c.isImplied(p)
}

func (c Cluster) moveAll(ctx context.Context, o oozie.Operation) error {
	if matches, _ := c.glob(o.Path, o.Literal); len(matches) > 1 && !c.isDir(o.Target) {
		return codedError{"FS012", "several paths match, and the target is not a folder"}
	}
	return c.each(o, "FS006", func(source oozie.Path) error {
		target := o.Target
		if c.isDir(target) {
			target = target.Join(source.Base())
		}
		switch {
		case source == target:
			return nil
		case c.exists(target):
			return codedError{"FS008", string(target) + " exists"}
		case !c.isDir(target.Dir()) || strings.HasPrefix(string(target), string(source)+"/"):
			return codedError{"FS008", "there is no folder " + string(target.Dir()) + " to move it to"}
		}
		return c.move(ctx, source, target)
	})
}

func (c Cluster) move(ctx context.Context, source, target oozie.Path) error {
	from, err := c.removable(source)
	if err != nil {
		return err
	}
	if !c.outlastsRun(source) {
		return c.Put(ctx, from, target)
	}
	to, err := c.prepareTarget(target)
	switch {
	case err != nil:
		return err
	case c.outlastsRun(target):
		_, err := c.moveAndReport(ctx, from, to)
		return err
	}
	// The run's own folders have no trash, so they get only a copy of the user's data.
	if err := copyTo(ctx, from, to); err != nil {
		return err
	}
	if err = c.trash(ctx, source, from); err != nil {
		removeCopy(to)
	}
	return err
}

// Put moves a file or folder of the run's own to a place that does not exist yet.
func (c Cluster) Put(ctx context.Context, from string, target oozie.Path) error {
	to, err := c.prepareTarget(target)
	if err == nil {
		_, err = moveTo(ctx, from, to)
	}
	return err
}

// write makes the file p, and the folders above it. The file gets its name only once fill has ended well.
// With replace, the file that has the name by then is removed as any other is.
func (c Cluster) write(ctx context.Context, p oozie.Path, replace bool, fill func(*os.File) error) error {
	name, err := c.writable(p)
	if err = andThen(err, func() error { return os.MkdirAll(filepath.Dir(name), 0o777) }); err != nil {
		return err
	}
	partial := filepath.Join(filepath.Dir(name), ".partial-"+strconv.FormatUint(rand.Uint64(), 36))
	file, err := os.OpenFile(partial, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o666)
	if err != nil {
		return err
	}
	defer removeCopy(partial)
	if err := cmp.Or(fill(file), file.Close()); err != nil {
		return err
	}
	// Other calls may take the name, or remove the file, between any two steps.
	const mostTries = 1000
	for range mostTries {
		if err = linkOrRename(partial, name); !replace || !errors.Is(err, fs.ErrExist) || c.isDir(p) {
			break
		}
		if err = c.remove(ctx, p); err != nil && !errors.Is(err, fs.ErrNotExist) {
			break
		}
		err = cmp.Or(err, fs.ErrExist)
	}
	return err
}

// prepareTarget returns the local path for p, which must not exist, and makes the folders above it.
func (c Cluster) prepareTarget(p oozie.Path) (string, error) {
	name, err := c.writable(p)
	if err != nil {
		return "", err
	}
	if _, err := os.Lstat(name); err == nil {
		return "", fs.ErrExist
	}
	return name, os.MkdirAll(filepath.Dir(name), 0o777)
}

// chmod leaves the owner's access alone, as the one user here must still be able to read and clean up.
func (c Cluster) chmod(p oozie.Path, mode fs.FileMode, depth int) error {
	top, err := c.writable(p)
	if err != nil || c.holdsMount(p) {
		return err
	}
	// A project that is gone is the same as no file.
	original, _ := os.Stat(c.Original)
	return filepath.WalkDir(top, func(name string, entry fs.DirEntry, err error) error {
		if err != nil || entry.Type() == fs.ModeSymlink {
			return err
		}
		switch info, err := entry.Info(); {
		case err != nil:
			return err
		case os.SameFile(info, original) && !c.inPlace():
			if entry.IsDir() {
				return fs.SkipDir
			}
			return nil
		case !entry.IsDir():
			return os.Chmod(name, mode|0o600)
		case depth >= 0 && strings.Count(name[len(top):], string(filepath.Separator)) >= depth:
			return andThen(os.Chmod(name, mode|0o700), func() error { return fs.SkipDir })
		}
		return os.Chmod(name, mode|0o700)
	})
}
