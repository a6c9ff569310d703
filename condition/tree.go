package condition

import "slices"

type nodeKind int

const (
	constantNode nodeKind = iota // a number, true, false, or a string with no reference in it
	macroNode
	refNode
	templateNode // a double-quoted string with references in it; operands are its parts
	notNode      // one operand
	groupNode    // one operand, in parentheses
	chainNode    // two or more operands, joined by operators of one precedence
)

// A node is one part of a parsed condition. A run of operators of the same
// precedence is one flat chain, so only parentheses and ! make a tree deep.
type node struct {
	span
	kind      nodeKind
	constant  value
	macro     Macro
	ref       Ref
	operands  []*node
	operators []token // operators[i] stands between operands i and i+1
}

// eval gives the node's value as JavaScript would. outputs has an entry for
// every reference.
func (n *node) eval(outputs map[Ref]string) value {
	switch n.kind {
	case macroNode:
		return booleanOf(true)
	case refNode:
		return textOf(outputs[n.ref])
	case templateNode:
		joined := textOf("")
		for _, part := range n.operands {
			joined.text = append(joined.text, part.eval(outputs).text...)
		}
		return joined
	case notNode:
		return booleanOf(!n.operands[0].eval(outputs).truthy())
	case groupNode:
		return n.operands[0].eval(outputs)
	case chainNode:
		result := n.operands[0].eval(outputs)
		for i, operator := range n.operators {
			result = apply(operator.text, result, n.operands[i+1].eval(outputs))
		}
		return result
	default:
		return n.constant
	}
}

// apply needs no short circuit, as evaluating an operand has no effect and
// cannot fail.
func apply(operator string, left, right value) value {
	switch operator {
	case "&&":
		if left.truthy() {
			return right
		}
		return left
	case "||":
		if left.truthy() {
			return left
		}
		return right
	}
	if left.kind == textValue && right.kind == textValue {
		return booleanOf(compare(operator, float64(slices.Compare(left.text, right.text)), 0))
	}
	return booleanOf(compare(operator, left.toNumber(), right.toNumber()))
}

func compare(operator string, left, right float64) bool {
	switch operator {
	case "==":
		return left == right
	case "!=":
		return left != right
	case "<":
		return left < right
	case "<=":
		return left <= right
	case ">":
		return left > right
	default:
		return left >= right
	}
}
