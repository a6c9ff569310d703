package azkaban

import (
	"path"
	"slices"
	"strings"

	"flowrun/flow"
	"flowrun/flow/props"
)

// Parts describes the flow and then its nodes, and marks in files those that the description stands for.
func (f *Flow) Parts(files map[string]bool) []flow.Part {
	parts := append(make([]flow.Part, 0, 1+len(f.Nodes)), flow.Part{Facts: f.facts})
	mark := func(layer *props.Layer) {
		if entries := layer.Entries(); len(entries) > 0 {
			files[entries[0].KeyPos.File] = true
		}
	}
	run := &Run{}
	top := props.Stack{}.WithOverrides(f.Defaults, f.Config)
	for _, node := range f.Nodes {
		part := flow.Part{Job: node.ID, Facts: func() flow.Facts {
			return f.nodeFacts(node, f.WrittenProps(node, top, run))
		}}
		if d := f.Definition(node); f.SharesNodes {
			part.Own = d.Own
			part.Written = func() flow.Facts { return f.writtenFacts(d) }
		}
		if node.Outer != nil {
			part.Outer = node.Outer.ID
		}
		parts = append(parts, part)
		mark(f.Definition(node).Own)
		for _, layer := range f.Definition(node).Shared {
			mark(layer)
		}
	}
	// Not all of a broken flow is among its nodes.
	files[f.Pos.File] = f.Broken == nil
	return parts
}

func (f *Flow) facts() flow.Facts {
	facts := propertyFacts(props.Stack{}.WithOverrides(f.Defaults, f.Config))
	if f.Trigger != nil {
		facts["trigger"] = strings.Join(strings.Fields(f.Trigger.Cron), " ")
		for name, value := range f.Trigger.Waits {
			facts["trigger "+name] = value
		}
	}
	return facts
}

// writtenFacts keeps a job's own properties apart from its folder's, as an embedding job's come between the two.
func (f *Flow) writtenFacts(d *Definition) flow.Facts {
	facts := propertyFacts(d.Shared)
	for key, value := range propertyFacts(props.Stack{d.Own}) {
		facts["own "+key] = value
	}
	facts["release"] = f.Project.Release.String()
	facts["working directory"] = d.Dir
	for _, parent := range d.Parents {
		facts["parent "+parent.Name] = ""
	}
	return facts
}

func (f *Flow) nodeFacts(node *flow.Node, stack props.Stack) flow.Facts {
	facts := propertyFacts(stack)
	for _, key := range CommandKeys(stack) {
		facts[key] = facts[flow.PropertyFact+key]
		delete(facts, flow.PropertyFact+key)
	}
	delete(facts, flow.PropertyFact+KeyType)
	facts[KeyType] = node.Type
	if f.Project.Kind == KindV1 {
		delete(facts, flow.PropertyFact+KeyDependencies)
	}
	if len(node.Parents) > 0 {
		facts["dependencies"] = strings.Join(slices.Sorted(slices.Values(flow.IDs(node.Parents))), ", ")
	}
	if node.Condition != "" {
		facts["condition"] = node.Condition
	}
	if !node.Embeds {
		facts["working directory"] = path.Clean(f.Definition(node).Dir)
	}
	return facts
}

func propertyFacts(stack props.Stack) flow.Facts {
	size := 0
	for _, layer := range stack {
		size += len(layer.Entries())
	}
	facts := make(flow.Facts, size)
	for _, layer := range slices.Backward(stack) {
		for _, entry := range layer.Entries() {
			value := entry.Value
			if entry.Null {
				value = "(null)"
			}
			facts[flow.PropertyFact+entry.Key] = value
		}
	}
	return facts
}
