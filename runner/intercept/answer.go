package intercept

import (
	"cmp"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	"flowrun/flow/diag"
	"flowrun/flow/shell"
	"flowrun/internal/localfs"
	"flowrun/runner/cluster"
	"flowrun/runner/event"
	"flowrun/runner/gnudate"
	"flowrun/runner/stub"
)

// answer decides what becomes of one call, and ends it.
func (a *attempt) answer(c *call) {
	c.dir = a.paths.withoutAliases(c.dir)
	var text string
	var err error
	last := len(c.args) - 1
	operand := strings.Join(c.args[1:max(last, 1)], " ")
	switch c.args[0] {
	case shell.AskPath:
		text = a.paths.toLocal(operand)
		// A shell would take .. after an alias to the folder of the link.
		if a.paths.forScript(text) != text {
			text = a.paths.forScript(filepath.Clean(text))
		}
	case shell.AskEval:
		text, err = a.rewrite(c.folder, operand, shell.Rewriting{Nested: true})
	case shell.AskSource:
		text, err = a.sourceFile(c, a.paths.toLocal(operand))
	default:
		err = a.answerCommand(c)
		if err == nil {
			return
		}
	}
	if err != nil {
		a.exitWithError(c, cannotStart, err)
		return
	}
	status, _ := strconv.Atoi(c.args[last])
	c.exit(status, text, "")
}

// exitWithError ends a call. It does not print the error with which the job will fail, as the job's end gives that.
func (a *attempt) exitWithError(c *call, code int, err error) {
	if failure := a.failed(); failure != nil && errors.Is(err, failure) {
		c.exit(code, "", "")
		return
	}
	c.exit(code, "", "flowrun: "+err.Error()+"\n")
}

// sourceFile returns the file to source in place of name.
func (a *attempt) sourceFile(c *call, name string) (string, error) {
	name = c.saveIfPipe(c.inPath(name, c.place))
	_, err := os.Stat(c.file(name))
	if !errors.Is(err, fs.ErrNotExist) || !filepath.IsAbs(name) || a.paths.isUsers(name) {
		return a.copyOf(c.folder, name, shell.Rewriting{Nested: true}, c.place)
	}
	a.warn("there is no "+name+" to source here", "map it with paths: if it sets anything that the script needs")
	if a.Stubs.Missing {
		return os.DevNull, nil
	}
	return name, nil
}

// answerCommand returns an error only if it has not ended the call.
func (a *attempt) answerCommand(c *call) error {
	args := slices.Clone(c.args)
	args[0] = a.paths.toLocal(args[0])
	// What an interpreter runs counts as the program, unless the interpreter itself is stubbed.
	subject := args
	if name := shell.Script(args); name != "" && shell.IsInterpreter(args[0]) && !a.mayStub(args[0]) {
		at := slices.Index(args[1:], name) + 1
		args[at] = c.saveIfPipe(a.paths.toLocal(name))
		subject = args[at:]
	}
	if target := a.stubbedBehind(c.folder, args[0], c.place); target != "" {
		subject = slices.Concat([]string{target}, args[1:])
	}
	names := []string{a.paths.toServer(subject[0]), subject[0]}
	if a.mayStub(names[0]) || a.mayStub(names[1]) {
		made := a.describe(c, subject)
		if chosen, ok := a.Stubs.ForCall(a.task.Job, a.jobType, made, names...); ok {
			a.stub(c, made, chosen)
			return nil
		}
	}
	replacement := a.Substitutions.Replacement(a.paths.toServer(args[0]))
	line := args
	if replacement != nil {
		line = slices.Concat(replacement, args[1:])
	}
	program := c.lookPath(line[0], c.place)
	_, scriptErr := os.Stat(c.file(subject[0]))
	switch {
	case a.lacks(program) && !a.dropsSudo(line):
		a.answerMissing(c, line[0], args)
	case len(subject) < len(args) && scriptErr != nil && filepath.IsAbs(subject[0]):
		a.answerMissing(c, subject[0], subject)
	case replacement != nil && !shell.IsInterpreter(args[0]):
		line[0] = program
		a.runReplacement(c, args, line)
	default:
		return a.passOn(c, line, program)
	}
	return nil
}

// lacks reports whether a program, as lookPath gave it, is missing.
// A placeholder is left to give its own error, unless it can be stubbed.
func (a *attempt) lacks(program string) bool {
	return program == "" || a.Stubs.Missing && a.Stubs.Prerequisites.Placeholder.IsEmpty(program)
}

// describe returns the call as the server would see it. It takes the standard input if that holds the SQL.
func (a *attempt) describe(c *call, args []string) event.Call {
	shown := make([]string, len(args))
	for i, arg := range args {
		shown[i] = a.paths.toServer(arg)
	}
	made := stub.CallOf(shown, func(name string) string { return a.readSQL(name, c.dir) })
	if shell.QueryOf(shown).FromStdin {
		if c.stdin == "" {
			c.readStdin()
		}
		made.SQL = a.readSQL(c.stdin, "")
	}
	return made
}

// readSQL returns "" for a file that cannot be read. An empty dir is the job's own.
func (a *attempt) readSQL(name, dir string) string {
	text, _ := localfs.ReadHead(place{dir: cmp.Or(dir, a.dir)}.file(a.paths.toLocal(name)), maxScriptSize)
	return a.paths.toServer(text)
}

