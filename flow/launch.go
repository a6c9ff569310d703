package flow

import (
	"errors"
	"fmt"
	"io/fs"
	"strings"
)

// Launch is a job resolved into what the server would start for it.
type Launch struct {
	Type     string
	Commands []Command
	// Dir is the working directory.
	Dir string
	// Env holds the NAME=value pairs that the job adds to the environment.
	Env []string
	// Missing names the values that nothing defines. They stay in Commands as they were written.
	Missing []string
	// Withheld names the values, as job:key, that only a job that was stubbed or skipped would have given.
	Withheld []string
	// Effects describe what the job does besides its commands.
	Effects []string
	// Problem is why the job fails before any command starts, or nil.
	Problem *Problem
}

// Command is one process of a job.
type Command struct {
	Args []string
	// Caveat warns that the command does not do what it looks like, or is nil.
	Caveat *Problem
}

// String writes the arguments so that a POSIX shell would read them back.
func (c Command) String() string {
	words := make([]string, len(c.Args))
	for i, arg := range c.Args {
		// An expression that only a run can fill in is there to be read, not pasted.
		if strings.Contains(arg, "${wf:") && !strings.Contains(arg, `"`) {
			words[i] = `"` + arg + `"`
		} else {
			words[i] = ShellWord(arg)
		}
	}
	return strings.Join(words, " ")
}

// ShellWord quotes text, if it needs that, to be one word in a POSIX shell.
func ShellWord(text string) string {
	special := func(r rune) bool { return r <= ' ' || strings.ContainsRune("!\"#$&'()*;<>?[\\]^`{|}~\x7f", r) }
	if text != "" && !strings.ContainsFunc(text, special) {
		return text
	}
	return "'" + strings.ReplaceAll(text, "'", `'"'"'`) + "'"
}

// Problem is a failure with its place, if it has one, and the way out.
type Problem struct {
	Pos     Pos
	Message string
	Help    string
	// Local means that this machine, or flowrun, lacks something that the server has.
	Local bool
}

// Problemf makes a Problem.
func Problemf(pos Pos, format string, args ...any) *Problem {
	return &Problem{Pos: pos, Message: fmt.Sprintf(format, args...)}
}

// WithHelp sets the way out.
func (p *Problem) WithHelp(format string, args ...any) *Problem {
	p.Help = fmt.Sprintf(format, args...)
	return p
}

func (p *Problem) Error() string {
	if p.Pos.File == "" {
		return p.Message
	}
	return p.Pos.String() + ": " + p.Message
}

// Cause strips the operation and path from a file error, for a message that names the file itself.
func Cause(err error) error {
	if pathErr, ok := errors.AsType[*fs.PathError](err); ok {
		return pathErr.Err
	}
	return err
}
