package condition

import (
	"regexp"
	"strings"
	"unicode"
	"unicode/utf8"
)

// lineBreaks are the characters that end a line in JavaScript.
const lineBreaks = "\n\r\u2028\u2029"

// A span is a range of byte offsets in a condition's text; end is exclusive.
type span struct{ start, end int }

type tokenKind int

const (
	endToken tokenKind = iota
	refToken
	numberToken
	stringToken
	wordToken
	operatorToken
	notToken
	openToken
	closeToken

	// The rest are never valid. Each covers all of one mistake, so that the
	// mistake is reported once.
	unclosedStringToken
	curlyStringToken
	variableToken // ${...} that is not ${job:key}
	commentToken
	strayToken
)

type token struct {
	span
	kind tokenKind
	text string
}

func (t token) isOperand() bool {
	return t.kind == refToken || t.kind == numberToken || t.kind == stringToken || t.kind == wordToken
}

var (
	// A word swallows dots and dashes so that a date or a file name that lacks
	// its quotes is one token.
	wordPattern   = regexp.MustCompile(`^(?:-\s*)?[\pL\pN_.][\pL\pN_.:/-]*`)
	numberPattern = regexp.MustCompile(`^(?:-\s*)?(?:\d+\.?\d*|\.\d+)$`)

	// symbolTokens are tried in order, so a longer match comes before its prefix.
	symbolTokens = []struct {
		kind    tokenKind
		pattern *regexp.Regexp
	}{
		{strayToken, regexp.MustCompile(`^(?:===|!==|<>|=>|=<)`)},
		{operatorToken, regexp.MustCompile(`^(?:&&|\|\||[=!<>]=|[<>])`)},
		{notToken, regexp.MustCompile(`^!`)},
		{openToken, regexp.MustCompile(`^\(`)},
		{closeToken, regexp.MustCompile(`^\)`)},
		{curlyStringToken, regexp.MustCompile(`^[“”‘’][^“”‘’"']*[“”‘’"']?`)},
		{variableToken, regexp.MustCompile(`^\$(?:\{(?:[^{}]|\{[^{}]*\})*\}|\{?[\pL\pN_.:-]*)`)},
		{commentToken, regexp.MustCompile(`^(?:#|//).*`)},
	}
)

// tokenize accepts any text. The last token is an endToken.
func tokenize(text string) []token {
	var tokens []token
	for rest := text; ; {
		rest = strings.TrimLeftFunc(rest, isScriptSpace)
		start := len(text) - len(rest)
		kind, size := leadingToken(rest)
		tokens = append(tokens, token{span{start, start + size}, kind, rest[:size]})
		if kind == endToken {
			return tokens
		}
		rest = rest[size:]
	}
}

func leadingToken(text string) (kind tokenKind, size int) {
	if text == "" {
		return endToken, 0
	}
	if text[0] == '\'' || text[0] == '"' {
		return leadingString(text)
	}
	if _, size := leadingRef(text); size > 0 {
		return refToken, size
	}
	if word := wordPattern.FindString(text); word != "" {
		if numberPattern.MatchString(word) {
			return numberToken, len(word)
		}
		return wordToken, len(word)
	}
	for _, symbol := range symbolTokens {
		if match := symbol.pattern.FindString(text); match != "" {
			return symbol.kind, len(match)
		}
	}
	_, size = utf8.DecodeRuneInString(text)
	return strayToken, size
}

func leadingString(text string) (kind tokenKind, size int) {
	for i := 1; i < len(text); i++ {
		switch text[i] {
		case text[0]:
			return stringToken, i + 1
		case '\\':
			i++
		}
	}
	return unclosedStringToken, len(text)
}

// isScriptSpace reports whether JavaScript takes r for white space.
func isScriptSpace(r rune) bool {
	return strings.ContainsRune("\t\v\f\ufeff"+lineBreaks, r) || unicode.Is(unicode.Zs, r)
}
