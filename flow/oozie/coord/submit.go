package coord

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"flowrun/flow/diag"
	"flowrun/flow/oozie/behaviour"
	"flowrun/flow/oozie/conf"
	"flowrun/flow/oozie/el"
	"flowrun/flow/oozie/xmltree"
	"flowrun/flow/props"
	"flowrun/internal/phrase"
)

// submission evaluates a definition as the server does when it is submitted, and records what is wrong.
type submission struct {
	job
	findings diag.Findings
	// missing are the variables without a value. Each is one mistake, however often it is used.
	missing []string
	// badTimes are the expressions that gave no time, each of which is one mistake too.
	badTimes []string
	// inputs and outputs are the names that the data functions accept.
	inputs, outputs []string
	// period is what the latest frequency function stood for.
	period period
}

func (s *submission) addParameters(root *xmltree.Element) {
	s.props, s.missing = s.props.WithParameters(root.Child("parameters"), &s.findings)
}

// needs returns the variables that must still be given. Unless the properties are open, they are findings instead.
func (s *submission) needs() []string {
	return slices.DeleteFunc(slices.Clone(s.missing), func(name string) bool { return !s.props.MayBeGiven(name) })
}

// flushFindings passes the findings on, and returns the first refusal.
func (s *submission) flushFindings(findings *diag.Findings) (refusal *diag.Problem) {
	for _, finding := range s.findings.Sorted() {
		findings.Add(finding)
		if finding.Fatal && refusal == nil {
			refusal = &diag.Problem{Pos: finding.Pos, Message: finding.Message, Help: finding.Help}
		}
	}
	return refusal
}

// expandAll expands every value now, as the server does at submission, so that a later override does not change it.
func expandAll(c conf.Conf) conf.Conf {
	stack := make(props.Stack, 0, len(c.Stack))
	for _, layer := range c.Stack {
		if layer == nil {
			continue
		}
		entries := slices.Clone(layer.Entries())
		for i := range entries {
			if value, ends := c.Expand(entries[i].Value); ends {
				entries[i].Value = value
			}
		}
		stack = append(stack, props.NewLayer(layer.Source, entries))
	}
	c.Stack = stack
	return c
}

// setting is a text after submission.
type setting struct {
	text
	// value has the expressions that failed as they were written.
	value string
	// failed is the first of those. If it is a mistake, it has been reported.
	failed *failure
}

func (s *submission) resolve(t text, p scope) setting {
	t.source = s.props.FillPlaceholders(t.source)
	template, err := s.parse(t.source)
	if err != nil {
		pos := t.pos
		if syntax, ok := errors.AsType[*el.SyntaxError](err); ok {
			pos = t.posAt(syntax.Offset)
		}
		s.reject(p, diag.RuleELSyntax, pos, "cannot read %q: %v", phrase.Shorten(t.source, 80), err).
			WithHelp("%s", behaviour.SyntaxHelp(s.release, t.source))
		return setting{t, t.source, &failure{pos, t.source, err}}
	}
	t.template = template
	result := setting{text: t}
	result.value = t.fill(func(part el.Part) (el.Value, bool) {
		value, err := s.evalPart(t, part, p)
		if err != nil && result.failed == nil {
			result.failed = &failure{t.posAt(part.Offset), part.Source, err}
		}
		return value, err == nil
	})
	return result
}

// reject reports a bad expression. That is a refusal, except where the server reads it only once there is an action.
func (s *submission) reject(p scope, rule diag.Rule, pos diag.Pos, format string, args ...any) *diag.Finding {
	if p == inLogicLimit {
		return s.findings.Error(rule, pos, format+" (E1004)", args...)
	}
	return s.findings.Refuse(rule, pos, format+" ("+p.code()+")", args...)
}

