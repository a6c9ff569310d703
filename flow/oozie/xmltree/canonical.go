package xmltree

import (
	"slices"
	"strconv"
	"strings"
)

// Canonical writes an element without comments, layout or namespaces, and with its attributes sorted.
func (e *Element) Canonical() string {
	var attrs []string
	for _, attr := range e.Attrs {
		attrs = append(attrs, " "+attr.Name+"="+strconv.Quote(attr.Value))
	}
	slices.Sort(attrs)
	var content strings.Builder
	content.WriteString(strings.NewReplacer("&", "&amp;", "<", "&lt;").Replace(e.Text()))
	for _, child := range e.Children {
		content.WriteString(child.Canonical())
	}
	start := "<" + e.Name + strings.Join(attrs, "")
	if content.Len() == 0 {
		return start + "/>"
	}
	return start + ">" + content.String() + "</" + e.Name + ">"
}
