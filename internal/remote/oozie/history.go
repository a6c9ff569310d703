package oozie

import (
	"cmp"
	"context"
	"fmt"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"time"

	"flowrun/flow/oozie"
	"flowrun/flow/props"
	"flowrun/internal/engine"
	"flowrun/internal/remote"
	"flowrun/runner/event"
)

const (
	pageSize = 100
	// maxListed bounds the search among the jobs of one kind.
	maxListed = 2000
	// nominalKey holds, in milliseconds, the time of the action that started a workflow.
	nominalKey = "oozie.coord.action.nominal_time"
)

// search is the jobs of one kind that belong to a project.
type search struct {
	of kind
	// names may hold expressions. Without any, every name will do, and without dirs every path.
	names []string
	dirs  []oozie.Path
}

// searches leaves out the kinds of which the project has none.
func (c *client) searches(local *engine.Project, flow string) []search {
	if local == nil {
		var names []string
		if flow != "" {
			names = []string{flow}
		}
		return []search{{kindWorkflow, names, nil}, {kindCoordinator, names, nil}, {kindBundle, names, nil}}
	}
	workflows, coordinators, bundles := search{of: kindWorkflow}, search{of: kindCoordinator}, search{of: kindBundle}
	project := c.load(local)
	for _, f := range project.Flows {
		if application := project.Application(f); flow == "" || flow == f.Name {
			workflows.names = append(workflows.names, application.Name)
			if _, err := application.Entry.Properties(); err == nil {
				workflows.dirs = append(workflows.dirs, application.Job.Dir)
			}
		}
	}
	for _, s := range project.Schedules {
		if flow != "" && (s.Flow == nil || s.Flow.Name != flow) {
			continue
		}
		coordinators.names = append(coordinators.names, s.Name)
		if properties, err := s.Entry.Properties(); err == nil {
			coordinators.dirs = append(coordinators.dirs, c.coordinatorDir(s))
			if bundle := properties.Value(oozie.BundlePathKey); bundle != "" {
				bundles.dirs = append(bundles.dirs, c.dirOf(bundle))
			}
		}
	}
	isEmpty := func(s search) bool { return len(s.names)+len(s.dirs) == 0 }
	return slices.DeleteFunc([]search{workflows, coordinators, bundles}, isEmpty)
}

func (s search) mayBeNamed(name string) bool {
	fits := func(written string) bool { return oozie.MayBeTitled(written, name) }
	return len(s.names) == 0 || slices.ContainsFunc(s.names, fits)
}

// History implements remote.Server.
func (c *client) History(ctx context.Context, local *engine.Project, flow string, limit int) ([]remote.Run, error) {
	var runs []remote.Run
	for _, s := range c.searches(local, flow) {
		filters := nameFilters(s.names...)
		if local == nil {
			filters = append(filters, "user="+c.User)
		}
		found, err := c.find(ctx, s, filters, limit)
		if err != nil {
			return nil, err
		}
		runs = append(runs, found...)
	}
	// Ids count up, which orders what started within one second.
	slices.SortFunc(runs, func(a, b remote.Run) int {
		return cmp.Or(b.Start.Compare(a.Start), cmp.Compare(b.ID, a.ID))
	})
	runs = slices.CompactFunc(runs, func(a, b remote.Run) bool { return a.ID == b.ID })
	return runs[:min(len(runs), limit)], nil
}

func (c *client) find(ctx context.Context, s search, filters []string, limit int) (runs []remote.Run, err error) {
	for offset := 0; offset < maxListed; offset += pageSize {
		page, err := c.list(ctx, s.of, filters, offset, pageSize)
		if err != nil {
			return nil, err
		}
		for _, j := range page {
			if len(runs) == limit {
				return runs, nil
			}
			if !s.mayBeNamed(j.name()) {
				continue
			}
			// The list lacks a workflow's path and nominal time.
			if s.of == kindWorkflow && len(s.dirs) > 0 {
				if j, err = c.head(ctx, j.id()); err != nil {
					return nil, err
				}
			}
			if len(s.dirs) > 0 && !slices.Contains(s.dirs, c.dirOf(j.path())) {
				continue
			}
			run, err := c.runWithEnd(ctx, j)
			if err != nil {
				return nil, err
			}
			runs = append(runs, run)
		}
		if len(page) < pageSize {
			return runs, nil
		}
	}
	c.Warn(fmt.Sprintf("only the server's last %d jobs were searched", maxListed))
	return runs, nil
}

// runWithEnd takes the end of a coordinator or bundle from its last actions, as the server does not give it.
func (c *client) runWithEnd(ctx context.Context, j job) (remote.Run, error) {
	run := runOf(j)
	if !run.End.IsZero() || !hasEnded(j.Status) {
		return run, nil
	}
	whole, err := info[job](ctx, c, run.ID, url.Values{"len": {"1"}, "order": {"desc"}})
	ends := []time.Time{run.Start}
	for _, a := range whole.Actions {
		ends = append(ends, a.LastModifiedTime.Time)
	}
	for _, member := range whole.BundleCoordJobs {
		inner, innerErr := c.runWithEnd(ctx, member)
		ends = append(ends, inner.End)
		err = cmp.Or(err, innerErr)
	}
	run.End = slices.MaxFunc(ends, time.Time.Compare)
	return run, err
}

