package oozie

import (
	"cmp"
	"slices"
	"strings"

	"flowrun/flow"
	"flowrun/flow/diag"
	"flowrun/flow/oozie/xmltree"
)

// Parts describes a workflow, its nodes and those of its sub-workflows, and marks in files those that the
// description stands for.
func (a *Application) Parts(files map[string]bool) []flow.Part {
	own := a.Job.facts()
	for _, layer := range slices.Backward(a.Entry.properties) {
		for _, entry := range layer.Entries() {
			if entry.KeyPos.File == a.Entry.File {
				own[flow.PropertyFact+entry.Key] = entry.Value
				files[a.Entry.File] = true
			}
		}
	}
	files[a.Job.Pos.File] = true
	for _, action := range a.Job.Actions() {
		if action.Child != nil {
			files[action.Child.Pos.File] = true
		}
	}
	return append([]flow.Part{{Facts: func() flow.Facts { return own }}}, a.Job.parts("", nil)...)
}

func (j *Job) parts(outer string, callers []diag.Pos) (parts []flow.Part) {
	callers = append(slices.Clip(callers), j.Pos)
	for _, n := range j.Nodes {
		var child *Job
		if n.Type == TypeSubWorkflow {
			child = j.Resolve(n, nil).Child
		}
		id := strings.TrimPrefix(outer+":"+n.Name, ":")
		part := flow.Part{Job: id, Outer: outer, Facts: func() flow.Facts { return n.facts(child) }}
		if child != nil && !slices.Contains(callers, child.Pos) {
			part.Called = flow.Called{File: child.Pos.File, Identity: child.Identity()}
			part.Inner = func() []flow.Part { return child.parts(id, callers) }
		}
		parts = append(parts, part)
	}
	return parts
}

// facts are those of all but the nodes.
func (w *Workflow) facts() flow.Facts {
	rest := *w.root
	rest.Children = slices.DeleteFunc(slices.Clone(rest.Children), func(e *xmltree.Element) bool {
		return w.Node(e.Value("name")) != nil && w.Node(e.Value("name")).element == e
	})
	facts := flow.Facts{}
	addFacts(facts, "", &rest, "")
	return facts
}

// facts includes those of the sub-workflow that the node starts, which may be nil.
func (n *Node) facts(child *Job) flow.Facts {
	facts := flow.Facts{"type": n.Type}
	rest := *n.element
	if n.body != nil {
		rest.Children = rest.Children[1:]
		addFacts(facts, "", n.body, rest.Space)
	}
	addFacts(facts, "", &rest, rest.Space)
	if child != nil {
		for name, value := range child.facts() {
			facts["sub-workflow "+name] = value
		}
	}
	return facts
}

// XMLFacts describes a definition or a configuration. It returns nil for any other XML.
func XMLFacts(root *xmltree.Element) flow.Facts {
	if !slices.Contains([]string{rootWorkflow, rootCoordinator, rootBundle, rootDatasets}, root.Name) &&
		(root.Name != rootConfiguration || len(root.All("property")) < len(root.Children)) {
		return nil
	}
	facts := flow.Facts{}
	addFacts(facts, "", root, "")
	return facts
}

// addFacts names each value below an element by the way to it, so that order counts only where it does to the server.
func addFacts(facts flow.Facts, name string, e *xmltree.Element, outerSpace string) {
	below := func(word string) string { return strings.TrimSpace(name + " " + word) }
	if e.Space != outerSpace {
		facts[below("xmlns")] = e.Space
	}
	for _, attr := range e.Attrs {
		facts[below(attr.Name)] = attr.Value
	}
	if name != "" && (e.Text() != "" || len(e.Attrs)+len(e.Children) == 0 && e.Name != rootConfiguration) {
		facts[name] = e.Text()
	}
	groups := map[string][]*xmltree.Element{}
	for _, child := range e.Children {
		key := strings.TrimSpace(child.Name + " " + child.Value("name"))
		switch {
		case child.Name == "property" && child.Child("name") != nil:
			key = cmp.Or(name, child.Name) + " " + child.Child("name").Text()
			facts[key] = child.Child("value").Text()
			if child.Child("value") == nil {
				facts[key] = "(no value)"
			}
			if final := child.Child("final"); final != nil {
				facts[key+" final"] = final.Text()
			}
			continue
		case keepsOrder(e.Name) && child.Name != rootConfiguration:
			key = inOrder
		}
		groups[key] = append(groups[key], child)
	}
	for key, group := range groups {
		if len(group) == 1 && key != inOrder && key != "path" {
			addFacts(facts, below(key), group[0], e.Space)
		} else {
			facts[below(key)] = listOf(key, group)
		}
	}
}

// inOrder names the children of an element that keepsOrder.
const inOrder = "steps"

func keepsOrder(element string) bool {
	return slices.Contains([]string{TypeFS, "prepare", "switch", "and", "or", "combine"}, element)
}

// listOf writes repeated elements: plain ones as the words of a command, and others one to a line.
func listOf(key string, group []*xmltree.Element) string {
	items, separator := make([]string, len(group)), " "
	for i, e := range group {
		items[i] = flow.Command{Args: []string{e.Text()}}.String()
		if key == inOrder || len(e.Attrs)+len(e.Children) > 0 {
			items[i] = e.Canonical()
			separator = "\n"
		}
	}
	switch key {
	case "path", "file", "archive":
		slices.Sort(items)
	case "env-var":
		// Of two values for one variable, the later counts.
		variable := func(item string) string { return strings.Trim(strings.Split(item, "=")[0], `'"`) }
		slices.SortStableFunc(items, func(a, b string) int { return strings.Compare(variable(a), variable(b)) })
	}
	if separator == " " {
		// Without brackets, two words would read as one element that holds both.
		return "[" + strings.Join(items, separator) + "]"
	}
	return strings.Join(items, separator)
}
