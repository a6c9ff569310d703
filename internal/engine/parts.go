package engine

import (
	"flowrun/flow"
	"flowrun/flow/azkaban"
)

// Parts describes each flow, by its name: first the flow itself, and then its nodes, each after the one that holds it.
// described are the files of which that leaves nothing unsaid.
func (p *Project) Parts() (parts map[string][]flow.Part, described map[string]bool) {
	parts, described = map[string][]flow.Part{}, map[string]bool{}
	for _, f := range p.Project.Flows {
		switch d := p.driver.(type) {
		case azkabanDriver:
			parts[f.Name] = d.Loaded(f).Parts(described)
		case oozieDriver:
			parts[f.Name] = d.Application(f).Parts(described)
		}
	}
	for _, name := range p.Tree.WithSuffix(azkaban.ProjectSuffix) {
		described[name] = p.Kind == azkaban.KindV2
	}
	return parts, described
}

// File returns the one that defines a coordinator, or "" for a trigger.
func (s *Schedule) File() string {
	if s.coordinator == nil {
		return ""
	}
	return s.coordinator.Pos.File
}
