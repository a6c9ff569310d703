package schema

import (
	"slices"
	"strings"

	"flowrun/flow/oozie/xmltree"
	"flowrun/internal/phrase"
)

func (c *checker) root(e *xmltree.Element) {
	roots := []string{"workflow-app", "coordinator-app", "bundle-app", "datasets"}
	switch {
	case e.Name == "datasets":
		c.schemaRoot(e, e.Name, familyOf("coordinator-app"), nil)
	case slices.Contains(roots, e.Name):
		c.schemaRoot(e, e.Name, familyOf(e.Name), nil)
	default:
		c.report(e.Pos, "%s cannot be the root of a definition%s", tag(e.Name), phrase.DidYouMean(e.Name, roots)).
			help("the root is %s", tags(roots, "or"))
	}
}

// schemaRoot checks an element that has to declare a namespace of the family f.
// If it does not, its content is checked against the version that fits it best.
func (c *checker) schemaRoot(e *xmltree.Element, kind string, f *family, parent *node) {
	d, known := dialectOf(e.Space)
	if known && d.family == f {
		c.element(e, kind, d, parent)
		return
	}
	best := bestVersion(e, kind, f, parent)
	var p *finding
	switch {
	case e.Space == "":
		p = c.report(e.Pos, "%s has no namespace", tag(e.Name))
	case parent != nil && e.Space == parent.Space:
		p = c.report(e.Pos, "%s needs a namespace of its own", tag(e.Name))
	case d.family == f:
		written := d.at(short(d.version))
		p = c.report(e.Pos, "the server has no %s; it has %s", written.title(), strings.Join(f.versions, ", "))
	default:
		p = c.report(e.Pos, "%q is not a namespace of %s", short(e.Space), tag(e.Name))
	}
	p.help(`write xmlns="%s" on it`, best.namespace())
	if f.root == slaElement {
		p.help(`write <sla:info>, with xmlns:sla="%s" on the root element`, best.namespace())
	}
	c.element(e, kind, best, parent)
}

// bestVersion returns the latest of the versions that find the fewest problems in an element.
func bestVersion(e *xmltree.Element, kind string, f *family, parent *node) dialect {
	var best dialect
	fewest := many
	for _, version := range slices.Backward(f.versions) {
		trial := &checker{}
		trial.element(e, kind, dialect{f, version}, parent)
		if len(trial.problems) < fewest {
			best, fewest = dialect{f, version}, len(trial.problems)
		}
	}
	return best
}

// action checks an action that is not one of the workflow's own elements.
func (c *checker) action(e *xmltree.Element, parent *node) {
	d, known := dialectOf(e.Space)
	own := parent.model.has(e.Name, parent.dialect.version)
	switch f := familyOf(e.Name); {
	case known && d.family == parent.dialect.family && d != parent.dialect && usableAcrossVersions(e.Name, d.version):
		c.element(e, e.Name, d, parent)
	case f != nil && f.isExtension():
		c.schemaRoot(e, e.Name, f, parent)
	case own:
		c.report(e.Pos, "%s is part of the workflow schema, not of %q", tag(e.Name), short(e.Space)).
			help("delete its xmlns")
		t, _ := parent.model.find(e.Name, parent.dialect.version)
		c.element(e, t.model(), parent.dialect, parent)
	case known && d.isExtension():
		c.report(e.Pos, "%s has no element %s; its action is %s", d.title(), tag(e.Name), tag(d.root)).
			help("rename it, or change its xmlns")
	default:
		all := append(builtIn(), extensionNames()...)
		c.report(e.Pos, "the server has no action %s%s", tag(e.Name), phrase.DidYouMean(e.Name, all)).
			help("its actions are %s", strings.Join(all, ", "))
	}
}

func builtIn() []string { return []string{"map-reduce", "pig", "sub-workflow", "fs", "java"} }

// usableAcrossVersions reports whether a workflow of one version may borrow this action from another.
func usableAcrossVersions(name, version string) bool {
	return slices.Contains(builtIn(), name) || name == "ssh" && version == "0.1"
}

func (c *checker) sla(e *xmltree.Element, parent *node) {
	f, outer := familyOf(slaElement), parent.dialect
	if second := (dialect{f, "0.2"}); e.Space == second.namespace() && outer.version < outer.sla02From {
		c.wrongVersion(e.Pos, "SLA 0.2", term{from: outer.sla02From}, outer)
	}
	c.schemaRoot(e, slaElement, f, parent)
}

// sameNamespace reports whether a child is in the element's namespace, or in the one that the element should have had.
func (n *node) sameNamespace(child *xmltree.Element) bool {
	return child.Space == n.Space || child.Space == n.dialect.namespace()
}

func (c *checker) wrongNamespace(child *xmltree.Element, n *node) {
	want := n.dialect.namespace()
	p := c.report(child.Pos, "%s is not in the namespace of %s, %q", tag(child.Name), tag(n.Name), want)
	if n.parent != nil && child.Space == n.parent.Space {
		p.help("give every element inside %s the same prefix as that element", tag(n.Name))
	} else {
		p.help("delete its xmlns or its prefix")
	}
}
