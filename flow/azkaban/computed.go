package azkaban

import (
	"fmt"
	"strings"

	"flowrun/flow/azkaban/behaviour"
	"flowrun/flow/props"
)

// LateName is a computed name, as in ${host.${stage}}, that a release with no second pass fills in too late or never.
type LateName struct {
	// Name is as far as it was computed.
	Name  string
	Entry *props.Entry
	// InExpression means that a $(...) was evaluated with the name in place of its value.
	InExpression bool
	Help         string
}

// Message says what the server does with the name.
func (n *LateName) Message() string {
	if n.InExpression {
		return fmt.Sprintf("the server evaluates $(...) before it resolves the computed name ${%s}", n.Name)
	}
	return fmt.Sprintf("${%s} stays as text, because the server resolves nested names only two levels deep", n.Name)
}

// definedReference returns the name of the first reference in text, if something defines it.
func (v *Values) definedReference(text string) (name string, ok bool) {
	_, name, _, found := NextReference(text)
	return name, found && v.has(name)
}

// noteLateExpression looks at an expression that was evaluated. One that hands the name on unchanged does no harm.
func (v *Values) noteLateExpression(key, source, result string) {
	if name, ok := v.definedReference(source); ok && !strings.Contains(result, "${"+name+"}") {
		v.noteLate(LateName{Name: name, InExpression: true, Help: "write the name out, or compute it in a script"}, key)
	}
}

// noteLeftNames looks at the values after the last round.
func (v *Values) noteLeftNames() {
	for _, key := range v.Keys {
		if name, ok := v.definedReference(v.Changed[key]); ok {
			v.noteLate(LateName{Name: name, Help: "nest ${...} at most two levels deep"}, key)
		}
	}
}

func (v *Values) noteLate(late LateName, key string) {
	if v.Late == nil && !v.release.Has(behaviour.SecondPass) {
		late.Entry = v.stack.Lookup(key)
		late.Help = v.release.WithHint(late.Help, behaviour.SecondPass)
		v.Late = &late
	}
}
