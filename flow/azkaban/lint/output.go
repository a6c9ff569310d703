package lint

import (
	"slices"
	"strings"

	"flowrun/condition"
	"flowrun/flow"
	"flowrun/flow/azkaban"
	"flowrun/flow/diag"
	"flowrun/flow/props"
	"flowrun/internal/lazyregexp"
)

// This file checks output properties, as far as the text of commands and scripts shows them.

// producers returns the jobs whose output reaches node and may hold name. If unsure, it includes a job.
func (l *flowLinter) producers(node *flow.Node, name string) []*flow.Node {
	var producers []*flow.Node
	for ; node != nil && len(l.outputJobs)+len(l.tested) > 0; node = node.Outer {
		for _, above := range azkaban.OutputSources(node) {
			if l.tested[condition.Ref{Job: above.Name, Key: name}] || l.outputCodeHas(above, name, anyContext) {
				producers = append(producers, above)
			}
		}
	}
	return producers
}

// surelyWrites reports whether name stands as a JSON key in the code that writes a job's output.
func (l *flowLinter) surelyWrites(job *flow.Node, name string) bool {
	return l.outputCodeHas(job, name, jsonKeyContext)
}

func (l *flowLinter) outputCodeHas(job *flow.Node, word string, follows func(after string) bool) bool {
	hasIt := func(code string) bool { return hasWord(code, word, follows) }
	return slices.ContainsFunc(l.facts[job.Index].outputCode, hasIt)
}

func anyContext(string) bool { return true }

func jsonKeyContext(after string) bool {
	rest, quoted := strings.CutPrefix(strings.TrimLeft(after, `\`), `"`)
	return quoted && strings.HasPrefix(strings.TrimLeft(rest, " "), ":")
}

func hasWord(text, word string, follows func(after string) bool) bool {
	for from := 0; ; {
		offset := strings.Index(text[from:], word)
		if offset < 0 {
			return false
		}
		start, end := from+offset, from+offset+len(word)
		startsWord := start == 0 || !azkaban.IsNameChar(rune(text[start-1]))
		endsWord := end == len(text) || !azkaban.IsNameChar(rune(text[end]))
		if startsWord && endsWord && follows(text[end:]) {
			return true
		}
		from = start + 1
	}
}

func (l *flowLinter) checkOutputDelivery(j *job, name string, entry *props.Entry, producers []*flow.Node) {
	pos := l.at(entry, "${"+name+"}")
	if len(producers) == 0 {
		if writer := l.distantWriter(j.node, name, pos); writer != nil {
			l.WarnOnce(diag.RuleLostOutput, pos,
				"%q is output by %s, but output reaches only a job's direct children", name, writer.ID).
				WithHelp("make %q depend on %s as well", j.node.Name, writer.Name)
		}
		return
	}
	producers = slices.DeleteFunc(producers, func(job *flow.Node) bool { return !l.surelyWrites(job, name) })
	switch {
	case len(producers) == 1 && producers[0].Outer != nil && slices.Contains(j.node.Parents, producers[0].Outer):
		embedded := producers[0].Outer
		ends := azkaban.HashOrder(azkaban.EndNodes(embedded), len(embedded.Inner))
		if last := ends[len(ends)-1]; last != producers[0] && last.Condition == "" {
			l.WarnOnce(diag.RuleLostOutput, pos,
				"%q is output by %s, but %s passes on the output of only one end job, %s",
				name, producers[0].ID, embedded.ID, last.Name).
				WithHelp("make %s the only job at the end of %s", producers[0].Name, embedded.ID)
		}
	case len(producers) > 1 && j.definition.Macro() == condition.AllSuccess && producers[0].Outer == producers[1].Outer:
		l.WarnOnce(diag.RuleLostOutput, pos,
			"%q is output by both %s and %s, and only the hash order of their names decides which wins",
			name, producers[0].ID, producers[1].ID).
			WithHelp("give each value a name of its own")
	}
}

var jsonKey = lazyregexp.New(`([\w.]+)\\*" *:`)

func jsonKeys(texts []string) (names []string) {
	for _, code := range texts {
		for _, match := range jsonKey().FindAllStringSubmatch(code, -1) {
			names = append(names, match[1])
		}
	}
	return names
}

// distantWriter returns a job further up that outputs name, or nil.
func (l *flowLinter) distantWriter(node *flow.Node, name string, pos diag.Pos) *flow.Node {
	// Asking about only so many keeps a large flow of such jobs linear.
	const nearest = 100
	writers := l.writers[name]
	for _, writer := range slices.Backward(writers[max(len(writers)-nearest, 0):]) {
		if writer.Outer == node.Outer && l.ancestry.IsAncestor(l.flow.Definition(writer), l.flow.Definition(node)) {
			return writer
		}
	}
	if len(writers) > nearest {
		l.WarnOnce(diag.RuleNotChecked, pos,
			"more than %d jobs output %q, so flowrun does not check whether this job waits for one of them",
			nearest, name)
	}
	return nil
}
