package azkaban

import (
	"slices"
	"strings"
	"time"

	"flowrun/flow"
	"flowrun/flow/azkaban/behaviour"
	"flowrun/flow/diag"
	"flowrun/flow/props"
	"flowrun/flow/release"
	"flowrun/internal/phrase"
)

// Values are a job's properties after substitution. Only those that hold a "$" are stored here.
// An undefined reference stays in the text and is listed, so that a dry run can go on where a real one fails.
type Values struct {
	stack   props.Stack
	release release.Release
	// Keys are those of Changed, in a fixed order.
	Keys []string
	// Changed holds the resolved value of each property that has a "$".
	Changed map[string]string
	// Undefined lists each name that nothing defines, with the first property that refers to it.
	Undefined []Reference
	// Problem is the first failure other than an undefined name, or nil.
	Problem *ResolveProblem
	// Expressions are the $(...) that the first round evaluated.
	Expressions []Expression
	// Late is the first computed name that was not filled in when it was needed, or nil.
	Late *LateName
	// listed holds the names in Undefined.
	listed map[string]bool
	// round counts from 1. It stops at the first round that fails.
	round int
	// size is the number of bytes that the current pass has produced.
	size int
}

// Reference is a ${name}, and the property that holds it.
type Reference struct {
	Name  string
	Entry *props.Entry
}

// ResolveProblem is why the properties of a job do not resolve.
type ResolveProblem struct {
	*diag.Problem
	Kind  ResolveFailure
	Entry *props.Entry
	// Expression is the $(...) that failed, if one did.
	Expression string
}

// ResolveFailure is a kind of ResolveProblem.
type ResolveFailure int

// The ways in which resolving fails.
const (
	FailedCycle ResolveFailure = iota
	FailedExpression
	FailedUnsupported
	FailedLimit
)

// resolve substitutes in every property, used or not, as the server does once or twice for each job.
func resolve(stack props.Stack, server release.Release, now time.Time, rounds int) *Values {
	v := &Values{stack: stack, release: server, Changed: map[string]string{}}
	for entry := range stack.WithReferences() {
		v.Keys = append(v.Keys, entry.Key)
		v.Changed[entry.Key] = entry.Value
	}
	for v.round < rounds && !v.failed() {
		v.round++
		v.substituteAll(v.round > 1, func(string) bool { return true })
		if server.Has(behaviour.SecondPass) {
			// It looks only at values whose first remaining reference is defined.
			v.substituteAll(true, func(text string) bool {
				_, defined := v.definedReference(text)
				return defined
			})
		}
		if server.Has(behaviour.Expressions) {
			for _, key := range v.Keys {
				v.evaluate(key, now)
			}
		}
	}
	if rounds > 1 && !v.failed() {
		v.noteLeftNames()
	}
	return v
}

func (v *Values) failed() bool { return v.Problem != nil || len(v.Undefined) > 0 }

func (v *Values) get(key string) string {
	if text, ok := v.Changed[key]; ok {
		return text
	}
	return v.stack.Get(key)
}

func (v *Values) all(yield func(key, value string) bool) {
	for entry := range v.stack.All() {
		value, changed := v.Changed[entry.Key]
		if !changed {
			value = entry.Value
		}
		if !yield(entry.Key, value) {
			return
		}
	}
}

func (v *Values) has(key string) bool { return v.stack.Lookup(key) != nil }

func (v *Values) pos(key string) diag.Pos { return v.stack.Lookup(key).ValuePos }

// namesAfter returns what follows prefix in each key that has it, sorted. The server's order is a hash table's.
func (v *Values) namesAfter(prefix string) []string {
	var names []string
	for entry := range v.stack.WithPrefix(prefix) {
		names = append(names, strings.TrimPrefix(entry.Key, prefix))
	}
	slices.Sort(names)
	return names
}

// optionPerKey gives the option once for each key with the prefix, followed by NAME=value.
func (v *Values) optionPerKey(option, prefix string) []string {
	var args []string
	for _, name := range v.namesAfter(prefix) {
		// Where those are the defaults of run parameters, they only look like Pig's.
		if !v.release.Has(behaviour.ParameterDefaults) || !strings.HasPrefix(prefix+name, "param.override.") {
			args = append(args, option, name+"="+v.get(prefix+name))
		}
	}
	return args
}

func (v *Values) fail(kind ResolveFailure, key string, problem *diag.Problem) {
	if v.Problem == nil {
		entry := v.stack.Lookup(key)
		problem.Pos = entry.ValuePos
		v.Problem = &ResolveProblem{Problem: problem, Kind: kind, Entry: entry}
	}
}

func (v *Values) failLimit(key, format string, args ...any) {
	v.fail(FailedLimit, key, diag.Problemf(diag.Pos{}, format, args...))
}

