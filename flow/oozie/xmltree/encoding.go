package xmltree

import (
	"strings"
	"unicode/utf8"

	"golang.org/x/text/encoding/htmlindex"
	"golang.org/x/text/encoding/unicode"

	"flowrun/flow/props"
	"flowrun/internal/lazyregexp"
)

const (
	blanks = " \t\r\n"
	blank  = `[ \t\r\n]`
	equals = blank + `*=` + blank + `*`
)

var (
	declarationStart = lazyregexp.New(`^<\?(?i:xml)[ \t\r\n?]`)
	declaration      = lazyregexp.New(`^<\?xml` + blank + `+version` + equals + `(?:"1\.[01]"|'1\.[01]')` +
		`(?:` + blank + `+encoding` + equals + `("[^"]*"|'[^']*'))?` +
		`(?:` + blank + `+standalone` + equals + `(?:"(?:yes|no)"|'(?:yes|no)'))?` + blank + `*\?>`)
)

// decode turns a file's bytes into text, and reports whether that took another encoding than UTF-8.
// Bytes that mean nothing are left in it.
func decode(content string) (doc *Document, recoded bool) {
	if props.IsUTF16(content) {
		if text, err := unicode.UTF16(unicode.BigEndian, unicode.UseBOM).NewDecoder().String(content); err == nil {
			return &Document{Text: text, BOM: true, Encoding: "UTF-16"}, true
		}
	}
	doc = &Document{}
	doc.Text, doc.BOM = strings.CutPrefix(content, props.BOM)
	match := declaration().FindStringSubmatch(doc.Text)
	if match == nil || match[1] == "" {
		return doc, false
	}
	name := match[1][1 : len(match[1])-1]
	encoding, err := htmlindex.Get(name)
	if encoding == unicode.UTF8 {
		return doc, false
	}
	doc.Encoding = name
	// The server ignores the declaration, so an unknown name is no mistake, and valid UTF-8 is read as that.
	if err != nil || utf8.ValidString(doc.Text) {
		return doc, false
	}
	text, err := encoding.NewDecoder().String(doc.Text)
	if err != nil || !strings.HasPrefix(text, match[0]) {
		return doc, false
	}
	doc.Text = text
	return doc, true
}

// replaceInvalidUTF8 puts one U+FFFD for each byte that is not UTF-8, which keeps every column.
func replaceInvalidUTF8(text string) string {
	if utf8.ValidString(text) {
		return text
	}
	return strings.Map(func(r rune) rune { return r }, text)
}

// noteGarbled looks in the text between two offsets for a character that the server cannot read.
func (p *parser) noteGarbled(start, end int) {
	if p.doc.BadEncoding != nil || p.isGarbled == nil {
		return
	}
	i := strings.IndexFunc(p.text[start:end], p.isGarbled)
	if i < 0 {
		return
	}
	message := "this text is not UTF-8, so the server reads other characters in its place"
	if p.doc.Encoding != "" {
		message = "the server reads the file as UTF-8 although it is in " + p.doc.Encoding + ", so it garbles this text"
	}
	p.doc.BadEncoding = &p.fail(start+i, "%s", message).help(saveAsUTF8).Problem
}

const saveAsUTF8 = "save the file as UTF-8"

// isChar reports whether XML 1.0 allows a character.
func isChar(r rune) bool {
	if r < ' ' {
		return r == '\t' || r == '\n' || r == '\r'
	}
	return utf8.ValidRune(r) && r != 0xFFFE && r != 0xFFFF
}

// checkCharacters refuses the characters that XML allows nowhere, not even in a comment.
func (p *parser) checkCharacters() *Error {
	i := strings.IndexFunc(p.text, func(r rune) bool { return !isChar(r) })
	if i < 0 {
		return nil
	}
	r, _ := utf8.DecodeRuneInString(p.text[i:])
	if r == 0 && i < 2 {
		return p.fail(i, "the file contains NUL bytes, as UTF-16 and binary files do").help(saveAsUTF8)
	}
	return p.fail(i, "XML does not allow the control character %U", r).
		help(`delete it; if a program needs it, use that program's own escape, such as \001`)
}
