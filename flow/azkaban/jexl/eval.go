package jexl

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"
)

// Work is counted in bytes of values handled, so that many steps which are each within MaxSize still end soon.
const (
	workLimit = 16 * MaxSize
	callWork  = 1 << 10
	regexWork = 64 << 10
)

type evaluator struct {
	now        time.Time
	variables  map[string]value // only what the expression itself assigns
	work       int
	nullReason string // the latest reason for a null, for the message if a method is then called on it
}

func newEvaluator(now time.Time) *evaluator {
	return &evaluator{now: now.Truncate(time.Millisecond), variables: map[string]value{}}
}

func (e *evaluator) eval(n node) (value, error) { return e.checkLimits(n.evaluate(e)) }

// checkLimits counts a result towards the limits on size and work.
func (e *evaluator) checkLimits(v value, err error) (value, error) {
	if err != nil {
		return nil, err
	}
	size := weight(v)
	if size > MaxSize {
		return nil, errTooLarge
	}
	e.work += size
	if e.work > workLimit {
		return nil, errors.New("the expression takes too many steps to evaluate")
	}
	return v, nil
}

func (e *evaluator) evalAll(nodes []node) ([]value, error) {
	values := make([]value, len(nodes))
	for i, n := range nodes {
		var err error
		if values[i], err = e.eval(n); err != nil {
			return nil, err
		}
	}
	return values, nil
}

// null gives null and notes why.
func (e *evaluator) null(why string) (value, error) {
	e.nullReason = why
	return nil, nil
}

func (n literal) evaluate(*evaluator) (value, error) { return n.value, nil }

func (n unsupportedNode) evaluate(*evaluator) (value, error) {
	return nil, &UnsupportedError{Feature: n.feature}
}

func (n variable) evaluate(e *evaluator) (value, error) {
	if root, _, dotted := strings.Cut(n.name, "."); dotted && e.variables[root] != nil {
		return nil, unsupported("a property of an assigned variable")
	}
	if v := e.variables[n.name]; v != nil {
		return v, nil
	}
	return e.null(fmt.Sprintf("%.40q is not defined", n.name))
}

func (n assignment) evaluate(e *evaluator) (value, error) {
	switch target := n.target.(type) {
	case variable:
		v, err := e.eval(n.source)
		e.variables[target.name] = v
		return v, err
	case path:
		return nil, unsupported("assigning to anything but a name")
	}
	return nil, errors.New(`the left of "=" is not a name; "==" compares`)
}

func (n choice) evaluate(e *evaluator) (value, error) {
	condition, err := e.eval(n.condition)
	if err != nil {
		return nil, err
	}
	if truthy(condition) {
		return n.then.evaluate(e)
	}
	return n.otherwise.evaluate(e)
}

func (n fallback) evaluate(e *evaluator) (value, error) {
	preferred, err := e.eval(n.preferred)
	if err != nil || truthy(preferred) {
		return preferred, err
	}
	return n.otherwise.evaluate(e)
}

func (n operation) evaluate(e *evaluator) (value, error) {
	left, err := e.eval(n.operands[0])
	for i, operator := range n.operators {
		if err != nil {
			return nil, err
		}
		if operator == "&&" && !truthy(left) || operator == "||" && truthy(left) {
			return boolean(truthy(left)), nil
		}
		var right value
		if right, err = e.eval(n.operands[i+1]); err != nil {
			return nil, err
		}
		if operator == "=~" || operator == "!~" {
			e.work += regexWork
		}
		left, err = e.checkLimits(applyBinary(operator, left, right))
	}
	return left, err
}

func (n prefix) evaluate(e *evaluator) (value, error) {
	operand, err := e.eval(n.operand)
	if err != nil {
		return nil, err
	}
	return applyPrefix(n.operator, operand)
}

func (n block) evaluate(e *evaluator) (value, error) {
	values, err := e.evalAll(n.statements)
	if len(values) == 0 {
		return nil, err
	}
	return values[len(values)-1], nil
}

func (n arrayLiteral) evaluate(e *evaluator) (value, error) {
	items, err := e.evalAll(n.items)
	return newArray(items), err
}

func (n mapLiteral) evaluate(e *evaluator) (value, error) {
	keys, err := e.evalAll(n.keys)
	if err != nil {
		return nil, err
	}
	values, err := e.evalAll(n.values)
	if err != nil {
		return nil, err
	}
	return newMapping(keys, values)
}

func (n construction) evaluate(e *evaluator) (value, error) {
	args, err := e.evalAll(n.args)
	if err != nil {
		return nil, err
	}
	if len(args) == 0 {
		return nil, errors.New("new() names no class")
	}
	class, _ := args[0].(text)
	return e.lenient(construct(string(class), e.newCall("new", args[1:])))
}

func (n function) evaluate(e *evaluator) (value, error) {
	if _, err := e.evalAll(n.args); err != nil {
		return nil, err
	}
	if n.namespace != "" {
		return nil, fmt.Errorf("there is no function %.40s:%.40s", n.namespace, n.name)
	}
	// A bare call goes to the object that holds the variables.
	if slices.Contains([]string{"get", "has", "set", "equals", "toString"}, n.name) ||
		isUnsupportedObjectMethod(n.name) {
		return nil, unsupported("the function %s()", n.name)
	}
	return e.null(fmt.Sprintf("there is no function %.40s()", n.name))
}

func (n path) evaluate(e *evaluator) (value, error) {
	current, err := n.start.evaluate(e)
	for _, next := range n.steps {
		if current, err = e.checkLimits(current, err); err != nil {
			return nil, err
		}
		current, err = e.follow(current, next)
	}
	return current, err
}

func (e *evaluator) follow(receiver value, next step) (value, error) {
	if next.kind != methodStep {
		return e.lookUp(receiver, next)
	}
	if receiver == nil {
		return nil, e.nullError(fmt.Sprintf("%.40s() is called on null", next.name))
	}
	if next.name == "size" {
		return applyPrefix("size", receiver)
	}
	args, err := e.evalAll(next.args)
	if err != nil {
		return nil, err
	}
	return e.lenient(invoke(receiver, e.newCall(next.name, args)))
}

func (e *evaluator) lookUp(receiver value, next step) (value, error) {
	key, err := e.eval(next.key)
	if err != nil {
		return nil, err
	}
	index, whole := key.(integer)
	name, named := key.(text)
	_, constant := next.key.(literal)
	switch {
	case whole && index.width != intWidth, !whole && !named && key != nil, named && name == "":
		return nil, unsupported("an index that is neither an int nor a name")
	case receiver == nil && next.kind == indexStep && whole && constant:
		return key, nil // with nothing to index, JEXL takes the number itself: a[0] is 0
	case receiver == nil && next.kind == indexStep:
		return nil, e.nullError("null is indexed")
	case receiver == nil:
		return nil, nil
	case key == nil:
		return nil, unsupported("an index that is null")
	}
	return e.lenient(readProperty(receiver, key, e))
}

func (e *evaluator) nullError(what string) error {
	if e.nullReason == "" {
		return errors.New(what)
	}
	return fmt.Errorf("%s: %s", what, e.nullReason)
}

// lenient turns what Java would throw inside a method into null.
func (e *evaluator) lenient(v value, err error) (value, error) {
	if err == nil || errors.As(err, new(*UnsupportedError)) || errors.Is(err, errTooLarge) {
		return v, err
	}
	return e.null(err.Error())
}
