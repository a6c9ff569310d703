package condition

import (
	"fmt"
	"slices"
	"strings"
)

// A Warning is a part of a condition that the server accepts, but that does not mean what it looks like.
type Warning struct {
	Excerpt string // the text to point at
	Message string
	Help    string
}

// NeverTrue says why no output can make the condition hold, or returns nil.
func (c *Condition) NeverTrue() *Warning {
	if c.malformed != nil {
		return &Warning{Message: c.malformed.Error(), Help: "the server treats a malformed condition as false"}
	}
	if !c.root.canBeTrue() {
		if len(c.Refs) == 0 {
			return &Warning{
				Message: "it reads no job's output, and its result is not true",
				Help:    "compare a job's output, as in ${job:key} == 1",
			}
		}
		ref := c.Refs[len(c.Refs)-1].String()
		return &Warning{ref, "a value is text, and only a comparison gives true", "write " + ref + ` == "true"`}
	}
	return nil
}

// canBeTrue reports whether the node may give the boolean true, and not merely something truthy.
func (n *node) canBeTrue() bool {
	switch {
	case !n.readsOutput():
		result := n.eval(nil)
		return result.kind == booleanValue && result.truthy()
	case n.kind == groupNode:
		return n.operands[0].canBeTrue()
	case n.kind != chainNode:
		return n.kind == notNode
	case n.operators[0].text == "&&":
		return n.operands[len(n.operands)-1].canBeTrue()
	case n.operators[0].text == "||":
		return slices.ContainsFunc(n.operands, (*node).canBeTrue)
	}
	return true
}

func (n *node) readsOutput() bool {
	return n.kind == refNode || slices.ContainsFunc(n.operands, (*node).readsOutput)
}

// Warning returns the first part that probably does not do what its author meant, or nil.
func (c *Condition) Warning() *Warning {
	if c.malformed != nil {
		return nil
	}
	return c.firstWarning(c.root)
}

func (c *Condition) firstWarning(n *node) *Warning {
	if warning := c.nodeWarning(n); warning != nil {
		return warning
	}
	for _, operand := range n.operands {
		if warning := c.firstWarning(operand); warning != nil {
			return warning
		}
	}
	return nil
}

func (c *Condition) source(n *node) string { return c.Text[n.start:n.end] }

// nodeWarning looks at n itself, and not at what is nested in it.
func (c *Condition) nodeWarning(n *node) *Warning {
	text := c.source(n)
	switch {
	case n.kind == templateNode:
		const format = "the server adds its own quotes around a value, so inside %s they become part of the text"
		return &Warning{text, fmt.Sprintf(format, shorten(text)), "remove the quotes around the reference"}
	case n.kind == notNode && n.operands[0].kind == refNode:
		message := shorten(text) + ` is true only for an empty value, not for "false", "0" or a missing value`
		return &Warning{text, message, "write " + c.source(n.operands[0]) + ` == "false"`}
	case n.kind == chainNode:
		return c.chainWarning(n)
	case n.kind == refNode || n.isConstant(textValue):
		if macro := macroInside(text); macro != "" {
			message := fmt.Sprintf("the server replaces the word %s even inside %s", macro, shorten(text))
			return &Warning{text, message, "use another word"}
		}
	case n.isConstant(numberValue) && n.constant.number != parseFloat(text):
		message := fmt.Sprintf("%s is octal because of its leading 0, so it is %v", shorten(text), n.constant.number)
		return &Warning{text, message, "remove the 0, or compare with text in quotes"}
	}
	return nil
}

func (n *node) isConstant(kind valueKind) bool {
	return n.kind == constantNode && n.constant.kind == kind
}

func macroInside(text string) Macro {
	words := strings.FieldsFunc(text, func(r rune) bool {
		return r != '_' && (r < '0' || r > '9') && (r < 'a' || r > 'z') && (r < 'A' || r > 'Z')
	})
	for _, word := range words {
		if macro, ok := macroNamed(word); ok {
			return macro
		}
	}
	return ""
}

func (c *Condition) chainWarning(n *node) *Warning {
	switch operator := n.operators[0].text; precedenceOf(operator) {
	case orPrecedence:
		if i := slices.IndexFunc(n.operands, func(operand *node) bool { return operand.kind == macroNode }); i >= 0 {
			const format = "with ||, only the macro decides: the job runs exactly when %s is true"
			return &Warning{"||", fmt.Sprintf(format, n.operands[i].macro),
				"join it with &&, or use all_done and test only the output"}
		}
	case orderPrecedence:
		left, right := n.operands[0], n.operands[1]
		if left.kind == refNode && (right.kind == refNode || c.isQuotedNumber(right)) ||
			right.kind == refNode && c.isQuotedNumber(left) {
			return &Warning{operator, "both sides of " + operator + " are text, and as text '10' is less than '9'",
				"compare with a number without quotes, or have the job output the result of the comparison"}
		}
	}
	return nil
}

// isQuotedNumber leaves out dates and zero-padded numbers, which sort correctly as text.
func (c *Condition) isQuotedNumber(n *node) bool {
	text := strings.Trim(c.source(n), `'"`)
	padded := len(text) > 1 && text[0] == '0'
	return n.isConstant(textValue) && len(text) < len("200601") && !padded && decimalTextPattern().MatchString(text)
}

// HoldsWithNulls reports whether the condition holds when every value is the text 'null'.
func (c *Condition) HoldsWithNulls() bool {
	return c.Eval(func(Ref) (string, bool) { return "", false }, Null).Holds
}
