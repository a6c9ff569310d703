package azkaban

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"time"

	"flowrun/internal/engine"
	"flowrun/internal/phrase"
	"flowrun/internal/remote"
)

// executions lists a flow's newest runs, without their jobs.
func (c *client) executions(ctx context.Context, project, flow string, limit int) ([]tree, error) {
	// The server reads the length as a Java int.
	length := strconv.Itoa(min(limit, math.MaxInt32))
	answer, err := ask[struct{ Executions []tree }](ctx, c, "/manager", "fetchFlowExecutions",
		url.Values{"project": {project}, "flow": {flow}, "start": {"0"}, "length": {length}})
	return answer.Executions, err
}

// History implements remote.Server. The server lists runs by flow, so one that has left the project has to be named.
func (c *client) History(ctx context.Context, _ *engine.Project, flow string, limit int) ([]remote.Run, error) {
	p, err := c.project(ctx)
	if err != nil {
		return nil, err
	}
	flows := p.flows
	if flow != "" {
		flows = []string{flow}
	}
	var all []tree
	for _, name := range flows {
		found, err := c.executions(ctx, c.Project, name, limit)
		if err != nil {
			return nil, err
		}
		all = append(all, found...)
	}
	if flow != "" && len(all) == 0 && !slices.Contains(p.flows, flow) {
		return nil, fmt.Errorf("project %s has no flow %q on the server%s",
			c.Project, flow, phrase.DidYouMean(flow, p.flows))
	}
	slices.SortFunc(all, func(a, b tree) int { return cmp.Compare(b.ExecID, a.ExecID) })
	var runs []remote.Run
	for _, t := range all[:min(limit, len(all))] {
		t.Project = c.Project
		runs = append(runs, t.run())
	}
	return runs, nil
}

// Describe implements remote.Server.
func (c *client) Describe(ctx context.Context, id string) (remote.Run, error) {
	t, err := c.execution(ctx, id)
	if err != nil {
		return remote.Run{}, err
	}
	run := t.run()
	run.Start = run.Start.In(c.zoneOf(ctx, id, run.Start))
	options, err := c.optionsOf(ctx, id)
	if isRefusal(err) {
		// The flow has left the project, but the run's jobs and logs are still there.
		run.OptionsErr = fmt.Errorf("the parameters and skipped jobs of execution %s are not known: %w", id, err)
		return run, nil
	}
	run.Params = paramList(options.FlowParam)
	run.OnFailure = options.onFailure()
	run.Skipped = disabledIDs(options.Disabled, "")
	return run, err
}

// zoneOf returns the zone that a run's jobs saw. That is the executor's, in which its log is written.
// The web server's has a name, and is taken if it agrees or if the log is gone.
func (c *client) zoneOf(ctx context.Context, id string, start time.Time) *time.Location {
	name := c.zone(ctx)
	named, err := time.LoadLocation(name)
	if err != nil || name == "" {
		named = time.Local
	}
	head, _ := c.logPage(ctx, logName{id: id}, 0, headSize)
	wall, err := time.Parse(stampLayout, head.Data[:min(len(head.Data), len(stampLayout))])
	const farthest = 15 * time.Hour
	if err != nil || wall.Sub(start).Abs() > farthest {
		return named
	}
	offset := int(wall.Sub(start).Round(15 * time.Minute).Seconds())
	if _, own := start.In(named).Zone(); own == offset && named != time.Local {
		return named
	}
	return time.FixedZone(start.In(time.FixedZone("", offset)).Format("GMT-07:00"), offset)
}

// FlowOf implements remote.Server.
func (c *client) FlowOf(_ *engine.Project, run remote.Run) (string, error) {
	if !strings.EqualFold(run.Project, c.Project) {
		return "", fmt.Errorf("%s is a run of the project %q, not of %q; if that is this one, say so with --project",
			run.ID, run.Project, c.Project)
	}
	return run.Flow, nil
}

// Parts implements remote.Server.
func (c *client) Parts(_ context.Context, id string) ([]string, bool, error) {
	return []string{id}, false, nil
}

// Cancel implements remote.Server.
func (c *client) Cancel(ctx context.Context, id string) error {
	t, err := c.execution(ctx, id)
	if err != nil {
		return err
	}
	if t.hasEnded() {
		return fmt.Errorf("execution %s has already ended, as %s", id, t.Status)
	}
	for range remote.Tries(ctx, remote.Briefly) {
		_, err = ask[struct{}](ctx, c, "/executor", "cancelFlow", url.Values{"execid": {id}})
		// The server cannot cancel a run while it is handing it to an executor.
		if !isRefusal(err) || t.StartTime > 0 {
			break
		}
	}
	return err
}
