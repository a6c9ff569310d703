package scripts

import (
	"path"
	"slices"
	"strings"

	"flowrun/flow"
	"flowrun/flow/diag"
	"flowrun/flow/props"
	"flowrun/flow/shell"
	"flowrun/internal/lazyregexp"
)

// code is shell code: that of a file, or of "sh -c".
type code struct {
	*shell.Parsed
	text string
	file *flow.ScriptFile
	// dir is the file's folder as a command would name it.
	dir string
	// inlineAt finds places for code that has no file.
	inlineAt func(piece string) diag.Pos
}

func (c *Checker) at(code *code, offset int) diag.Pos {
	if code.file != nil {
		return c.inFile(code.file, offset)
	}
	word, _, _ := strings.Cut(code.text[offset:], " ")
	return code.inlineAt(word)
}

// code checks shell code, and follows its commands.
func (c *Checker) code(s site, code *code) Result {
	result := Result{Effects: codeEffects(code), AlwaysFails: code.AlwaysFails}
	// Functions and loops blur the order, so all that the code does to files counts as done before.
	s.effects |= result.Effects
	c.noteWrites(code)
	c.checkSyntax(s, code)
	c.checkBashOnly(s, code)
	c.checkBackground(s, code)
	if s.staged == nil {
		c.checkOutput(s, code)
	}
	probed := map[string]bool{}
	for _, word := range code.Probed {
		probed[path.Base(code.Expand(word))] = true
	}
	result.changesDir = slices.ContainsFunc(code.Calls, func(call shell.Call) bool {
		return changesDir(call.Args) && call.SubshellEnd == 0
	})
	awaited := s.awaited || awaits(code, 0)
	dirs := folders{{dir: s.dir}}
	for _, call := range code.Calls {
		args := c.expand(s, code, call.Args)
		inner := s
		inner.caller = code
		inner.depth++
		inner.dir = dirs.at(call)
		if call.InFunction && result.changesDir {
			inner.dir = ""
		}
		inner.awaited = awaited
		inner.failsJob = s.failsJob && call.Decides
		inner.optional = call.Tested || slices.ContainsFunc(args, func(a string) bool { return probed[path.Base(a)] })
		inner.at = func(piece string) diag.Pos {
			line, _, _ := strings.Cut(code.text[call.Start:], "\n")
			return c.at(code, call.Start+max(strings.Index(line, piece), 0))
		}
		found := c.command(inner, args)
		s.effects |= found.Effects
		result.Effects |= found.Effects
		result.AlwaysFails = result.AlwaysFails || found.AlwaysFails && call.Decides
		for _, text := range found.Code {
			if !slices.Contains(result.Code, text) {
				result.Code = append(result.Code, text)
			}
		}
		if changesDir(args) || found.changesDir && isSourcing(args[0]) {
			dirs.change(call, args)
		}
	}
	return result
}

func changesDir(args []string) bool {
	return args[0] == "cd" || args[0] == "pushd" || args[0] == "popd"
}

// folders holds the working directory of a script, and then those of the subshells that have changed theirs.
type folders []folder

type folder struct {
	dir string
	end int
}

func (f *folders) at(call shell.Call) string {
	for len(*f) > 1 && (*f)[len(*f)-1].end <= call.Start {
		*f = (*f)[:len(*f)-1]
	}
	return (*f)[len(*f)-1].dir
}

func (f *folders) change(call shell.Call, args []string) {
	dir := ""
	if args[0] == "cd" && len(args) == 2 && !call.Conditional && args[1] != "-" {
		dir = join(f.at(call), args[1])
	}
	if (*f)[len(*f)-1].end != call.SubshellEnd {
		*f = append(*f, folder{end: call.SubshellEnd})
	}
	(*f)[len(*f)-1].dir = dir
}

const (
	ownPath    = `"?\$(?:0|\{0\}|BASH_SOURCE|\{BASH_SOURCE(?:\[0\])?\})"?`
	opens      = "\"?(?:\\$\\(|`) *"
	closes     = " *[)`]\"?"
	ownDirname = opens + `dirname +(?:-- +)?(?:` + ownPath + `|` + opens + `(?:readlink -f|realpath) +` + ownPath +
		closes + `)` + closes
)

// ownFolder matches the usual ways in which a script names its folder.
var ownFolder = lazyregexp.New(`^(?:` + ownDirname + `|\$\{0%/\*\}|` +
	opens + `cd +` + ownDirname + `\s*(?:;|&&)\s*pwd(?: -P)?` + closes + `)`)