func (a *attempt) stub(c *call, made event.Call, chosen stub.Stub) {
	made.Stubbed = true
	if chosen.Automatic && cluster.IsFsShell(made.Words()) {
		a.fsShell(c, made)
		return
	}
	if missing := a.missingSQL(c, made); missing != "" {
		made.Exit = 1
		a.record(made, false)
		a.exitWithError(c, made.Exit, a.fail(stub.MissingSQL("its script", made.Program, missing)))
		return
	}
	if chosen.Fails(a.task.Attempt) {
		made.Exit = 1
	}
	if c.stdin == "" && shell.TakesData(made.Words()) {
		// The writer would otherwise die of a broken pipe.
		c.ask("[ ! -p /dev/stdin ] || command -p cat >/dev/null")
	}
	a.record(made, false)
	if chosen.Print == nil && made.Exit == 0 && a.isOutputRead(c) && !a.isOnlyLogged(made.Program) {
		a.warn("the script reads the output of "+made.Program+", and its stub prints nothing",
			"give it an answer in flowrun.yaml: stubs: [{program: "+made.Program+", contains: TEXT, print: ANSWER}]")
	}
	c.exit(made.Exit, chosen.Printed(), "")
}

// missingSQL returns a file of SQL that the user should have provided, and that a stub must not cover for.
func (a *attempt) missingSQL(c *call, made event.Call) string {
	for _, name := range shell.LocalQueryFiles(made.Words()) {
		local := a.paths.toLocal(name)
		_, err := os.Stat(c.file(local))
		if err != nil && !a.Stubs.Unwritten.Has(name) && (!filepath.IsAbs(local) || a.paths.isUsers(local)) {
			return name
		}
	}
	return ""
}

// isOutputRead reports whether a call's output goes to another process of the job, and not to its log.
func (a *attempt) isOutputRead(c *call) bool {
	stdout, err := c.stdout()
	output := a.output.Load()
	if err != nil || output == nil {
		// Without /proc, only the stand-in's own comparison with stderr can tell.
		return c.piped && a.mergedOutput.Load()
	}
	return stdout.Mode()&fs.ModeNamedPipe != 0 && !output.IsOwn(stdout)
}

// answerMissing answers for a program or script that is not there. args is the call to record.
func (a *attempt) answerMissing(c *call, name string, args []string) {
	made := a.describe(c, args)
	// With a CR from a Windows line end, the server lacks it too.
	isUsers := a.paths.isUsers(name) || strings.HasSuffix(name, "\r")
	if a.Stubs.Missing && !isUsers {
		a.stub(c, made, stub.Stub{Automatic: true})
		return
	}
	made.Exit = notFound
	a.record(made, false)
	switch {
	case a.paths.isMapped(name):
		_ = a.fail(diag.Problemf(diag.Pos{}, "its script starts %s, and there is no %s", a.paths.toServer(name), name).
			WithHelp("add the file, or correct paths: in flowrun.yaml"))
	case !isUsers:
		_ = a.fail(diag.Problemf(diag.Pos{}, "its script starts %s, which this machine lacks", name).
			WithHelp("--stub-missing stubs each such call; programs: in flowrun.yaml runs another in its place"))
	}
	c.exit(notFound, "", a.paths.toServer(name)+": not found\n")
}

func (a *attempt) runReplacement(c *call, args, line []string) {
	made := a.describe(c, args)
	if exit, ok := c.run(line, c.clientPath()); ok {
		made.Exit = exit
		a.record(made, false)
		c.exit(exit, "", "")
	}
}

// clientPath is the PATH of a real client.
func (c *call) clientPath() []string {
	return append([]string{c.standIns}, c.withoutStandIns(c.path)...)
}

// passOn starts what the script asked for. program is where the first of args was found.
func (a *attempt) passOn(c *call, args []string, program string) (err error) {
	path := slices.Insert(c.clientPath(), 1, c.clients)
	in, isShell := shell.InvocationOf(args)
	switch base := filepath.Base(args[0]); {
	case base == "date" && !a.Clock.IsZero():
		args, err = a.date(c, program, args[1:])
	case shell.IsClient(base) && !shell.StartsElsewhere(base) && !a.paths.isMapped(program):
		args[0] = program
		path = c.clientPath()
	case isShell && in.Operand < 0 && c.fromPython:
		// Python may wait for an answer to each line, so the script cannot be read to its end first.
		args[0] = program
	case isShell && in.Operand < 0:
		args[0] = program
		err = a.rewriteStdin(c, shell.Rewriting{SetsPath: in.Login})
	case a.Stubs.StubsCalls() && shell.ReadsCodeFromStdin(args):
		args[0] = program
		c.readStdin()
		code, _ := localfs.ReadHead(c.stdin, maxScriptSize)
		err = a.refuseCode(script{name: "the code given to " + base, text: code}, c.place)
	default:
		if args, err = a.commandFor(c.folder, args, c.place); err == nil {
			args[0] = cmp.Or(c.lookPath(args[0], c.place), args[0])
		}
	}
	if err != nil {
		return err
	}
	var prepare string
	if !shell.IsClient(args[0]) && a.needsPythonHook(args, c.place) {
		prepare = c.exportPythonHook()
	}
	c.exec(args, path, prepare)
	return nil
}

// date returns the command that prints what date would if the clock had been set when the job started.
// The clock goes on, so that a script which waits for a time still ends.
func (a *attempt) date(c *call, program string, args []string) ([]string, error) {
	now := a.Clock.Add(time.Since(a.start).Truncate(time.Second))
	gnuDate, err := a.gnuDate()
	var pinned []string
	if err == nil {
		pinned, err = gnudate.Args(a.ctx, gnuDate, args, c.zone, now)
	}
	switch {
	case err == nil:
		return append([]string{gnuDate}, pinned...), nil
	case now.Local().Format(time.DateOnly) == time.Now().Format(time.DateOnly):
		// As for a retry soon after its run: the day is right as it is.
		a.warn("date shows the real time: "+err.Error(), "")
		return append([]string{program}, args...), nil
	}
	return nil, a.fail(diag.Problemf(diag.Pos{}, "cannot make date in its script follow the run's clock: %v", err))
}
