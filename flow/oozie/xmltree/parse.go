package xmltree

import (
	"encoding/xml"
	"fmt"
	"strings"
	"unicode/utf8"

	"flowrun/flow/diag"
	"flowrun/internal/phrase"
)

type parser struct {
	doc  *Document
	file string
	text string
	// isGarbled matches the characters that the server cannot read. It is nil for a file in UTF-8.
	isGarbled func(rune) bool

	open     []openElement
	elements int
	// namespaces holds the bindings of each prefix, innermost last.
	namespaces map[string][]string
	// segment is the text since the last tag, which began at segmentPos.
	segment    strings.Builder
	segmentPos diag.Pos

	// lastPos is the place of the offset lastOffset. Counting on from there keeps the time linear.
	lastPos    diag.Pos
	lastOffset int
}

type openElement struct {
	*Element
	// tag is the name as written, with its prefix.
	tag      string
	declared []string
}

// Parse reads a file's bytes. It stops at the first mistake, since what follows one has no sure meaning.
func Parse(file, content string) (*Document, *Error) {
	doc, recoded := decode(content)
	p := &parser{doc: doc, file: file, text: replaceInvalidUTF8(doc.Text)}
	p.namespaces = map[string][]string{"xml": {xmlNamespace}}
	switch {
	case recoded:
		p.isGarbled = func(r rune) bool { return r >= utf8.RuneSelf }
	case p.text != doc.Text:
		p.isGarbled = func(r rune) bool { return r == utf8.RuneError }
	}
	doc.Text = p.text
	if err := p.document(); err != nil {
		return nil, err
	}
	return doc, nil
}

func (p *parser) document() *Error {
	// The decoder starts after the declaration, since it checks little of that and refuses version 1.1.
	// We read 1.1 as 1.0.
	base := len(declaration().FindString(p.text))
	if err := p.checkCharacters(); err != nil {
		return err
	}
	// encoding/xml expands entities and loses their positions, so we give it "~" in place of "&"
	// and expand them ourselves in resolve.
	decoder := xml.NewDecoder(strings.NewReader(strings.ReplaceAll(p.text[base:], "&", "~")))
	for start := base; start < len(p.text); {
		if err := p.checkMarkup(start); err != nil {
			return err
		}
		token, err := decoder.RawToken()
		end := base + int(decoder.InputOffset())
		if err != nil {
			return p.explain(start, end)
		}
		if _, comment := token.(xml.Comment); !comment {
			p.noteGarbled(start, end)
		}
		if err := p.handleToken(token, start, end); err != nil {
			return err
		}
		if _, opens := token.(xml.StartElement); opens && p.text[end-2] == '/' {
			// The decoder makes up an end tag, which cannot fail.
			_, _ = decoder.RawToken()
			p.pop()
		}
		start = end
	}
	return p.finish()
}

// checkMarkup refuses a DOCTYPE or a stray declaration before the decoder reads any of it.
func (p *parser) checkMarkup(start int) *Error {
	rest := p.text[start:]
	switch {
	case strings.HasPrefix(rest, "<!DOCTYPE"):
		err := p.fail(start, "a DOCTYPE is not allowed").
			help("delete it, and write out the text of any entity that it defines")
		err.Kind = Doctype
		return err
	case strings.HasPrefix(rest, "<!") && !strings.HasPrefix(rest, "<!--") && !strings.HasPrefix(rest, cdataStart):
		return p.fail(start, `"<!" starts neither a comment nor a CDATA section`).
			help("write <!-- a comment --> with two plain hyphens, or <![CDATA[ text ]]>")
	case strings.HasPrefix(rest, "<?") && declarationStart().MatchString(rest[:min(len(rest), len("<?xml "))]):
		return p.badDeclaration(start)
	}
	return nil
}

func (p *parser) handleToken(token xml.Token, start, end int) *Error {
	switch token.(type) {
	case xml.StartElement:
		return p.push(start)
	case xml.EndElement:
		return p.endTag(start)
	case xml.CharData:
		return p.characters(start, end)
	}
	return nil
}

func (p *parser) push(start int) *Error {
	p.endSegment()
	element := &Element{Pos: p.pos(start)}
	tag, err := p.startTag(start)
	if err != nil {
		return err
	}
	p.elements++
	switch {
	case len(p.open) == MaxDepth:
		return p.limitError(start, "elements are nested more than %d deep, which is the limit", MaxDepth)
	case p.elements > MaxElements:
		return p.limitError(start, "the file has more than %d elements, which is the limit", MaxElements)
	case len(p.open) > 0:
		parent := p.open[len(p.open)-1]
		parent.Children = append(parent.Children, element)
	case p.doc.Root != nil:
		const message = "<%s> comes after the end of <%s>, but a file has only one root element"
		return p.fail(start, message, short(tag.name), short(p.doc.Root.Name)).
			help("move it inside the root element, or to a file of its own")
	default:
		p.doc.Root = element
	}
	p.open = append(p.open, openElement{Element: element, tag: tag.name})
	return p.bind(&p.open[len(p.open)-1], tag)
}

func (p *parser) endTag(start int) *Error {
	name := p.nameAt(start + len("</"))
	if len(p.open) == 0 {
		return p.fail(start, "</%s> has no start tag", short(name)).help("delete it, or add its start tag")
	}
	if p.open[len(p.open)-1].tag != name {
		return p.mismatch(start, name)
	}
	p.pop()
	return nil
}

func (p *parser) pop() {
	p.endSegment()
	last := len(p.open) - 1
	for _, prefix := range p.open[last].declared {
		p.namespaces[prefix] = p.namespaces[prefix][:len(p.namespaces[prefix])-1]
	}
	p.open = p.open[:last]
}

func (p *parser) finish() *Error {
	if len(p.open) > 0 {
		last := p.open[len(p.open)-1]
		end := len(strings.TrimRight(p.text, blanks))
		return p.fail(end, "the file ends before <%s>, opened on line %d, is closed", short(last.tag), last.Pos.Line).
			help("add </%s>", short(last.tag))
	}
	if p.doc.Root == nil {
		return p.fail(0, "the file contains no XML element").
			help("write the definition in it; if it is already there, check that it is not inside a comment")
	}
	return nil
}

func (p *parser) pos(offset int) diag.Pos {
	if p.lastOffset == 0 || offset < p.lastOffset {
		p.lastPos, p.lastOffset = diag.Pos{File: p.file, Line: 1, Column: 1}, 0
	}
	p.lastPos, p.lastOffset = diag.Advance(p.lastPos, p.text[p.lastOffset:offset]), offset
	return p.lastPos
}

func (p *parser) fail(offset int, format string, args ...any) *Error {
	return &Error{Problem: *diag.Problemf(p.pos(offset), format, args...), Text: p.text}
}

func (p *parser) limitError(offset int, format string, limit int) *Error {
	err := p.fail(offset, format, limit).help("split the definition into smaller ones")
	err.Kind = TooLarge
	return err
}

func (e *Error) help(format string, args ...any) *Error {
	e.Help = fmt.Sprintf(format, args...)
	return e
}

func short(text string) string { return phrase.Shorten(text, 40) }
