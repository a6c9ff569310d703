package oozie

import (
	"path"
	"slices"
	"strings"
	"time"

	"flowrun/flow/diag"
	"flowrun/flow/oozie/conf"
	"flowrun/flow/oozie/el"
	"flowrun/internal/lazyregexp"
	"flowrun/internal/phrase"
)

func (t *linter) checkVariable(variable el.Variable, part el.Part, pos diag.Pos) {
	name, c, whole := variable.Name, t.job.Conf, part.Inside()
	_, isConstant := el.Constant(name)
	switch {
	case variable.Path != name:
		t.checkDotted(variable, whole, pos)
	case c.Stack.Lookup(name) != nil:
		t.checkValue(name, pos)
	case isConstant || slices.Contains(c.Supplied, name):
	case strings.Contains(whole, "-") && c.Stack.Lookup(whole) != nil:
		if strings.HasPrefix(whole, name) {
			const message = "${%s} is a subtraction, not the property of that name"
			t.fail(diag.RuleELDottedName, pos, message, whole).Help = dottedHelp(whole)
		}
	case !t.undefined[name] && t.entered[t.node] && t.lacksValue(part.Expr):
		t.undefined[name] = t.node.Kind != KindKill
		t.checkUndefined(name, pos)
	}
}

// ownName matches no name that a later reader may fill in, as a shell does ${PWD} and Hadoop ${hadoop.tmp.dir}.
var ownName = lazyregexp.New(`^\w*[a-z]\w*$`)

// checkValue finds an undefined name in the value of a property that a node reads.
func (t *linter) checkValue(property string, pos diag.Pos) {
	c := t.job.Conf
	name := conf.Unresolved(c.Value(property))
	if name == "" || !ownName().MatchString(name) || c.MayBeGiven(name) || slices.Contains(t.Supplied, name) {
		return
	}
	if t.unresolved[name] || !t.entered[t.node] || t.node.Kind == KindKill || slices.Contains(t.job.missing, name) {
		return
	}
	t.unresolved[name] = true
	const message = "nothing gives %q in the value of %q, so the text ${%[1]s} stays in it"
	t.Warn(diag.RuleUndefinedVariable, pos, message, name, property).
		WithHelp("set it in the job's properties%s", c.SupplyHint(name))
}

// lacksValue is false for an expression that has a value although a variable has none, as a ?: may.
func (t *linter) lacksValue(expr *el.Expr) bool {
	_, err := expr.Eval(t.job.newEvaluation(nil).env)
	return err != nil
}

func (t *linter) checkDotted(variable el.Variable, whole string, pos diag.Pos) {
	const supply = "write supplied: [%s] in flowrun.yaml"
	name := variable.Path
	switch ofMaven := variable.Name == "project" || variable.Name == "pom"; {
	case name != whole || t.job.Conf.Stack.Lookup(name) != nil:
		t.fail(diag.RuleELDottedName, pos, dottedNameMessage, name, variable.Name).Help = dottedHelp(name)
	case ofMaven || t.files.hasBuild(t.job.Pos.File):
		const message = "the server cannot evaluate ${%s}, so a build must replace it"
		t.Warn(diag.RuleELDottedName, pos, message, name).
			WithHelp("if yours does, "+supply+"; if it is a property of the job, %s", name, dottedHelp(name))
	default:
		t.fail(diag.RuleELDottedName, pos, dottedNameMessage, name, variable.Name).
			WithHelp("%s; if a build replaces it, "+supply, dottedHelp(name), name)
	}
}

func (t *linter) checkUndefined(name string, pos diag.Pos) {
	// In a kill node, a lacking value only garbles the message.
	matters := t.node.Kind != KindKill
	certain := matters && !t.files.hasBuild(t.job.Pos.File) && !slices.Contains(t.Supplied, name)
	switch c, meant := t.job.Conf, t.meantVariable(name); {
	case t.job.isolated && t.job.parent.Conf.Stack.Lookup(name) != nil:
		const message = "%q is a property of the parent workflow, which does not pass it on"
		t.errorIf(certain, diag.RuleBadReference, pos, message, name).
			WithNote(t.job.At, "started here").
			WithHelp("add <propagate-configuration/> to that action, or set the property in its <configuration>")
	case meant != "":
		const message = "the variable %q is not defined; did you mean %q?"
		t.errorIf(certain && t.job.isolated, diag.RuleMisspeltVariable, pos, message, name, meant)
	case t.job.isolated:
		const message = "nothing defines %q here, and no parameter reaches this sub-workflow"
		t.errorIf(certain, diag.RuleBadReference, pos, message, name).
			WithNote(t.job.At, "started here").WithHelp("set it in that action's <configuration>")
	// A parameter with no value has its own finding.
	case matters && !c.Incomplete && !slices.Contains(t.job.missing, name):
		finding := t.Warn(diag.RuleUndefinedVariable, pos,
			"the variable %q is not defined anywhere, so the job fails here", name)
		finding.Help = "set it in the job's properties" + c.SupplyHint(name)
		t.suggestCoordinator(finding, name)
	}
}

