package intercept

import (
	"cmp"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"flowrun/flow/diag"
	"flowrun/flow/shell"
	"flowrun/internal/lazyregexp"
	"flowrun/internal/localfs"
)

// This file makes the rewritten copies of scripts that a shell runs in place of the originals.

// rewriteStdin is for a shell that reads its script from there.
func (a *attempt) rewriteStdin(c *call, how shell.Rewriting) error {
	c.readStdin()
	text, err := localfs.ReadHead(c.stdin, maxScriptSize)
	if err == nil {
		text, err = a.rewrite(c.folder, text, how)
	}
	if err != nil {
		return err
	}
	return os.WriteFile(c.stdin, []byte(text), 0o600)
}

// needsDispatcher reports whether a command in a script needs the dispatcher, as PATH alone would not do.
func (a *attempt) needsDispatcher(args []string) bool {
	program := args[0]
	switch base := path.Base(program); {
	case shell.StartsCommands(args):
		return true
	case shell.StartsElsewhere(base):
		return a.Stubs.StubsCalls()
	case isAwk(base) && a.Stubs.StubsCalls() && (slices.Contains(args, "-f") ||
		awkCommand().MatchString(strings.Join(args, " ")) || a.pathOfStubbed(strings.Join(args[1:], " ")) != ""):
		return true
	case !strings.Contains(program, "/"):
		return false
	case !filepath.IsAbs(program) || a.hasStandIn(program) || a.paths.toLocal(program) != program:
		return true
	}
	_, err := os.Stat(program)
	return err != nil || a.lacks(program) || !a.isBinary(program, place{}) || a.stubbedTarget(program) != ""
}

// rewriteOperand puts the rewritten script in a shell's arguments.
func (a *attempt) rewriteOperand(f *folder, args []string, in shell.Invocation, where place) (err error) {
	how := shell.Rewriting{SetsPath: in.Login, Tested: in.Inline && where.fromPython && !a.Stubs.Missing}
	switch {
	case in.Operand < 0:
	case in.Inline:
		args[in.Operand], err = a.rewrite(f, args[in.Operand], how)
	default:
		name := a.paths.toLocal(args[in.Operand])
		if _, err := os.Stat(where.file(name)); err != nil {
			name = f.inPath(name, where)
		}
		for i := in.Operand + 1; i < len(args); i++ {
			args[i] = a.paths.forScript(args[i])
		}
		args[in.Operand], err = a.copyOf(f, name, how, where)
	}
	return err
}

// copyOf returns the path of a script's private copy, or name itself if it needs none or cannot be read.
func (a *attempt) copyOf(f *folder, name string, how shell.Rewriting, where place) (string, error) {
	s, ok := readScript(name, where)
	if !ok {
		return name, nil
	}
	name = a.paths.forScript(name)
	how.Name = name
	text, err := a.rewrite(f, s.text, how)
	if err != nil || text == s.text {
		return name, err
	}
	copied, err := f.store(name, a.paths.forUser(name), text)
	if err != nil {
		return name, a.fail(diag.Problemf(diag.Pos{}, "cannot write the copy of %s: %v", name, localfs.Cause(err)))
	}
	return copied, nil
}

func (a *attempt) rewrite(f *folder, text string, how shell.Rewriting) (string, error) {
	name := cmp.Or(a.paths.toServer(how.Name), "its inline script")
	parsed := shell.Parse(text)
	if parsed.Err != nil {
		return text, a.checkUnparsed(text, name, parsed.Err)
	}
	how.Dispatcher = f.dispatcher()
	if err := a.refuseUncovered(parsed, name); err != nil {
		return text, err
	}
	a.noteReaders(parsed)
	how.NeedsDispatcher = a.needsDispatcher
	how.PathFirst = f.pathFirst()
	if len(a.paths.byServer.All) > 0 {
		how.MapPrefix = a.paths.mapPrefix
	}
	if err := f.link(f.clients, a.standInsFor(f, parsed, how)...); err != nil {
		return text, a.fail(diag.Problemf(diag.Pos{}, "cannot set up the stand-ins for %s: %v", name, err))
	}
	rewritten, err := shell.Rewrite(text, parsed, how)
	if err != nil {
		return text, a.checkUnparsed(text, name, err)
	}
	return rewritten, nil
}

// standInsFor returns the bare names in a script that a stub's pattern matches, or that this machine lacks.
// One is left missing if the script is prepared for that.
func (a *attempt) standInsFor(f *folder, parsed shell.Parsed, how shell.Rewriting) (names []string) {
	seen := map[string]bool{}
	for _, call := range parsed.Calls {
		if slices.Contains([]string{"command", "which", "type", "hash"}, call.Args[0]) {
			seen[call.Args[len(call.Args)-1]] = true
		}
	}
	for _, call := range parsed.Calls {
		name, _, _ := strings.Cut(parsed.Glob(call.Args[0]), " ")
		hasFallback := how.Tested || call.Tested && (how.Name == "" || !a.Stubs.Missing)
		if seen[name] || hasFallback && !a.mayStub(name) || shell.IsBuiltIn(name) || !programName().MatchString(name) {
			continue
		}
		seen[name] = true
		if a.mayStub(name) || a.lacks(f.lookPath(name, place{path: a.Stubs.Prerequisites.Path})) {
			names = append(names, name)
		}
	}
	return names
}

var programName = lazyregexp.New(`^\w[\w.+-]{0,100}$`)
