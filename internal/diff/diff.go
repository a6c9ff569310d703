// Package diff compares two versions of a project by what they mean.
//
// It compares values as they are written, after inheritance, so neither a clock nor a folder can make a difference.
package diff

import (
	"maps"
	"slices"
	"strings"

	"flowrun/flow"
	"flowrun/flow/props"
	"flowrun/internal/config"
	"flowrun/internal/engine"
	"flowrun/internal/phrase"
	"flowrun/internal/secret"
)

// Side is one version of a project. Without a Project it is an empty one.
type Side struct {
	Project *engine.Project
	// Schedules are those of the settings, or those that a server has.
	Schedules []config.Schedule
	// Bare means that it has only the project's own files, as Azkaban's copy does and any zip.
	// The files beside the project and the parameters of the settings are then not compared.
	Bare bool
}

// Change is one difference. It holds no secret.
type Change struct {
	// Flow is "" for a change that no flow can be seen to depend on.
	Flow string `json:"flow"`
	Job  string `json:"job,omitempty"`
	What string `json:"what"`
	// Before is nil for what is new, and After for what is gone. For a file they give its size.
	Before *string `json:"before,omitempty"`
	After  *string `json:"after,omitempty"`
	// Diff is the start of a unified diff of a text file.
	Diff string `json:"diff,omitempty"`
	// Cause is the What of the change, in the same job or its flow, from which this one only follows.
	Cause string `json:"cause,omitempty"`
}

// place is a job, or with no job a flow, or with neither the project.
type place struct{ flow, job string }

// version is a side, with what has been worked out about it.
type version struct {
	Side
	parts       map[string][]flow.Part
	described   map[string]bool
	secrets     *secret.Masker
	serverNames serverNames
}

func newVersion(side Side) *version {
	v := &version{Side: side, secrets: &secret.Masker{}}
	if side.Project != nil {
		v.parts, v.described = side.Project.Parts()
		v.secrets = side.Project.Secrets
		v.serverNames = newServerNames(side.Project.Paths)
	}
	v.Bare = side.Bare || side.Project == nil || side.Project.Tree.Zip
	return v
}

type comparison struct {
	old, new *version
	changes  []Change
	// common holds the places that both sides have.
	common map[place]bool
	// changed holds the pairs of sub-workflows that were compared, and nodes counts what was in them.
	changed map[[2]flow.Called]bool
	nodes   int
	// writtenAlike caches the comparison of a job that is in many places, by its old and new file.
	writtenAlike map[[2]*props.Layer]bool
}

// Compare lists what differs: flow by flow, then schedules and parameters, then files.
// What cannot be read is listed too, as it may differ; Check says why.
func Compare(before, after Side) []Change {
	changes, _ := Check(before, after)
	return changes
}

// Check is Compare, with an error if a file cannot be read.
func Check(before, after Side) ([]Change, error) {
	c := &comparison{old: newVersion(before), new: newVersion(after), common: map[place]bool{}}
	c.changed = map[[2]flow.Called]bool{}
	c.writtenAlike = map[[2]*props.Layer]bool{}
	for _, name := range keysOf(c.old.parts, c.new.parts) {
		c.compareFlow(name, c.old.parts[name], c.new.parts[name])
	}
	was, is := scheduleFacts(before.Schedules), scheduleFacts(after.Schedules)
	for _, name := range keysOf(was, is) {
		c.compareFacts(place{flow: name}, "", was[name], is[name])
	}
	if !c.old.Bare && !c.new.Bare {
		c.compareFacts(place{}, "parameter ", entryFacts(before.Project.Config.Params),
			entryFacts(after.Project.Config.Params))
	}
	err := c.compareFiles()
	if err != nil {
		c.add(place{}, Change{What: "files that cannot be compared", After: new(err.Error())})
	}
	c.mask()
	return c.changes, err
}

func (c *comparison) add(at place, change Change) {
	change.Flow, change.Job = at.flow, at.job
	c.changes = append(c.changes, change)
}

func keysOf[V any](a, b map[string]V) []string {
	keys := slices.AppendSeq(slices.Collect(maps.Keys(a)), maps.Keys(b))
	slices.Sort(keys)
	return slices.Compact(keys)
}

func (c *comparison) compareFlow(name string, before, after []flow.Part) {
	switch {
	case before == nil:
		c.add(place{flow: name}, Change{What: "flow", After: jobList(after)})
		return
	case after == nil:
		c.add(place{flow: name}, Change{What: "flow", Before: jobList(before)})
		return
	}
	clear(c.changed)
	c.nodes = 0
	c.compareParts(name, before, after)
}

