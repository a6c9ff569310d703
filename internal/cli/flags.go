package cli

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/urfave/cli/v2"

	"flowrun/flow/props"
	"flowrun/internal/config"
)

const (
	formatText   = "text"
	formatJSON   = "json"
	formatGitHub = "github"
	formatSARIF  = "sarif"
)

// choiceFlag takes one of a few words, of which the first is the default.
func choiceFlag(name, usage string, choices ...string) cli.Flag {
	return &cli.StringFlag{
		Name: name, Value: choices[0], Usage: usage + ": " + strings.Join(choices, ", "), DefaultText: choices[0],
		Action: func(_ *cli.Context, value string) error {
			if !slices.Contains(choices, value) {
				return fmt.Errorf("--%s takes %s, not %q", name, strings.Join(choices, ", "), value)
			}
			return nil
		},
	}
}

func switchFlag(name, usage string, aliases ...string) cli.Flag {
	return &cli.BoolFlag{Name: name, Aliases: aliases, Usage: usage, DisableDefaultText: true}
}

func listFlag(name, usage string, aliases ...string) cli.Flag {
	return &cli.StringSliceFlag{Name: name, Aliases: aliases, Usage: usage, KeepSpace: true}
}

// outputFlags are those of every command that prints a result. Some have more formats than text and JSON.
func outputFlags(formats ...string) []cli.Flag {
	return []cli.Flag{
		choiceFlag("format", "write the result as `FORMAT`", append([]string{formatText, formatJSON}, formats...)...),
		choiceFlag("color", "`WHEN` to use colour", "auto", "always", "never"),
	}
}

// configFlag is for every command that loads a project.
func configFlag() cli.Flag {
	return &cli.StringFlag{Name: "config", Usage: "read `FILE` in place of the project's " + config.FileName}
}

// parseConfig returns nil if --config is not given.
func parseConfig(c *cli.Context) (*config.Config, error) {
	if !c.IsSet("config") {
		return nil, nil
	}
	if c.String("config") == "" {
		return nil, errors.New("--config needs the name of a file")
	}
	named, err := config.Read(c.String("config"))
	return &named, err
}

func verboseFlag() cli.Flag {
	return switchFlag("verbose", "show commands, folders and output properties", "v")
}

func paramFlag() cli.Flag {
	return listFlag("param", "set the run parameter `KEY=VALUE`", "p", "D")
}

func atFlag() cli.Flag {
	return &cli.StringFlag{Name: "at", Usage: "set the clock that the flow sees to `TIME`, or a date"}
}

// projectFlags are those that change what a project means.
func projectFlags() []cli.Flag {
	return []cli.Flag{paramFlag(), listFlag("map", "let a local path stand in for one of the server or cluster: `FROM=TO`"), configFlag()}
}

func parsePaths(c *cli.Context) ([]config.Path, error) {
	var paths []config.Path
	for _, pair := range c.StringSlice("map") {
		// A partition's name may hold "=", but a local path that starts like one is the right side.
		at := strings.IndexByte(pair, '=')
		if later := max(strings.LastIndex(pair, "=/"), strings.LastIndex(pair, "=.")); later > at {
			at = later
		}
		path, err := config.NewPath(pair[:max(at, 0)], pair[at+1:], ".")
		if err != nil {
			return nil, fmt.Errorf("--map takes FROM=TO, and cannot use %q: %w", pair, err)
		}
		paths = append(paths, path)
	}
	return paths, nil
}

func parseParams(c *cli.Context) (*props.Layer, error) {
	var entries []props.Entry
	for _, pair := range c.StringSlice("param") {
		key, value, ok := strings.Cut(pair, "=")
		if key = strings.TrimSpace(key); !ok || key == "" {
			return nil, fmt.Errorf("-p takes KEY=VALUE, not %q", pair)
		}
		entries = append(entries, props.Entry{Key: key, Value: value})
	}
	return props.NewLayer("run parameter", entries), nil
}

// durationFlag shows a zero default as none.
func durationFlag(name, usage string, standard time.Duration) cli.Flag {
	flag := &cli.GenericFlag{Name: name, Usage: usage, Value: (*durationValue)(&standard), DefaultText: "none"}
	if standard > 0 {
		flag.DefaultText = standard.String()
	}
	return flag
}

// durationValue is for its error message, which the library's own duration flag lacks.
type durationValue time.Duration

func (d *durationValue) String() string { return time.Duration(*d).String() }

func (d *durationValue) Set(text string) error {
	parsed, err := time.ParseDuration(text)
	if err != nil || parsed < 0 {
		return errors.New("write a time with its unit, such as 90s, 15m or 2h")
	}
	*d = durationValue(parsed)
	return nil
}

// countFlag shows a zero default as none.
func countFlag(name, usage string, standard int, aliases ...string) cli.Flag {
	flag := &cli.IntFlag{Name: name, Aliases: aliases, Usage: usage, Value: standard, DefaultText: "none", Action: func(_ *cli.Context, count int) error {
		if count < 0 {
			return errors.New("--" + name + " cannot be negative")
		}
		return nil
	}}
	if standard > 0 {
		flag.DefaultText = fmt.Sprint(standard)
	}
	return flag
}
