package xmltree

import (
	"slices"
	"strings"
	"unicode/utf8"

	"flowrun/flow/diag"
)

const (
	ifText  = `if the "<" is part of the text, write &lt;`
	orCDATA = "or put the whole text inside <![CDATA[ ... ]]>"
)

// explain says why the decoder refused the token that starts at an offset, having read up to stop.
func (p *parser) explain(start, stop int) *Error {
	rest := p.text[start:]
	switch {
	case strings.HasPrefix(rest, "<!--"):
		return p.badComment(start)
	case strings.HasPrefix(rest, cdataStart):
		return p.fail(start, "this CDATA section is never closed").help("end it with ]]>")
	case strings.HasPrefix(rest, "<?"):
		return p.fail(start, `"<?" must be followed by a name and closed by "?>"`).
			help("if this is the XML declaration, %s", writeDeclaration)
	case strings.HasPrefix(rest, "</"):
		name := p.nameAt(start + len("</"))
		if at := p.skipBlanks(start + len("</") + len(name)); name == "" || !strings.HasPrefix(p.text[at:], ">") {
			return p.preferCharError(at, p.fail(start, `the end tag </%s must be a name followed by ">"`, short(name)).
				help("write it as </name>, with nothing else inside"))
		}
		return p.badName(start, name)
	case strings.HasPrefix(rest, "<"):
		if _, err := p.startTag(start); err != nil {
			return err
		}
		// The tag has the right shape, so the decoder stopped at the end of a name.
		at := len(strings.TrimRightFunc(p.text[:stop], isNameChar))
		return p.badName(at, p.text[at:stop])
	}
	if err := p.characters(start, stop); err != nil {
		return err
	}
	return p.fail(max(start, stop-len(cdataEnd)), `"]]>" has no CDATA section to end`).
		help("open the section with <![CDATA[, or write ]]&gt;")
}

const writeDeclaration = `write <?xml version="1.0" encoding="UTF-8"?>`

func (p *parser) badDeclaration(start int) *Error {
	if start > 0 {
		return p.fail(start, "the XML declaration must be the very first thing in the file").
			help("delete the declaration, or move it up: not even whitespace or a comment may come before it")
	}
	err := p.fail(start, "the XML declaration is not well formed").help(writeDeclaration)
	written, _, _ := strings.Cut(p.text, ">")
	if odd, ok := diag.FindLookalike(written); ok {
		return p.preferCharError(odd.Offset, err)
	}
	return err
}

func (p *parser) badComment(start int) *Error {
	body := start + len("<!--")
	i := strings.Index(p.text[body:], "--")
	switch {
	case i < 0 || !strings.Contains(p.text[body:], "-->"):
		return p.fail(start, "this comment is never closed").help("end it with -->")
	case strings.HasSuffix(p.text[:body+i], "<!"):
		inner := body + i - len("<!")
		return p.fail(inner, "a comment cannot start inside the comment opened on line %d", p.pos(start).Line).
			help("close the first comment with --> before this one")
	}
	return p.fail(body+i, `a comment cannot contain "--"`).help(`write "- -", or take that text out of the comment`)
}

func (p *parser) badName(at int, name string) *Error {
	return p.fail(at, "%q is not a name that XML allows", short(name)).
		help("use letters, digits, - and _, with at most one colon after a prefix")
}

func (p *parser) bareAmpersand(at int) *Error {
	if strings.HasPrefix(p.text[at:], "&&") {
		return p.fail(at, `XML does not allow a bare "&&"`).help(`write &amp;&amp;, or "and" in an expression`)
	}
	return p.fail(at, `XML does not allow a bare "&"`).help("write &amp;, in a URL too")
}

func (p *parser) bareLess(at int) *Error {
	err := p.fail(at, `XML does not allow a bare "<"`).
		help(`write &lt; ("lt" in an expression), %s; in a tag, the name follows "<" directly`, orCDATA)
	if r, _ := utf8.DecodeRuneInString(p.text[at+1:]); r == utf8.RuneError {
		return p.preferCharError(at+1, err)
	}
	return err
}

// unclosedValue explains a value that has no closing quote before the "<" or the end of the file at stop.
func (p *parser) unclosedValue(name string, start, stop int) *Error {
	value := p.text[start:stop]
	if stop < len(p.text) && !strings.HasSuffix(strings.TrimRight(value, blanks), ">") {
		return p.fail(stop, `the value of %s cannot contain a bare "<"`, short(name)).
			help(`write &lt; ("lt" in an expression), or close the value's quote before it`)
	}
	err := p.fail(start-1, "the quote that opens the value of %s is never closed", short(name)).
		help("end the value with %s", p.text[start-1:start])
	if i := strings.IndexAny(value, diag.CurlyQuotes); i >= 0 {
		return p.preferCharError(start+i, err)
	}
	return err
}

func (p *parser) mismatch(start int, name string) *Error {
	last := p.open[len(p.open)-1]
	err := p.fail(start, "</%s> does not match <%s>, opened on line %d", short(name), short(last.tag), last.Pos.Line)
	if slices.ContainsFunc(p.open, func(e openElement) bool { return e.tag == name }) {
		return err.help(`close <%s> first, with </%[1]s> or by ending its tag with "/>"`, short(last.tag))
	}
	return err.help("write </%s>, or add the missing <%s>", short(last.tag), short(name))
}

func (p *parser) outsideRoot(start, end int) *Error {
	side := "before"
	if p.doc.Root != nil {
		side = "after"
	}
	line, _, _ := strings.Cut(lineFeeds(p.text[start:end]), "\n")
	return p.preferCharError(start, p.fail(start, "the text %q is %s the root element", short(line), side).
		help("delete it, or make it a comment with <!-- and -->"))
}

// preferCharError returns a better error than err if the character at an offset is not what it looks like.
func (p *parser) preferCharError(at int, err *Error) *Error {
	r, size := utf8.DecodeRuneInString(p.text[at:])
	if r == utf8.RuneError && size > 0 {
		return p.fail(at, "the bytes here are not UTF-8").help(saveAsUTF8)
	}
	if odd, ok := diag.FindLookalike(string(r)); ok {
		return p.fail(at, "XML does not allow %s here", odd.Name).
			help("text pasted from a web page often has these; %s", odd.Fix)
	}
	return err
}
