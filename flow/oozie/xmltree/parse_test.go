package xmltree

import (
	"fmt"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/google/go-cmp/cmp"

	"flowrun/flow/diag"
)

func at(line, column int) diag.Pos { return diag.Pos{File: "w.xml", Line: line, Column: column} }

func mustParse(t *testing.T, content string) *Document {
	t.Helper()
	doc, err := Parse("w.xml", content)
	if err != nil {
		t.Fatal(err)
	}
	return doc
}

func TestTree(t *testing.T) {
	root := mustParse(t, "<a xmlns='u' xmlns:p='v' n='表' p:m = \"x\r\n\ty&#10;&lt;\">\r\n"+
		"<p:b/><c> <!-- note -->\r\n x &amp; y<![CDATA[ &amp;\r\n]]>z </c><c xmlns=''/></a>").Root
	want := &Element{
		Name: "a", Space: "u", Pos: at(1, 1),
		Attrs:    []Attr{{"n", "", "表", at(1, 29)}, {"m", "v", "x  y\n<", at(1, 39)}},
		Segments: []TextSegment{{"\n", false, at(2, 14)}},
		Children: []*Element{
			{Name: "b", Space: "v", Pos: at(3, 1)},
			{Name: "c", Space: "u", Pos: at(3, 7), textPos: at(4, 2), Segments: []TextSegment{
				{" \n x & y", false, at(3, 10)}, {" &amp;\n", true, at(4, 20)}, {"z ", false, at(5, 4)},
			}},
			{Name: "c", Pos: at(5, 10)},
		},
	}
	if diff := cmp.Diff(want, root, cmp.AllowUnexported(Element{})); diff != "" {
		t.Error(diff)
	}
	c := root.Child("c")
	if c.Text() != "x & y &amp;\nz" || c.TextPos() != at(4, 2) || root.TextPos() != root.Pos {
		t.Errorf("text %q at %v; the root's at %v", c.Text(), c.TextPos(), root.TextPos())
	}
	if len(root.All("c")) != 2 || root.Value("n") != "表" {
		t.Errorf("All gives %d, Value %q", len(root.All("c")), root.Value("n"))
	}
	none := root.Child("none")
	if none.Child("x") != nil || none.All("x") != nil || none.Value("x")+none.Text() != "" ||
		none.TextPos() != (diag.Pos{}) {
		t.Error("a missing element is not empty")
	}
}

var readable = []struct {
	name, content, text, encoding string
	bom, garbled                  bool
}{
	{name: "version 1.1 is read as 1.0", content: `<?xml version="1.1"?><a>x</a>`, text: "x"},
	{name: "instructions and comments around the root", content: "<?xml-stylesheet x?>\n<a>x</a><!-- & < -->\n",
		text: "x"},
	{name: "a byte order mark", content: "\uFEFF<?xml version='1.0' encoding='utf-8'?><a>x</a>", text: "x", bom: true},
	{name: "UTF-16", content: "\xFF\xFE<\x00a\x00>\x00x\x00<\x00/\x00a\x00>\x00",
		text: "x", encoding: "UTF-16", bom: true},
	{name: "GBK", content: "<?xml version='1.0' encoding='GBK'?><a>\xB1\xED</a>",
		text: "表", encoding: "GBK", garbled: true},
	{name: "GBK in a comment", content: "<?xml version='1.0' encoding='GBK'?><a><!-- \xB1\xED -->x</a>",
		text: "x", encoding: "GBK"},
	{name: "UTF-8 declared as GBK", content: "<?xml version='1.0' encoding='GBK'?><a>表</a>",
		text: "表", encoding: "GBK"},
	{name: "an unknown encoding", content: "<?xml version='1.0' encoding='x'?><a>x</a>", text: "x", encoding: "x"},
	{name: "bad bytes in a comment", content: "<a><!-- \xB1\xED -->x</a>", text: "x"},
	{name: "bad bytes in text", content: "<a>caf\xE9</a>", text: "caf\uFFFD", garbled: true},
}

func TestReadable(t *testing.T) {
	for _, c := range readable {
		t.Run(c.name, func(t *testing.T) {
			doc := mustParse(t, c.content)
			if doc.Root.Text() != c.text || doc.Encoding != c.encoding || doc.BOM != c.bom ||
				(doc.BadEncoding != nil) != c.garbled {
				t.Errorf("text %q, encoding %q, BOM %v, garbled %v",
					doc.Root.Text(), doc.Encoding, doc.BOM, doc.BadEncoding)
			}
		})
	}
}

