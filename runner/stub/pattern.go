package stub

import (
	"regexp"
	"strings"
	"unicode/utf8"
)

// Pattern is a name in which * stands for any text, colons too, and ? for one character.
// The zero value matches everything.
type Pattern struct {
	Text string
	glob *regexp.Regexp
}

// NewPattern compiles text.
func NewPattern(text string) Pattern {
	if !strings.ContainsFunc(text, isWild) && text != "" {
		return Pattern{Text: text}
	}
	quoted := regexp.QuoteMeta(strings.ToValidUTF8(text, "\uFFFD"))
	expression := strings.NewReplacer(`\\`, `\\`, `\*`, ".*", `\?`, ".").Replace(quoted)
	return Pattern{text, regexp.MustCompile("(?s)^" + expression + "$")}
}

// isWild includes what is not UTF-8, as a pattern takes any such byte for any other.
func isWild(char rune) bool { return char == '*' || char == '?' || char == utf8.RuneError }

// Matches reports whether the pattern covers all of name.
func (p Pattern) Matches(name string) bool {
	if p.glob == nil {
		return p.Text == "" || p.Text == name
	}
	return p.glob.MatchString(name)
}

// MatchesJob also takes the id of an embedded flow for all jobs inside it.
func (p Pattern) MatchesJob(id string) bool {
	for end := len(id); end >= 0; end = strings.LastIndexByte(id[:end], ':') {
		if p.Matches(id[:end]) {
			return true
		}
	}
	return false
}
