package cli

import (
	"context"
	"errors"
	"fmt"
	"math"
	"slices"

	"flowrun/internal/output/console"
	"flowrun/internal/output/jsonout"
	"flowrun/internal/remote"
)

func cancelCommand(c *invocation) *command {
	return &command{
		name:      "cancel",
		summary:   "stop a run on the server, and wait for its end",
		argsUsage: "ID --remote",
		arguments: []argument{{"ID"}},
		description: `ID is the server's own, as flowrun history --remote lists it.

Examples:
  flowrun cancel 5120 --remote
  flowrun cancel 0000012-200626000000000-oozie-oozi-C --remote`,
		flags: slices.Concat(c.remoteFlags("the run is on the server"), []flag{c.configFlag()}, c.outputFlags()),
		run:   c.cancel,
	}
}

func (c *invocation) cancel() error {
	switch {
	case !c.server.remote:
		return errors.New("cancel stops a run on the server, and needs --remote; stop a run here with Ctrl-C")
	case c.arg(0) == "":
		return errors.New("name the run to cancel, by its id in flowrun history --remote")
	}
	return c.withRemoteRun(c.cancelRun)
}

func (c *invocation) cancelRun(ctx context.Context, server *connection, id string) error {
	if err := server.Cancel(ctx, id); err != nil {
		return err
	}
	run, err := c.awaitEnd(ctx, server, id)
	switch {
	case err != nil:
		return fmt.Errorf("the server is cancelling %s, but flowrun did not see it end: %w", id, err)
	case c.json():
		return jsonout.RemoteHistory(c.Stdout, []remote.Run{run})
	}
	return c.print(console.EscapeControls(fmt.Sprintf("%s, of flow %s, ended %s", id, run.Flow, run.Status)) + "\n")
}

func (c *invocation) awaitEnd(ctx context.Context, server *connection, id string) (remote.Run, error) {
	const noLimit = math.MaxInt64
	for try := range remote.Tries(ctx, noLimit) {
		run, err := server.Describe(ctx, id)
		if err != nil || !run.End.IsZero() {
			return run, err
		}
		if try == 5 {
			c.complain("waiting for the jobs of %s to stop", id)
		}
	}
	return remote.Run{}, context.Cause(ctx)
}
