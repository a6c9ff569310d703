package cli

import (
	"fmt"
	"strings"

	"github.com/urfave/cli/v2"

	"flowrun/flow/props"
	"flowrun/internal/config"
)

// call is one command being carried out.
type call struct {
	System
	flags *cli.Context
	// params are those of -p alone.
	params *props.Layer
	// paths are those of --map alone.
	paths []config.Path
	// namedConfig is the file of --config, or nil. It is read once, however many projects there are.
	namedConfig *config.Config
	// earlier is the run that a retry continues, or nil.
	earlier *earlierRun
}

// action checks the number of arguments, and reads the shared flags, before it calls do. A negative most allows any number.
func action(system System, most int, do func(call) error) cli.ActionFunc {
	return func(c *cli.Context) error {
		if most >= 0 && c.NArg() > most {
			extra := c.Args().Get(most)
			if strings.Contains(extra, "=") {
				return fmt.Errorf("unexpected argument %q; each parameter needs its own -p", extra)
			}
			return fmt.Errorf("unexpected argument %q; usage: flowrun %s %s", extra, c.Command.Name, c.Command.ArgsUsage)
		}
		params, err := parseParams(c)
		if err != nil {
			return err
		}
		named, err := parseConfig(c)
		if err != nil {
			return err
		}
		paths, err := parsePaths(c)
		if err != nil {
			return err
		}
		return do(call{System: system.maskedAs(c.String("format")), flags: c, params: params, paths: paths, namedConfig: named})
	}
}
