package oozie

import (
	"slices"

	"flowrun/flow"
	"flowrun/flow/diag"
	"flowrun/flow/oozie/el"
	"flowrun/flow/props"
)

// enteredNodes returns the nodes that a run can reach, given the decisions that the job's properties settle.
func (j *Job) enteredNodes() map[*Node]bool {
	entered := map[*Node]bool{}
	if j.Start.To == nil {
		return entered
	}
	for _, n := range flow.Reachable([]*Node{j.Start.To}, j.possibleSuccessors) {
		entered[n] = true
	}
	return entered
}

func (j *Job) possibleSuccessors(n *Node) (next []*Node) {
	if n.Kind != KindDecision {
		return successors(n)
	}
	for _, branch := range n.Transitions {
		holds, settled := j.evaluateCase(branch)
		if branch.To != nil && (holds || !settled) {
			next = append(next, branch.To)
		}
		if holds && settled {
			break
		}
	}
	return next
}

// evaluateCase returns the result of a decision's case, which is settled if every run with these files gets it.
func (j *Job) evaluateCase(branch Transition) (holds, settled bool) {
	if branch.IsDefault {
		return true, true
	}
	e := j.newEvaluation(nil)
	settled = true
	e.inspect = func(_ string, template *el.Template, err error, _ diag.Pos) {
		varies := func(part el.Part) bool {
			return part.Expr != nil && slices.ContainsFunc(propertiesIn(part.Expr), j.varies)
		}
		settled = settled && err == nil && !slices.ContainsFunc(template.Parts, varies)
	}
	text := e.element(branch.element).Text()
	return text == "true", settled && e.problem == nil && len(e.unresolvedNames) == 0 && !isUnresolved(text)
}

// varies reports whether a property may differ between runs, as the submitter or a coordinator sets it.
func (j *Job) varies(name string) bool {
	top := j.top()
	return top.Conf.MayBeGiven(name) || slices.ContainsFunc(top.Conf.Stack, func(layer *props.Layer) bool {
		return layer.Lookup(name) != nil && layer.Source == coordinatorSource
	})
}

// top returns the job that was submitted, which is j unless that is a sub-workflow.
func (j *Job) top() *Job {
	for j.parent != nil {
		j = j.parent
	}
	return j
}

// readsUnknown reports whether an expression reads a property that has no value yet, and may get one.
func (j *Job) readsUnknown(expr *el.Expr) bool {
	return slices.ContainsFunc(propertiesIn(expr), func(name string) bool {
		return j.Conf.Stack.Lookup(name) == nil && j.Conf.MayBeGiven(name)
	})
}

func propertiesIn(expr *el.Expr) (names []string) {
	for _, variable := range expr.Variables() {
		names = append(names, variable.Name)
	}
	for _, call := range expr.Calls() {
		if call.Name == "wf:conf" && len(call.Args) == 1 {
			names = append(names, call.Args[0].Text)
		}
	}
	return names
}

// checkUntakenNode checks a node that only other properties lead to. Those may bring the values that it lacks,
// and nothing else in it is certain to fail.
func (t *linter) checkUntakenNode() {
	aboutValues := []diag.Rule{
		diag.RuleMissingParameter, diag.RuleUndefinedVariable, diag.RuleMisspeltVariable, diag.RuleMissingSharelib,
	}
	reported := t.lacksSharelib
	for _, finding := range t.Capture(t.checkNode).Sorted() {
		if slices.Contains(aboutValues, finding.Rule) {
			continue
		}
		if finding.Severity == diag.Error && !finding.Fatal {
			finding.Severity = diag.Warning
			finding.Message += " (in a branch that these properties do not take)"
		}
		t.Add(finding)
	}
	t.lacksSharelib = reported
}
