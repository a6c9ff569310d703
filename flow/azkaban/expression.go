package azkaban

import (
	"errors"
	"strings"
	"time"

	"flowrun/flow/azkaban/jexl"
	"flowrun/flow/diag"
	"flowrun/internal/phrase"
)

// Expression is a $(...) and its result.
type Expression struct {
	Key, Source, Result string
	Null                bool
	// Left is the text before a null result, in which nothing is evaluated.
	Left string
}

// maxExpressions bounds the $(...) in one value, as a result may itself start another.
const maxExpressions = 1000

// evaluate replaces each $(...) from the right, and stops at the first that is null.
func (v *Values) evaluate(key string, now time.Time) {
	text := v.Changed[key]
	for limit, count := len(text), 0; v.withinLimits(key, len(text)); count++ {
		start := strings.LastIndex(text[:min(limit+len("$("), len(text))], "$(")
		if start < 0 {
			break
		}
		end := closingParen(text, start+len("$("))
		if count == maxExpressions {
			v.failLimit(key, "the value of %q has more than %d $(...), which is the limit", key, maxExpressions)
			break
		}
		if end < 0 {
			v.failExpression(key, text[start:], errors.New("it is never closed"))
			break
		}
		source := text[start+len("$(") : end]
		if _, name, _, found := NextReference(source); found && v.listed[name] {
			break
		}
		result, ok, err := jexl.Eval(source, now)
		if ok || err != nil {
			v.noteLateExpression(key, source, result)
		}
		if err != nil {
			v.failExpression(key, text[start:end+1], err)
		} else if v.round == 1 {
			// Cloned, as a substring would keep each version of the text in memory.
			e := Expression{Key: key, Source: strings.Clone(source), Result: result, Null: !ok}
			if e.Null {
				e.Left = text[:start]
			}
			v.Expressions = append(v.Expressions, e)
		}
		if !ok {
			break
		}
		v.size += len(result)
		text = text[:start] + result + text[end+1:]
		limit = start
	}
	v.Changed[key] = text
}

func (v *Values) failExpression(key, expression string, err error) {
	shown := phrase.Shorten(expression, 80)
	if _, unsupported := errors.AsType[*jexl.UnsupportedError](err); unsupported {
		v.fail(FailedUnsupported, key, localProblem(diag.Pos{}, "flowrun cannot evaluate %s: %v", shown, err).
			WithHelp("the server can probably evaluate it; "+
				"to run it locally, compute the value in a script or pass it with -p"))
		return
	}
	v.fail(FailedExpression, key, diag.Problemf(diag.Pos{}, "cannot evaluate %s: %v", shown, err).
		WithHelp(SubstitutionHelp))
	v.Problem.Expression = expression
}

// SubstitutionHelp is the help for a $(...) that was meant for a shell.
const SubstitutionHelp = "the server evaluates $(...) itself, as JEXL; " +
	"for a shell's command substitution, use backticks inside sh -c, or a script file"

// closingParen counts parentheses without regard to quotes, as the server does.
func closingParen(text string, from int) int {
	depth := 0
	for i := from; i < len(text); i++ {
		switch text[i] {
		case '(':
			depth++
		case ')':
			depth--
			if depth < 0 {
				return i
			}
		}
	}
	return -1
}
