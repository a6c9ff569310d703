package oozie

import (
	"errors"
	"slices"
	"strings"

	"flowrun/flow"
	"flowrun/flow/diag"
	"flowrun/flow/oozie/behaviour"
	"flowrun/flow/oozie/conf"
	"flowrun/flow/oozie/el"
	"flowrun/flow/oozie/xmltree"
	"flowrun/flow/props"
	"flowrun/internal/phrase"
)

// The error codes that flowrun gives for a reason of its own.
const (
	// CodeEL and CodeBadSetting fail the whole job, without taking the error transition.
	CodeEL          = "EL_ERROR"
	CodeBadSetting  = "JA010"
	CodeIllFormed   = "JA007"
	CodeMissingFile = "JA008"
	CodeException   = "JA018"
	codeCredential  = "JA021"
	codeNoScheme    = "FS001"
)

// evaluation fills in the expressions of one node. What cannot be evaluated stays as written,
// so that a dry run or a stub can go on where a real attempt fails.
type evaluation struct {
	job      *Job
	runState RunState
	env      el.Env
	// missing are undefined variables, and missingOutputs the values that a stubbed or skipped action did not give.
	missing        []string
	missingOutputs []flow.MissingOutput
	// unresolvedNames are the undefined ${names} left in the values of the properties that were read.
	unresolvedNames []string
	failure
	// inspect, if set, is called with each text that may hold expressions, and with its template or its parse error.
	inspect func(source string, template *el.Template, err error, at diag.Pos)
}

// failure is why a node cannot run, with the server's error code. The zero value means that it can.
type failure struct {
	problem *diag.Problem
	code    string
	// valueUnresolved means that the rejected value still holds an expression, so a run may accept it.
	valueUnresolved bool
	// rule is that of its finding, if it is not bad-argument.
	rule diag.Rule
}

// isUnresolved reports whether an evaluated value still holds an expression,
// as it does when a variable is undefined or only a run knows the result.
func isUnresolved(value string) bool { return strings.Contains(value, "${") }

func (j *Job) newEvaluation(runState RunState) *evaluation {
	e := &evaluation{job: j, runState: runState}
	e.env = el.Env{Variable: e.variable, Functions: j.functions(runState)}
	return e
}

var (
	textEscaper      = strings.NewReplacer("&", "&amp;", "<", "&lt;", ">", "&gt;")
	attributeEscaper = strings.NewReplacer("&", "&amp;", "<", "&lt;", ">", "&gt;", `"`, "&quot;")
	unescaper        = strings.NewReplacer("&amp;", "&", "&lt;", "<", "&gt;", ">", "&quot;", `"`)
)

// variable escapes a value only if it is not well-formed XML as it is, as the server does.
func (e *evaluation) variable(name string) (el.Value, bool) {
	value, ok := e.job.Conf.Get(name)
	if !ok {
		return el.Constant(name)
	}
	if name := conf.Unresolved(value); name != "" {
		e.unresolvedNames = append(e.unresolvedNames, name)
	}
	if _, wellFormed := parseContent(value); !wellFormed {
		value = attributeEscaper.Replace(value)
	}
	return el.String(value), true
}

func parseContent(content string) (*xmltree.Element, bool) {
	if !strings.ContainsAny(content, "<&") {
		return &xmltree.Element{Segments: []xmltree.TextSegment{{Text: content}}}, true
	}
	document, err := xmltree.Parse("", "<value>"+content+"</value>")
	if err != nil {
		return nil, false
	}
	return document.Root, true
}

func (e *evaluation) fail(code string, problem *diag.Problem) {
	e.record(failure{problem: problem, code: code})
}

// rejectValue is fail for a problem with the form of an evaluated value.
func (e *evaluation) rejectValue(value, code string, problem *diag.Problem) {
	e.record(failure{problem: problem, code: code, valueUnresolved: isUnresolved(value)})
}

// record keeps the first failure, except that a failed expression beats the others:
// the server evaluates the whole node before it looks at any of it.
func (e *evaluation) record(f failure) {
	if e.problem == nil || f.code == CodeEL && e.code != CodeEL {
		e.failure = f
	}
}

