package yamldoc

import (
	"fmt"
	"sort"
	"strings"
	"unicode"
	"unicode/utf8"

	"gopkg.in/yaml.v3"

	"flowrun/flow/diag"
	"flowrun/internal/lazyregexp"
)

// Parse returns the root of a file's one document, which is nil if the file is empty.
// defaultHelp is the advice for a syntax error that has none of its own.
func Parse(file, text, defaultHelp string) (root *yaml.Node, problem *diag.Problem, notUTF8 bool) {
	start := diag.Pos{File: file, Line: 1, Column: 1}
	for offset, char := range text {
		switch {
		case char == utf8.RuneError && !strings.HasPrefix(text[offset:], string(utf8.RuneError)):
			return nil, diag.Problemf(diag.Advance(start, text[:offset]), "the file is not UTF-8").
				WithHelp("if it is GBK or another encoding, save it as UTF-8"), true
		case unicode.IsControl(char) && !strings.ContainsRune("\t\n\r\u0085", char):
			pos := diag.Advance(start, text[:offset])
			return nil, diag.Problemf(pos, "the control character %U is not allowed in YAML", char).
				WithHelp("delete it, and check that the file is saved as UTF-8 text"), false
		}
	}
	root, second, err := decode(text)
	switch {
	case err != nil:
		return nil, explain(file, text, err, defaultHelp), false
	case second != nil:
		pos := diag.Pos{File: file, Line: second.Line, Column: second.Column}
		return nil, diag.Problemf(pos, "a second YAML document starts here, but the file must contain exactly one").
			WithHelp(`remove the "---" line`), false
	}
	return root, nil, false
}

var errorPrefix = lazyregexp.New(`^yaml: (line \d+: )?`)

// explain turns an error of the library into a place and advice.
func explain(file, text string, err error, help string) *diag.Problem {
	number := errorLine(text, err)
	for range number - 1 {
		_, text = diag.CutLine(text)
	}
	line, _ := diag.CutLine(text)
	words := strings.TrimLeft(line, " ")
	pos := diag.Pos{File: file, Line: number, Column: len(line) - len(words) + 1}
	cause := errorPrefix().ReplaceAllString(err.Error(), "")
	_, value, _ := strings.Cut(words, ": ")
	switch colon := strings.Index(value+" ", ": "); {
	case strings.HasPrefix(strings.TrimPrefix(words, "-"), "\t"):
		cause, help = "the line is indented with a tab", "indent with spaces"
	case strings.Contains(cause, "mapping values are not allowed") && colon >= 0:
		pos = diag.Advance(pos, words[:len(words)-len(value)+colon])
		cause, help = `": " inside a value starts a new mapping`, "put the whole value in quotes"
	case strings.Contains(cause, "could not find expected ':'"):
		help = `write "key: value", with a space after the colon`
	case strings.Contains(cause, "end of stream"):
		help = "close the quote or bracket that opens here"
	case strings.Contains(cause, "expected ','"):
		help = "close the bracket that opens here; inside brackets, a value with ${...} or ? must be in quotes"
	case strings.Contains(cause, "escape"), strings.Contains(cause, "hexdecimal"):
		help = `inside double quotes write a backslash as \\, or use single quotes`
	case value != "" && strings.ContainsAny(value[:1], "\"'`@%*&!|>[{"):
		help = "a value that starts with " + value[:1] + " must be in quotes as a whole"
	}
	return &diag.Problem{Pos: pos, Message: "invalid YAML: " + cause, Help: help}
}

// errorLine finds the fewest lines that give the same error. The library names only the start of the enclosing block.
func errorLine(text string, err error) int {
	const maxSearched = 1 << 20
	if len(text) > maxSearched {
		line := 1
		_, _ = fmt.Sscanf(err.Error(), "yaml: line %d:", &line)
		return line
	}
	var ends []int
	for rest := text; rest != ""; {
		_, rest = diag.CutLine(rest)
		ends = append(ends, len(text)-len(rest))
	}
	// For a block on the first line the library names where it gave up, which moves as the text is cut.
	// An empty line in front avoids that.
	errorUpTo := func(end int) string {
		_, _, err := decode("\n" + text[:end])
		return fmt.Sprint(err)
	}
	whole := errorUpTo(len(text))
	return 1 + sort.Search(len(ends)-1, func(i int) bool { return errorUpTo(ends[i]) == whole })
}
