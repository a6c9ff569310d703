// Package engine picks the engine for a project, so that commands need not know which it is.
package engine

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"flowrun/flow"
	"flowrun/flow/azkaban"
	"flowrun/flow/props"
	"flowrun/internal/source"
	"flowrun/runner"
	scheduler "flowrun/runner/azkaban"
)

// Project is a loaded project of any engine.
type Project struct {
	*flow.Project
	Source  *source.Source
	azkaban *azkaban.Project
}

// Options are what a project's findings depend on besides its files.
type Options struct {
	Params  *props.Layer
	Azkaban azkaban.Server
}

// Load reads a project's definitions.
func Load(from *source.Source, options Options) *Project {
	loaded := azkaban.Load(from.Tree, azkaban.Options{Server: options.Azkaban, Params: options.Params})
	return &Project{Project: &loaded.Project, Source: from, azkaban: loaded}
}

// Request describes one run of a flow.
type Request struct {
	Params    *props.Layer
	Start     time.Time
	Now       func() time.Time
	Number    int
	UUID      string
	User      string
	OnFailure scheduler.FailureAction
	// Skipped holds the ids of the nodes that are left out.
	Skipped map[string]bool
	// Root is the folder in which the jobs work. TempDir, if set, takes the files that flowrun writes for them.
	Root, TempDir string
	Dry           bool
}

func (r Request) azkabanRun() azkaban.Run {
	return azkaban.Run{Params: r.Params, Start: r.Start, Now: r.Now, ExecID: r.Number, UUID: r.UUID, User: r.User, Root: r.Root}
}

// Rules returns the state machine for one run of f.
func (p *Project) Rules(f *flow.Flow, request Request) runner.Rules {
	return scheduler.NewScheduler(p.azkaban.Flow(f), scheduler.Settings{
		Run: request.azkabanRun(), OnFailure: request.OnFailure, Disabled: request.Skipped,
		EveryBranch: request.Dry, TempDir: request.TempDir,
	})
}

// Parameters returns the names that the request would still have to define.
func (p *Project) Parameters(f *flow.Flow, request Request) []string {
	return p.azkaban.Flow(f).Parameters(request.Params, func(node *flow.Node) bool {
		for node != nil && !request.Skipped[node.ID] {
			node = node.Outer
		}
		return node == nil
	})
}

// Flows returns the flow of that name. With no name, it returns those of the file that the user named, or else all.
func (p *Project) Flows(name string) ([]*flow.Flow, error) {
	all := p.Project.Flows
	if name != "" {
		if i := slices.Index(p.FlowNames(), name); i >= 0 {
			return all[i : i+1], nil
		}
		return nil, p.unknownFlow(name)
	}
	file := p.Source.File
	if suffix := filepath.Ext(file); suffix != ".job" && suffix != ".flow" {
		return all, nil
	}
	if i := slices.IndexFunc(all, func(f *flow.Flow) bool { return f.Pos.File == file }); i >= 0 {
		return all[i : i+1], nil
	}
	holders := p.holding(func(node *flow.Node) bool { return node.Pos.File == file })
	if len(holders) == 0 {
		return nil, fmt.Errorf("%s is part of no flow of the project in %s", file, p.Source.Root)
	}
	return holders, nil
}

func (p *Project) holding(wanted func(*flow.Node) bool) []*flow.Flow {
	return slices.DeleteFunc(slices.Clone(p.Project.Flows), func(f *flow.Flow) bool {
		return !slices.ContainsFunc(f.Nodes, func(node *flow.Node) bool { return node.Outer == nil && wanted(node) })
	})
}

func (p *Project) unknownFlow(name string) error {
	if holders := p.holding(func(node *flow.Node) bool { return node.Name == name }); len(holders) > 0 {
		return fmt.Errorf("%q is a job of the flow %q, not a flow", name, holders[0].Name)
	}
	if strings.Contains(name, "=") {
		return fmt.Errorf("there is no flow %q; each parameter needs its own -p", name)
	}
	if hint := flow.DidYouMean(name, p.FlowNames()); hint != "" || len(p.Project.Flows) == 0 {
		return fmt.Errorf("there is no flow %q%s", name, hint)
	}
	return fmt.Errorf("there is no flow %q; the flows are: %s", name, flow.List(p.FlowNames(), 20))
}
