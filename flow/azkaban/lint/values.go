package lint

import (
	"iter"
	"path"
	"slices"
	"strings"

	"flowrun/flow"
	"flowrun/flow/azkaban"
	"flowrun/flow/azkaban/jexl"
	"flowrun/flow/diag"
	"flowrun/flow/props"
	"flowrun/flow/scripts"
	"flowrun/internal/lazyregexp"
	"flowrun/internal/phrase"
)

// This file checks ${...} and $(...).

func (l *flowLinter) checkResolving(j *job) {
	hasLateName := l.checkLateName(j)
	for _, e := range j.Values.Expressions {
		l.checkExpression(j, e)
	}
	l.checkSubstitutionOfParameter(j)
	problem := j.Values.Problem
	if problem == nil || hasLateName && problem.Kind == azkaban.FailedExpression {
		return
	}
	switch entry := writtenEntry(j, problem.Entry); problem.Kind {
	case azkaban.FailedCycle:
		l.reject(diag.RulePropertyCycle, entry.ValuePos, "%s", problem.Message).WithHelp("%s", problem.Help)
	case azkaban.FailedLimit:
		l.overLimit = true
		l.reject(diag.RuleLimit, entry.ValuePos, "%s", problem.Message).Fatal = true
	case azkaban.FailedExpression:
		l.reportFailedExpression(j, expressionSource(j, entry, problem.Expression), problem)
	case azkaban.FailedUnsupported:
		l.WarnOnce(diag.RuleNotChecked, entry.ValuePos, "%s, so the job's commands are not checked", problem.Message).
			WithHelp("%s", problem.Help)
	}
}

// checkSubstitutionOfParameter finds a shell's $(...) that is not evaluated yet, as it holds a name that a run gives.
func (l *flowLinter) checkSubstitutionOfParameter(j *job) {
	holdsExpression := func(key string) bool { return strings.Contains(j.Value(key), "$(") }
	if j.Values.Problem != nil || len(j.Values.Undefined) == 0 || !slices.ContainsFunc(j.Values.Keys, holdsExpression) {
		return
	}
	// A number is valid wherever a value can stand, so what fails with it is the text around it.
	var given []props.Entry
	for _, undefined := range j.Values.Undefined {
		given = append(given, props.Entry{Key: undefined.Name, Value: "1"})
	}
	stack := j.stack.WithOverrides(props.RunParams(given))
	problem := l.flow.Launch(j.node, stack, l.run, namesOnly{l.flow.Files(l.run)}).Values.Problem
	if problem == nil || problem.Kind != azkaban.FailedExpression {
		return
	}
	if start := shellCommand().FindString(problem.Expression); start != "" {
		entry := expressionSource(j, writtenEntry(j, problem.Entry), start)
		l.failIf(j.runs())(diag.RuleShellSubstitution, l.at(entry, start),
			"the job fails on %s...) before any shell sees it", start).WithHelp(azkaban.SubstitutionHelp)
	}
}

// writtenEntry finds the user's own jvm.args under the built-in that extends it.
func writtenEntry(j *job, entry *props.Entry) *props.Entry {
	if own := j.stack[1:].Lookup(entry.Key); entry.KeyPos.File == "" && own != nil {
		return own
	}
	return entry
}

// expressionSource follows references to the property in which a $(...) was written.
// One that held a ${...} no longer reads as it was written, so then the first with any $(...) will do.
func expressionSource(j *job, entry *props.Entry, expression string) *props.Entry {
	sources := flow.Reachable([]*props.Entry{entry}, func(from *props.Entry) (next []*props.Entry) {
		for name := range references(from.Value) {
			if to := j.stack.Lookup(name); to != nil {
				next = append(next, to)
			}
		}
		return next
	})
	for _, text := range []string{expression, "$("} {
		for _, source := range sources {
			if strings.Contains(source.Value, text) {
				return source
			}
		}
	}
	return entry
}

func references(text string) iter.Seq[string] {
	return func(yield func(string) bool) {
		for {
			_, name, after, found := azkaban.NextReference(text)
			if !found || !yield(name) {
				return
			}
			text = after
		}
	}
}

var (
	paddedField     = lazyregexp.New(`\$\([^"']*(\$\{azkaban\.flow\.start\.(?:month|day|hour|minute|second)\})`)
	constructorCall = lazyregexp.New(`\$\(\s*new\s*\(`)
	// shellCommand is how a shell's substitution starts and a JEXL expression does not.
	shellCommand = lazyregexp.New(`^\$\(\s*(?:[./~<]|[a-z][\w-]*(?:\s|\||$))`)
)

