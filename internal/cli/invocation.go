package cli

import (
	"errors"
	"fmt"
	"strings"

	"flowrun/flow/props"
	"flowrun/flow/release"
	"flowrun/internal/config"
	"flowrun/internal/engine"
	"flowrun/internal/plan"
)

const (
	formatText   = "text"
	formatJSON   = "json"
	formatGitHub = "github"
	formatSARIF  = "sarif"
)

// invocation is one command being carried out, with the flags that many commands share.
type invocation struct {
	System
	args          []string
	format, color string
	verbose       bool
	// at is nil unless the clock is set.
	at *string
	// versionText is nil unless --server-version is given, and version is what it says.
	versionText *string
	version     release.Version
	server      serverOptions
	// logDir is no part of any project, unless it has files of the user's.
	logDir string

	// paramFlags, mapFlags and configFlags are as they were typed.
	paramFlags, mapFlags, configFlags []string
	// params, paths and configs are what readProjectFlags makes of those, once for all projects.
	params  *props.Layer
	paths   []config.Path
	configs []config.File
	// settingsWarnings are those that the user has been shown.
	settingsWarnings []string
	// repositories is shared by all the projects of the command.
	repositories engine.Repositories
	// folders keeps nothing unless the command only reads many projects.
	folders config.Cache
}

// arg returns "" for an argument that was left out.
func (c *invocation) arg(index int) string {
	if index < len(c.args) {
		return c.args[index]
	}
	return ""
}

// outputFlags are those of every command that prints a result. Some have more formats than text and JSON.
func (c *invocation) outputFlags(moreFormats ...string) []flag {
	formats := append([]string{formatText, formatJSON}, moreFormats...)
	return []flag{
		choiceFlag(&c.format, "format", "FORMAT", "write the result as FORMAT", formats...),
		choiceFlag(&c.color, "color", "WHEN", "WHEN to use colour", "auto", "always", "never"),
	}
}

// projectFlags are those that change what a project means.
func (c *invocation) projectFlags() []flag {
	const mapUsage = "let a local path stand in for one of the server or cluster: FROM=TO"
	return []flag{c.paramFlag(), listFlag(&c.mapFlags, "map", "FROM=TO", mapUsage), c.configFlag(), c.versionFlag()}
}

func (c *invocation) paramFlag() flag {
	return listFlag(&c.paramFlags, "param", aParam, "set the run parameter KEY=VALUE", "p", "D")
}

func (c *invocation) configFlag() flag {
	return listFlag(&c.configFlags, "config", aFile, "read FILE on top of the project's "+config.FileName)
}

func (c *invocation) versionFlag() flag {
	const usage = "behave like VERSION of the server, such as 3.84.4, 4.3.1 or master (default the last release)"
	return optionalFlag(&c.versionText, "server-version", "VERSION", usage)
}

func (c *invocation) atFlag() flag {
	return optionalFlag(&c.at, "at", "TIME", "set the clock that the flow sees to TIME, or a date")
}

func (c *invocation) verboseFlag() flag {
	return switchFlag(&c.verbose, "verbose", "show commands, folders and output properties", "v")
}

func dateFlags(to *plan.Dates) []flag {
	return []flag{
		optionalFlag(&to.From, "from-date", "DATE", "start at DATE, such as 2020-06-26 or 2020-06-26T08:00Z"),
		optionalFlag(&to.To, "to-date", "DATE", "end with DATE, which is included"),
	}
}

func (c *invocation) readProjectFlags() (err error) {
	if c.params, err = parseParams(c.paramFlags); err != nil {
		return err
	}
	if c.versionText != nil {
		if c.version, err = release.Parse(*c.versionText); err != nil {
			return fmt.Errorf("--server-version cannot be %q; %w", *c.versionText, err)
		}
	}
	if err := c.readConfigs(); err != nil {
		return err
	}
	c.paths, err = parsePaths(c.mapFlags)
	return err
}

func (c *invocation) readConfigs() error {
	c.configs = nil
	for _, name := range c.configFlags {
		if name == "" {
			return errors.New("--config needs the name of a file")
		}
		file, err := config.ReadFile(name)
		if err != nil {
			return err
		}
		c.configs = append(c.configs, file)
	}
	return nil
}

func parsePaths(pairs []string) ([]config.Path, error) {
	var paths []config.Path
	for _, pair := range pairs {
		// A partition's name may hold "=", but a local path that starts like one is the right side.
		at := max(strings.IndexByte(pair, '='), strings.LastIndex(pair, "=/"), strings.LastIndex(pair, "=."))
		path, err := config.NewPath(pair[:max(at, 0)], pair[at+1:], ".")
		if err != nil {
			return nil, fmt.Errorf("--map takes FROM=TO, and cannot use %q: %w", pair, err)
		}
		paths = append(paths, path)
	}
	return paths, nil
}

func parseParams(pairs []string) (*props.Layer, error) {
	var entries []props.Entry
	for _, pair := range pairs {
		key, value, ok := strings.Cut(pair, "=")
		key = strings.TrimSpace(key)
		if !ok || key == "" {
			return nil, fmt.Errorf("-p takes KEY=VALUE, not %q", pair)
		}
		entries = append(entries, props.Entry{Key: key, Value: value})
	}
	return props.RunParams(entries), nil
}
