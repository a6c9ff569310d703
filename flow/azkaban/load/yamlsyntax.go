package load

import (
	"fmt"
	"strconv"
	"strings"
	"unicode/utf16"

	textunicode "golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
	"gopkg.in/yaml.v3"

	"flowrun/flow"
	"flowrun/flow/diag"
	"flowrun/flow/yamldoc"
	"flowrun/internal/lazyregexp"
)

// readYAML parses a file and hands its root, nil if the file is empty, to walk.
func (l *loader) readYAML(file string, walk func(r *yamlReader, root *yaml.Node)) {
	if l.LimitExceeded() {
		return
	}
	content, ok := l.read(file)
	if !ok {
		return
	}
	// Like the server, this decodes UTF-16 after its byte order mark and drops the mark.
	content, _, _ = transform.String(textunicode.BOMOverride(transform.Nop), content)
	l.tree.Remember(file, content)

	r := newYAMLReader(l, file)
	found := l.Capture(func() {
		if root, ok := r.parse(content); ok {
			r.checkTokens(content, root)
			walk(r, r.resolve(root))
		}
	})
	l.used.yamlValues = r.Values
	// If pasted characters broke the file, report only them: the other findings are their effects.
	if found.LimitExceeded() || !found.Fatal() || !r.reportPastedStructure(content) {
		l.AddAll(found.Sorted())
	}
}

func (r *yamlReader) parse(content string) (*yaml.Node, bool) {
	if estimateValues(content) > flow.MaxYAMLValues {
		r.RefuseOverLimit(diag.Pos{File: r.File},
			"the file holds more than %d values, which is the limit", flow.MaxYAMLValues)
		return nil, false
	}
	const help = "check the indentation: the keys of one job must line up, and its settings must be indented further"
	root, problem, notUTF8 := yamldoc.Parse(r.File, rewriteServerSyntax(content), help)
	if notUTF8 {
		problem.Message += ", which the server rejects even in a comment"
		r.Refuse(diag.RuleServerEncoding, problem.Pos, "%s", problem.Message).WithHelp("%s", problem.Help)
	} else if problem != nil {
		r.Refuse(diag.RuleSyntax, problem.Pos, "%s", problem.Message).WithHelp("%s", problem.Help)
	}
	return root, problem == nil
}

// estimateValues counts punctuation. It runs before parsing, as a parsed value takes far more memory than its text.
func estimateValues(content string) int {
	count := 2*strings.Count(content, ",") + strings.Count(content, "{") + strings.Count(content, "[")
	for _, blank := range " \t\r\n\u0085\u2028\u2029" {
		followed := func(mark string) int { return strings.Count(content, mark+string(blank)) }
		count += 2*followed(":") + 2*followed("?") + followed("-")
	}
	return count
}

var (
	quotedWithPair = lazyregexp.New(`(?i)(?:^|[:,\[{-]\s)\s*"(?:[^"\\]|\\.)*\\ud[89ab](?:[^"\\]|\\.)*"`)
	escapeOrPair   = lazyregexp.New(`\\u([dD][89abAB][[:xdigit:]]{2})\\u([dD][c-fC-F][[:xdigit:]]{2})|\\.`)
)

// rewriteServerSyntax rewrites what only the server's reader takes: a 1.2 directive, and surrogate pairs.
func rewriteServerSyntax(content string) string {
	if rest, ok := strings.CutPrefix(content, "%YAML 1.2"); ok {
		content = "%YAML 1.1" + rest
	}
	if !strings.Contains(content, `\ud`) && !strings.Contains(content, `\uD`) {
		return content
	}
	return quotedWithPair().ReplaceAllStringFunc(content, func(quoted string) string {
		return escapeOrPair().ReplaceAllStringFunc(quoted, func(escape string) string {
			halves := escapeOrPair().FindStringSubmatch(escape)
			if halves[1] == "" {
				return escape
			}
			high, _ := strconv.ParseInt(halves[1], 16, 32)
			low, _ := strconv.ParseInt(halves[2], 16, 32)
			return fmt.Sprintf(`\U%08X`, utf16.DecodeRune(rune(high), rune(low)))
		})
	})
}

// reportPastedStructure reports lookalikes that stand where YAML expects indentation, a dash or a colon.
func (r *yamlReader) reportPastedStructure(content string) bool {
	seen := map[string]bool{}
	for odd, problem := range yamldoc.Pasted(r.File, content) {
		if !seen[odd.Name] {
			seen[odd.Name] = true
			r.Refuse(diag.RulePastedText, problem.Pos, "%s", problem.Message).WithHelp("%s", problem.Help)
		}
	}
	return len(seen) > 0
}
