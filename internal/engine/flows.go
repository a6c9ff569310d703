package engine

import (
	"fmt"
	"path"
	"slices"
	"strings"

	"flowrun/flow/azkaban"
	"flowrun/flow/diag"

	"flowrun/flow"
	"flowrun/internal/phrase"
)

// Flows returns the flow of that name. With no name, it returns those of the file that the user named, or else all.
// Each has nodes of its own.
func (p *Project) Flows(name string) ([]*flow.Flow, error) {
	flows, err := p.FlowsToList(name)
	if d, ok := p.driver.(azkabanDriver); ok {
		flows = slices.Clone(flows)
		for i, f := range flows {
			flows[i] = d.Flow(f).Flow
		}
	}
	return flows, err
}

// FlowsToList is Flows for Outlines, which can do with shared nodes.
func (p *Project) FlowsToList(name string) ([]*flow.Flow, error) {
	all := p.Project.Flows
	if name != "" {
		if i := slices.Index(flow.Names(all), name); i >= 0 {
			return all[i : i+1], nil
		}
		return nil, p.unknownFlow(name)
	}
	file := p.Source.File
	if !azkaban.HoldsJobs(file) {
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

// Choose takes what a user typed: the name of a flow or a coordinator, or a part of only one such name.
// It returns the flow's name, or else the text as it is. Choosing a coordinator drops the project's other schedules.
func (p *Project) Choose(typed string) (string, error) {
	isJob := func(node *flow.Node) bool { return node.Name == typed }
	if typed == "" || p.HasFlow(typed) {
		return typed, nil
	}
	coordinators := p.Coordinators(p.Project.Flows)
	named := slices.DeleteFunc(slices.Clone(coordinators), func(s *Schedule) bool { return s.Name != typed })
	if len(named) == 0 && len(p.holding(isJob)) > 0 {
		return typed, nil
	}
	var names []string
	if len(named) == 0 {
		lacks := func(name string) bool { return !strings.Contains(strings.ToLower(name), strings.ToLower(typed)) }
		names = slices.DeleteFunc(flow.Names(p.Project.Flows), lacks)
		// A coordinator is often named like its flow, and is then no second choice.
		named = slices.DeleteFunc(coordinators, func(s *Schedule) bool {
			return lacks(s.Name) || !lacks(s.Flow.Name)
		})
	}
	for _, s := range named {
		names = append(names, s.Name)
	}
	switch {
	case len(names) == 0:
		return typed, nil
	case len(names) > 1:
		return "", fmt.Errorf("%q could mean %s; give more of the name", typed, phrase.List(names, 20))
	case len(named) == 0:
		return names[0], nil
	}
	p.Schedules = named
	return named[0].Flow.Name, nil
}

// HasFlow reports whether a name is that of a flow, or of a submission file that starts one.
func (p *Project) HasFlow(name string) bool {
	return slices.Contains(flow.Names(p.Project.Flows), name) || len(p.submittedBy(name)) > 0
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
	names := flow.Names(p.Project.Flows)
	if hint := phrase.DidYouMean(name, names); hint != "" || len(names) == 0 {
		return fmt.Errorf("there is no flow %q%s", name, hint)
	}
	return fmt.Errorf("there is no flow %q; the flows are: %s", name, phrase.List(names, 20))
}

// MayLackFolders reports whether the project was opened by one job file, and names a job that its folder lacks.
func (p *Project) MayLackFolders() bool {
	return path.Ext(p.Source.File) == azkaban.JobSuffix && slices.ContainsFunc(p.Findings, func(f diag.Finding) bool {
		return f.Rule == diag.RuleUnknownDependency || f.Rule == diag.RuleUnknownFlow
	})
}
