package condition

import (
	"errors"
	"fmt"
)

// MaxDepth is how deeply parentheses and ! may nest. A condition that goes
// deeper is malformed.
const MaxDepth = 200

// Precedences, loosest first.
const (
	orPrecedence = iota
	andPrecedence
	equalityPrecedence
	orderPrecedence
)

func precedenceOf(operator string) int {
	switch operator {
	case "||":
		return orPrecedence
	case "&&":
		return andPrecedence
	case "==", "!=":
		return equalityPrecedence
	default:
		return orderPrecedence
	}
}

type parser struct {
	tokens    []token
	next      int    // index into tokens
	depth     int    // open parentheses and pending ! signs
	macroText string // the first macro, as written
}

func parseTree(text string) (*node, error) {
	p := parser{tokens: tokenize(text)}
	if p.peek().kind == endToken {
		return &node{constant: booleanOf(true)}, nil
	}
	root, err := p.chain(orPrecedence)
	if err != nil {
		return nil, err
	}
	if p.peek().kind != endToken {
		return nil, p.errorAfterOperand()
	}
	return root, nil
}

func (p *parser) peek() token { return p.tokens[p.next] }

func (p *parser) take() token {
	p.next++
	return p.tokens[p.next-1]
}

func (p *parser) chain(precedence int) (*node, error) {
	if precedence > orderPrecedence {
		return p.operand()
	}
	var operands []*node
	var operators []token
	for {
		operand, err := p.chain(precedence + 1)
		if err != nil {
			return nil, err
		}
		operands = append(operands, operand)
		if t := p.peek(); t.kind == operatorToken && precedenceOf(t.text) == precedence {
			operators = append(operators, p.take())
			continue
		}
		if operators == nil {
			return operand, nil
		}
		whole := span{operands[0].start, operand.end}
		return &node{span: whole, kind: chainNode, operands: operands, operators: operators}, nil
	}
}

func (p *parser) operand() (*node, error) {
	switch t := p.peek(); t.kind {
	case notToken, openToken:
		return p.nested()
	case refToken:
		ref, _ := leadingRef(p.take().text)
		return &node{span: t.span, kind: refNode, ref: ref}, nil
	case numberToken:
		return numberLiteral(p.take())
	case stringToken:
		return stringLiteral(p.take())
	case wordToken:
		return p.word(p.take())
	case endToken, operatorToken, closeToken:
		if p.next == 0 {
			return nil, missingOperand("before", t)
		}
		return nil, missingOperand("after", p.tokens[p.next-1])
	default:
		return nil, invalidToken(t)
	}
}

// nested parses a negation or a parenthesised condition.
func (p *parser) nested() (*node, error) {
	if p.depth == MaxDepth {
		return nil, fmt.Errorf("parentheses and ! are nested more than %d deep", MaxDepth)
	}
	p.depth++
	defer func() { p.depth-- }()

	opener := p.take()
	if opener.kind == notToken {
		inner, err := p.operand()
		if err != nil {
			return nil, err
		}
		return &node{span: span{opener.start, inner.end}, kind: notNode, operands: []*node{inner}}, nil
	}
	inner, err := p.chain(orPrecedence)
	if err != nil {
		return nil, err
	}
	if p.peek().kind != closeToken {
		return nil, p.errorAfterOperand()
	}
	return &node{span: span{opener.start, p.take().end}, kind: groupNode, operands: []*node{inner}}, nil
}

func (p *parser) word(t token) (*node, error) {
	if isBoolean(t.text) {
		return &node{span: t.span, constant: booleanOf(t.text == "true")}, nil
	}
	macro, ok := macroNamed(t.text)
	if !ok {
		return nil, invalidToken(t)
	}
	// The server turns only the first macro's spelling into true.
	if p.macroText != "" && p.macroText != t.text {
		return nil, secondMacro(p.macroText, t.text)
	}
	p.macroText = t.text
	return &node{span: t.span, kind: macroNode, macro: macro}, nil
}

func isBoolean(word string) bool { return word == "true" || word == "false" }

// errorAfterOperand explains a token that stands where an operator should.
func (p *parser) errorAfterOperand() error {
	previous, t := p.tokens[p.next-1], p.peek()
	switch {
	case t.kind == endToken:
		return errors.New(`a "(" is never closed`)
	case t.kind == closeToken:
		return errors.New(`a ")" has no matching "("`)
	case t.isOperand() || t.kind == openToken || t.kind == notToken:
		return missingOperator(previous, t)
	default:
		return invalidToken(t)
	}
}
