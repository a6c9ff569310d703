package scripts

import (
	"path"
	"slices"
	"strings"

	"flowrun/flow/shell"
)

// This file collects the names of the files that commands may create, which are then not missing.

// MayBeWritten reports whether one of the commands so far may create a file.
func (c *Checker) MayBeWritten(name string) bool {
	base := path.Base(name)
	for pattern := range c.writtenLike {
		if matched, _ := path.Match(pattern, base); matched {
			return true
		}
	}
	return c.written[base]
}

func (c *Checker) noteWrites(code *code) {
	for _, write := range code.Writes {
		c.noteName(code.Glob(write.File))
	}
	for _, call := range code.Calls {
		args := make([]string, len(call.Args))
		for i, arg := range call.Args {
			args[i] = code.Glob(arg)
		}
		c.noteArguments(args)
	}
	if code.Err != nil {
		c.noteWords(code.text[code.ParsedTo:])
	}
}

// noteArguments takes the files that a command is given, unless it only reads or runs them.
func (c *Checker) noteArguments(args []string) {
	args = shell.Unwrap(args, nil)
	if len(args) == 0 || onlyReads(path.Base(args[0])) || shell.InlineScript(args) >= 0 {
		return
	}
	read := append([]string{shell.Script(args)}, shell.QueryOf(args).Files...)
	if program := path.Base(args[0]); (program == "cp" || program == "mv") && IsSource(args[len(args)-1]) {
		read = args[:len(args)-1]
	}
	for i, arg := range args[1:] {
		isSourced := i == 0 && isSourcing(args[0])
		if !slices.Contains(read, arg) && !isSourced {
			c.noteName(arg)
		}
	}
}

func onlyReads(program string) bool {
	switch program {
	case "[", "test", "cat", "chmod", "chown", "diff", "dos2unix", "echo", "grep", "head", "ls", "md5sum", "printf",
		"rm", "stat", "tail", "wc":
		return true
	}
	return false
}

// noteWords takes every name in code whose commands cannot be made out.
func (c *Checker) noteWords(text string) {
	for line := range strings.Lines(text) {
		if !strings.HasPrefix(strings.TrimSpace(line), "#") {
			for word := range shell.Tokens(line) {
				c.noteName(word)
			}
		}
	}
}

func (c *Checker) noteName(word string) {
	// The sets must not grow with a data file.
	const maxNames, maxPatterns = 100_000, 100
	switch name := word[strings.LastIndexAny(word, "=/")+1:]; {
	case !strings.Contains(name, "*") && len(c.written) < maxNames:
		c.written[name] = true
	case IsSource(name) && len(c.writtenLike) < maxPatterns:
		c.writtenLike[name] = true
	}
}
