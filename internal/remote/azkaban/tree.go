package azkaban

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"net/url"
	"slices"
	"strconv"
	"time"

	"flowrun/flow"
	"flowrun/internal/remote"
	"flowrun/runner/event"
)

// millis is a time as the server sends it, which is -1 until it has come.
type millis int64

func (m millis) time() time.Time {
	if m <= 0 {
		return time.Time{}
	}
	return time.UnixMilli(int64(m))
}

// progress is the part of a node that changes.
type progress struct {
	Status                         event.Status
	StartTime, EndTime, UpdateTime millis
	Attempt                        int
	PastAttempts                   []progress
}

// node is a flow, an embedded flow or a job, of a project or of a run.
type node struct {
	progress
	Name                    string `json:"id"`
	Type, FlowID, Condition string
	In                      []string
	Nodes                   []*node

	// path is the id that flowrun uses, and "" for the flow itself.
	path  string
	outer *node
}

func (n *node) embeds() bool { return n.Nodes != nil }

func (n *node) pathOf(inner string) string {
	if n.outer == nil {
		return inner
	}
	return n.path + ":" + inner
}

// tree is a flow with all that it embeds. Only that of a run has the fields of its own.
type tree struct {
	node
	Project, SubmitUser string
	SubmitTime          millis
	ExecID              int

	// nodes are in starting order.
	nodes  []*node
	byPath map[string]*node
}

func (t *tree) index(outer *node) {
	inner := slices.DeleteFunc(outer.Nodes, func(n *node) bool { return n == nil })
	slices.SortFunc(inner, func(a, b *node) int { return cmp.Compare(a.Name, b.Name) })
	for _, n := range inner {
		n.outer = outer
		n.path = outer.pathOf(n.Name)
		t.byPath[n.path] = n
	}
	outer.Nodes = flow.Order(inner, t.parents)
	for _, n := range outer.Nodes {
		t.nodes = append(t.nodes, n)
		if n.embeds() {
			t.index(n)
		}
	}
}

func (t *tree) parents(n *node) (parents []*node) {
	for _, name := range slices.Compact(slices.Sorted(slices.Values(n.In))) {
		if parent := t.byPath[n.outer.pathOf(name)]; parent != nil {
			parents = append(parents, parent)
		}
	}
	return parents
}

func (t *tree) describe(n *node) remote.Node {
	described := remote.Node{Node: event.Node{ID: n.path, Type: n.Type, Embeds: n.embeds()}, Outer: n.outer.path}
	for _, parent := range t.parents(n) {
		described.Parents = append(described.Parents, parent.path)
	}
	return described
}

// run takes the fields that a line of the history has too.
func (t *tree) run() remote.Run {
	run := remote.Run{
		ID: strconv.Itoa(t.ExecID), Project: t.Project, Flow: t.FlowID, User: plain(t.SubmitUser), Status: t.Status,
		Start: cmp.Or(t.StartTime.time(), t.SubmitTime.time()),
	}
	if t.hasEnded() {
		run.End = cmp.Or(t.EndTime.time(), t.UpdateTime.time(), run.Start)
	}
	for _, n := range t.nodes {
		run.Nodes = append(run.Nodes, t.describe(n))
	}
	return run
}

const executionStopped = "EXECUTION_STOPPED"

func (p progress) hasEnded() bool { return p.Status.Ended() || p.Status == executionStopped }

func (c *client) tree(ctx context.Context, path, action string, form url.Values) (*tree, error) {
	t, err := ask[tree](ctx, c, path, action, form)
	if err == nil && t.Nodes == nil {
		err = refusef("the server's answer lists no jobs")
	}
	t.byPath = map[string]*node{}
	t.index(&t.node)
	return &t, err
}

// graph is the flow as it would run now.
func (c *client) graph(ctx context.Context, project, name string) (*tree, error) {
	t, err := c.tree(ctx, "/manager", "fetchflowgraph", url.Values{"project": {project}, "flow": {name}})
	if err != nil {
		return nil, fmt.Errorf("cannot read flow %s of project %s: %w", name, project, err)
	}
	t.Project = project
	t.FlowID = name
	return t, nil
}

func (c *client) execution(ctx context.Context, id string) (*tree, error) {
	if _, err := strconv.ParseUint(id, 10, 31); err != nil {
		return nil, fmt.Errorf("%q is not the id of an execution, which is a number; history --remote lists them", id)
	}
	t, err := c.tree(ctx, "/executor", "fetchexecflow", url.Values{"execid": {id}})
	if err != nil {
		return nil, fmt.Errorf("cannot read execution %s: %w", id, err)
	}
	return t, nil
}

// disabledJob is a job, or an embedded flow with those of its own jobs that are disabled.
type disabledJob struct {
	Name     string
	Children []disabledJob
}

// MarshalJSON writes the only shape that the server heeds.
func (d disabledJob) MarshalJSON() ([]byte, error) {
	if d.Children == nil {
		return json.Marshal(d.Name)
	}
	return json.Marshal(struct {
		ID       string        `json:"id"`
		Children []disabledJob `json:"children"`
	}{d.Name, d.Children})
}

// UnmarshalJSON reads that shape, and the one that the server gives back since 3.71.0.
func (d *disabledJob) UnmarshalJSON(text []byte) error {
	if json.Unmarshal(text, &d.Name) == nil {
		return nil
	}
	var object struct {
		ID, Name string
		Children []disabledJob
	}
	err := json.Unmarshal(text, &object)
	*d = disabledJob{cmp.Or(object.Name, object.ID), object.Children}
	return err
}

func disabledIDs(jobs []disabledJob, prefix string) (ids []string) {
	for _, job := range jobs {
		if job.Children == nil {
			ids = append(ids, prefix+job.Name)
		}
		ids = append(ids, disabledIDs(job.Children, prefix+job.Name+":")...)
	}
	slices.Sort(ids)
	return ids
}

// disabled nests those of the ids that are inside n.
func (n *node) disabled(ids map[string]bool) (jobs []disabledJob) {
	for _, inner := range n.Nodes {
		if ids[inner.path] {
			jobs = append(jobs, disabledJob{Name: inner.Name})
		}
		if children := inner.disabled(ids); children != nil {
			jobs = append(jobs, disabledJob{inner.Name, children})
		}
	}
	return jobs
}
