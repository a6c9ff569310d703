package intercept

import (
	"cmp"
	"os"
	"os/exec"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"flowrun/flow/shell"
	"flowrun/internal/localfs"
	"flowrun/runner/proc"
)

// This file works out which script a command runs, and how to start it so that its calls are seen.

// maxScriptSize is the most that is read of a script or of SQL.
const maxScriptSize = 16 << 20

// script is a file that a command runs.
type script struct {
	// name is as the command has it, and local leads to it from anywhere.
	name, local, text string
	// interpreter is what its #! line names, or nil.
	interpreter []string
}

// readScript returns false for a file that is missing or binary.
func readScript(name string, where place) (script, bool) {
	s := script{name: name, local: where.file(name)}
	head, err := localfs.ReadHead(s.local, 512)
	if err != nil || strings.Contains(head, "\x00") {
		return s, false
	}
	if s.text, err = localfs.ReadHead(s.local, maxScriptSize); err != nil {
		return s, false
	}
	if line, ok := strings.CutPrefix(s.text, "#!"); ok {
		line, _, _ = strings.Cut(line, "\n")
		s.interpreter = strings.FieldsFunc(line, func(r rune) bool { return r == ' ' || r == '\t' })
	}
	return s, true
}

// lookPath finds a program as the system would without the stand-ins. It returns "" if there is none.
func (f *folder) lookPath(program string, where place) string {
	if strings.Contains(program, "/") {
		if _, err := os.Stat(where.file(program)); err != nil {
			return ""
		}
		return program
	}
	found, _ := proc.FindProgram(program, where.dir, f.withoutStandIns(where.path))
	return found
}

// inPath looks up a script as a shell does, which needs no execute bit. It returns name if there is none.
func (f *folder) inPath(name string, where place) string {
	for _, dir := range f.withoutStandIns(where.path) {
		if _, err := os.Stat(where.file(dir + "/" + name)); err == nil && !strings.Contains(name, "/") {
			return dir + "/" + name
		}
	}
	return name
}

func (f *folder) withoutStandIns(path []string) []string {
	return slices.DeleteFunc(slices.Clone(path), func(dir string) bool { return dir == f.standIns || dir == f.clients })
}

// startsScript reports whether a job's own command may start other programs in a way that flowrun can follow.
func (a *attempt) startsScript(args []string, dirFirst bool, where place) bool {
	program := args[0]
	switch {
	case shell.IsInterpreter(program) || shell.IsWrapper(program) ||
		a.Stubs.StubsCalls() && (shell.StartsElsewhere(program) || isAwk(program)):
		return true
	case shell.IsClient(program) && !a.paths.isMapped(program):
		return false
	case !strings.Contains(program, "/") && !dirFirst:
		return path.Ext(program) == ".sh" || path.Ext(program) == ".py"
	}
	return !a.isBinary(program, where)
}

// isBinary also takes a missing file for one, as there is nothing in it to follow.
func (e *Executor) isBinary(program string, where place) bool {
	e.mutex.Lock()
	defer e.mutex.Unlock()
	if e.binaries[program] {
		return true
	}
	_, isScript := readScript(program, where)
	if !isScript && filepath.IsAbs(program) && !e.paths.isUsers(program) {
		e.binaries[program] = true
	}
	return !isScript
}

// isUsersScript tells a wrapper that the user has called python, say, from the interpreter itself.
func (a *attempt) isUsersScript(program string, where place) bool {
	return strings.Contains(program, "/") && a.paths.isUsers(program) && !a.isBinary(program, where)
}

// commandFor returns what to start for a command whose own program is not intercepted, so that those after it are.
// The error is a refusal, which has been recorded.
func (a *attempt) commandFor(f *folder, args []string, where place) ([]string, error) {
	args = slices.Clone(args)
	if in, isShell := shell.InvocationOf(args); isShell {
		return args, a.rewriteOperand(f, args, in, where)
	}
	if at := shell.Wrapped(args); at >= 0 {
		if path.Base(args[0]) == "find" {
			// It may have several commands.
			rest, err := a.commandFor(f, slices.Concat([]string{"find"}, args[at+1:]), where)
			return a.wrap(f, slices.Concat(args[:at+1], rest[1:]), at), err
		}
		return a.wrap(f, args, at), nil
	}
	switch program := args[0]; {
	case shell.StartsElsewhere(program):
		return args, a.refuseMention(strings.Join(args[1:], " "), path.Base(program))
	case isAwk(program):
		return args, a.refuseAwk(args, where)
	case shell.IsInterpreter(program) && !a.isUsersScript(program, where):
		return args, a.refuseInterpreter(args, where)
	}
	s, ok := readScript(cmp.Or(f.lookPath(args[0], where), args[0]), where)
	if !ok {
		return args, a.refusePath(strings.Join(args[1:], " "), path.Base(args[0]))
	}
	return a.commandForScript(f, s, args, where)
}

