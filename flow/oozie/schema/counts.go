package schema

import (
	"slices"
	"strings"
)

// counts checks how often each slot is filled. What is missing is added to the finding of an unknown child,
// if there is one, since that was probably written in its place.
func (c *checker) counts(n *node, children []matchedChild, unknownChild *finding) {
	filled := make([][]*matchedChild, len(n.model.slots))
	for i := range children {
		filled[children[i].slot] = append(filled[children[i].slot], &children[i])
	}
	nestedTooDeep := func(t term) bool { return n.nestedTooDeep[t.name] }
	var missing []slot
	for i, s := range n.model.slots {
		if required := s.terms[0].requires; required != "" && n.Child(required) == nil {
			if len(filled[i]) > 0 && len(filled[i-1]) > 0 && !filled[i-1][0].reported {
				c.report(filled[i][0].Pos, "%s needs a %s before it", tag(s.terms[0].name), tag(required)).
					help("give either a range, with both, or single instances")
			}
			continue
		}
		switch {
		case s.mixed:
		case len(filled[i]) > 0:
			c.slot(n, filled[i])
		case s.required(n.dialect.version) && !slices.ContainsFunc(s.terms, nestedTooDeep):
			missing = append(missing, s)
		}
	}
	c.missing(n, missing, unknownChild)
}

// slot checks the children that share a slot, and marks them as reported if there are too many.
func (c *checker) slot(n *node, all []*matchedChild) {
	children := slices.DeleteFunc(slices.Clone(all), func(child *matchedChild) bool { return child.reported })
	if len(children) == 0 {
		return
	}
	first, d := children[0], n.dialect
	_, least, most := first.term.bounds(d.version)
	other := slices.IndexFunc(children, func(child *matchedChild) bool { return child.Name != first.Name })
	switch {
	case other >= 0:
		second := children[other]
		c.report(second.Pos, "%s cannot have both %s and %s", n.label(), tag(first.Name), tag(second.Name)).
			help("keep one of them")
	case len(children) > most && first.term.count == "*":
		c.wrongVersion(children[most].Pos, "a second "+tag(first.Name), term{from: first.term.countFrom}, d)
	case len(children) > most:
		c.report(children[most].Pos,
			"%s can have only one %s, and has one on line %d", n.label(), tag(first.Name), first.Pos.Line).
			help("merge them, or delete one")
	case len(all) < least:
		c.report(n.Pos, "%s needs at least %d %s elements", n.label(), least, tag(first.Name)).
			help("add another, or remove the %s", tag(n.Name))
		return
	default:
		return
	}
	for _, child := range children {
		child.reported = true
	}
}

func (c *checker) missing(n *node, slots []slot, unknownChild *finding) {
	d := n.dialect
	var wanted, cluster []string
	var clusterFrom string
	for _, s := range slots {
		switch all, first := names(s.terms, d.version), s.terms[0]; {
		case slices.Contains(all, anyAction):
			wanted = append(wanted, "an action such as <shell> or <java>")
		case first.countFrom != "" && unknownChild == nil && (first.name == "job-tracker" || first.name == "name-node"):
			cluster, clusterFrom = append(cluster, first.name), first.countFrom
		default:
			wanted = append(wanted, tags(all, "or"))
		}
	}
	if len(cluster) > 0 {
		even := " even when <global> has one"
		if !d.isExtension() {
			even = " in each " + tag(n.Name)
		}
		c.report(n.Pos, "%s needs its own %s%s", d.title(), tags(cluster, "and"), even).
			help("add what is missing at the start of %s, or %s", tag(n.Name), d.switchTo(clusterFrom))
	}
	switch list := strings.Join(wanted, " and "); {
	case list == "":
	case unknownChild != nil:
		unknownChild.Message += ", and lacks " + list
	case len(n.model.slots) == 1:
		c.report(n.Pos, "%s needs %s", n.label(), list).help("add it, or delete the empty %s", tag(n.Name))
	default:
		c.report(n.Pos, "%s needs %s", n.label(), list).help("it takes, in this order: %s", n.model.order(d.version))
	}
}
