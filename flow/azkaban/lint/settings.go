package lint

import (
	"path"
	"slices"
	"strings"

	"flowrun/flow/azkaban"
	"flowrun/flow/diag"
	"flowrun/flow/java"
	"flowrun/flow/props"
	"flowrun/flow/scripts"
	"flowrun/internal/phrase"
)

// This file checks keys, and the settings that the server itself reads.

const keySucceedOnFailure = "job.succeed.on.failure"

// checkKeys looks for misspellings in a job's own keys or, if kind is "", in a flow's config.
func (l *flowLinter) checkKeys(layer *props.Layer, kind string) {
	if layer == nil || l.project.Kind == azkaban.KindV1 && l.checked[layer] {
		return
	}
	if l.project.Kind == azkaban.KindV1 {
		l.checked[layer] = true
	}
	for _, entry := range layer.Entries() {
		if lookalike, pasted := diag.FindLookalike(entry.Key); pasted {
			l.WarnOnce(diag.RulePastedText, diag.Advance(entry.KeyPos, entry.Key[:lookalike.Offset]),
				"the key contains %s, which is common in text pasted from a web page", lookalike.Name).
				WithHelp("%s", lookalike.Fix)
			continue
		}
		intended := intendedKey(entry.Key, kind)
		switch {
		case intended == "" || intended == azkaban.KeyCommand || l.isReferenced(entry.Key) || l.isSupplied(entry.Key):
			// A job that lacks its command has a finding of its own.
		case l.project.Kind == azkaban.KindV2 && intended == azkaban.KeyDependencies:
			if entry.Key != azkaban.KeyDependsOn {
				l.WarnOnce(diag.RuleMisspeltKey, entry.KeyPos, "%q means nothing to the server", entry.Key).
					WithHelp("write dependsOn: [a, b] beside the job's name")
			}
		case layer.Lookup(intended) == nil:
			l.WarnOnce(diag.RuleMisspeltKey, entry.KeyPos,
				"%q means nothing to the server; did you mean %q?", entry.Key, intended)
		}
	}
}

// intendedKey returns the server's key of which key is probably a misspelling, or "".
func intendedKey(key, kind string) string {
	known := []string{
		azkaban.KeyCommand, azkaban.KeyDependencies, azkaban.KeyCondition,
		azkaban.KeyRetries, azkaban.KeyBackoff, keySucceedOnFailure, azkaban.KeyProxyUser,
		"root.node", "failure.emails", "success.emails", "notify.emails",
	}
	if kind == azkaban.TypeJava {
		known = append(known, "classpath", "main.args", azkaban.KeyJVMArgs, azkaban.KeyXms, azkaban.KeyXmx)
	}
	if intended := intendedNumberedKey(key, kind); intended != "" {
		return intended
	}
	if slices.Contains(known, key) || strings.HasPrefix(key, "command.") || strings.HasPrefix(key, "env.") {
		return ""
	}
	switch strings.ToLower(key) {
	case "dependency", "dependence", "dependences", "dependents",
		"depend", "depends", "dependson", "depends_on", "depends.on", "deps":
		return azkaban.KeyDependencies
	case "retry", "retrys", "retry.times", "retry.count":
		return azkaban.KeyRetries
	}
	intended := phrase.Closest(key, known)
	if len(intended) >= len(azkaban.KeyDependencies) || strings.EqualFold(key, intended) {
		return intended
	}
	// A few edits turn a short word into another word: "entries" is not "retries", nor "Xss" "Xms".
	if len(intended) <= len(azkaban.KeyXms) || phrase.EditDistance(key, intended) > 1 {
		return ""
	}
	return intended
}

// isReferenced reports whether some ${...} in the project names key, which makes it the author's own variable.
func (l *linter) isReferenced(key string) bool {
	if l.referenced == nil {
		l.referenced = map[string]bool{}
		seen := map[*props.Layer]bool{}
		add := func(layers ...*props.Layer) {
			for _, layer := range layers {
				if !seen[layer] {
					seen[layer] = true
					for entry := range (props.Stack{layer}).WithReferences() {
						for name := range references(entry.Value) {
							l.referenced[name] = true
						}
					}
				}
			}
		}
		for _, model := range l.project.Flows {
			f := l.project.Loaded(model)
			add(f.Config)
			for _, d := range f.Definitions {
				add(d.Written()...)
			}
			if f.SharesNodes {
				// Those were the definitions of all flows.
				break
			}
		}
	}
	return l.referenced[key]
}