func (s *submission) evalPart(t text, part el.Part, p scope) (el.Value, error) {
	env := s.env(part.Expr, p, func(function string, args arguments) (el.Value, error) {
		return s.callAtSubmission(p, function, args)
	})
	var badCall error
	for _, call := range part.Expr.Calls() {
		if err := env.Functions.Check(call); err != nil {
			badCall = err
			s.reportCall(t.posAt(call.Offset), call.Name, p, err)
		} else {
			s.requireFunction(t.posAt(call.Offset), call.Name, p)
		}
	}
	if badCall != nil {
		s.reportVariables(t, part, p)
		return nil, badCall
	}
	value, err := part.Expr.Eval(env)
	if err != nil && !s.reportVariables(t, part, p) && !isUnsupported(err) {
		source := phrase.Shorten(part.Source, 120)
		finding := s.reject(p, diag.RuleBadCoordinator, t.posAt(part.Offset), "%s: %v", source, err)
		number, ok := errors.AsType[*el.NumberError](err)
		if ok && strings.Contains(number.Text, placeholderSuffix) {
			finding.WithHelp("at submission these functions give placeholder text; " +
				"do the arithmetic in the workflow, or use coord:dateOffset")
		}
	}
	return value, err
}

func (s *submission) reportCall(pos diag.Pos, name string, p scope, err error) {
	home, exists := scopeOf(name)
	_, basic := el.Basic()[name]
	switch {
	case slices.Contains(p.functions(), name):
		s.reject(p, diag.RuleELFunction, pos, "%v", err)
	case exists:
		s.reject(p, diag.RuleELFunction, pos, "function %q cannot be used in %s", name, p).
			WithHelp("a coordinator can use it in %s", home)
	case basic || name == "timestamp" || strings.HasPrefix(name, "wf:") || strings.HasPrefix(name, "fs:"):
		help := "pass the values to the workflow, and call it there"
		switch {
		case name == "concat":
			help = "write the parts side by side: ${a}${b}"
		case p != inBundle && (name == "wf:user" || name == "wf:conf"):
			help = "write coord:" + strings.TrimPrefix(name, "wf:")
		}
		s.reject(p, diag.RuleELFunction, pos, "function %q exists only in workflows", name).WithHelp("%s", help)
	default:
		suggestion := phrase.DidYouMean(name, p.functions())
		finding := s.reject(p, diag.RuleELFunction, pos, "unknown function %q%s", name, suggestion)
		if p != inName {
			finding.WithHelp("%s can use %s", p, phrase.List(p.functions(), 8))
		}
	}
}

// reportVariables reports the bad variables of an expression that failed, and returns whether it has any.
func (s *submission) reportVariables(t text, part el.Part, p scope) (found bool) {
	reader := "coord:conf"
	if p == inBundle {
		reader = "bundle:conf"
	}
	whole := part.Inside()
	if s.props.IsPlaceholder(whole) {
		s.missing = append(s.missing, whole)
		return true
	}
	for _, v := range part.Expr.Variables() {
		pos := t.posAt(v.Offset)
		_, defined := s.variable(p, v.Name)
		switch {
		case whole != v.Path && s.props.Stack.Lookup(whole) != nil:
			s.reject(p, diag.RuleELDottedName, pos,
				"%q is read as an expression, not as the name of a property", whole).
				WithHelp("write ${%s('%s')}", reader, whole)
			return true
		case v.Path != v.Name:
			s.reject(p, diag.RuleELDottedName, pos,
				"%q is read as a field of the variable %q, not as the name of a property", v.Path, v.Name).
				WithHelp("write %s('%s'); if a build replaces it, list it under supplied: in flowrun.yaml",
					reader, v.Path)
		case defined:
			continue
		case isDateField(v.Name) && p != inBundle:
			s.reject(p, diag.RuleMissingParameter, pos, "variable %q has a value only in a uri-template", v.Name).
				WithHelp("quote it if it is a unit; " +
					"for a part of the date, use coord:formatTime(coord:nominalTime(), 'yyyy')")
		case !slices.Contains(s.missing, v.Name):
			s.missing = append(s.missing, v.Name)
			if !s.props.MayBeGiven(v.Name) {
				const help = "set it in the job's properties, or pass it with -D %s=VALUE; " +
					"an empty value counts as not set"
				suggestion := phrase.DidYouMean(v.Name, s.props.Keys())
				s.reject(p, diag.RuleMissingParameter, pos, "variable %q is not defined%s", v.Name, suggestion).
					WithHelp(help+"%s", v.Name, s.props.SupplyHint(v.Name))
			}
		}
		found = true
	}
	return found
}

