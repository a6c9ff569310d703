package diff

import (
	"slices"
	"strings"

	"flowrun/flow"
	"flowrun/internal/lazyregexp"
)

// pair is the facts of one place on both sides, and how many of them differ.
type pair struct {
	old, new flow.Facts
	changed  int
}

// addConsequences adds the facts of a job that are written as before, but refer to a property that has changed.
func (c *comparison) addConsequences(at place, own, top pair) {
	if own.changed+top.changed == 0 {
		return
	}
	first := len(c.changes)
	for name, written := range own.new {
		if !strings.Contains(written, "${") || own.old[name] != written {
			continue
		}
		was, before := expand(written, own.old, top.old)
		is, after := expand(written, own.new, top.new)
		if was == is {
			continue
		}
		for _, property := range keysOf(before, after) {
			if before[property] != after[property] {
				c.add(at, Change{What: name, Before: &was, After: &is, Cause: property})
				break
			}
		}
	}
	slices.SortFunc(c.changes[first:], byWhat)
}

var reference = lazyregexp.New(`\$\{[^${}]+\}`)

// expand fills in the properties that the project defines, and returns those that it met, each with its reference
// if it has no value. What only a run knows stays as it is written.
func expand(text string, own, top flow.Facts) (expanded string, met flow.Facts) {
	// Properties may refer to each other without end.
	const maxRounds, maxGrowth = 20, 1 << 16
	met = flow.Facts{}
	growth := 0
	for round := 0; round < maxRounds && text != expanded; round++ {
		expanded = text
		text = reference().ReplaceAllStringFunc(text, func(written string) string {
			name := flow.PropertyFact + written[len("${"):len(written)-1]
			value, defined := own[name]
			if !defined {
				value, defined = top[name]
			}
			if !defined || growth > maxGrowth {
				value = written
			}
			growth += len(value)
			met[name] = value
			return value
		})
	}
	return text, met
}
