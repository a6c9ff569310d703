package azkaban

import (
	"cmp"
	"context"
	"fmt"
	"net/url"
	"slices"
	"strings"

	"flowrun/flow"
	"flowrun/flow/azkaban"
	"flowrun/flow/props"
	"flowrun/internal/remote"
	"flowrun/runner/event"
)

// Retry implements remote.Server.
func (c *client) Retry(ctx context.Context, request remote.RetryRequest) (remote.Retried, error) {
	old, err := c.execution(ctx, request.ID)
	if err != nil {
		return remote.Retried{}, err
	}
	if !old.hasEnded() {
		return c.retryInPlace(ctx, old, request)
	}
	options, err := c.optionsOf(ctx, request.ID)
	if err != nil {
		return remote.Retried{}, fmt.Errorf("cannot read the parameters of execution %s: %w", request.ID, err)
	}
	outcome, err := c.outcome(ctx, old)
	if err != nil {
		return remote.Retried{}, err
	}
	g, err := c.graph(ctx, old.Project, old.FlowID)
	if err != nil {
		return remote.Retried{}, err
	}
	skipped := map[string]bool{}
	for _, id := range disabledIDs(options.Disabled, "") {
		skipped[id] = true
	}
	jobs, disabled := planRetry(g, old, skipped, request)
	if len(jobs) == 0 || outcome.OK && len(request.Again) == 0 && old.stoppedJobs() == nil {
		return remote.Retried{}, fmt.Errorf("%w in execution %s", remote.ErrNothingToRetry, request.ID)
	}
	retried := remote.Retried{Jobs: jobs, NewClock: true, Warnings: []string{
		"this is a new execution, so azkaban.flow.start.* and the dates that jobs work out are those of now",
	}}
	if len(disabled) > 0 {
		retried.Warnings = append(retried.Warnings,
			"jobs that are skipped give no output, and the files that they wrote in the earlier run's folder are gone")
	}
	if request.DryRun {
		return retried, nil
	}
	options.FlowParam = paramMap(append(paramList(options.FlowParam), request.Params...))
	options.FailureAction = cmp.Or(failureActions()[azkaban.FailureAction(request.OnFailure)], options.FailureAction)
	options.Disabled = g.disabled(disabled)
	retried.ID, err = c.start(ctx, g, options)
	return retried, err
}

// stoppedJobs lists the jobs that failed or were killed.
func (t *tree) stoppedJobs() (ids []string) {
	for _, n := range t.nodes {
		if !n.embeds() && (n.Status == event.Failed || n.Status == event.Killed) {
			ids = append(ids, n.path)
		}
	}
	return ids
}

func (c *client) retryInPlace(ctx context.Context, old *tree, request remote.RetryRequest) (remote.Retried, error) {
	retried := remote.Retried{Jobs: old.stoppedJobs()}
	switch {
	case old.Status != "FAILED_FINISHING":
		return retried, fmt.Errorf("execution %s is still %s; wait for its end, or cancel it", request.ID, old.Status)
	case len(request.Params)+len(request.Skip)+len(request.Again) > 0 || request.OnFailure != "":
		return retried, fmt.Errorf("execution %s is still going, so the server can only retry its failed jobs "+
			"as they are; leave the other flags out, or wait for its end", request.ID)
	case request.DryRun:
		return retried, nil
	}
	if _, err := ask[struct{}](ctx, c, "/executor", "retryFailedJobs", url.Values{"execid": {request.ID}}); err != nil {
		return retried, fmt.Errorf("cannot retry the failed jobs of execution %s: %w", request.ID, err)
	}
	retried.ID = request.ID
	return retried, nil
}

// planRetry returns the jobs of g that run again, and the nodes to disable. g may have changed since the old run.
func planRetry(g, old *tree, skipped map[string]bool, request remote.RetryRequest) ([]string, map[string]bool) {
	f := g.run().Graph()
	byID, leftOut := map[string]*flow.Node{}, map[string]bool{}
	wasGood := func(n *flow.Node) bool { return old.byPath[n.ID] != nil && old.byPath[n.ID].Status.Good() }
	var starts []*flow.Node
	for _, n := range f.Nodes {
		byID[n.ID] = n
		again := isWithin(n, request.Again)
		leftOut[n.ID] = isWithin(n, request.Skip) || isWithin(n, skipped) && !again
		if !n.Embeds && !leftOut[n.ID] && (again || !wasGood(n)) {
			starts = append(starts, n)
		}
	}
	runs := map[*flow.Node]bool{}
	var jobs []string
	for _, n := range flow.Reachable(starts, func(n *flow.Node) (next []*flow.Node) {
		for around := n; around != nil; around = around.Outer {
			next = append(next, around.Children...)
			if !leftOut[n.ID] && !n.Embeds {
				next = append(next, conditionSources(g.byPath[around.ID], byID)...)
			}
		}
		return append(next, n.Inner...)
	}) {
		for around := n; around != nil && !n.Embeds && !leftOut[n.ID]; around = around.Outer {
			runs[around] = true
		}
	}
	disabled := map[string]bool{}
	for _, n := range f.Nodes {
		if !runs[n] {
			disabled[n.ID] = n.Outer == nil || runs[n.Outer]
		} else if !n.Embeds {
			jobs = append(jobs, n.ID)
		}
	}
	return jobs, disabled
}

func isWithin(n *flow.Node, ids map[string]bool) bool {
	return n != nil && (ids[n.ID] || isWithin(n.Outer, ids))
}

// conditionSources returns the jobs whose output the node's condition reads.
func conditionSources(n *node, byID map[string]*flow.Node) []*flow.Node {
	var named []*flow.Node
	for _, reference := range props.References(n.Condition) {
		job, _, _ := strings.Cut(reference, ":")
		if source := byID[n.outer.pathOf(job)]; source != nil {
			named = append(named, source)
		}
	}
	return slices.DeleteFunc(flow.Reachable(named, azkaban.EndNodes), func(n *flow.Node) bool { return n.Embeds })
}