func (l *flowLinter) reportFailedExpression(j *job, entry *props.Entry, problem *azkaban.ResolveProblem) {
	pos := l.at(entry, problem.Expression)
	if pos == entry.ValuePos {
		pos = l.at(entry, "$(")
	}
	// The checks run on a day whose fields are all 08, which is not a valid octal number.
	field := paddedField().FindStringSubmatch(entry.Value)
	fails := j.runs() && j.SetUpFailed || j.failsWithCommand()
	switch {
	case field != nil && strings.Contains(problem.Expression, "08"):
		l.WarnOnce(diag.RuleBadExpression, l.at(entry, field[1]),
			"%s is zero-padded, and in $(...) a leading 0 means octal, so the job fails when it is 08 or 09", field[1]).
			WithHelp(`put it in quotes: "%s"`, field[1])
	case shellCommand().MatchString(problem.Expression):
		l.failIf(fails)(diag.RuleShellSubstitution, pos,
			"the job fails on %s before any shell sees it", phrase.Shorten(problem.Expression, 60)).
			WithHelp(azkaban.SubstitutionHelp)
	default:
		// With other values in it, or on another day, the expression may work.
		certain := fails && strings.Contains(entry.Value, problem.Expression)
		l.failIf(certain)(diag.RuleBadExpression, pos, "%s", problem.Message).
			WithHelp(azkaban.SubstitutionHelp).ExplainLookalike(problem.Expression)
	}
}

func (l *flowLinter) checkExpression(j *job, e azkaban.Expression) {
	text := "$(" + e.Source + ")"
	entry := expressionSource(j, writtenEntry(j, j.stack.Lookup(e.Key)), text)
	pos, shown := l.at(entry, text), phrase.Shorten(text, 60)
	switch {
	case !e.Null && len(jexl.Names(e.Source)) > 0 && !strings.Contains(e.Source, "?"):
		l.WarnOnce(diag.RuleShellSubstitution, pos,
			"the server turns %s into %q before any shell sees it", shown, phrase.Shorten(e.Result, 40)).
			WithHelp(azkaban.SubstitutionHelp)
	case !e.Null:
	case j.stack.Lookup(strings.TrimSpace(e.Source)) != nil && !isCommonSubstitution(e.Source):
		l.WarnOnce(diag.RuleBadExpression, pos,
			"%s stays as text, because an expression cannot read a property", shown).
			WithHelp("write ${%s}", strings.TrimSpace(e.Source))
	case constructorCall().MatchString(text):
		l.WarnOnce(diag.RuleBadExpression, pos, "%s gives null, so it stays as text", shown).
			WithHelp("check the names of the class and its methods, and their arguments")
	case constructorCall().MatchString(e.Left):
		l.WarnOnce(diag.RuleBadExpression, pos,
			"%s gives null, so the server evaluates no expression to its left", shown).
			WithHelp("move that expression to a property of its own, and use backticks here")
	}
}

// isCommonSubstitution reports whether $(source) is a shell idiom, even where a property has that name.
func isCommonSubstitution(source string) bool {
	return slices.Contains([]string{"date", "pwd", "hostname", "whoami"}, source)
}

func (l *flowLinter) checkReferences(j *job) {
	for _, undefined := range j.Values.Undefined {
		name, entry := undefined.Name, writtenEntry(j, undefined.Entry)
		producers := l.producers(j.node, name)
		switch late := j.Values.Late; {
		case len(producers) > 0:
		case late != nil && late.Entry.Key == entry.Key && !strings.Contains(entry.Value, "${"+name+"}"):
			// The name is what an expression made of a computed one.
		case l.isSupplied(name) && j.definition.Own.Lookup(name) == nil:
			// A run here still has to be given it.
			j.facts.needs = append(j.facts.needs, name)
			continue
		case !l.project.Release.Has(azkaban.BuiltInBehaviour(name)):
			l.reportMissingBuiltIn(name, entry)
		default:
			mayBeParameter := l.checkUndefined(j, name, entry)
			if mayBeParameter {
				j.facts.needs = append(j.facts.needs, name)
			}
		}
		l.checkOutputDelivery(j, name, entry, producers)
	}
	for entry := range j.stack.WithReferences() {
		l.checkReferenceSpelling(j, entry)
		l.checkSpaceInsideWord(j, entry)
	}
}