func runOf(j job) remote.Run {
	run := remote.Run{ID: j.id(), Flow: j.name(), User: j.User, Status: event.Status(j.Status)}
	run.Start = cmp.Or(j.CreatedTime.Time, j.StartTime.Time)
	if kindOf(run.ID) == kindWorkflow {
		run.Start, run.End = cmp.Or(j.StartTime.Time, run.Start), j.EndTime.Time
	}
	if millis, err := strconv.ParseInt(readConf(j.Conf).Value(nominalKey), 10, 64); err == nil {
		run.Nominal = time.UnixMilli(millis).UTC()
		run.Label = label(run.Nominal)
	}
	return run
}

// Describe implements remote.Server.
func (c *client) Describe(ctx context.Context, id string) (remote.Run, error) {
	if of := kindOf(id); of == kindCoordinator || of == kindBundle {
		j, err := c.head(ctx, id)
		if err != nil {
			return remote.Run{}, err
		}
		run, err := c.runWithEnd(ctx, j)
		run.Params = paramsOf(j.Conf)
		return run, err
	}
	w := c.watch(id)
	state, err := w.Poll(ctx)
	if err != nil {
		return remote.Run{}, err
	}
	run := runOf(w.top)
	run.Params = paramsOf(w.top.Conf)
	for _, job := range state.Jobs {
		run.Nodes = append(run.Nodes, job.Node)
		if job.Status == event.Skipped {
			run.Skipped = append(run.Skipped, job.ID)
		}
	}
	if actionID := cmp.Or(w.top.ParentID, id); kindOf(actionID) == kindAction {
		a, err := info[action](ctx, c, actionID, nil)
		if err != nil {
			return run, err
		}
		run.Nominal, run.Label = a.NominalTime.Time, label(a.NominalTime.Time)
		if w.top.ID == "" {
			run.Flow = state.Flow
			run.Status = event.Status(a.Status)
			run.Start, run.End = state.Start, state.End
			run.Params = paramsOf(a.CreatedConf)
		}
	}
	run.ID = id
	return run, nil
}

// FlowOf implements remote.Server. The server knows no projects, and lists a run under its workflow's title.
func (c *client) FlowOf(local *engine.Project, run remote.Run) (string, error) {
	return local.FlowTitled(run.Flow), nil
}

// paramsOf returns a job's properties without those that the server adds, or that say what to submit.
func paramsOf(text string) (params []props.Entry) {
	own := []string{
		markerKey, "group.name", "mapreduce.job.user.name", "oozie.bundle.", "oozie.coord.",
		oozie.WorkflowPathKey, "oozie.wf.rerun.", "oozie.wf.external.id", "oozie.wf.log.token", "oozie.parent.id",
		"oozie.superparent.id", "oozie.action.subworkflow.", "oozie.action.yarn.tag", "oozie.job.info.",
		"oozie.wf.application.lib", "oozie.wf.subworkflow.",
	}
	for entry := range readConf(text).Stack.All() {
		isOwn := func(key string) bool {
			return entry.Key == key || strings.HasSuffix(key, ".") && strings.HasPrefix(entry.Key, key)
		}
		if !slices.ContainsFunc(own, isOwn) {
			params = append(params, *entry)
		}
	}
	slices.SortFunc(params, func(a, b props.Entry) int { return cmp.Compare(a.Key, b.Key) })
	return params
}

// Parts implements remote.Server.
func (c *client) Parts(ctx context.Context, id string) (ids []string, more bool, err error) {
	coordinators := []job{{CoordJobID: id}}
	switch kindOf(id) {
	case kindCoordinator:
	case kindBundle:
		bundle, err := c.head(ctx, id)
		if err != nil {
			return nil, false, err
		}
		// A bundle submits its coordinators one by one.
		coordinators, more = bundle.BundleCoordJobs, !hasEnded(bundle.Status)
	default:
		return []string{id}, false, nil
	}
	var actions []action
	for _, coordinator := range coordinators {
		const size = 10 * pageSize
		for offset, full := 1, true; full; offset += size {
			query := url.Values{"offset": {strconv.Itoa(offset)}, "len": {strconv.Itoa(size)}}
			page, err := info[job](ctx, c, coordinator.id(), query)
			if err != nil {
				return nil, false, err
			}
			actions = append(actions, page.Actions...)
			more = more || page.mayMakeMore()
			full = len(page.Actions) == size
		}
	}
	slices.SortStableFunc(actions, func(a, b action) int { return a.NominalTime.Compare(b.NominalTime.Time) })
	for _, a := range actions {
		ids = append(ids, a.ID)
	}
	return ids, more, nil
}
