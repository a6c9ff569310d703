package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"slices"

	"flowrun/internal/localfs"
	"flowrun/internal/output/console"
	"flowrun/internal/output/jsonout"
	"flowrun/internal/record"
	"flowrun/internal/remote"
)

type historyOptions struct {
	limit   int
	limited bool
}

func historyCommand(c *invocation) *command {
	o := &historyOptions{}
	return &command{
		name:      "history",
		summary:   "list past runs, newest first",
		argsUsage: "[PATH [FLOW]]",
		arguments: []argument{{aPath}, {aFlow}},
		description: `With --remote it lists the project's runs on the server, whoever started them:
by default the newest 20. PATH and FLOW are only for --remote.

Examples:
  flowrun history
  flowrun history -n 5 --format json
  flowrun history etl/ nightly --remote`,
		flags: slices.Concat([]flag{
			countFlag(&o.limit, "limit", 0, "list only the N newest", "n").tellGiven(&o.limited),
			c.configFlag(),
		}, c.remoteFlags("list the runs on the server"), c.outputFlags()),
		run: func() error { return c.history(o) },
	}
}

func (c *invocation) history(o *historyOptions) error {
	switch {
	case c.server.remote:
		return c.interruptible(func(ctx context.Context) error { return c.remoteHistory(ctx, o) })
	case len(c.args) > 0:
		return fmt.Errorf("unexpected argument %q; history takes a project only with --remote", c.args[0])
	}
	if err := c.server.checkLocal(); err != nil {
		return err
	}
	home, err := record.FindHome(c.getenv)
	if err != nil {
		return err
	}
	runs, err := home.Runs()
	if err != nil {
		return err
	}
	if o.limited {
		runs = runs[:min(o.limit, len(runs))]
	} else if len(runs) == 0 && !c.json() {
		return c.print("there are no runs in " + console.EscapeControls(string(home)) + "\n")
	}
	infos := make([]record.Info, len(runs))
	for i, run := range runs {
		infos[i] = run.Info()
	}
	// What was recorded is masked already, and no project is loaded that would tell its names from passwords.
	c.Stdout = unmasked(c.Stdout)
	if c.json() {
		return jsonout.History(c.Stdout, infos)
	}
	return c.print(c.style(c.Stdout).History(infos, c.columns()))
}

func (c *invocation) remoteHistory(ctx context.Context, o *historyOptions) error {
	server, err := c.connectFrom(c.arg(0), true)
	if err != nil {
		return err
	}
	defer server.close()
	if !o.limited {
		o.limit = 20
	}
	name := c.arg(1)
	if server.local != nil {
		if name, err = server.local.Choose(name); err != nil {
			return err
		}
		name = cmp.Or(name, server.namedFlow())
	}
	runs, err := server.History(ctx, server.local, name, o.limit)
	switch {
	case errors.Is(err, remote.ErrNotDeployed):
		return fmt.Errorf("%w; name the project's folder, or give its name with --project", err)
	case err != nil:
		return err
	case c.json():
		return jsonout.RemoteHistory(c.Stdout, runs)
	case len(runs) == 0:
		return c.print("there are no such runs on " + server.URL + "\n")
	}
	return c.print(c.style(c.Stdout).RemoteHistory(runs, c.columns()))
}

// namedRun returns the run of the first argument.
func (c *invocation) namedRun() (record.Info, error) {
	home, dir, err := c.homeAndFolder()
	if err != nil {
		return record.Info{}, err
	}
	return home.Find(c.arg(0), dir)
}

// homeAndFolder returns where runs are kept, and the current folder, by which the last one is found.
func (c *invocation) homeAndFolder() (record.Home, string, error) {
	home, err := record.FindHome(c.getenv)
	if err != nil {
		return "", "", err
	}
	dir, err := os.Getwd()
	if err != nil {
		return "", "", fmt.Errorf("cannot tell the current folder: %w", localfs.Cause(err))
	}
	return home, dir, nil
}