func (l *flowLinter) checkType(j *job) {
	entry := j.stack.Lookup(azkaban.KeyType)
	if j.Type != entry.Value && j.Type != "" {
		l.reportTrailingSpace(l.failIf(j.runs()), entry, "the server knows no job type %q", entry.Value)
	}
	report := l.failIf(j.runs() && !l.holdsSupplied(j.Type))
	_, pasted := diag.FindLookalike(j.Type)
	switch {
	case j.Type == azkaban.TypeFlow:
		own := j.definition.Written().Lookup(azkaban.KeyType)
		report(diag.RuleBadType, j.node.Pos,
			"job %q inherits its type, so it fails in an embedded flow, "+
				"where the embedding job's type=flow overrides it",
			j.node.Name).
			WithNote(own.KeyPos, "inherited from here").WithHelp("write type=%s in this file", j.node.Type)
	case azkaban.IsKnownType(j.Type) || l.project.IsScriptType(j.Type):
	case j.Type == "" || strings.Contains(j.Type, "${"):
		report(diag.RuleBadType, entry.ValuePos,
			"the type is %q, but the server neither resolves variables in a type nor has a default type", j.Type).
			WithHelp("write the type itself, such as command")
	case pasted || strings.ContainsAny(j.Type, ` #"'`):
		report(diag.RuleBadType, entry.ValuePos, "the server reads all of %q as the type", j.Type).
			WithHelp("write only the name of the type; a comment needs a line of its own").ExplainLookalike(j.Type)
	case azkaban.IntendedType(j.Type) != "":
		// An administrator may have given a plugin a name that is near another's, such as pyspark.
		intended := azkaban.IntendedType(j.Type)
		l.failIf(j.runs() && l.project.IsBuiltInType(intended))(diag.RuleBadType, entry.ValuePos,
			"there is no job type %q; did you mean %q?", j.Type, intended)
	}
}

func (l *flowLinter) checkJobSettings(j *job) {
	retries, problem := azkaban.Retries(j.stack)
	_, backoffProblem := azkaban.Backoff(j.stack)
	l.reportBadRetries(j.stack.Get(azkaban.KeyRetries), problem)
	l.reportBadRetries(j.stack.Get(azkaban.KeyBackoff), backoffProblem)
	backoff := j.stack.Lookup(azkaban.KeyBackoff)
	if backoff != nil && backoffProblem == nil && backoff.Value != java.Trim(backoff.Value) {
		l.reportTrailingSpace(l.failIf(retries > 0 && j.failsWithCommand()), backoff,
			"the server cannot read %s, and aborts the run when a retry is due", azkaban.KeyBackoff)
	}
	own := j.definition.Own.Lookup(azkaban.KeyRetries)
	if own != nil && retries > 0 && azkaban.IsTrue(j.stack.Get(keySucceedOnFailure)) {
		l.WarnOnce(diag.RuleIgnoredSetting, own.KeyPos,
			"job %q is never retried, because %s makes its first failure a success", j.node.Name, keySucceedOnFailure).
			WithHelp("remove one of the two")
	}
	if entry := j.stack.Lookup("failure.action"); entry != nil {
		l.WarnOnce(diag.RuleIgnoredSetting, entry.KeyPos, "the server ignores failure.action").
			WithHelp("choose the action when you start or schedule the flow; in flowrun, use --on-failure")
	}
	l.checkRunOptions(j)
	l.checkWorkingDir(j)
	for _, key := range []string{azkaban.KeyXms, azkaban.KeyXmx} {
		if entry := j.stack.Lookup(key); entry != nil && l.endsInSpace(entry) {
			l.reportTrailingSpace(l.WarnOnce, entry, "the server cannot read %s", key)
		}
	}
	for entry := range j.stack.WithPrefix("env.") {
		if l.endsInSpace(entry) {
			l.reportTrailingSpace(l.WarnOnce, entry,
				"it becomes part of the environment variable %s", strings.TrimPrefix(entry.Key, "env."))
		}
	}
}

func (l *flowLinter) reportBadRetries(value string, problem *diag.Problem) {
	if problem == nil {
		return
	}
	report := l.reject
	if l.holdsSupplied(value) {
		report = l.WarnOnce
	}
	report(diag.RuleBadRetries, problem.Pos, "%s, so the job's first failure aborts the whole run", problem.Message).
		WithHelp("%s", problem.Help)
}

func (l *flowLinter) checkEmbeddedSettings(d *azkaban.Definition, facts *jobFacts) {
	if entry := d.Own.Lookup(azkaban.KeyType); entry != nil && entry.Value != azkaban.TypeFlow {
		l.reportTrailingSpace(l.failIf(!facts.neverRuns), entry, "the server knows no job type %q", entry.Value)
	}
	if entry := d.Own.Lookup(azkaban.KeyRetries); entry != nil && java.Trim(entry.Value) != "0" {
		l.WarnOnce(diag.RuleIgnoredSetting, entry.KeyPos,
			"the embedded flow %q is never retried as a whole; each of its jobs gets these retries", d.Name).
			WithHelp("set retries on the jobs that need them")
	}
}

