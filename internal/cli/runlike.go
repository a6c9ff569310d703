package cli

import (
	"cmp"
	"context"
	"slices"
	"time"

	"flowrun/flow"
	"flowrun/flow/props"
	"flowrun/internal/engine"
	"flowrun/internal/phrase"
	"flowrun/internal/remote"
)

// runLike runs here what ran on the server. The command's own flags go on top.
func (c *invocation) runLike(id string, o *runOptions) error {
	var run remote.Run
	err := c.interruptible(func(ctx context.Context) error {
		server, err := c.connectProject(ctx)
		if err != nil {
			return err
		}
		defer server.close()
		if run, err = server.Describe(ctx, id); err != nil {
			return err
		}
		run.Flow, err = server.FlowOf(server.local, run)
		return cmp.Or(err, run.OptionsErr)
	})
	if err != nil {
		return err
	}
	c.secrets.LearnEntries(run.Params)
	c.params = props.RunParams(slices.Concat(run.Params, c.params.Entries()))
	c.at = cmp.Or(c.at, new(cmp.Or(run.Nominal, run.Start).Format(time.RFC3339Nano)))
	c.args = []string{c.arg(0), cmp.Or(c.arg(1), run.Flow)}
	if !o.onFailureGiven {
		o.onFailure = cmp.Or(run.OnFailure, o.onFailure)
	}
	o.At = c.at
	return c.withFlowsToRun(func(project *engine.Project, flows []*flow.Flow) error {
		skipped := slices.DeleteFunc(run.Skipped, func(job string) bool {
			_, err := project.Match(flows, []string{job})
			return err != nil
		})
		o.Selection.Skip = append(o.Selection.Skip, skipped...)
		without := ""
		if len(skipped) > 0 {
			without = ", without " + phrase.List(skipped, 5)
		}
		c.complain("like %s on the server (%s): with its parameters, at %s%s", id, run.Status, *c.at, without)
		return c.runFlows(project, flows, o)
	})
}
