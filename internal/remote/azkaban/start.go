package azkaban

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/url"
	"slices"
	"strconv"
	"strings"

	"flowrun/flow"
	"flowrun/flow/azkaban"
	"flowrun/internal/engine"
	"flowrun/internal/phrase"
	"flowrun/internal/remote"
)

// CheckStart implements remote.Server. Each flow can be started alone.
func (c *client) CheckStart(*engine.Project, []*flow.Flow, []*engine.Schedule) error { return nil }

// Start implements remote.Server.
func (c *client) Start(ctx context.Context, request remote.Request) (string, error) {
	g, err := c.graph(ctx, c.Project, request.Flow.Name)
	if err != nil {
		return "", err
	}
	for _, id := range remote.SortedKeys(request.Skipped) {
		if request.Skipped[id] && g.byPath[id] == nil {
			return "", fmt.Errorf("cannot skip %s: the server's flow %s has no such job%s", id, g.FlowID,
				phrase.DidYouMean(id, remote.SortedKeys(g.byPath)))
		}
	}
	return c.start(ctx, g, runOptions{
		FlowParam:     paramMap(request.Params.Entries()),
		FailureAction: failureActions()[cmp.Or(azkaban.FailureAction(request.OnFailure), azkaban.FinishRunning)],
		Disabled:      g.disabled(request.Skipped),
	})
}

func (c *client) start(ctx context.Context, g *tree, options runOptions) (string, error) {
	before, err := c.executions(ctx, g.Project, g.FlowID, 1)
	if err != nil {
		return "", err
	}
	if err := c.checkParams(ctx, options.FlowParam); err != nil {
		return "", err
	}
	id, err := c.execute(ctx, g, options)
	// Ctrl-C must not leave a run behind whose id is not known.
	ctx = context.WithoutCancel(ctx)
	if isRefusal(err) || remote.IsTemporary(err) && !remote.MayHaveArrived(err) {
		return "", fmt.Errorf("flow %s was not started: %w", g.FlowID, err)
	}
	if err != nil {
		return c.findStarted(ctx, g, options, before, err)
	}
	return id, c.readBack(ctx, id, options)
}

// execute sends the start again only if it was refused for a run that has in fact ended.
func (c *client) execute(ctx context.Context, g *tree, options runOptions) (string, error) {
	form := paramForm(options.FlowParam)
	form.Set("project", g.Project)
	form.Set("flow", g.FlowID)
	form.Set("failureAction", options.FailureAction)
	form.Set("concurrentOption", "skip")
	if options.Disabled != nil {
		text, _ := json.Marshal(options.Disabled)
		form.Set("disabled", string(text))
	}
	var err error
	for range remote.Tries(ctx, lingerLimit) {
		var reply remote.Reply
		reply, err = c.call(context.WithoutCancel(ctx), "/executor", "executeFlow", form)
		if err != nil {
			return "", err
		}
		var answer struct {
			ExecID         int
			Error, Message string
		}
		_ = json.Unmarshal(reply.Body, &answer)
		_, err = decode[struct{}](reply)
		switch {
		case answer.ExecID > 0:
			return strconv.Itoa(answer.ExecID), nil
		case err == nil && answer.ExecID < 0:
			// A locked flow, or a full queue.
			return "", refusef("the server says: %s", plain(answer.Message))
		case !strings.Contains(answer.Error, "is already running"):
			return "", cmp.Or(err, errors.New("the server's answer names no execution"))
		}
		if err := c.checkNotRunning(ctx, g); err != nil {
			return "", refusal{err}
		}
	}
	return "", refusal{cmp.Or(context.Cause(ctx), err)}
}

// checkNotRunning fails if the flow has a run that has really not ended.
func (c *client) checkNotRunning(ctx context.Context, g *tree) error {
	ids, err := c.running(ctx, g)
	for _, id := range ids {
		t, err := c.execution(ctx, strconv.Itoa(id))
		if err != nil {
			return err
		}
		if !t.hasEnded() {
			return fmt.Errorf("it is already running on the server, as execution %d of %s; "+
				"follow it with flowrun logs %[1]d --remote -f, or stop it with flowrun cancel %[1]d --remote",
				id, plain(t.SubmitUser))
		}
	}
	return err
}

// running lists the flow's runs that the server counts as running, as it does for a moment after their end.
func (c *client) running(ctx context.Context, t *tree) ([]int, error) {
	answer, err := ask[struct{ ExecIDs []int }](ctx, c, "/executor", "getRunning",
		url.Values{"project": {t.Project}, "flow": {t.FlowID}})
	return answer.ExecIDs, err
}

// findStarted looks for the run of a start whose reply was lost: the user's only new one, with the same options.
func (c *client) findStarted(
	ctx context.Context, g *tree, options runOptions, before []tree, lost error,
) (string, error) {
	isOther := func(t tree) bool {
		return len(before) > 0 && t.ExecID <= before[0].ExecID || !strings.EqualFold(t.SubmitUser, c.User)
	}
	for range remote.Tries(ctx, remote.Briefly) {
		runs, _ := c.executions(ctx, g.Project, g.FlowID, 50)
		runs = slices.DeleteFunc(runs, isOther)
		if len(runs) != 1 {
			continue
		}
		id := strconv.Itoa(runs[0].ExecID)
		got, err := c.optionsOf(ctx, id)
		if err == nil && options.checkAgainst(got) == nil && len(got.FlowParam) == len(options.FlowParam) {
			c.Warn(fmt.Sprintf("the reply to the start was lost (%v), but execution %s is that run", lost, id))
			return id, nil
		}
	}
	// The cause is not wrapped, as no caller may take this for a call to make again.
	return "", fmt.Errorf("flow %s may or may not have started, and the start was not sent again: %s; "+
		"look for it with flowrun history --remote before you start it again", g.FlowID, lost.Error())
}

// readBack cancels a run that the server has not started with the options that it was given.
func (c *client) readBack(ctx context.Context, id string, options runOptions) error {
	got, err := remote.KeepTrying(ctx, func() (runOptions, error) { return c.optionsOf(ctx, id) })
	if err != nil {
		return fmt.Errorf("execution %s has started and is left running, but its options could not be checked: %s; "+
			"follow it with flowrun logs %[1]s --remote -f", id, err.Error())
	}
	difference := options.checkAgainst(got)
	if difference == nil {
		return nil
	}
	if err := c.Cancel(ctx, id); err != nil {
		return fmt.Errorf("%w; execution %s has started, and could not be cancelled: %s", difference, id, err.Error())
	}
	return fmt.Errorf("%w; execution %s was cancelled, but its first jobs may have run", difference, id)
}
