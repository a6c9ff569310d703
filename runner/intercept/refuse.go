package intercept

import (
	"fmt"
	"os"
	"path"
	"slices"
	"strings"

	"flowrun/flow/diag"
	"flowrun/flow/shell"
	"flowrun/internal/lazyregexp"
)

// This file refuses a command from which a stubbed program could start unseen.

// pathOfStubbed returns a path in text that leads to a stubbed program which this machine has, or "".
// It also takes the end of a path that the code puts together, as in home + "/bin/sqoop".
func (a *attempt) pathOfStubbed(text string) string {
	if !a.Stubs.StubsCalls() {
		return ""
	}
	for token := range shell.Tokens(text) {
		if !strings.Contains(token, "/") || !a.mayStub(token) {
			continue
		}
		info, err := os.Stat(token)
		isProgram := err == nil && info.Mode().IsRegular() && info.Mode()&0o111 != 0
		dir := strings.TrimPrefix(path.Dir(token), "/")
		if isProgram || dir == "bin" || path.Base(dir) == "bin" && strings.ContainsAny(dir, "$%") {
			return token
		}
	}
	return ""
}

// mentionOfStubbed returns a word of text that may start a stubbed program, or "".
func (a *attempt) mentionOfStubbed(text string) string {
	for token := range shell.Tokens(text) {
		if (!strings.Contains(token, "/") || path.Base(path.Dir(token)) == "bin") && a.mayStub(token) {
			return token
		}
	}
	return a.pathOfStubbed(text)
}

// refuse fails the job, and says how program could have escaped its stub.
func (a *attempt) refuse(program, format string, args ...any) error {
	problem := diag.Problemf(diag.Pos{}, "refused, as the stubbed %s could really start: %s",
		path.Base(program), fmt.Sprintf(format, args...))
	return a.fail(problem.WithHelp("stub the whole job, or the program that would start it"))
}

// refusePath is for code in another language, in which only a bare name reaches a stand-in.
func (a *attempt) refusePath(code, holder string) error {
	if found := a.pathOfStubbed(code); found != "" {
		return a.refuse(found, "%s names it by the path %s, which flowrun is sure to catch only in a shell script",
			holder, found)
	}
	return nil
}

// refuseCode is refusePath for a script and for the shell scripts that it names, which it would start as they are.
func (a *attempt) refuseCode(code script, where place) error {
	holder := path.Base(code.name)
	if err := a.refusePath(code.text, holder); err != nil || !a.Stubs.StubsCalls() {
		return err
	}
	seen := map[string]bool{}
	for queue := []script{code}; len(queue) > 0; queue = queue[1:] {
		for _, s := range namedShellScripts(queue[0], where, seen) {
			if found := a.pathOfStubbed(s.text); found != "" {
				return a.refuse(found, "%s, which %s may start, names it by the path %s, which flowrun is sure "+
					"to catch only if a job or a shell starts the script", path.Base(s.name), holder, found)
			}
			queue = append(queue, s)
		}
	}
	return nil
}

// refuseInterpreter looks at the script of an interpreter other than a shell, and at its other arguments.
func (a *attempt) refuseInterpreter(args []string, where place) error {
	others := strings.Join(args[1:], " ")
	// After an option that may take a value, the first file is the script.
	for i, arg := range args[1:] {
		s, ok := readScript(arg, where)
		if !ok {
			continue
		}
		if err := a.refuseCode(s, where); err != nil {
			return err
		}
		if arg == shell.Script(args) {
			return a.refusePath(strings.Join(args[i+2:], " "), "the command of "+path.Base(arg))
		}
		break
	}
	return a.refuseCode(script{name: path.Base(args[0]), text: others}, where)
}

var commentLine = lazyregexp.New(`(?m)^\s*#.*`)

// namedShellScripts reads the .sh files that code names, in the working directory or next to the code.
func namedShellScripts(code script, where place, seen map[string]bool) (scripts []script) {
	for _, token := range shell.NamedScripts(commentLine().ReplaceAllString(code.text, "")) {
		for _, name := range []string{where.file(token), path.Join(path.Dir(where.file(code.name)), token)} {
			if name = path.Clean(name); !seen[name] {
				seen[name] = true
				if s, ok := readScript(name, where); ok {
					scripts = append(scripts, s)
				}
			}
		}
	}
	return scripts
}