// template evaluates source, which is XML text unless it is a kill message.
func (e *evaluation) template(source string, at diag.Pos) string {
	if !strings.Contains(source, "{") {
		return source
	}
	source = e.job.Conf.FillPlaceholders(source)
	template, err := e.job.Project.Server.Dialect().Parse(source)
	if e.inspect != nil {
		e.inspect(source, template, err, at)
	}
	if err != nil {
		e.fail(CodeEL, e.job.Project.Server.syntaxProblem(source, err, at))
		return source
	}
	var out strings.Builder
	for _, part := range template.Parts {
		switch {
		case part.Expr == nil:
			out.WriteString(part.Literal)
		case out.Len() > flow.MaxValueSize:
			limit := phrase.Size(flow.MaxValueSize)
			e.fail(CodeEL, diag.Problemf(at, "the text grows past %s, the limit for a value", limit))
		default:
			out.WriteString(e.part(part, at))
		}
	}
	return out.String()
}

// escapedOperator returns the operator that XML escaping broke, if source would be fine without that.
func (s Server) escapedOperator(source string, err error) string {
	syntax, ok := errors.AsType[*el.SyntaxError](err)
	if _, plainErr := s.Dialect().Parse(unescaper.Replace(source)); !ok || plainErr != nil {
		return ""
	}
	rest := unescaper.Replace(source[max(strings.LastIndex(source[:min(syntax.Offset+1, len(source))], "&"), 0):])
	for _, operator := range []string{"&&", ">=", "<=", ">", "<", `"`} {
		if strings.HasPrefix(rest, operator) {
			return operator
		}
	}
	return "&&"
}

func (s Server) syntaxProblem(source string, err error, at diag.Pos) *diag.Problem {
	operator := s.escapedOperator(source, err)
	if operator == "" {
		return diag.Problemf(at, "the expression does not parse: %v", err).
			WithHelp("%s", behaviour.SyntaxHelp(s.Release(), source))
	}
	word := map[string]string{"&&": "and", ">=": "ge", "<=": "le", ">": "gt", "<": "lt", `"`: "'"}[operator]
	const message = "the server evaluates this as XML text, in which %s is %s, so the expression does not parse"
	return diag.Problemf(at, message, operator, attributeEscaper.Replace(operator)).WithHelp("write %s", word)
}

func (e *evaluation) part(part el.Part, at diag.Pos) string {
	if name := part.Inside(); e.job.Conf.IsPlaceholder(name) {
		if !slices.Contains(e.missing, name) {
			e.missing = append(e.missing, name)
		}
		problem := diag.Problemf(at, "${%s} is meant to be replaced by the build, and has no value here", name)
		e.fail(CodeEL, problem.WithHelp("pass it with -D %s=VALUE", name))
		return part.Source
	}
	// Evaluating it would put a null in place of what the real action gives.
	if outputs := e.missingOutputsIn(part.Expr); len(outputs) > 0 {
		e.missingOutputs = append(e.missingOutputs, outputs...)
		return part.Source
	}
	value, err := part.Expr.Eval(e.env)
	undefined, isUndefined := errors.AsType[*el.UndefinedError](err)
	switch {
	case err == nil:
		return el.Text(value)
	case errors.Is(err, errUnknown):
		e.noteUndefined(part.Expr)
	case isUndefined:
		e.noteUndefined(part.Expr)
		e.fail(CodeEL, undefinedProblem(part.Expr, undefined.Name, at))
	default:
		problem := diag.Problemf(at, "cannot evaluate %s: %v", phrase.Shorten(unescaper.Replace(part.Source), 80), err)
		_, unsupported := errors.AsType[*el.UnsupportedError](err)
		problem.Local = unsupported || errors.Is(err, errNeedsCluster)
		e.fail(CodeEL, problem)
	}
	return part.Source
}

const dottedNameMessage = "${%s} reads a field of the variable %q, not the property of that name"

func undefinedProblem(expr *el.Expr, name string, at diag.Pos) *diag.Problem {
	for _, variable := range expr.Variables() {
		if variable.Name == name && variable.Path != name {
			return diag.Problemf(at, dottedNameMessage, variable.Path, name).WithHelp("%s", dottedHelp(variable.Path))
		}
	}
	return diag.Problemf(at, "the variable %q is not defined", name).
		WithHelp("pass it with -D %s=VALUE; an empty value counts as not set", name)
}

