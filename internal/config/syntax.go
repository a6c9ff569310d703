package config

import (
	"errors"
	"io"
	"regexp"
	"sort"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
	"gopkg.in/yaml.v3"

	"flowrun/flow"
	"flowrun/flow/props"
)

// parse returns the root of a file's one document, or nil if it is empty or cannot be read.
func (r *reader) parse(text string) *yaml.Node {
	start := flow.Pos{File: r.file, Line: 1, Column: 1}
	if len(text) > MaxSize {
		r.fail(start, "the file is larger than "+flow.Size(MaxSize)+", which is the limit", "check that this is the file you meant")
		return nil
	}
	// Besides dropping a BOM, this reads the UTF-16 that PowerShell writes.
	text, _, _ = transform.String(unicode.BOMOverride(transform.Nop), text)
	for offset, char := range text {
		if char == utf8.RuneError && !strings.HasPrefix(text[offset:], string(utf8.RuneError)) {
			r.fail(flow.Advance(start, text[:offset]), "the file is not UTF-8", "if it is GBK or another encoding, save it as UTF-8")
			return nil
		}
	}
	documents, err := decode(text)
	switch {
	case err != nil:
		r.failSyntax(text, err)
	case len(documents) > 1:
		r.fail(r.pos(documents[1]), "a second YAML document starts here", `remove the "---" line`)
	case len(documents) == 1:
		return documents[0].Content[0]
	}
	return nil
}

// decode stops at the second document, which is one too many.
func decode(text string) (documents []*yaml.Node, err error) {
	decoder := yaml.NewDecoder(strings.NewReader(text))
	for len(documents) < 2 {
		document := &yaml.Node{}
		if err := decoder.Decode(document); errors.Is(err, io.EOF) {
			break
		} else if err != nil {
			return nil, err
		}
		documents = append(documents, document)
	}
	return documents, nil
}

var libraryPrefix = regexp.MustCompile(`^yaml: (line \d+: )?`)

// failSyntax blames the last of the fewest lines that give the same error, as the library's line is often wrong or missing.
func (r *reader) failSyntax(text string, err error) {
	starts := []int{0}
	for _, rest := props.CutLine(text); rest != ""; _, rest = props.CutLine(rest) {
		starts = append(starts, len(text)-len(rest))
	}
	cause := func(err error) string { return libraryPrefix.ReplaceAllString(err.Error(), "") }
	index := sort.Search(len(starts)-1, func(i int) bool {
		_, partial := decode(text[:starts[i+1]])
		return partial != nil && cause(partial) == cause(err)
	})
	line, _ := props.CutLine(text[starts[index]:])
	words := strings.TrimLeft(line, " ")
	help := `check the indentation and the brackets, and put a value that holds ": " or ${...} in quotes`
	if strings.HasPrefix(words, "\t") {
		help = "indent with spaces, not tabs"
	}
	r.fail(flow.Pos{File: r.file, Line: index + 1, Column: len(line) - len(words) + 1}, "invalid YAML: "+cause(err), help)
}
