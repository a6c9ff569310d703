package diag

import "strings"

// Lookalike is a character that web pages and word processors put in place of a plain one.
type Lookalike struct {
	// Offset is in bytes.
	Offset int
	Char   rune
	// Name says what it is, and Fix what to do about it.
	Name, Fix string
}

// CurlyQuotes look like quotes but quote nothing.
const CurlyQuotes = "“”‘’"

// FindLookalike returns the first lookalike in text.
func FindLookalike(text string) (Lookalike, bool) {
	for offset, r := range text {
		if name, fix := describeLookalike(r); name != "" {
			return Lookalike{offset, r, name, fix}, true
		}
	}
	return Lookalike{}, false
}

func describeLookalike(r rune) (name, fix string) {
	switch {
	case strings.ContainsRune(CurlyQuotes, r):
		return "a curly quote (" + string(r) + ")", `type a straight quote, " or '`
	case r == '\u00A0' || r == '\u202F':
		return "a no-break space", "type an ordinary space"
	case r == '\u3000':
		return "a full-width space", "type an ordinary space"
	case r == '\u200B' || r == '\uFEFF':
		return "an invisible zero-width character", "delete it"
	case r == '：':
		return "a full-width colon (：)", `type ":"`
	case r == '，':
		return "a full-width comma (，)", `type ","`
	case r == '＝':
		return "a full-width equals sign (＝)", `type "="`
	case strings.ContainsRune("•·●◦", r):
		return "a bullet (" + string(r) + ")", `type "-"`
	case strings.ContainsRune("–—−", r):
		return "a typographic dash (" + string(r) + ")", `type "-"`
	}
	return "", ""
}

// ExplainLookalike adds to a finding that word holds a lookalike, if it does.
func (f *Finding) ExplainLookalike(word string) *Finding {
	if lookalike, ok := FindLookalike(word); ok {
		f.WithHelp("it contains %s, which is common in text pasted from a web page; %s", lookalike.Name, lookalike.Fix)
	}
	return f
}
