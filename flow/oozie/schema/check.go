// Package schema checks Oozie definitions as the server's XML schemas do: which elements and attributes
// each version allows, in what order and how often. It finds every mistake in one pass, and each only once.
package schema

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"flowrun/flow/diag"
	"flowrun/flow/oozie/xmltree"
	"flowrun/internal/phrase"
)

// maxProblems is the number of problems after which no further element is looked into.
const maxProblems = 1000

// finding is a recorded problem. Unlike diag.Problem it is not an error, so a caller may drop it.
type finding diag.Problem

func (f *finding) help(format string, args ...any) *finding {
	f.Help = fmt.Sprintf(format, args...)
	return f
}

type checker struct {
	problems []*finding
	// badNodes holds the problem of each bad node name, which its transitions repeat.
	badNodes map[string]*finding
	// tooNew holds the features reported as needing a later schema. Each is reported once, since one change of
	// the root's namespace fixes every use.
	tooNew []string
}

// node is an element that is being checked.
type node struct {
	*xmltree.Element
	dialect dialect
	model   *model
	parent  *node
	// nestedTooDeep names the children that were written a level too deep, so that they are not also called missing.
	nestedTooDeep map[string]bool
}

// Check returns what the schemas refuse in a workflow, coordinator, bundle or file of datasets, in the file's order.
func Check(root *xmltree.Element) []diag.Problem {
	if root == nil {
		return nil
	}
	c := &checker{}
	c.root(root)
	var problems []diag.Problem
	for _, p := range c.problems {
		problems = append(problems, diag.Problem(*p))
	}
	slices.SortStableFunc(problems, func(a, b diag.Problem) int { return diag.ComparePos(a.Pos, b.Pos) })
	return problems
}

func (c *checker) report(pos diag.Pos, format string, args ...any) *finding {
	p := &finding{Pos: pos, Message: fmt.Sprintf(format, args...)}
	c.problems = append(c.problems, p)
	return p
}

// element checks e against the model or value type of a name.
func (c *checker) element(e *xmltree.Element, kind string, d dialect, parent *node) {
	if len(c.problems) >= maxProblems {
		return
	}
	n := &node{Element: e, dialect: d, model: cmp.Or(d.models[kind], &model{text: true}), parent: parent}
	c.attributes(n)
	if n.model.text {
		c.textOnly(n, kind)
		return
	}
	c.strayText(n)
	c.children(n)
}

func (c *checker) textOnly(n *node, kind string) {
	if len(n.Children) == 0 {
		c.value(tag(n.Name), n.Text(), kind, n.TextPos())
		return
	}
	child := n.Children[0]
	c.report(child.Pos, "%s can contain only text, not %s", tag(n.Name), tag(child.Name)).
		help(`move the element out; if it is meant as text, write &lt; for "<"`)
	for _, child := range n.Children {
		n.parent.markNestedTooDeep(child.Name)
	}
}

func (c *checker) strayText(n *node) {
	var all strings.Builder
	var pos diag.Pos
	for _, segment := range n.Segments {
		all.WriteString(segment.Text)
		if pos.Line == 0 {
			pos = segment.Pos
		}
	}
	text := strings.Trim(all.String(), " \t\r\n")
	empty := len(n.model.names(n.dialect.version)) == 0
	switch {
	case text != "":
		line, _, _ := strings.Cut(text, "\n")
		p := c.report(n.TextPos(), "%s cannot contain the text %q", tag(n.Name), phrase.Shorten(line, 40)).
			help("delete it, or make it a comment with <!-- and -->")
		if odd, ok := diag.FindLookalike(text); ok && odd.Offset == 0 {
			p.help("that is %s, which is common in text pasted from a web page; delete it", odd.Name)
		} else if !empty {
			p.Help = "put it inside the element that it belongs to, " + p.Help
		}
	case empty && all.Len() > 0 && len(n.Children) == 0:
		c.report(pos, "%s must be empty, without even a space or a line break", tag(n.Name)).
			help(`end the tag with "/>" and delete </%s>`, n.Name)
	}
}

func (n *node) markNestedTooDeep(name string) {
	if n.nestedTooDeep == nil {
		n.nestedTooDeep = map[string]bool{}
	}
	n.nestedTooDeep[name] = true
}

// label names the element for a message, with the name that the user gave it.
func (n *node) label() string {
	if name := n.Value("name"); name != "" && n.parent != nil {
		return tag(n.Name) + ` "` + short(name) + `"`
	}
	return tag(n.Name)
}

// wrongVersion reports something that only other versions have.
func (c *checker) wrongVersion(pos diag.Pos, what string, t term, d dialect) {
	if d.version < t.from {
		if !d.isExtension() {
			key := d.namespace() + " " + what
			if slices.Contains(c.tooNew, key) {
				return
			}
			c.tooNew = append(c.tooNew, key)
		}
		later := " or later"
		if t.before != "" || t.from == d.versions[len(d.versions)-1] {
			later = ""
		}
		c.report(pos, "%s needs %s%s, and this is %s", what, d.at(t.from).title(), later, d.version).
			help("%s, or stop using it", d.switchTo(t.from))
		return
	}
	last := d.versions[slices.Index(d.versions, t.before)-1]
	c.report(pos, "%s was dropped in %s", what, d.at(t.before).title()).help("stop using it, or %s", d.switchTo(last))
}

func short(text string) string { return phrase.Shorten(text, 60) }

func tag(name string) string { return "<" + short(name) + ">" }

func tags(names []string, conjunction string) string {
	return "<" + strings.Join(names, "> "+conjunction+" <") + ">"
}