func (a *attempt) commandForScript(f *folder, s script, args []string, where place) ([]string, error) {
	_, notExecutable := exec.LookPath(s.local)
	mapped := a.paths.isMapped(s.local)
	interpreter := s.interpreter
	switch {
	case notExecutable != nil && !mapped:
		// The server could not start it either.
		return args, nil
	case len(interpreter) > 0 && f.lookPath(interpreter[0], where) == "":
		// The system explains that best.
		if notExecutable == nil {
			return args, nil
		}
	case len(interpreter) == 0 && path.Ext(s.name) == ".py" && mapped:
		interpreter = []string{"python3"}
	case len(interpreter) == 0 && mapped && f.lookPath("bash", where) != "":
		// Such a script was written for a server on which sh is bash.
		interpreter = []string{"bash"}
	case len(interpreter) == 0:
		interpreter = []string{"/bin/sh"}
	}
	if len(interpreter) > 1 && path.Base(interpreter[0]) == "env" && !strings.HasPrefix(interpreter[1], "-") {
		interpreter = interpreter[1:]
	}
	replacement := a.Substitutions.Replacement(interpreter[0])
	if replacement != nil {
		interpreter = slices.Concat(replacement, interpreter[1:])
	}
	line := slices.Concat(interpreter, []string{s.name}, args[1:])
	if in, isShell := shell.InvocationOf(line); isShell {
		return line, a.rewriteOperand(f, line, in, where)
	}
	if replacement == nil && notExecutable == nil {
		line = args
	}
	return line, a.refuseCode(s, where)
}

// wrap puts the dispatcher behind a program such as nohup.
func (a *attempt) wrap(f *folder, args []string, at int) []string {
	if !a.intercepts(args[at:]) {
		return args
	}
	dispatcher := []string{f.bashDispatcherIfAny(a.Stubs.Prerequisites.Path), attemptOption + a.id}
	if path.Base(args[0]) != "sudo" {
		return slices.Insert(args, at, dispatcher...)
	}
	// Another user could not reach the stand-ins.
	a.warn(path.Base(args[at])+" runs as you, without sudo", "")
	assignments := slices.DeleteFunc(slices.Clone(args[1:at]), func(arg string) bool {
		return strings.HasPrefix(arg, "-") || !strings.Contains(arg, "=")
	})
	return slices.Concat([]string{"env"}, assignments, dispatcher, args[at:])
}

// intercepts reports whether the command behind a wrapper must come to flowrun.
func (a *attempt) intercepts(args []string) bool {
	return a.needsDispatcher(args) || a.hasStandIn(args[0])
}

// dropsSudo reports whether wrap takes sudo off a command, so that this machine need not have it.
func (a *attempt) dropsSudo(args []string) bool {
	if path.Base(args[0]) != "sudo" {
		return false
	}
	at := shell.Wrapped(args)
	return at >= 0 && a.intercepts(args[at:])
}

func (f *folder) bashDispatcherIfAny(path []string) string {
	if f.lookPath("bash", place{path: path}) == "" {
		return f.dispatcher()
	}
	return f.bashDispatcher()
}

// hasStandIn reports whether a bare name leads to flowrun for a reason of its own.
func (a *attempt) hasStandIn(program string) bool {
	return shell.IsClient(program) || a.mayStub(program) || a.Substitutions.Replacement(program) != nil ||
		path.Base(program) == "date" && !a.Clock.IsZero()
}

func (a *attempt) mayStub(program string) bool {
	return a.Stubs.MayStubCall(a.task.Job, a.jobType, program)
}