// endsInSpace reports whether a line of a .job or .properties file ends in spaces, which no one can see.
func (l *linter) endsInSpace(entry *props.Entry) bool {
	trimmed := strings.TrimRight(entry.Value, " \t")
	inProperties := l.project.Kind == azkaban.KindV1 && path.Ext(entry.KeyPos.File) != ".yaml"
	if !inProperties || trimmed == entry.Value || trimmed == "" {
		return false
	}
	line := l.tree.Line(entry.ValuePos)
	bare := strings.TrimRight(line, " \t")
	return bare != line && !strings.HasSuffix(bare, `\`)
}

func (l *linter) reportTrailingSpace(report reporter, entry *props.Entry, format string, args ...any) {
	help := "delete the trailing whitespace"
	pos := entry.ValuePos
	if l.project.Kind == azkaban.KindV1 {
		help += "; " + azkaban.PackHelp
		// Find the space in the source, as pack trims the line that is named here.
		// Escapes and continuation lines make the value's length differ from the source's.
		nextLine := func() string { return l.tree.Line(diag.Pos{File: pos.File, Line: pos.Line + 1}) }
		for azkaban.EndsInBackslash(l.tree.Line(pos)) && nextLine() != "" {
			pos.Line++
		}
		pos.Column = 1
		pos = diag.Advance(pos, strings.TrimRight(l.tree.Line(pos), " \t\f"))
	}
	report(diag.RuleTrailingBlank, pos, "the value has trailing whitespace, so "+format, args...).WithHelp("%s", help)
}

func (l *flowLinter) checkJava(j *job) {
	if j.stack.Lookup("java.class") == nil {
		l.reportMissingKey(j, "java.class", "set it to the class with the main method")
	}
	if own := j.stack[1:].Lookup(azkaban.KeyJVMArgs); own != nil {
		for _, key := range []string{azkaban.KeyXms, azkaban.KeyXmx} {
			setsIt := func(arg string) bool { return strings.HasPrefix(arg, "-"+key) }
			if slices.ContainsFunc(azkaban.SplitCommand(own.Value), setsIt) {
				l.WarnOnce(diag.RuleIgnoredSetting, l.at(own, "-"+key),
					"-%s has no effect here, because the server adds its own after it", key).
					WithHelp("set the property %s instead", key)
			}
		}
	}
	switch classpath := j.stack.Lookup("classpath"); {
	case classpath != nil && strings.Contains(classpath.Value, ", "):
		l.failIf(j.failsWithCommand())(diag.RuleBadClasspath, l.at(classpath, ", "),
			"a space after a comma ends the class path, and Java treats the rest as the class to run").
			WithHelp("remove the space")
	case classpath == nil && j.stack.Lookup("java.class") != nil && !l.mayHaveJars(j):
		// Report once for a folder, as one jar would fix all its jobs.
		if !l.lacksJars[j.definition.Dir] {
			l.lacksJars[j.definition.Dir] = true
			l.failIf(l.tree.Zip && j.failsWithCommand())(diag.RuleBadClasspath, j.node.Pos,
				"job %q has no classpath, and there is no jar in its working directory", j.node.Name).
				WithHelp("set classpath, such as lib/*, or put the jar beside the job")
		}
	}
}

// mayHaveJars reports whether a job without a classpath of its own may still find its class.
func (l *flowLinter) mayHaveJars(j *job) bool {
	return j.Value("global.classpaths") != "" || j.facts.effects&scripts.CreatesFiles != 0 ||
		len(azkaban.JarsIn(l.flow.Files(l.run), j.Dir)) > 0
}

func (l *flowLinter) reportMissingKey(j *job, key, help string) {
	pos := j.node.Pos
	for _, entry := range j.definition.Own.Entries() {
		_, pasted := diag.FindLookalike(entry.Key)
		synonym := entry.Key == key+".1" || entry.Key == "cmd" || entry.Key == "job.class"
		switch {
		case pasted && strings.Contains(entry.Key, key):
			pos = entry.KeyPos
			help = "this key looks the same, but has different characters"
		case synonym || phrase.Closest(entry.Key, []string{key}) != "":
			pos = entry.KeyPos
			help = `did you mean "` + key + `" here?`
		}
	}
	l.reject(diag.RuleMissingCommand, pos, "job %q has no %s", j.node.Name, key).WithHelp("%s", help)
}
