package oozie

import (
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

// checkExternalScripts reports the scripts of an action that neither the repository nor a mapped folder holds.
func (t *linter) checkExternalScripts(r *resolver) {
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
