package load

import (
	"maps"
	"slices"
	"strings"

	"flowrun/flow"
	"flowrun/flow/azkaban"
	"flowrun/flow/diag"
	"flowrun/internal/phrase"
)

// siblings are the nodes that may depend on each other, by name.
type siblings map[string]*azkaban.Definition

func (l *loader) didYouMean(name string, byName siblings) string {
	if l.Len() > phrase.MaxSuggestions {
		return ""
	}
	return phrase.DidYouMean(name, slices.Sorted(maps.Keys(byName)))
}

// link turns the names that d depends on into its parents. explain adds to the finding for an unknown one.
func (l *loader) link(d *azkaban.Definition, byName siblings, explain func(*diag.Finding, azkaban.Word)) {
	d.Parents = make([]*azkaban.Definition, 0, len(d.DependsOn))
	for _, name := range d.DependsOn {
		parent := byName[name.Text]
		switch {
		case parent == nil:
			hint := l.didYouMean(name.Text, byName)
			finding := l.Refuse(diag.RuleUnknownDependency, name.Pos,
				"job %q depends on unknown job %q%s", d.Name, name.Text, hint)
			if hint == "" {
				explain(finding, name)
			}
			finding.ExplainLookalike(name.Text)
		case parent == d:
			l.Refuse(diag.RuleCycle, name.Pos, "job %q depends on itself", d.Name).WithHelp("remove this dependency")
		case l.lastChild[parent] != d:
			l.lastChild[parent] = d
			d.Parents = append(d.Parents, parent)
		}
	}
}

// sortAcyclic refuses the cycles byName defs, which must hold all their own parents, and returns defs parents first.
func (l *loader) sortAcyclic(defs []*azkaban.Definition) []*azkaban.Definition {
	order := flow.Order(defs, parentsOf)
	if len(order) < len(defs) {
		for _, cycle := range flow.Cycles(defs, parentsOf) {
			l.Refuse(diag.RuleCycle, cyclePos(cycle), "dependency cycle: %s", cycleText(cycle)).
				WithHelp("each job there depends on the next; remove one of those dependencies")
		}
		// Drop the edges that block the order, so that the jobs in and after a cycle are still checked.
		ordered := setOf(order)
		for _, d := range defs {
			d.Parents = slices.DeleteFunc(d.Parents, func(parent *azkaban.Definition) bool { return !ordered[parent] })
		}
		order = flow.Order(defs, parentsOf)
	}
	for rank, d := range order {
		d.Rank = rank
	}
	return order
}

func setOf(defs []*azkaban.Definition) map[*azkaban.Definition]bool {
	set := make(map[*azkaban.Definition]bool, len(defs))
	for _, d := range defs {
		set[d] = true
	}
	return set
}

func cyclePos(cycle []*azkaban.Definition) diag.Pos {
	names := cycle[0].DependsOn
	return names[slices.IndexFunc(names, func(name azkaban.Word) bool { return name.Text == cycle[1].Name })].Pos
}

func cycleText(cycle []*azkaban.Definition) string {
	var text strings.Builder
	for _, d := range cycle {
		text.WriteString(d.Name + " -> ")
	}
	return text.String() + cycle[0].Name
}

// addFlow expands a flow's definitions, given parents first, into its nodes.
func (l *loader) addFlow(f *azkaban.Flow, defs []*azkaban.Definition) {
	g := &graph{loader: l}
	if g.expand(f, defs, make([]*flow.Node, len(defs)), nil, 0) {
		f.Nodes, f.Definitions = g.nodes, g.definitions
		l.keep(f)
	}
}

func (l *loader) keep(f *azkaban.Flow) {
	f.Project = l.project
	l.flows = append(l.flows, f)
	l.checkNameLengths(f)
}

// graph holds the nodes of one flow, or of all the flows that share them.
type graph struct {
	*loader
	nodes       []*flow.Node
	definitions []*azkaban.Definition
	// byRank holds, for each depth of embedding, the nodes of the embedded flow that is being expanded there.
	byRank [flow.MaxNesting + 1][]*flow.Node
}

// expand adds a node for each definition, and enters it in byRank, where its parents must be by then.
// It reports whether that was within the limits.
func (g *graph) expand(
	f *azkaban.Flow, defs []*azkaban.Definition, byRank []*flow.Node, outer *flow.Node, depth int,
) bool {
	for _, d := range defs {
		if !g.countGraph(f, len(d.Parents)) {
			return false
		}
		node := &flow.Node{
			ID: d.Name, Name: d.Name, Type: d.Type, Pos: d.Pos,
			Index: len(g.nodes), Outer: outer, Embeds: d.Type == azkaban.TypeFlow,
		}
		if outer != nil {
			node.ID = outer.ID + ":" + d.Name
			outer.Inner = append(outer.Inner, node)
		}
		if !g.countID(node) {
			return false
		}
		if d.Condition != nil {
			node.Condition = d.Condition.Text
		}
		node.Parents = slices.Grow(node.Parents, len(d.Parents))
		for _, above := range d.Parents {
			parent := byRank[above.Rank]
			node.Parents = append(node.Parents, parent)
			parent.Children = append(parent.Children, node)
		}
		byRank[d.Rank] = node
		g.nodes = append(g.nodes, node)
		g.definitions = append(g.definitions, d)
		if node.Embeds && !g.expandInner(f, d.Inner, node, depth+1) {
			return false
		}
	}
	return true
}

func (g *graph) expandInner(f *azkaban.Flow, defs []*azkaban.Definition, outer *flow.Node, depth int) bool {
	if g.tooDeep(outer.Pos, depth) {
		return false
	}
	if len(defs) == 0 {
		return true
	}
	if size := defs[len(defs)-1].Rank + 1; size > len(g.byRank[depth]) {
		g.byRank[depth] = slices.Grow(g.byRank[depth][:0], size)[:size]
	}
	return g.expand(f, defs, g.byRank[depth], outer, depth)
}

func parentsOf(d *azkaban.Definition) []*azkaban.Definition { return d.Parents }
