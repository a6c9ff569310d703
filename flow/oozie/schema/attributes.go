package schema

import (
	"slices"
	"strconv"
	"strings"

	"flowrun/flow/diag"
	"flowrun/flow/oozie/xmltree"
	"flowrun/internal/lazyregexp"
	"flowrun/internal/phrase"
)

func (c *checker) attributes(n *node) {
	version := n.dialect.version
	allowed := names(n.model.attrs, version)
	absent := slices.DeleteFunc(slices.Clone(allowed), func(name string) bool {
		return slices.ContainsFunc(n.Attrs, func(a xmltree.Attr) bool { return a.Name == name })
	})
	for _, attr := range n.Attrs {
		t, found := n.model.attr(attr.Name, version)
		switch {
		case isSchemaHint(attr) || len(c.problems) >= maxProblems:
		case !found:
			suggestion := phrase.DidYouMean(attr.Name, absent)
			p := c.report(attr.Pos, "%s has no attribute %q%s", tag(n.Name), short(attr.Name), suggestion)
			p.Help = attributeHelp(n, attr.Name, allowed)
			meant := phrase.Closest(attr.Name, absent)
			if meant == "" && len(absent) == 1 {
				meant = absent[0]
			}
			absent = slices.DeleteFunc(absent, func(name string) bool { return name == meant })
		case attr.Space != "":
			c.report(attr.Pos, "the attribute %s cannot have a prefix", attr.Name).help(`write %s="..."`, attr.Name)
		case !t.in(version):
			c.wrongVersion(attr.Pos, attr.Name, t, n.dialect)
		default:
			c.value(attr.Name, attr.Value, t.kind, attr.Pos)
		}
	}
	for _, name := range absent {
		if t, _ := n.model.attr(name, version); t.count == "" {
			c.report(n.Pos, "%s needs the attribute %q", n.label(), name).help(`add %s="..."`, name)
		}
	}
}

func (m *model) attr(name, version string) (found term, ok bool) {
	for _, t := range m.attrs {
		if t.name == name && (!ok || t.in(version)) {
			found, ok = t, true
		}
	}
	return found, ok
}

// isSchemaHint reports whether an attribute is one that editors add, and that any element may have.
func isSchemaHint(attr xmltree.Attr) bool {
	return attr.Space == "http://www.w3.org/2001/XMLSchema-instance" &&
		(attr.Name == "schemaLocation" || attr.Name == "noNamespaceSchemaLocation")
}

func attributeHelp(n *node, name string, allowed []string) string {
	if n.model.has(name, n.dialect.version) {
		return "write it as an element, " + tag(name)
	}
	if n.parent != nil {
		if _, ok := n.parent.model.attr(name, n.parent.dialect.version); ok && len(allowed) == 0 {
			return "it belongs on " + tag(n.parent.Name)
		}
	}
	if len(allowed) == 0 {
		return "delete it"
	}
	return "it takes " + strings.Join(allowed, ", ")
}

var identifier = lazyregexp.New(`^[A-Za-z_][-\w]*$`)

func isLabel(text string) bool { return identifier().MatchString(text) && text[0] != '_' }

// value checks text against a value type. Any other kind is free text.
func (c *checker) value(what, text, kind string, pos diag.Pos) {
	trimmed := strings.Trim(text, " \t\r\n")
	within := func(least, most int64) bool {
		number, err := strconv.ParseInt(trimmed, 10, 64)
		return err == nil && number >= least && number <= most
	}
	var want string
	switch {
	case kind == "node" && !identifier().MatchString(text):
		c.badNode(what, text, pos)
	case kind == "label" && !isLabel(text):
		c.report(pos, "%q is not allowed as a name", short(text)).Help = nameHelp(text, "a letter")
	case kind == "boolean" && !slices.Contains([]string{"true", "false", "1", "0"}, trimmed):
		want = "true or false"
	case kind == "short" && !within(-1<<15, 1<<15-1):
		want = "a whole number up to 32767"
	case kind == "count" && !within(0, 1<<32-1):
		want = "a whole number from 0 to 4294967295"
	}
	if want != "" {
		p := c.report(pos, "%s must be %s, not %q", what, want, short(text)).
			help("write the value alone, with no unit or quotes")
		if strings.Contains(text, "${") {
			p.Help = noVariables
		}
	}
}

const noVariables = "write the value out: the server checks it before it replaces any variable"

// badNode reports a name once, at the node itself if there is one.
func (c *checker) badNode(attr, name string, pos diag.Pos) {
	if known := c.badNodes[name]; known != nil {
		if attr == "name" {
			known.Pos = pos
		}
		return
	}
	if c.badNodes == nil {
		c.badNodes = map[string]*finding{}
	}
	c.badNodes[name] = c.report(pos, "%q is not allowed as a node's name", short(name)).
		help("%s; change it wherever it is used", nameHelp(name, "a letter or _"))
}

func nameHelp(name, first string) string {
	if strings.Contains(name, "${") {
		return noVariables
	}
	if odd, ok := diag.FindLookalike(name); ok {
		return "it holds " + odd.Name + ", which is common in text pasted from a web page"
	}
	return "use only the letters A to Z, digits, - and _, and start with " + first
}