// placeholderSuffix ends the text that a function gives while there is no action.
const placeholderSuffix = "(...)"

// callAtSubmission returns what the server's function returns at submission.
// That is mostly placeholder text, so the server refuses arithmetic on it.
func (s *submission) callAtSubmission(p scope, function string, args arguments) (el.Value, error) {
	name := "coord:" + function
	switch {
	case slices.Contains(strings.Fields(jobFunctions), name) || strings.Contains(function, ":"):
		return s.call(function, args)
	case p == inFrequency || p == inTimeout:
		return s.callFrequency(function, args.number(0))
	case !p.deferred():
		return s.call(function, args)
	case function == "hoursInDay":
		return el.String("24"), nil
	case function == "daysInMonth":
		return el.String("30"), nil
	case function == "tzOffset":
		return el.String("3"), nil
	case slices.Contains(strings.Fields(inputFunctions+outputFunctions), name):
		if err := s.checkEventName(function, args.text(0)); err != nil {
			return nil, err
		}
	}
	return el.String(name + placeholderSuffix), nil
}

func (s *submission) checkEventName(function, name string) error {
	kind, names := "event", slices.Concat(s.inputs, s.outputs)
	switch function {
	case "dataIn":
		kind, names = "data-in", s.inputs
	case "dataOut":
		kind, names = "data-out", s.outputs
	}
	switch {
	case slices.Contains(names, name):
		return nil
	case function == "dataIn" && slices.Contains(s.outputs, name):
		return fmt.Errorf("%q is the name of a data-out, which hides any data-in of that name", name)
	}
	return fmt.Errorf("no %s is named %q%s", kind, name, phrase.DidYouMean(name, names))
}

// callFrequency runs a frequency function. It returns a plain number, and stores the unit in s.period.
func (s *submission) callFrequency(function string, n int) (el.Value, error) {
	if n <= 0 {
		return nil, fmt.Errorf("the number must be above 0, not %d", n)
	}
	s.period = period{unit: minutes, atEnd: strings.HasPrefix(function, "endOf")}
	switch function {
	case "hours":
		n *= 60
	case "days", "endOfDays":
		s.period.unit = days
	case "endOfWeeks":
		s.period.unit = weeks
	case "months", "endOfMonths":
		s.period.unit = months
	}
	return el.Int(n), nil
}

// property is one of a <configuration>.
type property struct {
	key, value setting
}

func (p property) entry(value string) props.Entry {
	return props.Entry{Key: p.key.value, KeyPos: p.key.pos, Value: value, ValuePos: p.value.pos}
}

func (s *submission) configuration(parent *xmltree.Element, p scope) []property {
	var properties []property
	earlier := map[string]property{}
	for _, entry := range conf.Entries(parent.Child("configuration")) {
		this := property{
			key:   s.resolve(text{source: entry.Key, pos: entry.KeyPos}, p),
			value: s.resolve(text{source: entry.Value, pos: entry.ValuePos}, p),
		}
		if other, ok := earlier[this.key.value]; ok && other.value.source != entry.Value {
			s.findings.Warn(diag.RuleDuplicateKey, entry.KeyPos,
				"property %q is set twice, to different values", this.key.value).
				WithNote(other.key.pos, "first set here").WithHelp("remove one of them")
		}
		earlier[this.key.value] = this
		properties = append(properties, this)
	}
	return properties
}
