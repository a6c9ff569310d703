package cluster

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"slices"

	"flowrun/flow/oozie"
	"flowrun/internal/localfs"
)

// FsCall is one start of "hadoop fs", "hadoop dfs" or "hdfs dfs".
type FsCall struct {
	// Args is the whole command line, with the program by any path.
	Args []string
	// Relative local paths start at Dir, and those of the cluster at /user/User.
	Dir, User string
	// LocalPath, if set, applies the mapped paths to an argument that names a local file.
	LocalPath func(string) string
	// Stdin is needed only where FsShellReadsStdin says so.
	Stdin          io.Reader
	Stdout, Stderr io.Writer
}

// IsFsShell reports whether FsShell can carry out a command line.
func IsFsShell(args []string) bool {
	_, ok := parseLine(args)
	return ok
}

// FsShellReadsStdin reports whether FsShell would read the standard input for a command line.
func FsShellReadsStdin(args []string) bool {
	line, ok := parseLine(args)
	return ok && line.readsStdin()
}

// FsShell does what Hadoop's file system shell would, and returns its exit code.
// Calls may run at once, if Report allows that.
func (c Cluster) FsShell(ctx context.Context, call FsCall) (exit int) {
	const interrupted, misused = 130, 255
	line, ok := parseLine(call.Args)
	if !ok {
		_, _ = fmt.Fprintf(call.Stderr, "flowrun cannot stand in for %q\n", call.Args)
		return misused
	}
	s := &fsShell{fsLine: line, ctx: ctx, call: call, out: bufio.NewWriter(call.Stdout)}
	s.home = oozie.Path("/user").Join(call.User)
	s.cluster = c.forClient(s.home)
	if line.command.successor != "" {
		s.warn("DEPRECATED: Please use '" + line.command.successor + "' instead.")
	}
	err := andThen(line.mistake, func() error { return line.command.run(s) })
	if _, isUsage := errors.AsType[usageError](err); isUsage {
		const format = "-%s: %v\nUsage: hadoop fs [generic options] -%[1]s %[3]s\n"
		_, _ = fmt.Fprintf(call.Stderr, format, line.name, err, line.command.usage())
		return misused
	}
	s.report(err)
	switch {
	case ctx.Err() != nil:
		return interrupted
	case s.out.Flush() != nil:
		s.warn("Unable to write to output stream.")
		return 1
	case s.failed:
		return 1
	}
	return 0
}

// forClient adds the folders that every cluster has, and lets a file:// path reach what is mapped as a plain path.
func (c Cluster) forClient(home oozie.Path) *Cluster {
	c.impliedDirs = []oozie.Path{"/tmp", home}
	mounts := slices.Clone(c.mounts.InCluster())
	for _, mount := range c.mounts.InCluster() {
		mounts = append(mounts, oozie.Mount{At: localRoot.Join(string(mount.At)), Mapping: mount.Mapping})
	}
	c.mounts = oozie.NewMounts(mounts...)
	return &c
}

// fsShell is the state of one call. As in Hadoop, a path that fails does not stop the others.
type fsShell struct {
	fsLine
	ctx     context.Context
	call    FsCall
	cluster *Cluster
	home    oozie.Path
	// out keeps its first error, which is looked at when the call ends.
	out    *bufio.Writer
	failed bool
}

func (s *fsShell) println(line string) { _, _ = s.out.WriteString(line + "\n") }

func (s *fsShell) warn(message string) {
	_ = s.out.Flush()
	_, _ = fmt.Fprintf(s.call.Stderr, "%s: %s\n", s.name, message)
}

// report does nothing for nil. Once the call is stopped or no one reads its output, errors only follow from that.
func (s *fsShell) report(err error) {
	if err == nil {
		return
	}
	s.failed = true
	if !errors.Is(err, errIncomplete) && s.ctx.Err() == nil && s.out.Flush() == nil {
		s.warn(err.Error())
	}
}

// each reports what visit returns, and returns whether all went well.
func (s *fsShell) each(entries []entry, visit func(entry) error) (ok bool) {
	ok = true
	for _, e := range entries {
		if s.ctx.Err() != nil {
			return false
		}
		err := visit(e)
		s.report(err)
		ok = ok && err == nil
	}
	return ok
}

// eachOperand visits what the operands name, whether or not it exists.
func (s *fsShell) eachOperand(visit func(entry) error) error {
	operands := s.operands
	if len(operands) == 0 {
		operands = []string{"."}
	}
	entries, err := s.expandAll(operands)
	s.each(entries, visit)
	return err
}

// existing is visit for what exists, and an error for the rest.
func existing(visit func(entry) error) func(entry) error {
	return func(e entry) error {
		if !e.exists {
			return e.fail(fs.ErrNotExist)
		}
		return visit(e)
	}
}

// Hadoop's words for what is wrong with a path.
const (
	isFolder    = "Is a directory"
	isNotFolder = "Is not a directory"
	isMissing   = "No such file or directory"
	isInUse     = "File exists"
)

func pathError(shown, complaint string) error { return fmt.Errorf("`%s': %s", shown, complaint) }

// fail puts an operation's error, which may be nil, into Hadoop's form.
func (e entry) fail(err error) error {
	switch {
	case err == nil:
		return nil
	case errors.Is(err, fs.ErrExist):
		return pathError(e.shown, isInUse)
	case errors.Is(err, fs.ErrNotExist):
		return pathError(e.shown, isMissing)
	}
	return pathError(e.shown, localfs.Cause(err).Error())
}