func isAwk(program string) bool { return strings.HasSuffix(program, "awk") }

// awkCommand matches the ways in which awk starts a program.
var awkCommand = lazyregexp.New(`\bsystem *\(|\|&? *getline|\bprintf?\b[^;{}|]*\|[^|]`)

// refuseAwk also takes a path of which the code has only the end, as in system(dir "/hive").
func (a *attempt) refuseAwk(args []string, where place) error {
	code := strings.Join(args[1:], " ")
	if i := slices.Index(args, "-f"); i > 0 && i+1 < len(args) {
		file, _ := readScript(args[i+1], where)
		code += " " + file.text
	}
	if awkCommand().MatchString(code) {
		for token := range shell.Tokens(code) {
			if dir := path.Dir(token); (dir == "/" || dir == "%s") && a.mayStub(token) {
				return a.refuse(token, "awk starts programs, and puts together a path that ends in %s", token)
			}
		}
	}
	return a.refusePath(code, path.Base(args[0]))
}

// refuseMention is for a command that starts another where there are no stand-ins.
func (a *attempt) refuseMention(command, starter string) error {
	if found := a.mentionOfStubbed(command); found != "" {
		return a.refuse(found, "%s would run it where flowrun cannot stub it", starter)
	}
	return nil
}

// checkUnparsed lets a script run as it is, unless that could bypass a stub or a mapped path.
func (a *attempt) checkUnparsed(text, name string, cause error) error {
	if found := a.mentionOfStubbed(text); found != "" {
		return a.refuse(found, "%s cannot be parsed (%v)", name, cause)
	}
	if a.Stubs.StubsCalls() && strings.Contains(text, ".sh") {
		return a.refuse("programs", "%s cannot be parsed (%v), and may run other scripts", name, cause)
	}
	for token := range shell.Tokens(text) {
		if a.paths.toLocal(token) != token {
			const message = "refused, as %s cannot be parsed (%v), and would use the real %s, not the mapped one"
			return a.fail(diag.Problemf(diag.Pos{}, message, name, cause, token).
				WithHelp("reword that line of the script, or stub the whole job"))
		}
	}
	if len(a.paths.byServer.All)+len(a.Substitutions.Programs) > 0 || a.Stubs.Missing {
		a.warn(fmt.Sprintf("%s cannot be parsed (%v), so it runs with the server's paths", name, cause), "")
	}
	return nil
}

// refuseUncovered is for the ways to start a program, or to read in code, that a script's copy leaves as they are.
func (a *attempt) refuseUncovered(parsed shell.Parsed, name string) error {
	if !a.Stubs.StubsCalls() {
		return nil
	}
	if len(parsed.Assigned["BASH_ENV"]) > 0 {
		return a.refuse("programs", "%s sets BASH_ENV, whose code flowrun cannot follow", name)
	}
	for _, call := range parsed.Calls {
		if err := a.refuseUncoveredCall(parsed, call.Args, name); err != nil {
			return err
		}
	}
	return nil
}

func (a *attempt) refuseUncoveredCall(parsed shell.Parsed, args []string, name string) error {
	if len(args) < 2 {
		return nil
	}
	line := func() string { return parsed.Glob(strings.Join(args, " ")) }
	switch start := args[0] + " " + args[1]; {
	case args[0] == "alias":
		return a.refusePath(line(), "an alias in "+name)
	case start == "command -v" || start == "command -V":
	case args[0] == "command" || args[0] == "exec":
		// Only with an option, such as command -p or exec -a, is either still in front.
		return a.refuseMention(line(), start+" in "+name)
	case slices.Contains([]string{"builtin .", "builtin source", "builtin eval", "builtin exec", "builtin command",
		". /dev/stdin", "source /dev/stdin"}, start):
		return a.refuse("programs", "%s uses %s, whose code flowrun cannot follow", name, start)
	}
	return nil
}
