package lint

import (
	"strings"

	"flowrun/flow/azkaban"
	"flowrun/flow/diag"
	"flowrun/flow/props"
	"flowrun/internal/phrase"
)

// This file finds quotes that do not group what their author meant them to.

// checkArgumentKeys checks the keys other than command that hold arguments.
func (l *flowLinter) checkArgumentKeys(j *job) {
	if j.Type == azkaban.TypeCommand || j.Type == azkaban.TypeNoop || !azkaban.IsKnownType(j.Type) {
		return
	}
	for _, key := range []string{"main.args", azkaban.KeyJVMArgs} {
		if entry := j.stack[1:].Lookup(key); entry != nil {
			if tokens := azkaban.Tokenize(entry.Value); len(tokens) > 0 && l.checkQuotesClose(entry, tokens) {
				l.checkGrouping(entry, tokens)
			}
		}
	}
	entry := j.stack.Lookup("params")
	if entry == nil || j.Type != "spark" {
		return
	}
	for _, token := range azkaban.Tokenize(j.Value(entry.Key)) {
		if strings.Contains(token.Text, " ") {
			l.WarnOnce(diag.RuleBadArgument, l.at(entry, token.Source),
				"the server splits params at every space, so %s is not one argument", phrase.Shorten(token.Source, 40)).
				WithHelp("pass a value without spaces, or run spark-submit from a job of type command")
			return
		}
	}
}

// checkQuotesClose, like checkGrouping, reports whether it found nothing.
func (l *flowLinter) checkQuotesClose(entry *props.Entry, tokens []azkaban.Token) bool {
	last := tokens[len(tokens)-1]
	if last.Unclosed != 0 {
		l.WarnOnce(diag.RuleBadArgument, l.at(entry, last.Source),
			"the quote %c is never closed, so all that follows it is one argument", last.Unclosed).
			WithHelp("close it; a backslash does not escape a quote, but the other kind of quote does")
	}
	return last.Unclosed == 0
}

func (l *flowLinter) checkGrouping(entry *props.Entry, tokens []azkaban.Token) bool {
	var inner *azkaban.Token
	var quote byte
	for i, token := range tokens {
		// A lone backslash may be the value of an option, as of Sqoop's --escaped-by.
		isValue := token.Source == `\` && i > 0 && strings.HasPrefix(tokens[i-1].Text, "-")
		at := strings.IndexAny(token.Source, `'"`)
		switch {
		case inner != nil && at > 0 && token.Source[at] == quote && token.Source[at-1] != '=':
			l.WarnOnce(diag.RuleBadArgument, l.at(entry, inner.Source),
				"the inner %c closes the outer one, so the argument ends after %q",
				quote, phrase.Shorten(inner.Text, 40)).
				WithHelp("use the other kind of quote inside; a backslash does not escape one")
			return false
		case innerQuote(token) != 0:
			inner, quote = &tokens[i], innerQuote(token)
		case at >= 0:
			inner = nil
		case inner == nil && strings.HasSuffix(token.Bare, `\`) && i < len(tokens)-1 && !isValue:
			l.WarnOnce(diag.RuleBadArgument, l.at(entry, token.Source),
				"a backslash does not join words or lines, and stays in the argument").
				WithHelp("remove it, and put words that belong together in quotes")
			return false
		}
	}
	return true
}

// innerQuote returns the last quote of a token if it closes a group where it seems to open one, or else 0.
func innerQuote(token azkaban.Token) byte {
	at := strings.LastIndexAny(token.Source, `'"`)
	if at < 1 || at == len(token.Source)-1 || !strings.ContainsRune(` =(\`, rune(token.Source[at-1])) {
		return 0
	}
	return token.Source[at]
}
