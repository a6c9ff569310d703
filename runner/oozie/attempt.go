package oozie

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strconv"
	"unicode/utf16"

	"flowrun/flow"
	"flowrun/flow/diag"
	"flowrun/flow/oozie"
	"flowrun/flow/props"
	"flowrun/internal/localfs"
	"flowrun/runner"
	"flowrun/runner/cluster"
	"flowrun/runner/event"
	"flowrun/runner/proc"
)

// attempt is one try of an action. It runs outside the loop, and answers only through its Result.
type attempt struct {
	in     *instance
	node   *oozie.Node
	id     string
	number int
	// serial counts the tasks of a run, and keeps their folders apart.
	serial int

	action *oozie.Action
	staged []stagedFile
}

func (a *attempt) prepare() *runner.Work {
	a.action = a.in.Resolve(a.node, a.in)
	if a.action.Problem == nil {
		a.staged, a.action.Problem = findFiles(a.in.cluster, a.action, a.in.Project.Tree)
		if a.action.Problem != nil {
			a.action.Code = oozie.CodeMissingFile
		}
	}
	a.action.StagedFrom = make(map[string]string, len(a.staged))
	for _, item := range a.staged {
		a.action.StagedFrom[item.link] = item.from
		a.action.StagedNames = append(a.action.StagedNames, item.link)
	}
	a.in.settings.Substitutions.Apply(&a.action.Launch)
	return &runner.Work{Launch: a.action.Launch, Perform: a.perform}
}

func (a *attempt) perform(ctx context.Context, host *runner.Host) runner.Result {
	switch {
	case a.action.Problem != nil:
		return runner.Result{Problem: a.action.Problem, Code: cmp.Or(a.action.Code, oozie.CodeException)}
	case len(a.action.MissingOutputs) > 0:
		outputs := flow.ListMissingOutputs(a.action.MissingOutputs)
		problem := diag.Problemf(a.node.Pos, "it needs %s, from an action that was skipped", outputs).
			WithHelp("give it with %s", a.action.MissingOutputs[0].Flag())
		return runner.Result{Problem: problem, Code: oozie.CodeEL}
	case a.action.Email != nil:
		return a.writeMail(host)
	case a.action.Child != nil:
		return runner.Result{SubFlow: a.action.Child}
	case len(a.action.Commands) == 0:
		return a.operate(ctx, host)
	}
	dir := &workDir{path: a.pathIn(ActionsDir)}
	defer dir.cleanUp()
	if err := dir.fill(a.staged, a.action.Written); err != nil {
		problem := diag.Problemf(diag.Pos{}, "cannot set up its working directory: %v", err)
		return runner.Result{Problem: problem, Code: oozie.CodeMissingFile}
	}
	for _, item := range a.staged {
		if item.note != "" {
			host.Note(event.Info, item.note, "")
		}
	}
	for _, note := range a.action.Notes {
		host.Note(event.Info, note, "")
	}
	if len(a.action.Operations) > 0 {
		// An action that cannot start here prepares nothing.
		if err := host.Check(a.process(host, dir.path)); err != nil {
			return a.failedResult(err, false)
		}
		if result := a.operate(ctx, host); result.Problem != nil {
			return result
		}
	}
	return a.run(ctx, host, dir.path)
}

// operate carries out an fs action's commands, or those of <prepare>.
func (a *attempt) operate(ctx context.Context, host *runner.Host) runner.Result {
	for _, operation := range a.action.Operations {
		host.Note(event.Detail, operation.String(), "")
		var removals []cluster.Removal
		c := a.in.cluster
		c.Report = func(removal cluster.Removal) { removals = append(removals, removal) }
		code, problem := c.Apply(ctx, operation, a.number > 1)
		for _, line := range cluster.DescribeRemovals(removals) {
			host.Note(event.Info, operation.Name+": "+line, "")
		}
		if problem != nil {
			return runner.Result{Problem: problem, Code: code}
		}
	}
	return runner.Result{}
}

func (a *attempt) process(host *runner.Host, dir string) runner.Process {
	command, env := a.action.InContainer(dir, host.Getenv)
	return runner.Process{Command: command, Dir: dir, DirFirst: a.node.Type == "shell", Env: env}
}

