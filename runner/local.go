package runner

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"syscall"
	"time"

	"flowrun/flow"
)

// Local is the executor that runs jobs on this machine.
type Local struct {
	env  []string
	path []string
	// stdin is the null device. If stdinErr says why it could not be opened, no job can start.
	stdin    *os.File
	stdinErr error
	groups   *groups
	// buffers recycles the space in which output is cut into lines.
	buffers sync.Pool
}

// LocalOptions describe the machine that jobs see, and how they are stopped.
type LocalOptions struct {
	// Env is the environment that stands for the server's.
	Env []string
	// Dir is a folder that only this run has.
	Dir string
	// Lock, if not nil, stays open until the jobs are dead, even if flowrun is killed.
	Lock *os.File
	// Grace is the time between SIGTERM and SIGKILL. Closing Force cuts it short.
	Grace time.Duration
	Force <-chan struct{}
}

// NewLocal returns an executor that must be closed.
func NewLocal(options LocalOptions) *Local {
	local := &Local{env: mergeEnv(options.Env, []string{runMark(options.Dir)}), path: SearchPath(options.Env), groups: newGroups(options)}
	local.stdin, local.stdinErr = os.Open(os.DevNull)
	return local
}

// Close stops what jobs left running in the background, and returns those jobs.
// "" stands for processes that had left their job's group.
func (l *Local) Close() []string {
	_ = l.stdin.Close()
	return l.groups.stopLeftovers()
}

// Execute implements Executor.
func (l *Local) Execute(ctx context.Context, task *Task, log *Log) Result {
	return task.Prepare().Perform(ctx, &Host{Log: log, local: l})
}

// Host is the machine as one attempt of a job uses it.
type Host struct {
	*Log
	local *Local
}

// Process is a command to run. Its standard input is empty.
type Process struct {
	flow.Command
	Dir string
	// Env adds NAME=value pairs to the environment. Of two with one name, the later wins.
	Env []string
	// DirFirst puts the working directory at the front of PATH.
	DirFirst bool
	// Watch, if set, keeps the two outputs apart and is shown their lines, from a goroutine for each. Otherwise both are Stdout.
	Watch func(stream Stream, lines []byte)
}

// StartError means that a command could not be started.
type StartError struct {
	Program string
	Err     error
}

func (e *StartError) Error() string {
	switch {
	case errors.Is(e.Err, fs.ErrNotExist) && !strings.Contains(e.Program, "/"):
		return fmt.Sprintf("cannot start %q: no such program in PATH", e.Program)
	case errors.Is(e.Err, syscall.EINVAL):
		return fmt.Sprintf("cannot start %q: an argument or variable holds a NUL character", e.Program)
	}
	return fmt.Sprintf("cannot start %q: %v", e.Program, flow.Cause(e.Err))
}

func (e *StartError) Unwrap() error { return e.Err }

// ExitError means that a command ran and failed.
type ExitError struct {
	// Code is -1 if a signal ended it.
	Code  int
	state string
}

func (e *ExitError) Error() string { return e.state }

// lingerTime is how long the server waits for a background process to let go of a job's output.
const lingerTime = 5 * time.Second

