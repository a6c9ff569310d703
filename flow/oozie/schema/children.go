package schema

import (
	"cmp"
	"maps"
	"slices"

	"flowrun/flow/oozie/xmltree"
	"flowrun/internal/phrase"
)

// matchedChild is a child with the term that it stands for.
type matchedChild struct {
	*xmltree.Element
	term term
	slot int
	// reported marks a child that already has a finding. It still fills its slot, but is not checked further.
	reported bool
}

func (t term) model() string { return cmp.Or(t.kind, t.name) }

func (c *checker) children(n *node) {
	var known []matchedChild
	var unknownChild *finding
	namespaceReported := false
	for _, e := range n.Children {
		if len(c.problems) >= maxProblems {
			return
		}
		child := n.match(e)
		switch {
		case child.slot < 0:
			var p *finding
			child, p = c.unknown(e, n)
			if child.slot < 0 {
				unknownChild = cmp.Or(unknownChild, p)
				continue
			}
		case !child.term.in(n.dialect.version):
			c.wrongVersion(e.Pos, tag(e.Name), child.term, n.dialect)
			child.reported = true
		case child.term.name == anyAction:
			c.action(e, n)
		case child.term.name == slaElement:
			c.sla(e, n)
		default:
			if !n.sameNamespace(e) && !namespaceReported {
				namespaceReported = true
				c.wrongNamespace(e, n)
			}
			c.element(e, child.term.model(), n.dialect, n)
		}
		known = append(known, child)
	}
	c.counts(n, known, unknownChild)
	c.order(n, slices.DeleteFunc(known, func(child matchedChild) bool { return child.reported }))
}

// match finds the term of a child. Its slot is -1 if there is none.
func (n *node) match(e *xmltree.Element) matchedChild {
	version := n.dialect.version
	t, index := n.model.find(e.Name, version)
	if e.Name == anyAction {
		index = -1
	}
	wildcard, actionSlot := n.model.find(anyAction, version)
	if actionSlot >= 0 && (index < 0 || index == actionSlot) {
		f := familyOf(e.Name)
		if !n.sameNamespace(e) || f != nil && f.isExtension() && !n.model.has(e.Name, version) {
			t, index = wildcard, actionSlot
		}
	}
	return matchedChild{Element: e, term: t, slot: index}
}

// unknown reports a child that no version has. If it is a typo for a known child, it takes that one's slot.
func (c *checker) unknown(e *xmltree.Element, n *node) (matchedChild, *finding) {
	version := n.dialect.version
	candidates := n.model.names(version)
	if n.model.has(anyAction, version) {
		candidates = append(candidates, extensionNames()...)
	}
	p := c.report(e.Pos, "%s cannot contain %s%s", tag(n.Name), tag(e.Name), phrase.DidYouMean(e.Name, candidates))
	p.Help = "it must be empty"
	if len(candidates) > 0 {
		p.Help = "it takes, in this order: " + n.model.order(version)
	}
	if meant := phrase.Closest(e.Name, candidates); meant != "" {
		child := n.match(&xmltree.Element{Name: meant, Space: n.Space})
		child.reported = true
		return child, p
	}
	if up := n.parent; up != nil && up.model.has(e.Name, up.dialect.version) {
		up.markNestedTooDeep(e.Name)
		p.help("it belongs in %s, so close %s before it", tag(up.Name), tag(n.Name))
	} else if home := n.childThatAllows(e.Name); home != "" {
		p.help("it belongs inside %s", tag(home))
	}
	return matchedChild{slot: -1}, p
}

// childThatAllows returns the only child of the element that can hold a name, or "".
func (n *node) childThatAllows(name string) string {
	homes := map[string]bool{}
	for _, s := range n.model.slots {
		for _, t := range s.terms {
			if m := n.dialect.models[t.model()]; m != nil && t.in(n.dialect.version) && m.has(name, n.dialect.version) {
				homes[t.name] = true
			}
		}
	}
	if len(homes) != 1 || n.model.has(anyAction, n.dialect.version) {
		return ""
	}
	return slices.Collect(maps.Keys(homes))[0]
}
