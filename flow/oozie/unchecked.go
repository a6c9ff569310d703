package oozie

import (
	"slices"

	"flowrun/flow/diag"
	"flowrun/flow/oozie/conf"
	"flowrun/flow/scripts"
	"flowrun/internal/phrase"
)

// This file reports the references that could not be followed.

// noteMissing reports a definition that was not found, and lists it if it may be on the cluster.
func (l *loader) noteMissing(kind, appPath string, at diag.Pos, c conf.Conf, mounts Mounts) {
	target := ResolvePath(appPath, home(c))
	if mounts.Covers(target) && !isUnresolved(appPath) {
		if l.files.hasBuild(at.File) {
			const message = "the %s at %s is not checked, because it is not in the application; the build may add it"
			l.Warn(diag.RuleNotChecked, at, message, kind, appPath).WithHelp("validate the output of the build")
			return
		}
		const message = "there is no %s at %s, although that is inside the application"
		l.Warn(diag.RuleMissingScript, at, message, kind, appPath).WithHelp("add it, or correct the path")
		return
	}
	l.ExternalPaths = append(l.ExternalPaths, appPath)
	if !HoldsXML(target.Base()) {
		target = target.Join(kind + XMLSuffix)
	}
	l.notChecked(kind, appPath, target, at, mounts)
}

// notChecked says why the path, as it was written, leads to no file.
func (l *loader) notChecked(kind, written string, target Path, at diag.Pos, mounts Mounts) {
	const start = "the %s at %s is not checked, because "
	const mapping = "map %s to a local folder, under paths: in flowrun.yaml or with --map"
	switch candidates := l.files.byEnding(target, mounts); {
	case isUnresolved(written):
		l.Warn(diag.RuleNotChecked, at, start+"its path is not known before a run", kind, written).
			WithHelp("if a property is missing, set it or pass it with -D")
	case len(candidates) > 1:
		l.Warn(diag.RuleNotChecked, at, start+"it could be any of %s", kind, written, phrase.List(candidates, 5)).
			WithHelp(mapping, target.Dir())
	default:
		l.Warn(diag.RuleNotChecked, at, start+"no local file is known to match that path", kind, written).
			WithHelp("correct the path, or "+mapping, target.Dir())
	}
}

// checkReachable reports the scripts of an action that neither the repository nor a mapped folder holds.
func (t *linter) checkReachable(r *resolver) {
	for _, file := range r.Files {
		if t.job.Mounts.Covers(file.Path) || !scripts.IsSource(file.Path.Base()) || isUnresolved(string(file.Path)) {
			continue
		}
		_, found := t.job.projectFile(file.Path)
		if _, own := t.Tree.ByBase(file.Path.Base()); !found && !own {
			t.notChecked("script", string(file.Path), file.Path, file.Pos, t.job.Mounts)
		}
	}
}

// loop is a call of a workflow that has not ended yet. Loops often share their workflows, so within tells them apart:
// it is the last file that was entered for the first time on the way there.
type loop struct {
	at           diag.Pos
	file, within string
}

// maySkip bounds the work on sub-workflows that multiply or start themselves. Each file is still checked once.
func (t *linter) maySkip(child Submission) bool {
	const mostNodes, mostRounds, deepest = 20_000, 2, 10
	at, found := t.files.locate(ResolvePath(child.AppPath, home(child.Conf)), rootWorkflow, child.Mounts, "", false)
	if !found || t.visits[at.file] == 0 {
		return false
	}
	if files := t.job.callers(); slices.Contains(files, at.file) {
		key := loop{child.At, at.file, files[len(files)-1]}
		t.rounds[key]++
		return t.rounds[key] > mostRounds || t.job.depth >= deepest || t.nodesChecked >= mostNodes
	}
	if t.nodesChecked < mostNodes {
		return false
	}
	if !t.entry.overBound {
		t.entry.overBound = true
		const message = "the sub-workflow calls add up to more than %d nodes; " +
			"from this call on, a workflow is not checked again with each caller's values"
		t.Warn(diag.RuleNotChecked, child.At, message, mostNodes).
			WithHelp("validate the sub-workflows on their own, with those values as -D")
	}
	return true
}

// callers returns the files of the job and of those above it, each once, from the top down.
func (j *Job) callers() (files []string) {
	if j.parent != nil {
		files = j.parent.callers()
	}
	if slices.Contains(files, j.Pos.File) {
		return files
	}
	return append(files, j.Pos.File)
}
