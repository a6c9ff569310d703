package load

import (
	"fmt"
	"strings"

	"flowrun/flow/azkaban/behaviour"
	"flowrun/flow/diag"
	"flowrun/flow/props"
)

// This file reports what a project's definitions use that the server's release lacks.

func (l *loader) reportNoFlow2(flowFile string) {
	l.Error(diag.RuleServerVersion, diag.Pos{File: flowFile},
		"%s has no Flow 2.0, so it ignores every .flow file", l.project.Release).
		WithHelp("Flow 2.0 was added in %s; write a .job file for each job", behaviour.Flow2.First())
}

// checkFlow2Condition leaves the condition in force, as such a server runs nothing of the flow.
func (l *loader) checkFlow2Condition(pos diag.Pos) {
	if release := l.project.Release; !release.Has(behaviour.Flow2Conditions) {
		l.Refuse(diag.RuleServerVersion, pos, "%s has no conditions", release).
			WithHelp("conditions were added in %s; check the value in the job's own script",
				behaviour.Flow2Conditions.First()).
			MarkRunnable()
	}
}

// heedsCondition reports whether the condition of a .job file means anything.
func (l *loader) heedsCondition(entry *props.Entry) bool {
	release := l.project.Release
	if release.Has(behaviour.Flow1Conditions) {
		return true
	}
	l.Warn(diag.RuleServerVersion, entry.KeyPos,
		"%s ignores a condition in Flow 1.0, so the job runs exactly when all its parents succeed", release).
		WithHelp("Flow 1.0 conditions were added in %s; check the value in the job's own script",
			behaviour.Flow1Conditions.First())
	return false
}

// heedsCallbacks reports whether the server reads a job's callbacks, of which first is one key.
func (l *loader) heedsCallbacks(first *props.Entry) bool {
	release := l.project.Release
	if release.Has(behaviour.Callbacks) {
		return true
	}
	l.Warn(diag.RuleServerVersion, first.KeyPos, "%s sends no job callbacks", release).
		WithHelp("callbacks were added in %s", behaviour.Callbacks.First())
	return false
}

// parameterDefaults picks the param.override.X keys out of a layer, as X.
func (l *loader) parameterDefaults(layer *props.Layer) *props.Layer {
	const prefix = "param.override."
	release := l.project.Release
	var defaults []props.Entry
	for entry := range (props.Stack{layer}).WithPrefix(prefix) {
		renamed := *entry
		renamed.Key = strings.TrimPrefix(entry.Key, prefix)
		if release.Has(behaviour.ParameterDefaults) {
			defaults = append(defaults, renamed)
			continue
		}
		help := fmt.Sprintf("set %s itself; a run parameter overrides that too", renamed.Key)
		l.Warn(diag.RuleServerVersion, entry.KeyPos, "on %s this has no effect on %q", release, renamed.Key).
			WithHelp("%s", release.WithHint(help, behaviour.ParameterDefaults))
	}
	return props.NewLayer("parameter default", defaults)
}
