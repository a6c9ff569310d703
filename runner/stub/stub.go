// Package stub pretends to run jobs, and finds out what this machine lacks to run them for real.
package stub

import (
	"slices"
	"strings"
	"sync"

	"flowrun/flow"
	"flowrun/flow/props"
	"flowrun/flow/shell"
	"flowrun/internal/localfs"
	"flowrun/runner/event"
)

// FailAlways is the Fail of a stub that never succeeds.
const FailAlways = -1

// Stub pretends to run the jobs that all its patterns match.
type Stub struct {
	Job, Type, Program Pattern
	// Contains, if set, narrows Program to the calls that have this text in their arguments or SQL.
	Contains string
	// Fail is how many attempts fail first, or FailAlways.
	Fail   int
	Print  []string
	Output []props.Entry
	// Source says who asked for it.
	Source string
	// Automatic marks a stub of --stub-missing or --stub-clients, which the user has given no answer.
	Automatic bool
	// If Real is set, matching jobs really run.
	Real bool
}

// Job is one for which a stub is sought. It reads its commands once, however many stubs are tried.
type Job struct {
	id       string
	launch   flow.Launch
	commands func() []command
}

type command struct {
	programs []string
	// texts are the arguments and the SQL of each form of the command.
	texts func() []string
}

// NewJob returns one that reads its commands only when a stub asks about them.
func NewJob(id string, l flow.Launch) Job {
	return Job{id, l, sync.OnceValue(func() (commands []command) {
		for _, c := range slices.Concat(l.Original, l.Commands) {
			texts := sync.OnceValue(func() []string { return textsOf(l, c) })
			commands = append(commands, command{shell.Programs(c.Args), texts})
		}
		return commands
	})}
}

func textsOf(l flow.Launch, c flow.Command) (texts []string) {
	// Text that is to be in one call of an inline script can only be looked for as that call is made.
	if shell.InlineScript(c.Args) >= 0 {
		return nil
	}
	for _, args := range [][]string{c.Args, c.Bare} {
		if args != nil {
			texts = append(texts, callIn(l, args).Texts()...)
		}
	}
	return texts
}

// Covers reports whether the stub is for a whole job.
// A program matches as the server has it or as it is here, by path or by name.
func (s Stub) Covers(job Job) bool {
	if !s.Job.MatchesJob(job.id) || !s.Type.Matches(job.launch.Type) {
		return false
	}
	contains := func(text string) bool { return strings.Contains(text, s.Contains) }
	return s.Program.Text == "" || slices.ContainsFunc(job.commands(), func(c command) bool {
		return slices.ContainsFunc(c.programs, s.MatchesProgram) &&
			(s.Contains == "" || slices.ContainsFunc(c.texts(), contains))
	})
}

// callIn describes a job's own command.
func callIn(l flow.Launch, args []string) event.Call {
	return CallOf(args, func(name string) string {
		const maxSize = 16 << 20
		if staged, ok := l.StagedFrom[name]; ok {
			name = staged
		} else if !localfs.IsAbs(name) {
			name = localfs.Join(l.Dir, name)
		}
		text, _ := localfs.ReadHead(name, maxSize)
		return text
	})
}
