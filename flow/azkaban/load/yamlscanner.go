package load

import (
	"strings"
	"unicode/utf8"

	"gopkg.in/yaml.v3"

	"flowrun/flow/diag"
)

// The server's YAML reader, SnakeYAML 1.18, refuses a few things that ours takes: tabs between tokens,
// colons in unquoted text inside brackets, and two escapes. Their meaning is clear, so they still run.

type scannerMistake int

const (
	tabBetweenTokens scannerMistake = iota
	colonInBrackets
	unknownEscape
)

// scanner goes through the source once, scalar by scalar, to see what lies between them.
type scanner struct {
	*yamlReader
	rest     string
	at       diag.Pos
	reported map[scannerMistake]bool
}

func (r *yamlReader) checkTokens(content string, root *yaml.Node) {
	if root == nil {
		return
	}
	s := &scanner{yamlReader: r, rest: content, at: r.Pos(nil), reported: map[scannerMistake]bool{}}
	s.walk(root, false)
	s.skipTo(diag.Pos{File: r.File, Line: len(content) + 1})
}

func (s *scanner) walk(node *yaml.Node, inBrackets bool) {
	for _, child := range node.Content {
		s.walk(child, inBrackets || node.Style&yaml.FlowStyle != 0)
	}
	if node.Kind != yaml.ScalarNode || node.Value == "" && node.Style == 0 {
		return
	}
	s.skipTo(s.Pos(node))
	for strings.HasPrefix(s.rest, "&") || strings.HasPrefix(s.rest, "!") {
		s.advance(len(s.rest) - len(strings.TrimLeftFunc(s.rest, func(r rune) bool { return r > ' ' })))
		s.skipTo(diag.Advance(s.at, s.rest[:len(s.rest)-len(strings.TrimLeft(s.rest, " \t\r\n"))]))
	}
	switch {
	case node.Style&(yaml.DoubleQuotedStyle|yaml.SingleQuotedStyle) != 0:
		s.skipQuoted()
	case node.Style&(yaml.LiteralStyle|yaml.FoldedStyle) != 0:
		header, _ := diag.CutLine(s.rest)
		s.skipTo(diag.Advance(s.at, header))
		s.skipWords(node.Value, false)
	default:
		if offset := strings.IndexAny(node.Value, ":?"); inBrackets && offset >= 0 {
			s.refuse(diag.Advance(s.at, node.Value[:offset]), colonInBrackets)
		}
		s.skipWords(node.Value, true)
	}
}

func (s *scanner) advance(bytes int) {
	s.at = diag.Advance(s.at, s.rest[:bytes])
	s.rest = s.rest[bytes:]
}

// skipTo passes punctuation, blanks and comments.
func (s *scanner) skipTo(target diag.Pos) {
	for s.rest != "" && diag.ComparePos(s.at, target) < 0 {
		_, size := utf8.DecodeRuneInString(s.rest)
		switch {
		case s.rest[0] == '#':
			comment, _ := diag.CutLine(s.rest)
			size = len(comment)
		case s.rest[0] == '\t':
			s.refuse(s.at, tabBetweenTokens)
		case strings.HasPrefix(s.rest, "\r\n"):
			size = 2
		}
		s.advance(size)
	}
}

// skipWords passes an unquoted scalar, whose words stand in the source as they do in its value.
func (s *scanner) skipWords(value string, plain bool) {
	for word := range strings.FieldsFuncSeq(value, func(r rune) bool { return r <= ' ' }) {
		gap := s.rest[:len(s.rest)-len(strings.TrimLeft(s.rest, " \t\r\n"))]
		if !strings.HasPrefix(s.rest[len(gap):], word) {
			return
		}
		if lineEnd := strings.IndexAny(gap, "\r\n"); plain && lineEnd >= 0 && strings.Contains(gap[lineEnd:], "\t") {
			s.advance(lineEnd + strings.IndexByte(gap[lineEnd:], '\t'))
			s.refuse(s.at, tabBetweenTokens)
			gap = s.rest[:len(s.rest)-len(strings.TrimLeft(s.rest, " \t\r\n"))]
		}
		s.advance(len(gap) + len(word))
	}
	s.advance(len(s.rest) - len(strings.TrimLeft(s.rest, " \t")))
}

func (s *scanner) skipQuoted() {
	for i := 1; i+1 < len(s.rest); i++ {
		quote, next := s.rest[0], s.rest[i+1]
		switch {
		case quote == '"' && s.rest[i] == '\\':
			if strings.IndexByte("/'\t", next) >= 0 && !s.reported[unknownEscape] {
				s.refuse(diag.Advance(s.at, s.rest[:i]), unknownEscape)
			}
			i++
		case quote == '\'' && s.rest[i] == quote && next == quote:
			i++
		case s.rest[i] == quote:
			s.advance(i + 1)
			return
		}
	}
	s.advance(len(s.rest))
}

// refuse reports each kind of mistake once for a file.
func (s *scanner) refuse(pos diag.Pos, mistake scannerMistake) {
	if s.reported[mistake] {
		return
	}
	s.reported[mistake] = true
	var message, help string
	switch mistake {
	case tabBetweenTokens:
		message, help = "rejects a tab here", "use spaces, here and on any later line"
	case colonInBrackets:
		message, help = `rejects ":" and "?" in unquoted text inside {} or []`, "put the value in quotes"
	case unknownEscape:
		message, help = `does not know the escapes \/ and \'`, "remove the backslash"
	}
	s.Refuse(diag.RuleSyntax, pos, "the server's YAML parser %s", message).WithHelp("%s", help).MarkRunnable()
}
