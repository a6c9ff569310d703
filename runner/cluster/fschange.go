package cluster

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"strings"
)

// This file has the subcommands that make, remove and rename.

func (s *fsShell) mkdir() error {
	return s.eachOperand(func(e entry) error {
		switch parent := e.lookAt(e.at.Dir(), ""); {
		case e.exists && !e.isDir:
			return pathError(e.shown, isNotFolder)
		case e.exists && s.set["-p"]:
			return nil
		case e.exists:
			return e.fail(fs.ErrExist)
		case !parent.exists && !s.set["-p"]:
			return pathError(parent.uri(), isMissing)
		}
		return andThen(e.checkAbove(), func() error { return e.fail(e.cluster.mkdir(e.at)) })
	})
}

func (s *fsShell) touchz() error {
	return s.eachOperand(func(e entry) error {
		switch {
		case e.isDir:
			return pathError(e.shown, isFolder)
		case e.exists && e.size() > 0:
			return pathError(e.shown, "Not a zero-length file")
		}
		return andThen(e.checkParent(), func() error { return e.fail(e.cluster.touch(e.at)) })
	})
}

// checkRemovable fails if e may not leave its place, or if a part of it would stay.
func (e entry) checkRemovable() error {
	switch {
	case e.at == e.root:
		return pathError(e.shown, "Input/output error")
	case e.cluster.holdsMount(e.at):
		return e.fail(errors.New("a path below it is mapped, which flowrun removes only if you name it"))
	case e.doubt != "":
		if err := e.cluster.refuseWholeMapping(e.at, e.doubt); err != nil {
			return e.fail(err)
		}
	}
	_, err := e.cluster.removable(e.at)
	return e.fail(err)
}

func (s *fsShell) remove(e entry) error {
	return andThen(e.checkRemovable(), func() error { return e.fail(e.cluster.remove(s.ctx, e.at)) })
}

// rm answers as a cluster without a trash does. -skipTrash does not skip flowrun's own.
func (s *fsShell) rm() error {
	return s.eachOperand(func(e entry) error {
		switch {
		case !e.exists && s.set["-f"]:
			return nil
		case !e.exists:
			return e.fail(fs.ErrNotExist)
		case e.isDir && !s.set["-r"] && !s.set["-R"]:
			return pathError(e.shown, isFolder)
		}
		err := s.remove(e)
		if err == nil {
			s.println("Deleted " + e.shown)
		}
		return err
	})
}

func (s *fsShell) rmdir() error {
	return s.eachOperand(existing(func(e entry) error {
		switch isEmpty := len(e.cluster.allNames(e.at)) == 0; {
		case !e.isDir:
			return pathError(e.shown, isNotFolder)
		case !isEmpty && s.set["--ignore-fail-on-non-empty"]:
			return nil
		case !isEmpty:
			return pathError(e.shown, "Directory is not empty")
		case e.cluster.outlastsRun(e.at) || e.info == nil:
			return s.remove(e)
		}
		// Unlike remove, this keeps what another call has put there meanwhile.
		return andThen(e.checkRemovable(), func() error { return e.fail(os.Remove(e.local())) })
	}))
}

func (s *fsShell) mv() error {
	return s.withinCluster(func(source, target entry) error {
		switch {
		case source.root != target.root:
			return pathError(source.shown, "Does not match target filesystem")
		case target.exists:
			return target.fail(fs.ErrExist)
		}
		if err := source.checkRemovable(); err != nil {
			return err
		}
		return moveError(source, target, s.cluster.move(s.ctx, source.at, target.at))
	})
}

// moveError names both ends, as a guard may speak of either.
func moveError(source, target entry, err error) error {
	source.shown += "' to `" + target.shown
	return source.fail(err)
}

// withinCluster is transfer for two ends in the cluster.
func (s *fsShell) withinCluster(send func(source, target entry) error) error {
	operands, last := s.split()
	destination, err := s.destination(last)
	if err != nil {
		return err
	}
	sources, err := s.expandAll(operands)
	return andThen(err, func() error { return s.transfer(sources, destination, send) })
}

// destination returns the one cluster path that an operand names.
func (s *fsShell) destination(operand string) (entry, error) {
	entries, err := s.expand(operand)
	switch {
	case err != nil:
		return entry{}, err
	case len(entries) == 0:
		return entry{}, pathError(operand, isMissing)
	case len(entries) > 1:
		return entry{}, pathError(operand, "Too many matches")
	}
	return entries[0], nil
}

// transfer checks the destination, and gives send each source with the path that it is to have.
func (s *fsShell) transfer(sources []entry, destination entry, send func(source, target entry) error) error {
	switch {
	case destination.isDir:
	case len(sources) > 1 && destination.exists:
		return pathError(destination.shown, isNotFolder)
	case len(sources) > 1:
		return destination.fail(fs.ErrNotExist)
	case destination.exists && !s.set["-f"]:
		return destination.fail(fs.ErrExist)
	default:
		if err := destination.checkParent(); err != nil {
			return err
		}
	}
	s.each(sources, existing(func(source entry) error {
		target := destination
		if destination.isDir {
			target = destination.child(source.baseName())
		}
		switch {
		case !source.isDir || source.cluster != target.cluster:
		case source.at == target.at:
			return fmt.Errorf("`%s' to `%s': are identical", source.shown, target.uri())
		case strings.HasPrefix(string(target.at), strings.TrimSuffix(string(source.at), "/")+"/"):
			return intoItself(source, target)
		}
		return send(source, target)
	}))
	return nil
}

func intoItself(source, target entry) error {
	return fmt.Errorf("`%s' to `%s': is a subdirectory of itself", source.shown, target.shown)
}
