package intercept

import (
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"strconv"
	"strings"
	"sync"
	"time"

	"flowrun/flow/shell"
)

// The exit codes of a shell for a program that it cannot start, and for one that it cannot find.
const (
	cannotStart = 126
	notFound    = 127
)

// slot is the files through which one stand-in at a time talks to flowrun.
type slot struct {
	*folder
	// prefix starts the name of each file.
	prefix   string
	replies  *os.File
	messages chan string
	busy     sync.WaitGroup
}

func openSlot(f *folder, number string) *slot {
	s := &slot{folder: f, prefix: filepath.Join(f.dir, number), messages: make(chan string, 1)}
	// If this fails, so does each reply, and the job is stopped by its timeout or the user.
	s.replies, _ = os.OpenFile(s.prefix+".reply", os.O_RDWR, 0)
	return s
}

func (s *slot) receive(message string, serve func(*call)) {
	switch message {
	case "new":
		s.busy.Go(func() { s.serveNew(serve) })
	case "done":
		_ = os.Remove(s.prefix + ".call")
	default:
		select {
		case s.messages <- message:
		default:
		}
	}
}

func (s *slot) serveNew(serve func(*call)) {
	c := &call{slot: s}
	const header = 6
	request, err := os.ReadFile(s.prefix + ".call")
	fields := strings.Split(strings.TrimSuffix(string(request), "\x00"), "\x00")
	if err != nil || len(fields) <= header {
		c.exit(cannotStart, "", "flowrun: cannot read a call\n")
		return
	}
	c.attempt = fields[0]
	c.pid = fields[1]
	c.piped = fields[2] != ""
	c.place = place{dir: fields[3], path: filepath.SplitList(fields[4])}
	if zone, set := strings.CutPrefix(fields[5], "="); set {
		c.zone = &zone
	}
	c.args = fields[header:]
	c.fromPython = c.args[0] == pythonOption && len(c.args) > 1
	if c.fromPython {
		c.args = c.args[1:]
	}
	serve(c)
}

// call is a stand-in that waits to be told what to do. It must be ended exactly once, by exit or exec.
type call struct {
	*slot
	place
	args         []string
	attempt, pid string
	// piped means that its stdout is a pipe, and not that of its stderr.
	piped bool
	// zone is its TZ, or nil.
	zone *string
	// stdin is the file into which its standard input has been read, or "".
	stdin string
}

// place is where a command's program and files are looked up.
type place struct {
	dir  string
	path []string
	// fromPython means that Python starts it, and sees to a failure in ways that flowrun cannot read.
	fromPython bool
}

func (p place) file(name string) string {
	if filepath.IsAbs(name) {
		return name
	}
	return p.dir + "/" + name
}

// send has the stand-in run shell code.
func (c *call) send(code string) {
	// The stand-in reads one line, a byte at a time. The braces make it read all of a file before it frees the slot.
	const longest = 1000
	if len(code) > longest || strings.Contains(code, "\n") {
		name := c.prefix + ".sh"
		err := os.WriteFile(name, []byte("{ "+code+"\n}\n"), 0o600)
		code = ". " + shell.Quote(name)
		if err != nil {
			code = "echo flowrun: cannot write to the run folder >&2; exit " + strconv.Itoa(cannotStart)
		}
	}
	_, _ = c.replies.WriteString(code + "\n")
}

// ask runs code and returns its exit code. It returns false if the run ends first.
func (c *call) ask(code string) (exit int, ok bool) {
	c.send(code + "; _fr_tell $?")
	select {
	case message := <-c.messages:
		exit, _ = strconv.Atoi(message)
		return exit, true
	case <-c.closed:
		return 0, false
	}
}

// readStdin saves the call's standard input in a file.
func (c *call) readStdin() {
	c.stdin = c.prefix + ".in"
	c.ask("command -p cat >" + shell.Quote(c.stdin))
}

// saveIfPipe returns name, or a file with its content if it is a pipe that only the call has, as from <(...).
func (c *call) saveIfPipe(name string) string {
	if !strings.HasPrefix(name, "/dev/fd/") {
		return name
	}
	file := c.prefix + "." + c.pid
	c.ask("command -p cat " + shell.Quote(name) + " >" + shell.Quote(file))
	return file
}

func (c *call) exit(code int, stdout, stderr string) {
	reply := "_fr_tell done; "
	if stdout != "" {
		reply += "printf %s " + shell.Quote(stdout) + "; "
	}
	if stderr != "" {
		reply += "printf %s " + shell.Quote(stderr) + " >&2; "
	}
	c.send(reply + "exit " + strconv.Itoa(code))
}

// exec replaces the stand-in by a program, with path as its PATH. It runs the shell code prepare first.
func (c *call) exec(args, path []string, prepare string) {
	c.send(prepare + c.setUp(path) + "_fr_tell done; exec " + shell.Join(args))
}

// run is exec for a program whose exit code is wanted.
func (c *call) run(args, path []string) (exit int, ok bool) {
	return c.ask(c.setUp(path) + shell.Join(args))
}

// setUp gives a program the input that the stand-in has taken. The file is unlinked, as the slot will be used again.
func (c *call) setUp(path []string) string {
	code := "PATH=" + shell.Quote(strings.Join(path, ":")) + "; export PATH; "
	if c.stdin != "" {
		code += fmt.Sprintf("exec <%s; command -p rm -f %[1]s; ", shell.Quote(c.stdin))
	}
	return code
}

// stdout describes the call's standard output, where the system has /proc.
func (c *call) stdout() (fs.FileInfo, error) {
	requests, err := c.requests.Stat()
	for deadline := time.Now().Add(time.Second); err == nil; runtime.Gosched() {
		// For a moment after it has written to flowrun, the stand-in's output still leads there.
		info, err := os.Stat("/proc/" + c.pid + "/fd/1")
		if err != nil || !os.SameFile(info, requests) || time.Now().After(deadline) {
			return info, err
		}
	}
	return nil, err
}
