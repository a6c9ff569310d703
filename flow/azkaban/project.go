// Package azkaban says what an Azkaban project is, Flow 1.0 or 2.0: which files belong to it,
// and how a job becomes the commands that the server would start.
package azkaban

import (
	"slices"
	"strings"
	"sync"

	"flowrun/condition"
	"flowrun/flow"
	"flowrun/flow/azkaban/behaviour"
	"flowrun/flow/cron"
	"flowrun/flow/diag"
	"flowrun/flow/props"
	"flowrun/flow/release"
)

// The kinds of Azkaban project.
const (
	KindV1 = "azkaban-1.0"
	KindV2 = "azkaban-2.0"
)

// Project is a loaded Azkaban project.
type Project struct {
	flow.Project
	Server Server
	// Release is the Server's.
	Release release.Release
	// SameAs is by the Index of the nodes that flows share. It holds the first node of the same job that resolves
	// alike but for its id and flow, which may be the node itself.
	SameAs []*flow.Node
	flows  []*Flow
	code   map[string][]string
}

// Flow is a runnable flow with the definitions of its nodes.
type Flow struct {
	*flow.Flow
	Project *Project
	// Config is the file-level config of a Flow 2.0 file.
	Config *props.Layer
	// Defaults are the run parameters that the project gives itself with param.override keys.
	Defaults *props.Layer
	// Trigger is nil if the flow has none.
	Trigger *Trigger
	// Definitions are by the Index of a node. So are UndefinedNames, the names that nothing seemed to define
	// when the project was loaded. Flows that share nodes share these too.
	Definitions    []*Definition
	UndefinedNames [][]string
	// SharesNodes means that its nodes are numbered and linked among those of all flows.
	SharesNodes bool
	separate    func() *Flow
}

// Definition is a job or an embedded flow as it was written. Several nodes may share one.
type Definition struct {
	Name string
	Pos  diag.Pos
	Type string
	// Own is the node's config or its .job file.
	Own *props.Layer
	// Shared is the .properties files of a Flow 1.0 job's folder and those above it.
	Shared props.Stack
	// Dir is the working directory, relative to the project's root.
	Dir string
	// Condition is nil if the node has none.
	Condition    *condition.Condition
	ConditionPos diag.Pos

	DependsOn []Word
	Parents   []*Definition
	// Inner is an embedded flow's nodes, parents first.
	Inner []*Definition
	// Rank is the place among its siblings when parents come first.
	Rank int
}

// Word is a piece of text and where it was written.
type Word struct {
	Text string
	Pos  diag.Pos
}

// TypeFlow is the type of an embedded flow.
const TypeFlow = "flow"

// Flow returns the flow that the model's f stands for, with nodes of its own.
func (p *Project) Flow(f *flow.Flow) *Flow {
	loaded := p.Loaded(f)
	if loaded.SharesNodes {
		return loaded.separate()
	}
	return loaded
}

// Loaded is Flow for a caller that goes over all flows, and can do with shared nodes.
func (p *Project) Loaded(f *flow.Flow) *Flow {
	byName := func(other *Flow, name string) int { return strings.Compare(other.Name, name) }
	i, _ := slices.BinarySearchFunc(p.flows, f.Name, byName)
	return p.flows[i]
}

func (f *Flow) withOwnNodes() *Flow {
	own := *f
	own.Flow = f.Separate()
	own.SharesNodes = false
	own.Definitions, own.UndefinedNames = make([]*Definition, len(f.Nodes)), make([][]string, len(f.Nodes))
	for i, node := range f.Nodes {
		own.Definitions[i] = f.Definition(node)
		own.UndefinedNames[i] = f.undefinedNames(node)
	}
	return &own
}

// Definition returns how a node of this flow was written.
func (f *Flow) Definition(node *flow.Node) *Definition {
	return f.Definitions[node.Index]
}

// Macro returns the test of its parents' statuses that the node must pass.
func (d *Definition) Macro() condition.Macro {
	if d.Condition == nil {
		return condition.AllSuccess
	}
	return d.Condition.Macro
}

// Written returns the properties that the server sees at upload.
func (d *Definition) Written() props.Stack {
	return d.Shared.WithOverrides(d.Own)
}

// ConditionPos returns the place of a piece of a node's condition, or that of the whole.
func (p *Project) ConditionPos(d *Definition, piece string) diag.Pos {
	return p.Tree.Find(d.ConditionPos, piece, len(d.Condition.Text)+2)
}

// MissingValue is what the server's conditions do about a value that was never output.
func (p *Project) MissingValue() condition.MissingValue {
	if p.Release.Has(behaviour.MissingValueIsNull) {
		return condition.Null
	}
	return condition.Unfilled
}

// NewProject returns a project without flows, for a loader to fill.
func NewProject(tree *flow.Tree, server Server) *Project {
	return &Project{Project: flow.Project{Tree: tree}, Server: server, Release: server.Release(), code: indexCode(tree)}
}

// SetFlows gives a project its flows, which it sorts by name.
func (p *Project) SetFlows(flows []*Flow) {
	slices.SortFunc(flows, func(a, b *Flow) int { return strings.Compare(a.Name, b.Name) })
	p.flows = flows
	for _, f := range flows {
		f.separate = sync.OnceValue(f.withOwnNodes)
		p.Flows = append(p.Flows, f.Flow)
	}
}

// Trigger is when the server starts a flow by itself. It has no effect on a run.
type Trigger struct {
	Cron     string
	Pos      diag.Pos
	Schedule *cron.Schedule
	// Waits says how long it waits, and for what, by the name of each setting.
	Waits map[string]string
}