// suggestCoordinator explains a variable that a coordinator beside the submitted workflow would have given.
func (t *linter) suggestCoordinator(finding *diag.Finding, name string) {
	if t.files.roots[t.entry.Definition] != rootWorkflow {
		return
	}
	dir := path.Dir(t.entry.Definition)
	for _, base := range t.Tree.Names(dir) {
		file := path.Join(dir, base)
		if t.files.roots[file] != rootCoordinator {
			continue
		}
		workflow := t.files.inProject(file, rootCoordinator).root.Child("action").Child("workflow")
		for _, entry := range conf.Entries(workflow.Child(rootConfiguration)) {
			if entry.Key == name {
				finding.WithNote(entry.KeyPos,
					"this coordinator sets it, but the workflow is submitted without the coordinator").
					WithHelp("submit %s, with oozie.coord.application.path in place of oozie.wf.application.path", base)
				return
			}
		}
	}
}

// meantVariable returns the property of which name is likely a typo, or "".
// Names that differ only in their last digits, such as table1 and table2, are not typos.
func (t *linter) meantVariable(name string) string {
	const shortest, long = 4, 10
	// Each suggestion compares every property.
	const mostSuggestions = 300
	if len(t.undefined) > mostSuggestions {
		return ""
	}
	meant := phrase.Closest(name, t.job.Conf.Keys())
	withoutDigits := func(text string) string { return strings.TrimRight(text, "0123456789") }
	if strings.EqualFold(name, meant) {
		return meant
	}
	if meant == "" || len(name) < shortest || withoutDigits(name) == withoutDigits(meant) {
		return ""
	}
	// Case counts here: run_yyyyMMdd beside runYYYYMMDD is another name, not a typo.
	if edits := phrase.EditDistance(name, meant); edits > 2 || len(name) < long && edits > 1 {
		return ""
	}
	return meant
}

var plainNumber = lazyregexp.New(`^-?(?:0|[1-9]\d*)(?:\.\d+)?$`)

// checkOrderings finds numbers that are put in order as text, where 9 comes after 10.
func (t *linter) checkOrderings(expr *el.Expr, pos diag.Pos) {
	for _, ordering := range expr.Orderings() {
		var known []string
		allText := true
		for _, operand := range ordering {
			value, isText := t.textOf(operand)
			allText = allText && isText
			if value != "" && !isUnresolved(value) {
				known = append(known, value)
			}
		}
		// Numbers of one width, such as dates, have the same order either way.
		if !allText || len(known) == 0 || len(known) == 2 && len(known[0]) == len(known[1]) {
			continue
		}
		if !slices.ContainsFunc(known, func(value string) bool { return !isAmount(value) }) {
			const message = "both sides are text, and as text '9' is greater than '10'"
			t.Warn(diag.RuleTextComparison, pos, message).WithHelp("add + 0 to each side, as in ${a + 0 ge b + 0}")
		}
	}
}

func isAmount(text string) bool {
	const layout = "20060102150405"
	if len(text) >= len("200601") && len(text) <= len(layout) {
		if date, err := time.Parse(layout[:len(text)], text); err == nil && date.Year() >= 1970 && date.Year() < 2100 {
			return false
		}
	}
	return plainNumber().MatchString(text)
}

// textOf reports whether an operand is surely text, and returns its value if that is known before a run.
func (t *linter) textOf(operand el.Operand) (value string, isText bool) {
	switch {
	case operand.Variable != "":
		_, isConstant := el.Constant(operand.Variable)
		return t.job.Conf.Value(operand.Variable), !isConstant
	case operand.Function == "wf:conf":
		return t.job.Conf.Value(operand.Text), true
	case operand.Function != "":
		return "", operand.Function == "wf:actionData" || operand.Function == "trim"
	}
	return operand.Text, true
}