var illFormed = []struct{ content, place, words string }{
	{"", "1:1", "no XML element"},
	{"<a/>\n<b/>", "2:1", "only one root"},
	{"# note\n<a/>", "1:1", `"# note" is before`},
	{"<a/> x", "1:6", "after the root"},
	{"<a/><![CDATA[]]>", "1:5", "after the root"},
	{"<a/></a>", "1:5", "has no start tag"},
	{"<a>\r\n<b>\r\n</a>", "3:1", "<b>, opened on line 2"},
	{"<a>\n<b/>\n", "2:5", "<a>, opened on line 1"},
	{"<a></a x>", "1:4", "end tag"},
	{"<a x='1' x='2'/>", "1:10", "x twice"},
	{"<a xmlns:p='u' xmlns:q='u' p:x='' q:x=''/>", "1:35", "twice"},
	{"<a><b xmlns:sla='u'/><sla:info/></a>", "1:22", `prefix "sla"`},
	{"<a xmlns:p=''/>", "1:4", "empty"},
	{"<a:b:c/>", "1:2", `"a:b:c" is not a name`},
	{"\n<?xml version='1.0'?><a/>", "2:1", "very first"},
	{"<!-- c --><?xml version='1.0'?><a/>", "1:11", "very first"},
	{"<?xml version='2.0'?><a/>", "1:1", "declaration"},
	{"<?xml version=“1.0”?><a/>", "1:15", "curly quote"},
	{"<a>表?x=1&y=2</a>", "1:9", `bare "&"`},
	{"<a x='a && b'/>", "1:9", `bare "&&"`},
	{"<a>&nbsp;</a>", "1:4", "no entity &nbsp;"},
	{"<a>&#1;</a>", "1:4", "&#1;"},
	{"<a>&#xD800;</a>", "1:4", "&#xD800;"},
	{"<a>1 < 2</a>", "1:6", `bare "<"`},
	{"<a x='1 < 2'/>", "1:9", `bare "<"`},
	{"<a x='1>\n</a>", "1:6", "never closed"},
	{"<a x=1/>", "1:6", "not in quotes"},
	{"<a x/>", "1:4", "has no value"},
	{"<a x='1'y='2'/>", "1:9", "no space"},
	{"<a\n<b/>", "1:1", `no closing ">"`},
	{"<a x=“1”/>", "1:6", "curly quote"},
	{"<a x=\"1”>\n</a>", "1:8", "curly quote"},
	{"<a\u00A0x='1'/>", "1:3", "no-break space"},
	{"<a\xE9/>", "1:3", "not UTF-8"},
	{"<a><!-- sqoop --x --></a>", "1:15", `"--"`},
	{"<a><!-- x\n<!-- y --> --></a>", "2:1", "opened on line 1"},
	{"<a><!-- x</a>", "1:4", "never closed"},
	{"<a><!– x –></a>", "1:4", "neither a comment"},
	{"<a><![CDATA[x</a>", "1:4", "never closed"},
	{"<a>x]]></a>", "1:5", "has no CDATA section to end"},
	{"<a><!-- \x01 --></a>", "1:9", "U+0001"},
	{"<\x00a\x00", "1:2", "UTF-16"},
}

func TestIllFormed(t *testing.T) {
	for _, c := range illFormed {
		_, err := Parse("w.xml", c.content)
		if err == nil {
			t.Errorf("%q is accepted", c.content)
			continue
		}
		place := fmt.Sprintf("%d:%d", err.Pos.Line, err.Pos.Column)
		if place != c.place || !strings.Contains(err.Message, c.words) || err.Kind != IllFormed {
			t.Errorf("%q: got %v, want %s: %s", c.content, err, c.place, c.words)
		}
	}
}

func TestKinds(t *testing.T) {
	nested := func(depth int) string { return strings.Repeat("<a>", depth) + strings.Repeat("</a>", depth) }
	wide := func(elements int) string { return "<a>" + strings.Repeat("<b/>", elements-1) + "</a>" }
	mustParse(t, nested(MaxDepth))
	mustParse(t, wide(MaxElements))
	for content, want := range map[string]ErrorKind{
		`<!DOCTYPE a [<!ENTITY e "x">]><a>&e;</a>`: Doctype,
		nested(MaxDepth + 1):                       TooLarge,
		wide(MaxElements + 1):                      TooLarge,
	} {
		if _, err := Parse("w.xml", content); err == nil || err.Kind != want {
			t.Errorf("%.40q: got %v, want kind %d", content, err, want)
		}
	}
}

func FuzzParse(f *testing.F) {
	for _, c := range readable {
		f.Add(c.content)
	}
	for _, c := range illFormed {
		f.Add(c.content)
	}
	f.Fuzz(func(t *testing.T, content string) {
		doc, err := Parse("w.xml", content)
		if err != nil {
			if err.Help == "" || err.Pos.Line < 1 || diag.ComparePos(err.Pos, diag.Advance(at(1, 1), err.Text)) > 0 {
				t.Fatalf("no help or no place: %+v", *err)
			}
			return
		}
		if !utf8.ValidString(doc.Text) {
			t.Fatal("the text is not UTF-8")
		}
		lines := strings.Split(lineFeeds(doc.Text), "\n")
		for _, e := range append(doc.Root.Children, doc.Root) {
			if e.Name == "" || []rune(lines[e.Pos.Line-1])[e.Pos.Column-1] != '<' {
				t.Fatalf("<%s> is not at %v", e.Name, e.Pos)
			}
		}
	})
}
