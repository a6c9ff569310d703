package lint

import (
	"flowrun/flow/azkaban"
	"flowrun/flow/azkaban/behaviour"
	"flowrun/flow/diag"
	"flowrun/flow/props"
)

// This file reports what a job uses that the server's release lacks, and what flowrun does not follow there.

func (l *flowLinter) checkRelease(j *job) {
	release := l.project.Release
	if l.project.IsScriptType(j.Type) {
		l.WarnOnce(diag.RuleServerVersion, j.stack.Lookup(azkaban.KeyType).ValuePos,
			"%s has the job type %q built in, but flowrun does not run it", release, j.Type).
			WithHelp("use type=command, which later releases have too, or stub the job")
	}
	if release.Has(behaviour.Expressions) {
		return
	}
	for entry := range j.stack.WithReferences() {
		if call := constructorCall().FindString(entry.Value); call != "" {
			l.WarnOnce(diag.RuleServerVersion, l.at(writtenEntry(j, entry), call),
				"%s does not evaluate $(...), so it stays as text", release).
				WithHelp("expressions were added in %s; compute the value in a script", behaviour.Expressions.First())
		}
	}
}

func (l *flowLinter) checkEmbedding(d *azkaban.Definition) {
	if !l.project.Release.Has(behaviour.EmbeddedFlows) {
		l.reject(diag.RuleServerVersion, d.Pos, "%s has no job type flow; flowrun embeds it anyway", l.project.Release).
			WithHelp("embedded flows were added in %s", behaviour.EmbeddedFlows.First())
	}
}

func (l *flowLinter) reportMissingBuiltIn(name string, entry *props.Entry) {
	l.reject(diag.RuleServerVersion, l.at(entry, "${"+name+"}"),
		"%s does not set %s, so the job fails", l.project.Release, name).
		WithHelp("it was added in %s; define it in the project, or stop using it",
			azkaban.BuiltInBehaviour(name).First())
}

// checkLateName reports whether a computed name breaks an expression, which explains whatever else fails.
func (l *flowLinter) checkLateName(j *job) bool {
	late := j.Values.Late
	if late == nil {
		return false
	}
	certain := j.runs() && late.InExpression && j.Values.Problem != nil && j.SetUpFailed
	l.failIf(certain)(diag.RuleServerVersion, writtenEntry(j, late.Entry).ValuePos, "%s", late.Message()).
		WithHelp("%s", late.Help)
	return late.InExpression
}

func (l *flowLinter) checkWorkingDir(j *job) {
	entry := j.stack.Lookup(azkaban.KeyWorkingDir)
	switch {
	case entry.KeyPos.File == "":
	case l.project.Release.Has(behaviour.WorkingDirIsChecked):
		const help = "remove it, and change folder in the command: sh -c 'cd DIR && ...'"
		l.failIf(j.runs())(diag.RuleWorkingDir, entry.KeyPos,
			"the server fails a job whose working.dir is not an absolute path inside that run's own folder").
			WithHelp("%s", l.project.Release.WithHint(help, behaviour.WorkingDirIsChecked))
	case j.HasRelativeDir():
		l.WarnOnce(diag.RuleServerVersion, entry.ValuePos, "%s", azkaban.RelativeDirMessage).
			WithHelp("write an absolute path")
	}
}