// substitution is one pass over the values. done keeps it linear when references fan out.
type substitution struct {
	*Values
	// nullIsEmpty holds from the second pass on, by when the server has replaced nulls.
	nullIsEmpty bool
	done        map[string]string
	path        []string
	onPath      map[string]bool
}

func (v *Values) substituteAll(nullIsEmpty bool, wanted func(text string) bool) {
	s := substitution{Values: v, nullIsEmpty: nullIsEmpty}
	v.size = 0
	var keys []string
	for _, key := range v.Keys {
		if text := v.Changed[key]; strings.Contains(text, "${") && wanted(text) {
			if s.done == nil {
				s.done = map[string]string{}
				s.onPath = map[string]bool{}
			}
			s.substitute(key)
			keys = append(keys, key)
		}
	}
	if v.Problem == nil {
		for _, key := range keys {
			v.Changed[key] = s.done[key]
		}
	}
}

// maxReferenceDepth is the longest chain of properties that refer to each other.
const maxReferenceDepth = 1000

func (s *substitution) substitute(key string) string {
	text, dynamic := s.Changed[key]
	if !dynamic {
		return s.stack.Get(key)
	}
	if done, ok := s.done[key]; ok || s.Problem != nil {
		return done
	}
	if s.onPath[key] {
		s.failCycle(s.path[slices.Index(s.path, key):])
		return ""
	}
	if len(s.path) > maxReferenceDepth {
		s.failLimit(key, "properties refer to each other more than %d deep, which is the limit", maxReferenceDepth)
		return ""
	}
	s.path = append(s.path, key)
	s.onPath[key] = true
	var out strings.Builder
	for s.withinLimits(key, out.Len()) {
		before, name, after, found := NextReference(text)
		out.WriteString(before)
		if !found {
			break
		}
		out.WriteString(s.valueOf(name, key))
		text = after
	}
	s.path = s.path[:len(s.path)-1]
	s.onPath[key] = false
	s.size += out.Len()
	s.done[key] = out.String()
	return out.String()
}

func (s *substitution) valueOf(name, referrer string) string {
	if entry := s.stack.Lookup(name); entry != nil && (!entry.Null || s.nullIsEmpty) {
		return s.substitute(name)
	}
	if !s.listed[name] {
		if s.listed == nil {
			s.listed = map[string]bool{}
		}
		s.listed[name] = true
		s.Undefined = append(s.Undefined, Reference{name, s.stack.Lookup(referrer)})
	}
	return "${" + name + "}"
}

func (v *Values) withinLimits(key string, size int) bool {
	switch {
	case size > flow.MaxValueSize:
		v.failLimit(key, "the value of %q grows past %s, the limit for a property",
			key, phrase.Size(flow.MaxValueSize))
	case v.size+size > flow.MaxResolvedSize:
		v.failLimit(key, "the job's properties grow past %s, the limit for a job", phrase.Size(flow.MaxResolvedSize))
	}
	return v.Problem == nil
}

func (s *substitution) failCycle(cycle []string) {
	place := func(key string) diag.Pos { return s.stack.Lookup(key).ValuePos }
	byPlace := func(a, b string) int { return diag.ComparePos(place(a), place(b)) }
	first := slices.Index(cycle, slices.MinFunc(cycle, byPlace))
	cycle = slices.Concat(cycle[first:], cycle[:first+1])
	problem := diag.Problemf(diag.Pos{}, "properties refer to each other: %s", strings.Join(cycle, " -> ")).
		WithHelp("give one of them a plain value")
	if len(cycle) == 2 {
		problem = diag.Problemf(diag.Pos{}, "property %q refers to itself", cycle[0]).
			WithHelp("a value cannot refer to the property or parameter that it overrides; rename one of the two")
	}
	s.fail(FailedCycle, cycle[0], problem)
}

// NextReference cuts text around its first ${name}. Other characters in the braces make it plain text.
func NextReference(text string) (before, name, after string, found bool) {
	for from := 0; ; {
		start := strings.Index(text[from:], "${")
		if start < 0 {
			return text, "", "", false
		}
		start += from
		from = start + len("${")
		rest := strings.TrimLeftFunc(text[from:], IsNameChar)
		if end := len(text) - len(rest); end > from && strings.HasPrefix(rest, "}") {
			return text[:start], text[from:end], rest[1:], true
		}
	}
}

// IsNameChar reports whether the server allows a character in a ${name}.
func IsNameChar(r rune) bool {
	return r == '_' || r == '.' || '0' <= r && r <= '9' || 'a' <= r && r <= 'z' || 'A' <= r && r <= 'Z'
}

// IsOneReference reports whether text is one ${name} and nothing else.
func IsOneReference(text string) bool {
	before, _, after, found := NextReference(text)
	return found && before == "" && after == ""
}
