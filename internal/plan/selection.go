package plan

import (
	"errors"
	"fmt"
	"maps"
	"slices"

	"flowrun/flow"
	"flowrun/internal/engine"
)

// Selection is the part of a flow to run, as lists of ids or globs. Empty lists select everything.
type Selection struct {
	Only, From, Until, Skip []string
}

// selectJobs sets which jobs of flows a request leaves out.
// From and Until narrow each other, Only adds to them, and Skip beats them all.
func selectJobs(p *engine.Project, flows []*flow.Flow, selection Selection, request *engine.Request) error {
	var only, from, until map[string]bool
	for _, flag := range []struct {
		name     string
		patterns []string
		ids      *map[string]bool
	}{
		{"only", selection.Only, &only}, {"from", selection.From, &from},
		{"until", selection.Until, &until}, {"skip", selection.Skip, &request.Skipped},
	} {
		var err error
		if *flag.ids, err = p.Match(flows, flag.patterns); err != nil {
			return fmt.Errorf("--%s: %w", flag.name, err)
		}
	}
	if len(only)+len(from)+len(until) == 0 {
		return nil
	}
	left, kept := map[string]bool{}, map[string]bool{}
	runsAny := false
	for _, f := range flows {
		parts := partsOf(p, f, *request)
		chosen := choose(parts, only, from, until)
		for _, part := range parts {
			if chosen[part] {
				kept[part.id] = true
				runsAny = runsAny || len(part.inner) == 0 && !part.isIn(request.Skipped)
			} else {
				left[part.id] = true
			}
		}
	}
	if len(kept) == 0 {
		return errors.New("no job lies both at or after --from and at or before --until")
	}
	if !runsAny {
		return errors.New("--skip leaves out every job that --only, --from or --until chose")
	}
	maps.DeleteFunc(left, func(id string, _ bool) bool { return kept[id] })
	maps.DeleteFunc(only, func(id string, _ bool) bool { return request.Skipped[id] })
	maps.Copy(left, request.Skipped)
	request.Skipped = left
	request.Picked = only
	request.SkipsInside = true
	return nil
}

// part is a node of a flow or of one of its sub-workflows.
type part struct {
	id                       string
	outer                    *part
	parents, children, inner []*part
}

// isIn reports whether ids has the part, or a flow around it.
func (p *part) isIn(ids map[string]bool) bool { return p != nil && (ids[p.id] || p.outer.isIn(ids)) }

func partsOf(p *engine.Project, f *flow.Flow, request engine.Request) []*part {
	var parts []*part
	partOf := map[*flow.Node]*part{}
	var add func(steps []engine.Step, outer *part)
	add = func(steps []engine.Step, outer *part) {
		for _, step := range steps {
			own := &part{id: step.ID, outer: outer}
			if step.Outer != nil {
				own.outer = partOf[step.Outer]
			}
			if own.outer != nil {
				own.outer.inner = append(own.outer.inner, own)
			}
			parts = append(parts, own)
			partOf[step.Node] = own
			add(step.Child, own)
		}
		for _, step := range steps {
			for _, parent := range step.Parents {
				above, below := partOf[parent], partOf[step.Node]
				above.children = append(above.children, below)
				below.parents = append(below.parents, above)
			}
		}
	}
	request.Skipped = nil
	add(p.Steps(f, request), nil)
	return parts
}

func choose(parts []*part, only, from, until map[string]bool) map[*part]bool {
	// reach adds what lies inside a part, and goes on from the flows around it.
	reach := func(ids map[string]bool, next func(*part) []*part) map[*part]bool {
		var starts []*part
		for _, start := range parts {
			if !ids[start.id] {
				continue
			}
			starts = append(starts, start)
			for around := start.outer; around != nil; around = around.outer {
				starts = append(starts, next(around)...)
			}
		}
		reached := map[*part]bool{}
		for _, found := range flow.Reachable(starts, func(p *part) []*part { return slices.Concat(p.inner, next(p)) }) {
			reached[found] = true
		}
		return reached
	}
	named := reach(only, func(*part) []*part { return nil })
	after := reach(from, func(p *part) []*part { return p.children })
	before := reach(until, func(p *part) []*part { return p.parents })
	chosen := map[*part]bool{}
	for _, p := range parts {
		if named[p] || len(from)+len(until) > 0 && (len(from) == 0 || after[p]) && (len(until) == 0 || before[p]) {
			for around := p; around != nil; around = around.outer {
				chosen[around] = true
			}
		}
	}
	return chosen
}