// expand fills in the variables that the code sets once, and the script's own folder.
func (c *Checker) expand(s site, code *code, words []string) []string {
	args := make([]string, len(words))
	for i, word := range words {
		args[i] = code.Expand(word)
		if code.dir == "" || !strings.Contains(args[i], "0") && !strings.Contains(args[i], "BASH_SOURCE") {
			continue
		}
		// In a sourced file $0 is the script that sources it.
		if own := ownFolder().FindString(args[i]); own != "" && (!s.sourced || strings.Contains(own, "BASH_SOURCE")) {
			args[i] = code.dir + args[i][len(own):]
		}
	}
	return args
}

func (c *Checker) checkBytes(s site, word string, file *flow.ScriptFile, isProgram, isShell bool) {
	first, _, _ := strings.Cut(file.Text, "\n")
	unstartable := isProgram && strings.HasPrefix(first, "#!") && strings.HasSuffix(first, "\r")
	offset := strings.Index(file.Text, "\r\n")
	switch {
	case offset >= 0 && (isShell || unstartable) && s.effects&fixesLineEnds == 0:
		s.failsJob = s.failsJob && unstartable && len(strings.Fields(first)) == 1
		c.fail(s, diag.RuleCRLFScript, c.inFile(file, offset),
			"the script has Windows line endings (CRLF), and the shell treats the CR as part of each line's last word").
			WithNote(s.at(word), "run from here").
			WithHelp("save it with LF line endings; to keep them in git, add *.sh eol=lf to .gitattributes")
	case strings.HasPrefix(file.Text, props.BOM) && isShell:
		c.warn(s, diag.RuleServerEncoding, c.inFile(file, 0),
			"the script starts with a byte order mark, which the shell treats as part of its first word").
			WithNote(s.at(word), "run from here").WithHelp("save it as UTF-8 without BOM")
	}
}

func (c *Checker) checkSyntax(s site, code *code) {
	if s.shell != "sh" && s.shell != "bash" && s.shell != "dash" {
		return
	}
	// In a job's own command, $(...) may be an expression of the server's that only a run can evaluate.
	if code.file == nil && s.caller == nil && strings.Contains(code.text, "$(") {
		return
	}
	offset, reason := code.Refusal(code.text)
	if reason == "" {
		return
	}
	// The shell runs what comes before the mistake, and an earlier command may have filled a template in.
	s.failsJob = s.failsJob && !code.MayExit && s.effects&CreatesFiles == 0 &&
		(code.file == nil || !c.MayBeWritten(code.file.Path))
	finding := c.fail(s, diag.RuleScriptSyntax, c.at(code, offset), "the shell cannot parse this: %s", reason).
		WithHelp("look here and just above for an unclosed quote or block; bash -n FILE checks without running")
	if code.file != nil {
		finding.WithNote(s.started.pos, "run from here")
	}
}

func (c *Checker) checkBashOnly(s site, code *code) {
	if s.shell != "sh" || len(code.BashOnly) == 0 || code.Read["BASH_VERSION"] || c.needsBash[code.file] || s.garbled {
		return
	}
	finding := c.warn(s, diag.RuleNeedsBash, s.started.pos,
		"sh runs %s, which needs bash; that works only where sh is bash, so not on Debian or Ubuntu", s.started.what)
	finding.WithNote(c.at(code, code.BashOnly[0]), "only bash has this").Help = s.started.help
	if code.file != nil {
		c.needsBash[code.file] = true
	}
}

// awaits reports whether code waits for, watches or stops processes after an offset.
func awaits(code *code, offset int) bool {
	return slices.ContainsFunc(code.Calls, func(call shell.Call) bool {
		watches := slices.Contains([]string{"wait", "kill", "jobs", "ps", "pgrep", "fg"}, call.Args[0])
		return watches && (call.Start > offset || offset == 0 || call.InFunction) ||
			call.Args[0] == "trap" && len(call.Args) > 1 && hasAny(strings.Fields(call.Args[1]), "wait", "kill")
	})
}

func (c *Checker) checkBackground(s site, code *code) {
	if len(code.Background) == 0 || code.Err != nil || s.awaited {
		return
	}
	if last := slices.Max(code.Background); !awaits(code, last) {
		c.warn(s, diag.RuleBackgroundJob, c.at(code, last),
			"nothing waits for this background command, "+
				"so the job ends before it does and does not notice if it fails").
			WithHelp(`remove the &, or keep pid=$! after it and end the script with: wait "$pid"`)
	}
}
