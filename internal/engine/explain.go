package engine

import (
	"cmp"
	"fmt"
	"slices"

	"flowrun/flow"
	"flowrun/flow/diag"
	"flowrun/flow/props"
)

// Explanation says where each property of a job comes from.
type Explanation struct {
	Flow       string
	Step       Step
	Properties []Property
	// Parameters are the names that the flow still needs.
	Parameters []string
}

// Property is a value in force, and the definitions that it beats, strongest first.
type Property struct {
	Key string `json:"key"`
	// Value is Written with its references filled in.
	Value string `json:"value"`
	Definition
	Overrides []Definition `json:"overrides,omitempty"`
}

// Definition is one place where a property is set. A value that no file holds has no position.
type Definition struct {
	Written string `json:"written"`
	Source  string `json:"source"`
	BuiltIn bool   `json:"-"`
	diag.Pos
}

// scope is a set of properties, and how one of them reads once it is resolved.
type scope struct {
	stack props.Stack
	value func(key string) string
}

// Explain looks a job up in the first of flows that has it.
func (p *Project) Explain(flows []*flow.Flow, job string, request Request) (Explanation, error) {
	request.wanted = job
	for _, f := range flows {
		if !p.mayHave(f, job) {
			continue
		}
		if coordinators := p.Coordinators([]*flow.Flow{f}); len(coordinators) > 0 {
			// Without known times, the values that the workflow was checked with will do.
			request.Firing, _ = coordinators[0].ActionAt(request.pinnedTime())
		}
		steps := p.distinctSteps(f, request)
		i := slices.IndexFunc(steps, func(step Step) bool { return step.ID == job })
		if i < 0 {
			return Explanation{}, fmt.Errorf("the sub-workflow with %q cannot be read with these parameters", job)
		}
		e := Explanation{Flow: f.Name, Step: steps[i], Parameters: p.Parameters(f, request)}
		for _, scope := range p.driver.scopes(f, steps[i].Node, request) {
			e.Properties = append(e.Properties, p.properties(scope)...)
		}
		return e, nil
	}
	return Explanation{}, UnknownJob(job, p.AllIDs(flows))
}

// mayHave is a search of AllIDs that follows only the calls which the id names.
func (p *Project) mayHave(f *flow.Flow, id string) bool {
	d, isOozie := p.driver.(oozieDriver)
	return slices.Contains(flow.IDs(f.Nodes), id) || isOozie && d.Application(f).HasID(id)
}

func (p *Project) properties(s scope) []Property {
	var properties []Property
	index := map[string]int{}
	for _, layer := range s.stack {
		for _, entry := range slices.Backward(layer.Entries()) {
			p.Secrets.Learn(entry.Key, entry.Value)
			definition := Definition{p.Secrets.Value(entry.Key, entry.Value), layer.Source, layer.BuiltIn, entry.KeyPos}
			i, known := index[entry.Key]
			if !known {
				p.Secrets.Learn(entry.Key, s.value(entry.Key))
				index[entry.Key] = len(properties)
				value := p.Secrets.Value(entry.Key, s.value(entry.Key))
				properties = append(properties, Property{Key: entry.Key, Value: value, Definition: definition})
			} else if definition != properties[i].Definition && !slices.Contains(properties[i].Overrides, definition) {
				properties[i].Overrides = append(properties[i].Overrides, definition)
			}
		}
	}
	slices.SortStableFunc(properties, func(a, b Property) int { return cmp.Compare(a.Key, b.Key) })
	return properties
}
