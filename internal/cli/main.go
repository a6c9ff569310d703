// Package cli is the command line: commands, flags and exit codes.
package cli

import (
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"syscall"

	"github.com/urfave/cli/v2"

	"flowrun/flow"
	"flowrun/internal/console"
)

// System is what the commands see of the process.
type System struct {
	Stdout, Stderr io.Writer
	// Env is the environment, which jobs inherit.
	Env     []string
	Version string
}

func (s System) getenv(name string) string {
	for _, pair := range slices.Backward(s.Env) {
		if value, ok := strings.CutPrefix(pair, name+"="); ok {
			return value
		}
	}
	return ""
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
	app := newApp(system)
	args, err := normalize(app.Commands, args)
	if err == nil {
		err = app.Run(append([]string{app.Name}, args...))
	}
	code, shown := errors.AsType[exitCode](err)
	switch {
	case err == nil || shown:
		return int(code)
	case errors.Is(err, syscall.EPIPE):
		// The reader has seen all that it wants, as with "| head".
		return int(exitSignal) + int(syscall.SIGPIPE)
	}
	_, _ = fmt.Fprintln(system.Stderr, "flowrun:", console.Clean(err.Error()))
	return int(exitUnusable)
}

func newApp(system System) *cli.App {
	app := &cli.App{
		Name:      "flowrun",
		HelpName:  "flowrun",
		Usage:     "check and run Azkaban projects locally, with the results that the server gives",
		UsageText: "flowrun COMMAND [PATH [FLOW]] [flags]",
		Description: `PATH is a project's folder, its zip, or one of its files; it defaults to ".".

Examples:
  flowrun run etl/ -p dt=2020-06-26    run the flow and show each job's log
  flowrun run etl.zip --dry-run        show the order and the final commands
  flowrun validate etl/                give the server's verdict`,
		Writer:                    system.Stdout,
		ErrWriter:                 system.Stderr,
		HideVersion:               true,
		DisableSliceFlagSeparator: true,
		Flags:                     []cli.Flag{&cli.BoolFlag{Name: "version", Usage: "print the version", DisableDefaultText: true}},
		Commands:                  []*cli.Command{runCommand(system), validateCommand(system), listCommand(system), graphCommand(system)},
		// Errors become exit codes in Main alone.
		ExitErrHandler: func(*cli.Context, error) {},
		OnUsageError:   usageError,
	}
	app.Action = func(c *cli.Context) error {
		if c.Bool("version") {
			_, err := fmt.Fprintln(system.Stdout, "flowrun", system.Version)
			return err
		}
		return unknownCommand(app.Commands, c.Args().First())
	}
	for _, command := range app.Commands {
		command.OnUsageError, command.HideHelpCommand, command.CustomHelpTemplate = usageError, true, helpTemplate(command)
	}
	return app
}

func usageError(c *cli.Context, err error, _ bool) error {
	return fmt.Errorf("%w; see: %s --help", err, c.Command.HelpName)
}

func unknownCommand(commands []*cli.Command, word string) error {
	var names []string
	for _, command := range commands {
		if !command.Hidden && command.Name != "help" {
			names = append(names, command.Name)
		}
	}
	if word == "" {
		return fmt.Errorf("name a command: %s; see: flowrun --help", strings.Join(names, ", "))
	}
	if hint := flow.DidYouMean(word, names); hint != "" {
		return fmt.Errorf("unknown command %q%s", word, hint)
	}
	return fmt.Errorf("unknown command %q; the commands are: %s", word, strings.Join(names, ", "))
}
