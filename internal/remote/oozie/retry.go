package oozie

import (
	"context"
	"fmt"
	"net/url"
	"slices"
	"strconv"
	"strings"

	"flowrun/flow/oozie/conf"
	"flowrun/flow/props"
	"flowrun/internal/remote"
	"flowrun/runner/event"
)

// The properties of a rerun. The server keeps them with the job.
const (
	failedNodesKey = "oozie.wf.rerun.failnodes"
	skipNodesKey   = "oozie.wf.rerun.skip.nodes"
)

// Retry implements remote.Server. The server continues the same run.
func (c *client) Retry(ctx context.Context, request remote.RetryRequest) (retried remote.Retried, err error) {
	if err := checkOnFailure(request.OnFailure); err != nil {
		return retried, err
	}
	w := c.watch(request.ID)
	state, err := w.Poll(ctx)
	switch {
	case err != nil:
		return retried, err
	case !state.Ended:
		return retried, fmt.Errorf("%s has not ended yet", request.ID)
	case state.OK && len(request.Again) == 0 || state.Status == event.Skipped:
		return retried, fmt.Errorf("%s is %s, so %w", request.ID, state.Status, remote.ErrNothingToRetry)
	case w.top.ID == "" && len(request.Params) > 0:
		return retried, fmt.Errorf("%s has no workflow yet, and the server reruns it only as it was", request.ID)
	}
	// After one rerun with a list of nodes to skip, the server refuses the other way.
	byList := len(request.Again) > 0 || readConf(w.top.Conf).Value(skipNodesKey) != ""
	kept, err := planRetry(state.Jobs, request, byList, &retried)
	if err != nil {
		return retried, err
	}
	if len(request.Params) > 0 {
		retried.Warnings = append(retried.Warnings,
			"the server has filled in the run's other properties, so those made from a changed one keep their values")
	}
	if request.DryRun {
		return retried, nil
	}
	if err := context.Cause(ctx); err != nil {
		return retried, err
	}
	ctx = context.WithoutCancel(ctx)
	// A coordinator's rerun takes neither properties nor a list, but it follows a rerun of its workflow.
	if kindOf(request.ID) == kindAction && !byList && len(request.Params) == 0 {
		retried.ID = request.ID
		return retried, c.rerunAction(ctx, request.ID)
	}
	settings := []props.Entry{{Key: failedNodesKey, Value: strconv.FormatBool(!byList)}}
	if byList {
		// An empty value would count as none.
		settings = append(settings, props.Entry{Key: skipNodesKey, Value: strings.Join(kept, ",") + ","})
	}
	retried.ID = w.top.ID
	return retried, c.rerunWorkflow(ctx, w.top, slices.Concat(request.Params, settings))
}

// planRetry fills in what runs again, and returns the workflow's own actions that do not.
func planRetry(
	jobs []remote.JobState, request remote.RetryRequest, byList bool, retried *remote.Retried,
) (kept []string, err error) {
	reruns, again := map[string]bool{}, map[string]bool{}
	for _, job := range jobs {
		follows := slices.ContainsFunc(job.Parents, func(parent string) bool { return again[parent] })
		again[job.ID] = request.Again[job.ID] || again[job.Outer] || follows
		// By a list, a sub-workflow that runs again starts from its beginning.
		reruns[job.ID] = (job.Outer == "" || reruns[job.Outer]) &&
			(!job.Status.Good() || again[job.ID] || byList && job.Outer != "")
		switch {
		case reruns[job.ID] && request.Skip[job.ID]:
			return nil, fmt.Errorf("an Oozie server cannot leave out %s: it keeps only what has succeeded", job.ID)
		case !reruns[job.ID] && request.Again[job.ID]:
			return nil, fmt.Errorf("an Oozie server runs %s again only with all of %s; name that", job.ID, job.Outer)
		case reruns[job.ID]:
			retried.Jobs = append(retried.Jobs, job.ID)
			if job.Status.Good() && !again[job.ID] {
				retried.Warnings = append(retried.Warnings, job.ID+" runs again too, as its whole sub-workflow does")
			}
		case job.Outer == "":
			kept = append(kept, job.ID)
		}
	}
	return kept, nil
}

func (c *client) rerunWorkflow(ctx context.Context, earlier job, params []props.Entry) error {
	var now job
	hasBegun := func() bool {
		now, _ = c.head(ctx, earlier.ID) // an error gives the zero job
		return now.Run > earlier.Run
	}
	body := writeConf(confOf(append(params, props.Entry{Key: conf.UserKey, Value: c.User})...).Stack)
	if err := c.changeOnce(ctx, earlier.ID, url.Values{"action": {"rerun"}}, body, hasBegun); err != nil {
		return err
	}
	for range remote.Tries(ctx, remote.Briefly) {
		if !hasBegun() {
			continue
		}
		if err := checkParams(params, now); err != nil {
			return c.killBecause(ctx, earlier.ID, err)
		}
		return nil
	}
	return fmt.Errorf("flowrun cannot see the new run on the server; look at %s before you try again", earlier.ID)
}

func (c *client) rerunAction(ctx context.Context, id string) error {
	earlier, err := info[action](ctx, c, id, nil)
	if err != nil {
		return err
	}
	coordinator, number, _ := strings.Cut(id, "@")
	// Without nocleanup, the server deletes the action's output.
	query := url.Values{
		"action": {"coord-rerun"}, "type": {"action"}, "scope": {number},
		"refresh": {"false"}, "nocleanup": {"true"}, "failed": {"true"},
	}
	return c.changeOnce(ctx, coordinator, query, nil, func() bool {
		now, err := info[action](ctx, c, id, nil)
		return err == nil && (now.Status != earlier.Status || now.LastModifiedTime != earlier.LastModifiedTime)
	})
}