func (a *attempt) pathIn(subdir string) string {
	return filepath.Join(a.in.settings.Dir, subdir, strconv.Itoa(a.serial+1)+"-"+localfs.FileStem(a.id))
}

func (a *attempt) run(ctx context.Context, host *runner.Host, dir string) runner.Result {
	limit := a.action.OutputLimit
	var printed []byte
	threw := false
	process := a.process(host, dir)
	process.Watch = func(stream event.Stream, lines []byte) {
		if stream == event.Stderr {
			threw = threw || a.node.Type == "java" && reportsException(lines)
		} else if a.action.Capture == oozie.CaptureStdout && len(printed) <= maxBytesPerChar*limit {
			printed = append(printed, lines...)
		}
	}
	if err := host.Run(ctx, process); err != nil {
		return a.failedResult(err, threw)
	}
	switch a.action.Capture {
	case "":
		return a.moveClone(ctx, dir)
	case oozie.CaptureStdout:
		return a.capture(string(printed), limit)
	}
	// With no file the action has no data, and still succeeds.
	file := filepath.Join(dir, a.action.Capture)
	written, _ := localfs.ReadHead(file, maxBytesPerChar*limit+1)
	_ = os.Remove(file)
	return a.capture(written, limit)
}

const maxBytesPerChar = 4

// reportsException reports whether Java's stderr shows an uncaught exception.
// The server tells that from System.exit(1), but the exit code is 1 for both.
func reportsException(lines []byte) bool {
	return bytes.Contains(lines, []byte(`Exception in thread "main"`)) ||
		bytes.Contains(lines, []byte("Error: Could not find or load main class")) ||
		bytes.Contains(lines, []byte("Error: Main method not found"))
}

func (a *attempt) failedResult(err error, threw bool) runner.Result {
	result := runner.Result{Problem: &diag.Problem{Message: err.Error()}, Code: oozie.CodeException}
	_, result.NotStarted = errors.AsType[*proc.StartError](err)
	// The server has the client of every type of action. Only a shell action brings its own program.
	result.Problem.Local = result.NotStarted && a.node.Type != "shell"
	exit, ran := errors.AsType[*proc.ExitError](err)
	program := a.action.Commands[0].Args[0]
	own, inProject := a.in.Project.Tree.ByBase(program)
	switch {
	case !ran && errors.Is(err, fs.ErrNotExist) && inProject:
		result.Problem.Help = "an action has only the files that it ships; add <file>" + own + "</file>"
	case !ran || threw:
	case a.node.Type == "java" && exit.Code == 255:
		result.Code = "JA019"
	default:
		result.ExitCode = max(exit.Code, 1)
	}
	return result
}

func (a *attempt) capture(text string, limit int) runner.Result {
	if len(utf16.Encode([]rune(text))) > limit {
		const message = "its captured output is longer than the server's limit of %d characters"
		const help = "print other text to stderr; " +
			"if your server allows more, set oozie.action.max.output.data under server: in flowrun.yaml"
		problem := diag.Problemf(a.node.Pos, message, limit).WithHelp(help)
		return runner.Result{Problem: problem, Code: oozie.CodeException}
	}
	parsed := props.Parse("", text)
	if len(parsed.BadEscapes) > 0 {
		line := parsed.BadEscapes[0].Line
		problem := diag.Problemf(a.node.Pos, `line %d of its captured output has a malformed \u escape`, line).
			WithHelp("the output is read as Java properties, so double each backslash")
		return runner.Result{Problem: problem, Code: oozie.CodeException}
	}
	for i := range parsed.Entries {
		parsed.Entries[i].KeyPos, parsed.Entries[i].ValuePos = diag.Pos{}, diag.Pos{}
	}
	return runner.Result{Output: props.NewLayer("output of "+a.id, parsed.Entries)}
}

func (a *attempt) moveClone(ctx context.Context, dir string) runner.Result {
	if a.action.CloneTo == "" {
		return runner.Result{}
	}
	if err := a.in.cluster.Put(ctx, filepath.Join(dir, oozie.CloneDir), a.action.CloneTo); err != nil {
		problem := diag.Problemf(a.node.Pos, "cannot copy the clone to %s: %v", a.action.CloneTo, localfs.Cause(err))
		return runner.Result{Problem: problem, Code: oozie.CodeException}
	}
	return runner.Result{}
}
