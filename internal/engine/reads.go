package engine

import (
	"path"
	"slices"
	"strings"
	"time"

	"flowrun/flow"
	"flowrun/flow/azkaban"
	"flowrun/runner/stub"
)

// This file says what jobs can see of a run's parameters and of its clock.

// UnreadParams returns those of keys that nothing in flows reads, and the names that they do read.
func (p *Project) UnreadParams(flows []*flow.Flow, request Request, keys []string) (unread, read []string) {
	read = request.Params.References()
	for _, output := range request.Outputs {
		read = append(read, output.References()...)
	}
	for _, f := range flows {
		read = append(read, p.driver.reads(f)...)
	}
	slices.Sort(read)
	read = slices.Compact(read)
	isPattern := func(name string) bool { return strings.Contains(name, "*") }
	unread = slices.DeleteFunc(slices.Clone(keys), func(key string) bool {
		return slices.Contains(read, key) || slices.ContainsFunc(read, func(name string) bool {
			return isPattern(name) && stub.NewPattern(name).Matches(key)
		})
	})
	// Resolving the jobs and opening their scripts is slow, so it comes last.
	if len(unread) == 0 || p.mayReadAnyParam(flows, request) {
		return nil, nil
	}
	return unread, slices.DeleteFunc(read, isPattern)
}

func (p *Project) mayReadAnyParam(flows []*flow.Flow, request Request) bool {
	request.Skipped = nil
	scripts := p.Scripts(request)
	return slices.ContainsFunc(flows, func(f *flow.Flow) bool {
		return slices.ContainsFunc(p.distinctSteps(f, request), func(step Step) bool {
			return step.readsAnything || step.mentions(scripts.Of(step), azkaban.PropertiesVariable)
		})
	})
}

// TellsApart reports whether some job or decision of f can see a difference between the first of requests and another.
// They must differ only in their parameters and their clocks.
func (p *Project) TellsApart(f *flow.Flow, requests []Request) bool {
	scripts := p.Scripts(requests[0])
	view := func(request Request) (seen []string) {
		for _, step := range Flatten(p.Steps(f, request)) {
			if !step.Skipped {
				seen = append(seen, step.sees(scripts.Of(step), request)...)
			}
		}
		return seen
	}
	first := view(requests[0])
	return slices.ContainsFunc(requests[1:], func(other Request) bool { return !slices.Equal(view(other), first) })
}

// ReadsClock reports whether some job or decision of f would do something else at one time than at the other.
func (p *Project) ReadsClock(f *flow.Flow, request Request, one, other time.Time) bool {
	requests := []Request{request, request}
	requests[0].PinClock(one)
	requests[1].PinClock(other)
	return p.TellsApart(f, requests)
}

// sees lists what the job, which has those scripts, gets of a request.
func (s Step) sees(scripts []*Script, request Request) []string {
	seen := slices.Concat([]string{s.Dir}, s.Env, s.Effects)
	for _, command := range s.Commands {
		seen = append(seen, command.Args...)
	}
	clock := s.readsClock(scripts)
	if s.inputs != nil {
		values, inExpression := s.inputs()
		seen = append(seen, values...)
		clock = clock || inExpression
	}
	if clock {
		seen = append(seen, request.Start.String())
	}
	// Oozie gives an action its configuration, and Azkaban a file that few jobs open.
	if s.Properties != nil && (s.inputs != nil || s.mentions(scripts, azkaban.PropertiesVariable)) {
		for key, value := range s.Properties {
			if !azkaban.IsClockKey(key) {
				seen = append(seen, key+"="+value)
			}
		}
	}
	return seen
}

// readsClock reports whether the job may get at the run's clock in a way that its resolved commands do not show.
func (s Step) readsClock(scripts []*Script) bool {
	unevaluated := s.Problem != nil && s.inputs == nil && s.mentions(nil, "$(")
	fromFile := s.mentions(scripts, azkaban.PropertiesVariable) && s.mentions(scripts, azkaban.StartPrefix)
	isDate := func(program string) bool { return path.Base(program) == "date" }
	return s.readsAnything || unevaluated || fromFile || slices.ContainsFunc(s.ScriptPrograms(scripts), isDate)
}