// Run starts a process and waits for it. When ctx is cancelled, its whole process group is stopped.
func (h *Host) Run(ctx context.Context, p Process) error {
	if err := ctx.Err(); err != nil {
		return err
	}
	if len(p.Args) == 0 {
		return errors.New("the command is empty")
	}
	h.Note(Detail, "$ "+p.String(), "")
	if p.Caveat != nil {
		h.Note(Warning, p.Caveat.Message, p.Caveat.Help)
	}
	h.local.groups.watchdog.ensure()
	streams := []Stream{Stdout}
	if p.Watch != nil {
		streams = append(streams, Stderr)
	}
	var outputs, inputs []*os.File
	defer func() { closeAll(outputs) }()
	for range streams {
		output, input, err := newPipe()
		if err != nil {
			closeAll(inputs)
			return &StartError{p.Args[0], err}
		}
		outputs, inputs = append(outputs, output), append(inputs, input)
	}
	process, err := h.local.start(p, []*os.File{h.local.stdin, inputs[0], inputs[len(inputs)-1]})
	closeAll(inputs)
	if err != nil {
		return &StartError{p.Args[0], err}
	}
	h.local.groups.watchdog.replace(0, process.Pid)
	var helpers sync.WaitGroup
	helpers.Go(func() {
		err = h.local.groups.wait(ctx, process, h.task.Job)
		for _, output := range outputs {
			_ = output.SetReadDeadline(time.Now().Add(lingerTime))
		}
	})
	if p.Watch != nil {
		helpers.Go(func() { h.copyLines(&outputPipe{file: outputs[1]}, Stderr, p.Watch) })
	}
	h.copyLines(&outputPipe{file: outputs[0]}, Stdout, p.Watch)
	helpers.Wait()
	return err
}

func closeAll(pipes []*os.File) {
	for _, pipe := range pipes {
		_ = pipe.Close()
	}
}

func (l *Local) start(p Process, files []*os.File) (*os.Process, error) {
	path, env := l.path, append([]string{"PWD=" + p.Dir}, p.Env...)
	if p.DirFirst {
		path = append([]string{"."}, path...)
		env = slices.Insert(env, 0, "PATH="+strings.Join(path, string(filepath.ListSeparator)))
	}
	program, err := FindProgram(p.Args[0], p.Dir, path)
	if err = cmp.Or(err, l.stdinErr); err != nil {
		return nil, err
	}
	attributes := &os.ProcAttr{Dir: p.Dir, Env: mergeEnv(l.env, env), Files: files, Sys: ownGroup()}
	process, err := os.StartProcess(program, p.Args, attributes)
	// A file that flowrun has just written stays busy while another job, forked meanwhile, has yet to exec.
	for wait := time.Millisecond; errors.Is(err, syscall.ETXTBSY) && wait < time.Second; wait *= 2 {
		time.Sleep(wait)
		process, err = os.StartProcess(program, p.Args, attributes)
	}
	switch {
	case errors.Is(err, syscall.ENOEXEC):
		// Java, like a shell, hands a file without "#!" to sh.
		return os.StartProcess("/bin/sh", append([]string{"sh", program}, p.Args[1:]...), attributes)
	case errors.Is(err, fs.ErrNotExist):
		return nil, explainNotFound(program, p.Dir)
	}
	return process, err
}

// explainNotFound tells apart the things that the system reports alike when a program does exist.
func explainNotFound(program, dir string) error {
	if _, err := os.Stat(dir); err != nil {
		return errors.New("its working directory is gone")
	}
	file, err := os.Open(program)
	if err != nil {
		return err
	}
	defer file.Close()
	head, _ := io.ReadAll(io.LimitReader(file, 256))
	line, _, _ := strings.Cut(string(head), "\n")
	if strings.HasSuffix(line, "\r") {
		return errors.New("the script has Windows line ends (CRLF), so its #! line names no program; save it with LF")
	}
	return fmt.Errorf("the interpreter that it names is missing: %q", flow.Shorten(line, 60))
}

// SearchPath returns the folders of an environment's PATH.
func SearchPath(env []string) []string {
	for _, pair := range slices.Backward(env) {
		if list, ok := strings.CutPrefix(pair, "PATH="); ok {
			return filepath.SplitList(list)
		}
	}
	return []string{"/bin", "/usr/bin"}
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

func mergeEnv(base, added []string) []string {
	last := make(map[string]int, len(added))
	for i, pair := range added {
		name, _, _ := strings.Cut(pair, "=")
		last[name] = len(base) + i
	}
	env := slices.Concat(base, added)
	kept := env[:0]
	for i, pair := range env {
		name, _, _ := strings.Cut(pair, "=")
		if winner, overridden := last[name]; !overridden || winner == i {
			kept = append(kept, pair)
		}
	}
	return kept
}
