package lint

import (
	"fmt"
	"slices"
	"strings"

	"flowrun/flow"
	"flowrun/flow/azkaban"
	"flowrun/flow/props"
	"flowrun/flow/scripts"
	"flowrun/internal/lazyregexp"
)

// This file tells when a job need not be checked again. In Flow 1.0 an embedded flow is also a flow of its own,
// so a job that is 40 deep is in 40 places, and most of them are the same to it.

// jobKey is all that decides the checks of an embedded job.
type jobKey struct {
	definition   *azkaban.Definition
	surroundings int
	effects      scripts.Effects
	neverRuns    bool
}

// inside is what the nodes of an embedded flow get from the flows around them.
type inside struct {
	props props.Stack
	// writers are the jobs outside whose output reaches them.
	writers []*azkaban.Definition
	// surroundings is the same for two places that differ only in properties which those nodes do not read.
	surroundings int
}

// insideOf takes nil for the flow itself.
func (l *flowLinter) insideOf(outer *flow.Node) inside {
	if outer == nil {
		return inside{props: l.top}
	}
	in, known := l.insides[outer]
	if !known {
		around := l.insideOf(outer.Outer)
		in.props = l.flow.NodeProps(outer, around.props, l.run)
		if l.project.Kind == azkaban.KindV1 {
			in.writers = slices.Concat(around.writers, l.writersBefore(outer))
			in.surroundings = l.numberSurroundings(l.flow.Definition(outer), in)
		}
		l.insides[outer] = in
	}
	return in
}

func (l *flowLinter) writersBefore(node *flow.Node) (writers []*azkaban.Definition) {
	for _, source := range azkaban.OutputSources(node) {
		if l.facts[source.Index].outputCode != nil || l.testedJobs[source.Name] {
			writers = append(writers, l.flow.Definition(source))
		}
	}
	return writers
}

func (l *linter) numberSurroundings(embedder *azkaban.Definition, in inside) int {
	if l.readers[embedder] == nil {
		l.readers[embedder] = readersAmong(embedder.Inner)
	}
	own, inherited := l.readers[embedder], &keyReaders{words: map[string]bool{}}
	inherited.add(in.props)
	key := fmt.Appendf(nil, "%p", embedder)
	for _, layer := range in.props {
		entries := layer.Entries()
		for i := range entries {
			entry := &entries[i]
			if !layer.BuiltIn && (own.reads(entry) || inherited.reads(entry)) && in.props.Lookup(entry.Key) == entry {
				key = fmt.Appendf(key, "%p", entry)
			}
		}
	}
	for _, writer := range in.writers {
		key = fmt.Appendf(key, "%p", writer)
	}
	if l.surroundings[string(key)] == 0 {
		l.surroundings[string(key)] = len(l.surroundings) + 1
	}
	return l.surroundings[string(key)]
}

// keyReaders says which properties some jobs may read. If unsure, it includes one.
type keyReaders struct {
	// words are those of the values that hold a "$".
	words map[string]bool
	all   bool
}

func readersAmong(jobs []*azkaban.Definition) *keyReaders {
	r := &keyReaders{words: map[string]bool{}}
	seen := map[*props.Layer]bool{}
	for _, d := range jobs {
		r.all = r.all || d.Type != azkaban.TypeCommand && d.Type != azkaban.TypeNoop && d.Type != azkaban.TypeFlow
		for _, layer := range d.Written() {
			if !seen[layer] {
				seen[layer] = true
				r.add(props.Stack{layer})
			}
		}
	}
	return r
}

var computedName = lazyregexp.New(`\$\{[^}]*\$`)

func (r *keyReaders) add(stack props.Stack) {
	for entry := range stack.WithReferences() {
		r.all = r.all || computedName().MatchString(entry.Value)
		for word := range strings.FieldsFuncSeq(entry.Value, endsName) {
			r.words[word] = true
		}
	}
}

func endsName(char rune) bool { return !azkaban.IsNameChar(char) }

func (r *keyReaders) reads(entry *props.Entry) bool {
	switch {
	case r.words[entry.Key] || strings.Contains(entry.Value, "$"):
		return true
	case entry.Key == azkaban.KeyDependencies:
		return false
	}
	isSetting := azkaban.IsServerKey(entry.Key) || entry.Key == azkaban.KeyXms || entry.Key == azkaban.KeyXmx
	return r.all || isSetting || strings.ContainsFunc(entry.Key, endsName)
}