func dottedHelp(name string) string {
	if name == conf.UserKey {
		return "write ${wf:user()}"
	}
	return "write ${wf:conf('" + name + "')}"
}

func (e *evaluation) noteUndefined(expr *el.Expr) {
	for _, variable := range expr.Variables() {
		_, defined := e.variable(variable.Name)
		if !defined && variable.Path == variable.Name && !slices.Contains(e.missing, variable.Name) {
			e.missing = append(e.missing, variable.Name)
		}
	}
}

// missingOutputsIn lists what an expression reads from stubbed or skipped actions that did not give it.
func (e *evaluation) missingOutputsIn(expr *el.Expr) []flow.MissingOutput {
	if e.runState == nil {
		return nil
	}
	var missing []flow.MissingOutput
	for _, call := range expr.Calls() {
		readsData, readsCounters := call.Name == "wf:actionData", call.Name == "hadoop:counters"
		if !readsData && !readsCounters || len(call.Args) != 1 || !call.Args[0].IsLiteral {
			continue
		}
		state := e.runState.Node(call.Args[0].Text)
		if !state.Stubbed && !state.Skipped {
			continue
		}
		key := call.Key
		if readsCounters {
			key = "counters"
		} else if state.Data.Lookup(key) != nil || key == "" && len(state.Data.Entries()) > 0 {
			continue
		}
		missing = append(missing, flow.MissingOutput{Job: state.ID, Key: key, Stubbed: state.Stubbed})
	}
	return missing
}

// content evaluates XML text, and reads the result as XML again.
func (e *evaluation) content(source string, at diag.Pos) *xmltree.Element {
	result := e.template(source, at)
	parsed, wellFormed := parseContent(result)
	if !wellFormed {
		const help = "the server does not escape what a function returns; " +
			"use a plain variable, or put the expression in CDATA"
		problem := diag.Problemf(at, "with its values filled in, %q is not well-formed XML", phrase.Shorten(result, 60))
		e.rejectValue(result, CodeIllFormed, problem.WithHelp(help))
		return &xmltree.Element{Segments: []xmltree.TextSegment{{Text: result}}}
	}
	return parsed
}

// text evaluates a value that reaches the server's evaluator escaped, whether or not it was written in CDATA.
func (e *evaluation) text(value string, at diag.Pos) string {
	return e.content(textEscaper.Replace(value), at).Text()
}

// element returns a copy with its expressions filled in. Its <configuration> is left out, as that has rules of its own.
func (e *evaluation) element(original *xmltree.Element) *xmltree.Element {
	if original == nil {
		return nil
	}
	var source strings.Builder
	for _, segment := range original.Segments {
		if segment.CDATA {
			source.WriteString("<![CDATA[" + segment.Text + "]]>")
		} else {
			source.WriteString(textEscaper.Replace(segment.Text))
		}
	}
	content := e.content(source.String(), original.TextPos())
	result := &xmltree.Element{
		Name: original.Name, Pos: original.Pos, Children: content.Children,
		Segments: []xmltree.TextSegment{{Text: content.Text(), Pos: original.TextPos()}},
	}
	for _, attr := range original.Attrs {
		attr.Value = e.content(attributeEscaper.Replace(attr.Value), attr.Pos).Text()
		result.Attrs = append(result.Attrs, attr)
	}
	for _, child := range original.Children {
		if child.Name != rootConfiguration {
			result.Children = append(result.Children, e.element(child))
		}
	}
	return result
}

// configuration merges lists of properties, weakest first, and evaluates those that are in force.
func (e *evaluation) configuration(source string, lists ...[]props.Entry) *props.Layer {
	var entries []props.Entry
	for entry := range (props.Stack{conf.Layer("", slices.Concat(lists...))}).All() {
		evaluated := *entry
		evaluated.Key = e.text(entry.Key, entry.KeyPos)
		evaluated.Value = e.text(entry.Value, entry.ValuePos)
		entries = append(entries, evaluated)
	}
	return conf.Layer(source, entries)
}