// checkUndefined returns false for a name that is surely a mistake, so that no one is told to pass it.
func (l *flowLinter) checkUndefined(j *job, name string, entry *props.Entry) (mayBeParameter bool) {
	pos := l.at(entry, "${"+name+"}")
	inEnv := j.stack.Lookup("env."+name) != nil && entry.Key != "env."+name
	switch {
	case isLoggingConfig(entry) && !l.isReferenced(entry.Key):
		l.WarnOnce(diag.RuleStrayFile, diag.Pos{File: entry.KeyPos.File, Line: 1, Column: 1},
			"every job in and below this folder inherits this file, and fails on its ${%s}", name).
			WithNote(pos, "used here").WithHelp("move the file to a folder without jobs, or change its extension")
	case inEnv || azkaban.LooksLikeShellVariable(name) || isSetByInlineScript(name, entry.Value):
		// The server's global properties may well have a name such as HADOOP_HOME.
		certain := inEnv || isOnlyInEnvironment(name) || isSetByInlineScript(name, entry.Value)
		l.failIf(certain && j.runs())(diag.RuleShellVariable, pos,
			"the server resolves ${%s} itself and never reads environment variables, so the job fails", name).
			WithHelp("write $%s, without braces, inside sh -c '...' or in a script", name)
		return !certain
	case j.definition.Own.Lookup(name) != nil:
		l.failIf(j.runs() && !l.project.Server.EagerParams)(diag.RuleBadReference, pos,
			"%q is null in this job, so ${%[1]s} is undefined, and no parameter can override that", name).
			WithNote(j.definition.Own.Lookup(name).KeyPos, "set to null here").
			WithHelp(`write "" for an empty value, or remove the key to make it a parameter`)
		return l.project.Server.EagerParams
	case strings.HasPrefix(name, "azkaban."):
		var builtIns []string
		for other := range j.stack.WithPrefix("azkaban.") {
			builtIns = append(builtIns, other.Key)
		}
		if hint := phrase.DidYouMean(name, builtIns); hint != "" {
			l.failIf(j.runs())(diag.RuleBadReference, pos, "the server has no built-in %q%s", name, hint)
			return false
		}
	}
	return true
}

func isOnlyInEnvironment(name string) bool {
	known := []string{"HOME", "PWD", "PATH", "RANDOM", azkaban.PropertiesVariable, scripts.OutputVariable}
	return slices.Contains(known, name)
}

// isLoggingConfig reports whether an entry belongs to the configuration of a Java logging library.
func isLoggingConfig(entry *props.Entry) bool {
	file := path.Base(entry.KeyPos.File)
	stem, isProperties := strings.CutSuffix(file, azkaban.PropertiesSuffix)
	// A suffix often names the environment, as in log4j-prod.properties.
	if i := strings.IndexAny(stem, "-_."); i >= 0 {
		stem = stem[:i]
	}
	namedForLogging := slices.Contains([]string{"log4j", "log4j2", "logback", "logging"}, stem)
	return isProperties && (namedForLogging || strings.HasPrefix(entry.Key, "log4j."))
}

var bracedText = lazyregexp.New(`\$\{([^${}]+)\}`)

// checkReferenceSpelling finds a ${...} that names something real, in a way that the server leaves as text.
func (l *flowLinter) checkReferenceSpelling(j *job, entry *props.Entry) {
	if entry.Key == azkaban.KeyCondition || entry.KeyPos.File == "" {
		return
	}
	for _, match := range bracedText().FindAllStringSubmatch(entry.Value, -1) {
		text, name := match[0], strings.TrimSpace(match[1])
		source, key, qualified := strings.Cut(name, ":")
		isSource := func(parent *flow.Node) bool { return parent.Name == source }
		switch {
		case azkaban.IsOneReference(text):
		case j.stack.Lookup(name) != nil:
			l.WarnOnce(diag.RuleBadReference, l.at(entry, text),
				"%s stays as text: a name in ${...} can have only letters, digits, _ and .", text).
				WithHelp("remove any spaces, and rename the property if necessary")
		case qualified && slices.ContainsFunc(j.node.Parents, isSource):
			l.WarnOnce(diag.RuleBadReference, l.at(entry, text),
				"%s stays as text: that form works only in a condition", text).
				WithHelp("a parent's output is an ordinary property here; write ${%s}", key)
		}
	}
}

// checkSpaceInsideWord finds a value with a space at its end that is used in the middle of a word.
func (l *flowLinter) checkSpaceInsideWord(j *job, entry *props.Entry) {
	if l.project.Kind != azkaban.KindV1 {
		return
	}
	for text := entry.Value; ; {
		_, name, after, found := azkaban.NextReference(text)
		if !found {
			return
		}
		text = after
		source := j.stack.Lookup(name)
		// Options are often joined on purpose, as in ${opts}-v.
		endsValue := after == "" || after == "'" || after == `"`
		insideWord := !endsValue && after[0] != ' ' && after[0] != '-' && after[0] != '$'
		if source != nil && insideWord && l.endsInSpace(source) {
			word := "${" + name + "}" + phrase.Shorten(after, 10)
			l.reportTrailingSpace(l.WarnOnce, source, "it ends up inside the value of %q, in %s", entry.Key, word)
		}
	}
}

func (l *flowLinter) checkHiddenParameters(d *azkaban.Definition) {
	if l.project.Server.EagerParams {
		return
	}
	for param := range (props.Stack{l.run.Params}).All() {
		own := d.Own.Lookup(param.Key)
		if own != nil && own.Value != param.Value && !own.Null && !strings.Contains(own.Value, "${"+own.Key+"}") {
			l.WarnOnce(diag.RuleHiddenParameter, own.KeyPos,
				"job %q keeps its own value of %q, because a run parameter does not override it", d.Name, own.Key).
				WithHelp("move it to the flow's config or a .properties file, where it is only a default")
		}
	}
}
