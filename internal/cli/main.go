// Package cli is the command line: commands, flags and exit codes.
package cli

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"syscall"

	"flowrun/internal/output/console"
	"flowrun/internal/phrase"
	"flowrun/internal/secret"
)

// System is what the commands see of the process.
type System struct {
	Stdout, Stderr io.Writer
	// Env is the environment, which jobs inherit.
	Env     []string
	Version string

	secrets *secret.Masker
	// password is the server's, which Env no longer holds.
	password string
}

func (s System) getenv(name string) string {
	for _, pair := range slices.Backward(s.Env) {
		if value, ok := strings.CutPrefix(pair, name+"="); ok {
			return value
		}
	}
	return ""
}

// withoutPassword takes the server's password out of the environment, so that no job inherits it.
func (s System) withoutPassword() System {
	s.password = s.getenv(passwordVariable)
	s.Env = slices.DeleteFunc(slices.Clone(s.Env), func(pair string) bool {
		return strings.HasPrefix(pair, passwordVariable+"=")
	})
	return s
}

// exitCode is an error whose cause has been shown already.
type exitCode int

func (c exitCode) Error() string { return fmt.Sprintf("exit code %d", int(c)) }

const (
	exitFailed   exitCode = 1
	exitUnusable exitCode = 2
	// exitSignal is added to the number of the signal that interrupted a command.
	exitSignal exitCode = 128
)

// Main runs one command line, given without the program's name, and returns the exit code.
func Main(args []string, system System) int {
	system = system.withoutPassword().masked(args)
	err := (&invocation{System: system}).dispatch(args)
	code, shown := errors.AsType[exitCode](err)
	switch {
	case err == nil || shown:
		return int(code)
	case errors.Is(err, syscall.EPIPE):
		// The reader has seen all that it wants, as with "| head".
		return int(exitSignal) + int(syscall.SIGPIPE)
	}
	_, _ = fmt.Fprintln(system.Stderr, "flowrun:", console.EscapeControls(err.Error()))
	return int(exitUnusable)
}

func (c *invocation) dispatch(words []string) error {
	all := commands(c)
	if len(words) > 0 && words[0] == completeWord {
		c.complete(all, words[1:])
		return nil
	}
	cmd, rest := findCommand(all, words)
	switch {
	case wantsHelp(words) && cmd != nil:
		return c.print(commandHelp(cmd))
	case len(words) > 1 && words[0] == "help":
		return unknownCommand(all, words[1:])
	case wantsHelp(words):
		return c.print(generalHelp(all))
	case cmd == nil && len(words) > 0 && (words[0] == "--version" || words[0] == "version"):
		return c.print("flowrun " + c.Version + "\n")
	case cmd == nil:
		return cmp.Or(oozieClientHint(words), unknownCommand(all, words))
	}
	var err error
	if c.args, err = cmd.parse(rest); err == nil {
		err = c.readProjectFlags()
	}
	if err != nil {
		return cmp.Or(oozieClientHint(words), err)
	}
	c.System = c.maskedAs(c.format)
	return cmd.run()
}

func unknownCommand(commands []*command, args []string) error {
	names := commandNames(commands)
	if len(args) == 0 {
		return fmt.Errorf("name a command: %s; see: flowrun --help", strings.Join(names, ", "))
	}
	word := args[0]
	if strings.HasPrefix(word, "-") {
		return fmt.Errorf("name a command for %s: %s; see: flowrun --help", word, strings.Join(names, ", "))
	}
	if hint := phrase.DidYouMean(word, names); hint != "" {
		return fmt.Errorf("unknown command %q%s", word, hint)
	}
	return fmt.Errorf("unknown command %q; the commands are: %s", word, strings.Join(names, ", "))
}

func commandNames(commands []*command) []string {
	names := make([]string, len(commands))
	for i, cmd := range commands {
		names[i] = cmd.name
	}
	return names
}
