package azkaban

import (
	"slices"

	"flowrun/flow"
	"flowrun/flow/azkaban/behaviour"
	"flowrun/flow/props"
)

// This file says what a loaded flow needs in order to run: jobs' output, parameters and plugins.

// OutputSources returns a node's parents, and the end nodes of those that are embedded flows.
func OutputSources(node *flow.Node) []*flow.Node {
	if !slices.ContainsFunc(node.Parents, func(parent *flow.Node) bool { return parent.Embeds }) {
		return node.Parents
	}
	return flow.Reachable(node.Parents, EndNodes)
}

// EndNodes returns the nodes of an embedded flow that have no children.
func EndNodes(embedded *flow.Node) []*flow.Node {
	return slices.DeleteFunc(slices.Clone(embedded.Inner), func(n *flow.Node) bool { return len(n.Children) > 0 })
}

// Parameters returns the names that the included jobs refer to,
// and that neither the files, params nor a parent's output define.
func (f *Flow) Parameters(params *props.Layer, included func(*flow.Node) bool) []string {
	names := []string{}
	seen := map[string]bool{}
	for _, node := range f.Nodes {
		for _, name := range f.undefinedNames(node) {
			if !seen[name] && params.Lookup(name) == nil && included(node) {
				seen[name] = true
				names = append(names, name)
			}
		}
	}
	slices.Sort(names)
	return names
}

// undefinedNames knows of none in a project that was not checked.
func (f *Flow) undefinedNames(node *flow.Node) []string {
	if f.UndefinedNames == nil {
		return nil
	}
	return f.UndefinedNames[node.Index]
}

// IsParameter reports whether a job with no parents needs a name, which then cannot be some parent's output.
func (f *Flow) IsParameter(name string) bool {
	for _, node := range f.Nodes {
		needs := f.undefinedNames(node)
		for node != nil && len(node.Parents) == 0 {
			node = node.Outer
		}
		if node == nil && slices.Contains(needs, name) {
			return true
		}
	}
	return LooksLikeShellVariable(name)
}

// IsScriptType reports whether a job type is one that old releases have built in, and that flowrun does not run.
func (p *Project) IsScriptType(kind string) bool {
	return (kind == "python" || kind == "ruby" || kind == "script") && p.Release.Has(behaviour.ScriptTypes)
}

// IsBuiltInType reports whether the server has a job type without a plugin.
func (p *Project) IsBuiltInType(kind string) bool { return isBuiltInType(kind) || p.IsScriptType(kind) }

// Plugins returns the job types of the flow that a server has only as plugins.
func (f *Flow) Plugins() []string {
	types := []string{}
	for _, node := range f.Nodes {
		if node.Type == "" || f.Project.IsBuiltInType(node.Type) || slices.Contains(types, node.Type) {
			continue
		}
		// A variable, a comment or a typo is a mistake in the file, and nothing to install.
		if !holdsMoreThanAName(node.Type) && !isBuiltInType(IntendedType(node.Type)) {
			types = append(types, node.Type)
		}
	}
	slices.Sort(types)
	return types
}
