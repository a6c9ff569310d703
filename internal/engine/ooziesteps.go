package engine

import (
	"os"
	"slices"
	"strings"

	"flowrun/flow"
	"flowrun/flow/diag"
	"flowrun/flow/oozie"
	"flowrun/runner/cluster"
	scheduler "flowrun/runner/oozie"
)

// steps shows every action, whichever way leads to it. What only a run can know stays as it is written.
func (d oozieDriver) steps(f *flow.Flow, request Request) []Step {
	l := &stepLister{request: request, resolved: map[oozie.Identity][]*oozie.Action{}, files: map[string]bool{}}
	return l.list(d.job(f, request), f, "", nil)
}

// stepLister lists the steps of a workflow and of its sub-workflows.
type stepLister struct {
	request Request
	// resolved holds the actions of each job that was listed, by their nodes' indexes, and files its definition.
	resolved map[oozie.Identity][]*oozie.Action
	files    map[string]bool
	listed   int
}

func (l *stepLister) list(job *oozie.Job, f *flow.Flow, prefix string, callers []diag.Pos) []Step {
	steps := make([]Step, len(f.Nodes))
	l.listed += len(steps)
	l.files[job.Pos.File] = true
	callers = append(slices.Clip(callers), job.Pos)
	identity := job.Identity()
	if l.resolved[identity] == nil {
		l.resolved[identity] = make([]*oozie.Action, len(job.Nodes))
	}
	actions := l.resolved[identity]
	for i, n := range job.Nodes {
		id := prefix + n.Name
		if prefix != "" {
			f.Nodes[i].ID = id
		}
		steps[i] = Step{Node: f.Nodes[i], Skipped: l.request.Skipped[id] && n.Kind == oozie.KindAction}
		if n.Kind != oozie.KindKill && i < job.Reachable {
			steps[i].inputs = func() ([]string, bool) { return job.Inputs(n) }
		}
		if n.Kind != oozie.KindAction || steps[i].Skipped {
			continue
		}
		if actions[i] == nil {
			actions[i] = job.Resolve(n, nil)
			l.request.substitutions.Apply(&actions[i].Launch)
		}
		steps[i].describe(job, n, actions[i], l.request.Root)
		switch child := actions[i].Child; {
		case child == nil || slices.Contains(callers, child.Pos):
		case l.enters(id, child):
			steps[i].Child = l.list(child, child.Graph(), id+":", callers)
		default:
			steps[i].Unlisted = true
		}
	}
	return steps
}

// enters bounds the list where sub-workflows multiply. Each file is still listed once.
func (l *stepLister) enters(id string, child *oozie.Job) bool {
	switch {
	case !l.files[child.Pos.File] || strings.HasPrefix(l.request.wanted, id+":"):
		return true
	case l.listed >= flow.MaxNodes:
		return false
	case l.request.wanted != "" && strings.HasPrefix(id+":", l.request.wanted+":"):
		return true
	}
	return l.request.RepeatsUpTo == 0 || l.listed < l.request.RepeatsUpTo || l.resolved[child.Identity()] == nil
}

func (s *Step) describe(job *oozie.Job, n *oozie.Node, action *oozie.Action, root string) {
	s.Launch = action.Launch
	s.UsesProperties = true
	s.readsAnything = n.Propagates() && action.Child == nil
	s.Properties = func(yield func(key, value string) bool) {
		for entry := range action.Config.Stack.All() {
			if !yield(entry.Key, entry.Value) {
				return
			}
		}
	}
	s.staged = func() map[string]string {
		// Before a run the stand-in cluster is empty, and nothing lies below the null device.
		empty := cluster.Cluster{StandIn: os.DevNull, Root: root}
		return scheduler.LocalFiles(empty.WithMounts(job.Mounts), action, job.Project.Tree)
	}
	if n.Index >= job.Reachable {
		s.Effects = append([]string{"never runs, as nothing leads to it"}, action.Effects...)
	}
}
