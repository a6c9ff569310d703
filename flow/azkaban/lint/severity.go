package lint

import (
	"slices"
	"strings"

	"flowrun/condition"
	"flowrun/flow"
	"flowrun/flow/azkaban"
	"flowrun/flow/diag"
)

// This file decides between a warning and an error.

// reporter adds a finding.
type reporter func(rule diag.Rule, pos diag.Pos, format string, args ...any) *diag.Finding

// reject is FailOnce for a definition that is unusable, so that the project is not worth packing.
func (l *linter) reject(rule diag.Rule, pos diag.Pos, format string, args ...any) *diag.Finding {
	finding := l.FailOnce(rule, pos, format, args...)
	l.Reported(rule, pos).Packable = false
	return finding
}

// failIf reports an error if the failure is certain, and else a warning.
func (l *linter) failIf(certain bool) reporter {
	if certain {
		return l.FailOnce
	}
	return l.WarnOnce
}

// runs reports whether the job can be reached, so that a mistake in its set-up does fail it.
func (j *job) runs() bool { return !j.facts.neverRuns }

// failsWithCommand reports whether a command that fails makes the job fail.
func (j *job) failsWithCommand() bool {
	return j.runs() && !azkaban.IsTrue(j.Value(keySucceedOnFailure))
}

func (l *flowLinter) neverRuns(node *flow.Node) bool {
	d := l.flow.Definition(node)
	never := func(other *flow.Node) bool { return other != nil && l.facts[other.Index].neverRuns }
	switch macro := d.Macro(); {
	case never(node.Outer) || d.Condition != nil && d.Condition.NeverTrue() != nil:
		return true
	case macro == condition.OneSuccess:
		return !slices.ContainsFunc(node.Parents, func(parent *flow.Node) bool { return !never(parent) })
	case macro == condition.OneFailed:
		return len(node.Parents) == 0
	default:
		return macro == condition.AllSuccess && slices.ContainsFunc(node.Parents, never)
	}
}

func (l *linter) isSupplied(name string) bool { return slices.Contains(l.supplied, name) }

// holdsSupplied reports whether a build may change the text before the server sees it.
func (l *linter) holdsSupplied(text string) bool {
	return slices.ContainsFunc(l.supplied, func(name string) bool { return strings.Contains(text, "${"+name+"}") })
}
