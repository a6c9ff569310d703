package azkaban

import (
	"bytes"
	"context"
	"fmt"
	"net/url"
	"slices"
	"strconv"
	"strings"

	"flowrun/flow/azkaban"
	"flowrun/flow/props"
	"flowrun/internal/phrase"
	"flowrun/internal/remote"
)

// runOptions are what a run is started with, as the server gives them back.
type runOptions struct {
	FlowParam     map[string]string
	FailureAction string
	Disabled      []disabledJob
}

// failureActions has the server's word for each of flowrun's.
func failureActions() map[azkaban.FailureAction]string {
	return map[azkaban.FailureAction]string{
		azkaban.FinishRunning: "finishCurrent", azkaban.CancelAll: "cancelImmediately",
		azkaban.FinishPossible: "finishPossible",
	}
}

func (o runOptions) onFailure() string {
	for ours, theirs := range failureActions() {
		if theirs == o.FailureAction {
			return string(ours)
		}
	}
	return ""
}

func (c *client) optionsOf(ctx context.Context, id string) (runOptions, error) {
	return ask[runOptions](ctx, c, "/executor", "flowInfo", url.Values{"execid": {id}})
}

// checkAgainst returns an error that says what the server has changed, or nil.
func (o runOptions) checkAgainst(got runOptions) error {
	if got.FailureAction != o.FailureAction {
		return fmt.Errorf("the server did not take the failure action %s", o.onFailure())
	}
	if want := disabledIDs(o.Disabled, ""); !slices.Equal(want, disabledIDs(got.Disabled, "")) {
		return fmt.Errorf("the server did not take the jobs to skip (%s)", phrase.List(want, 10))
	}
	return sameParams(o.FlowParam, got.FlowParam)
}

// sameParams lets the server add parameters of its own. It shows no value, as one may be secret.
func sameParams(want, got map[string]string) error {
	changed := slices.DeleteFunc(remote.SortedKeys(want), func(key string) bool {
		value, isSet := got[key]
		return isSet && value == want[key]
	})
	if len(changed) == 0 {
		return nil
	}
	return fmt.Errorf("the server dropped or changed the parameter %s; it takes some only from its administrators",
		phrase.List(changed, 10))
}

// checkParams refuses what the server would ignore without a word.
func (c *client) checkParams(ctx context.Context, params map[string]string) error {
	for _, key := range []string{"useExecutor", "flowPriority"} {
		value, isSet := params[key]
		if !isSet {
			continue
		}
		if _, err := strconv.ParseUint(value, 10, 31); err != nil {
			return fmt.Errorf("%s must be a whole number, not %q", key, value)
		}
		// No call tells a user's roles, but this page is behind the same test as those parameters.
		if bytes.Contains(c.page(ctx, "/notes"), []byte("doesn't have admin permission")) {
			return fmt.Errorf("the server takes %s only from its administrators, and %s is not one", key, c.User)
		}
	}
	executor, isSet := params["useExecutor"]
	if !isSet {
		return nil
	}
	server, err := c.status(ctx)
	if err != nil || server.Executors == nil || server.Executors[executor].IsActive {
		return err
	}
	active := slices.DeleteFunc(remote.SortedKeys(server.Executors), func(id string) bool {
		return !server.Executors[id].IsActive
	})
	return fmt.Errorf("useExecutor is %s, but the server has no such active executor, and would pick another; "+
		"it has: %s", executor, plain(strings.Join(active, ", ")))
}

func paramMap(entries []props.Entry) map[string]string {
	params := map[string]string{}
	for _, entry := range entries {
		params[entry.Key] = entry.Value
	}
	return params
}

func paramList(params map[string]string) (entries []props.Entry) {
	for _, key := range remote.SortedKeys(params) {
		entries = append(entries, props.Entry{Key: key, Value: params[key]})
	}
	return entries
}

func paramForm(params map[string]string) url.Values {
	form := url.Values{}
	for key, value := range params {
		form.Set("flowOverride["+key+"]", value)
	}
	return form
}