// compareInner passes over a repeated call in a large flow: early if it had no change, and late if it had.
func (c *comparison) compareInner(name string, before, after flow.Part) {
	calls := [2]flow.Called{before.Called, after.Called}
	files := [2]flow.Called{{File: before.Called.File}, {File: after.Called.File}}
	changed, compared := c.changed[calls]
	_, filesCompared := c.changed[files]
	if compared && !changed && c.nodes >= flow.MaxRepeatedNodes || filesCompared && c.nodes >= flow.MaxNodes {
		return
	}
	was, is := innerParts(before), innerParts(after)
	c.nodes += max(len(was), len(is))
	first := len(c.changes)
	c.compareParts(name, was, is)
	c.changed[calls] = len(c.changes) > first
	c.changed[files] = c.changed[calls]
}

func innerParts(part flow.Part) []flow.Part {
	if part.Inner == nil {
		return nil
	}
	return part.Inner()
}

func (c *comparison) compareParts(name string, before, after []flow.Part) {
	left := make(map[string]flow.Part, len(before))
	for _, part := range before {
		left[part.Job] = part
	}
	var top pair
	// unchanged marks the parts that are written as they were, with all that is around them.
	unchanged := map[string]bool{}
	for _, part := range after {
		at := place{name, part.Job}
		old, existed := left[part.Job]
		delete(left, part.Job)
		if !existed {
			if c.common[place{name, part.Outer}] {
				c.add(at, Change{What: "job", After: summary(part.Facts())})
			}
			continue
		}
		c.common[at] = true
		if unchanged[part.Outer] && old.Outer == part.Outer && c.isWrittenAlike(old, part) {
			unchanged[part.Job] = true
			continue
		}
		own := pair{old: old.Facts(), new: part.Facts()}
		own.changed = c.compareFacts(at, "", own.old, own.new)
		switch {
		case part.Job == "":
			top = own
			unchanged[""] = own.changed == 0
		case part.Outer == "":
			c.addConsequences(at, own, top)
		default:
			c.addConsequences(at, own, pair{})
		}
		if old.Inner != nil || part.Inner != nil {
			c.compareInner(name, old, part)
		}
	}
	for _, part := range before {
		if _, gone := left[part.Job]; gone && c.common[place{name, part.Outer}] {
			c.add(place{name, part.Job}, Change{What: "job", Before: summary(part.Facts())})
		}
	}
}

func (c *comparison) isWrittenAlike(before, after flow.Part) bool {
	if before.Own == nil || after.Own == nil {
		return false
	}
	key := [2]*props.Layer{before.Own, after.Own}
	if _, known := c.writtenAlike[key]; !known {
		c.writtenAlike[key] = maps.Equal(before.Written(), after.Written())
	}
	return c.writtenAlike[key]
}

func jobList(parts []flow.Part) *string {
	var jobs []string
	for _, part := range parts[1:] {
		jobs = append(jobs, part.Job)
	}
	return new(phrase.List(jobs, 10))
}

// summary describes a job without its properties, most of which it inherits.
func summary(facts flow.Facts) *string {
	var lines []string
	for _, name := range keysOf(facts, nil) {
		if !strings.HasPrefix(name, flow.PropertyFact) && facts[name] != "." && name != "name" {
			lines = append(lines, name+": "+facts[name])
		}
	}
	return new(strings.Join(lines, "\n"))
}

// compareFacts adds a change for each fact that differs, and returns their number.
func (c *comparison) compareFacts(at place, prefix string, before, after flow.Facts) (changed int) {
	if maps.Equal(before, after) {
		return 0
	}
	first := len(c.changes)
	for name, was := range before {
		if is, kept := after[name]; !kept {
			c.add(at, Change{What: prefix + name, Before: new(was)})
		} else if is != was {
			c.add(at, Change{What: prefix + name, Before: new(was), After: new(is)})
		}
	}
	for name, is := range after {
		if _, existed := before[name]; !existed {
			c.add(at, Change{What: prefix + name, After: new(is)})
		}
	}
	slices.SortFunc(c.changes[first:], byWhat)
	return len(c.changes) - first
}

func byWhat(a, b Change) int { return strings.Compare(a.What, b.What) }

func entryFacts(entries []props.Entry) flow.Facts {
	facts := flow.Facts{}
	for _, entry := range entries {
		facts[entry.Key] = entry.Value
	}
	return facts
}

func scheduleFacts(schedules []config.Schedule) map[string]flow.Facts {
	byFlow := map[string]flow.Facts{}
	for _, s := range schedules {
		facts := flow.Facts{"schedule": strings.TrimSpace(s.Cron + " " + s.Zone)}
		for _, entry := range s.Params {
			facts["schedule parameter "+entry.Key] = entry.Value
		}
		byFlow[s.Flow] = facts
	}
	return byFlow
}
