package jexl

import (
	"errors"
	"fmt"
	"slices"

	"flowrun/flow/java"
)

type script struct {
	first node // the server parses every statement but evaluates only the first
	names []string
}

// parser keeps its first error and then sees only the end of input, so its loops end without checks of their own.
type parser struct {
	tokens []token
	depth  int
	names  []string
	err    error
}

func parse(source string) (script, error) {
	if len(source) > MaxSize {
		return script{}, errors.New("the expression is over 1 MiB")
	}
	trimmed := java.Trim(source)
	if trimmed == "" && source != "" {
		return script{}, errors.New("the expression is empty")
	}
	tokens, err := tokenize(trimmed)
	if err != nil {
		return script{}, err
	}
	p := &parser{tokens: tokens}
	statements := p.statements()
	if len(p.tokens) > 0 {
		p.unexpected()
	}
	return script{first: append(statements, literal{})[0], names: p.names}, p.err
}

func (p *parser) peek(ahead int) token {
	if ahead >= len(p.tokens) {
		return token{kind: endToken}
	}
	return p.tokens[ahead]
}

func (p *parser) take() token {
	next := p.peek(0)
	if next.kind != endToken {
		p.tokens = p.tokens[1:]
	}
	return next
}

func (p *parser) at(symbols ...string) bool { return slices.Contains(symbols, p.peek(0).symbol) }

func (p *parser) accept(symbol string) bool {
	found := p.at(symbol)
	if found {
		p.take()
	}
	return found
}

func (p *parser) expect(symbol string) {
	if len(p.tokens) == 0 {
		p.fail(fmt.Errorf("%q is missing at the end", symbol))
	} else if !p.accept(symbol) {
		p.unexpected()
	}
}

func (p *parser) expectName() string {
	if p.peek(0).kind != nameToken {
		p.unexpected()
	}
	return p.take().written
}

func (p *parser) fail(err error) {
	if p.err == nil {
		p.err = err
	}
	p.tokens = nil
}

func (p *parser) unexpected() {
	if len(p.tokens) == 0 {
		p.fail(errors.New("the expression ends too soon"))
	} else {
		p.fail(fmt.Errorf("unexpected %.40q", p.peek(0).written))
	}
}

// nested runs a rule one level down. Every cycle in the grammar passes through it.
func (p *parser) nested(rule func() node) node {
	if p.depth == MaxDepth {
		p.fail(fmt.Errorf("the expression nests deeper than %d levels", MaxDepth))
		return literal{}
	}
	p.depth++
	defer func() { p.depth-- }()
	return rule()
}

func (p *parser) statements() []node {
	var list []node
	for len(p.tokens) > 0 && !p.at("}") {
		if !p.accept(";") {
			list = append(list, p.statement())
		}
	}
	return list
}

func (p *parser) statement() node {
	switch {
	case p.accept(";"):
		return literal{}
	case p.at("{") && !p.atMap():
		p.take()
		body := p.nested(func() node { return block{p.statements()} })
		p.expect("}")
		return body
	case p.accept("if"):
		branches := choice{condition: p.parenthesized(), then: p.nested(p.statement), otherwise: literal{}}
		if p.accept("else") {
			branches.otherwise = p.nested(p.statement)
		}
		return branches
	case p.at("while", "for", "foreach"):
		return p.loop()
	case p.accept("var"):
		declaration := assignment{target: variable{p.expectName()}, source: literal{}}
		if p.accept("=") {
			declaration.source = p.expression()
		}
		return declaration
	case p.accept("return"):
		result := p.expression()
		if p.depth > 0 {
			return unsupportedNode{"return inside a block"}
		}
		return result
	}
	result := p.expression()
	if p.atExpression() {
		p.fail(fmt.Errorf("an operator is missing before %.40q", p.peek(0).written))
	}
	p.accept(";")
	return result
}

// atMap tells a map from a block at the start of a statement, which JEXL does from three tokens.
func (p *parser) atMap() bool {
	return p.peek(1).symbol == ":" || p.peek(2).symbol == ":" && p.peek(1).kind != nameToken
}

func (p *parser) atExpression() bool {
	if p.peek(0).kind == symbolToken {
		return p.at("(", "[", "{", "!", "~", "new", "empty", "size", "null", "true", "false")
	}
	return len(p.tokens) > 0
}

func (p *parser) loop() node {
	keyword := p.take().symbol
	p.expect("(")
	if keyword != "while" {
		p.accept("var")
		p.expectName()
		if p.peek(0).written != map[string]string{"for": ":", "foreach": "in"}[keyword] {
			p.unexpected()
		}
		p.take()
	}
	p.nested(p.expression)
	p.expect(")")
	p.nested(p.statement)
	return unsupportedNode{"loops in an expression"}
}

func (p *parser) parenthesized() node {
	p.expect("(")
	inner := p.nested(p.expression)
	p.expect(")")
	return inner
}

func (p *parser) expression() node {
	left := p.binary(0)
	if p.accept("?") {
		then := p.nested(p.expression)
		p.expect(":")
		return choice{left, then, p.nested(p.expression)}
	}
	if p.accept("?:") {
		return fallback{left, p.nested(p.expression)}
	}
	if p.accept("=") {
		if _, named := left.(variable); named && p.err == nil {
			p.names = p.names[:len(p.names)-1] // written, not read
		}
		return assignment{left, p.nested(p.expression)}
	}
	return left
}

// precedence lists the binary operators, loosest first. Comparisons do not chain.
var precedence = []struct {
	operators []string
	chains    bool
}{
	{[]string{"||"}, true},
	{[]string{"&&"}, true},
	{[]string{"|"}, true},
	{[]string{"^"}, true},
	{[]string{"&"}, true},
	{[]string{"==", "!="}, false},
	{[]string{"<", ">", "<=", ">=", "=~", "!~"}, false},
	{[]string{"+", "-"}, true},
	{[]string{"*", "/", "%"}, true},
}

func (p *parser) binary(level int) node {
	if level == len(precedence) {
		return p.unary()
	}
	first := p.binary(level + 1)
	if !p.at(precedence[level].operators...) {
		return first
	}
	run := operation{operands: []node{first}}
	for more := true; more && p.at(precedence[level].operators...); more = precedence[level].chains {
		run.operators = append(run.operators, p.take().symbol)
		run.operands = append(run.operands, p.binary(level+1))
	}
	return run
}

func (p *parser) unary() node {
	if p.at("-", "~", "!") {
		return prefix{p.take().symbol, p.nested(p.unary)}
	}
	return p.primary()
}
