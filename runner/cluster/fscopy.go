package cluster

import (
	"cmp"
	"errors"
	"io"
	"io/fs"
	"os"
	"time"

	"flowrun/internal/localfs"
)

// This file has the subcommands that copy.

func (s *fsShell) cp() error { return s.withinCluster(s.copy) }

func (s *fsShell) put() error { return s.upload(s.copy) }

// moveFromLocal removes a source only once all of it has arrived.
func (s *fsShell) moveFromLocal() error {
	return s.upload(func(source, target entry) error {
		switch {
		case target.isDir:
			return target.fail(fs.ErrExist)
		case s.set["-f"] && localfs.RealPath(source.local()) == localfs.RealPath(target.local()):
			// One folder is mapped for both ends, so the file is where it is to be.
			return nil
		}
		err := andThen(source.checkRemovable(), func() error { return s.copy(source, target) })
		return andThen(err, func() error { return s.remove(source) })
	})
}

func (s *fsShell) upload(send func(source, target entry) error) error {
	operands, last := s.split()
	destination, err := s.destination(last)
	if err != nil {
		return err
	}
	if s.readsStdin() {
		if destination.isDir {
			destination = destination.child(entry{shown: operands[0]}.baseName())
		}
		return s.write(destination, s.set["-f"], func(file *os.File) error { return s.copyContent(file, s.call.Stdin) })
	}
	sources := make([]entry, len(operands))
	for i, operand := range operands {
		if sources[i], err = s.localEntry(operand); err != nil {
			return err
		}
	}
	return s.transfer(sources, destination, send)
}

func (s *fsShell) get() error {
	operands, last := s.split()
	destination, err := s.localEntry(last)
	if err != nil {
		return err
	}
	sources, err := s.expandAll(operands)
	return andThen(err, func() error { return s.transfer(sources, destination, s.copy) })
}

func (s *fsShell) getmerge() error {
	operands, last := s.split()
	target, err := s.localEntry(last)
	switch {
	case err != nil:
		return err
	case target.isDir:
		return pathError(target.shown, isFolder)
	}
	sources, err := s.expandAll(operands)
	var parts []entry
	complete := s.each(sources, existing(func(source entry) error {
		if !source.isDir {
			parts = append(parts, source)
			return nil
		}
		children, err := source.children()
		parts = append(parts, children...)
		return err
	}))
	if err != nil || !complete {
		return err
	}
	return s.write(target, true, func(file *os.File) error {
		for _, part := range parts {
			if part.isDir || part.size() == 0 && s.set["-skip-empty-file"] {
				continue
			}
			err := part.read(func(content io.Reader) error { return s.copyContent(file, content) })
			if err == nil && s.set["-nl"] {
				_, err = file.WriteString("\n")
			}
			if err != nil {
				return err
			}
		}
		return nil
	})
}

// errIncomplete is for a folder whose entries have reported their own errors.
var errIncomplete = errors.New("not all was copied")

// copy adds a folder's entries to those that the target has.
func (s *fsShell) copy(source, target entry) error {
	switch {
	case !source.isDir:
		return source.read(func(content io.Reader) error {
			return s.write(target, s.set["-f"], func(file *os.File) error {
				return andThen(s.copyContent(file, content), func() error { return s.preserve(source, file.Name()) })
			})
		})
	case target.exists && !target.isDir:
		return pathError(target.shown, isNotFolder)
	case localfs.Within(localfs.RealPath(target.local()), localfs.RealPath(source.local())):
		// By a link or a mapping, one folder can have two paths.
		return intoItself(source, target)
	}
	children, err := source.children()
	if err = andThen(err, func() error { return target.fail(target.cluster.mkdir(target.at)) }); err != nil {
		return err
	}
	if !s.each(children, func(child entry) error { return s.copy(child, target.child(child.at.Base())) }) {
		return errIncomplete
	}
	if target.exists {
		return nil
	}
	return target.fail(s.preserve(source, target.local()))
}

// preserve carries out -p. As with chmod, the owner's access stays.
func (s *fsShell) preserve(source entry, name string) error {
	if !s.set["-p"] || source.info == nil {
		return nil
	}
	mode := source.info.Mode().Perm() | 0o600
	if source.isDir {
		mode |= 0o100
	}
	return cmp.Or(os.Chmod(name, mode), os.Chtimes(name, time.Time{}, source.modified()))
}

// read refuses a pipe or a device, as opening one may wait for ever.
func (e entry) read(use func(content io.Reader) error) error {
	if !e.info.Mode().IsRegular() && e.local() != os.DevNull {
		return e.fail(errNotRegular)
	}
	file, err := os.Open(e.local())
	if err != nil {
		return e.fail(err)
	}
	defer file.Close()
	return use(file)
}

func (s *fsShell) write(target entry, replace bool, fill func(*os.File) error) error {
	switch {
	case target.isDir || target.exists && !replace:
		return target.fail(fs.ErrExist)
	case target.exists && !target.info.Mode().IsRegular():
		return target.fail(errNotRegular)
	}
	return andThen(target.checkAbove(), func() error {
		return target.fail(target.cluster.write(s.ctx, target.at, replace, fill))
	})
}

// copyContent is io.Copy that ends when the call is stopped.
func (s *fsShell) copyContent(to io.Writer, from io.Reader) error {
	const step = 4 << 20
	for s.ctx.Err() == nil {
		if written, err := io.Copy(to, io.LimitReader(from, step)); err != nil || written < step {
			return cmp.Or(err, s.ctx.Err())
		}
	}
	return s.ctx.Err()
}
