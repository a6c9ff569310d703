package lint

import (
	"path"
	"slices"
	"strings"

	"flowrun/flow/azkaban"
	"flowrun/flow/diag"
	"flowrun/flow/props"
	"flowrun/flow/scripts"
	"flowrun/flow/shell"
	"flowrun/internal/phrase"
)

// This file checks that the upload holds the files that a job names.

// fileKey is a key whose value names files that the job cannot do without.
type fileKey struct {
	name string
	// list means that commas separate several.
	list bool
}

func fileKeys(kind string) []fileKey {
	switch {
	case kind == "hive":
		return []fileKey{{"hive.script", false}, {"hive.query.file", false}}
	case kind == "pig" || strings.HasPrefix(kind, "pig-"):
		return []fileKey{{"pig.script", false}, {"paramfile", true}, {"pig.additional.jars", true}}
	case kind == "spark":
		return []fileKey{
			{"jars", true}, {"py-files", true}, {"files", true}, {"archives", true},
			{"properties-file", false}, {"keytab", false},
		}
	}
	return nil
}

func (l *flowLinter) checkFileKeys(j *job) {
	if j.Values.Problem != nil {
		return
	}
	for _, key := range fileKeys(j.Type) {
		entry, value := j.stack.Lookup(key.name), j.Value(key.name)
		switch words := azkaban.SplitCommand(value); {
		case len(words) == 0:
		case key.list:
			for item := range strings.SplitSeq(value, ",") {
				// Spark reads what follows a # as the name to give the file.
				item, _, _ = strings.Cut(strings.TrimSpace(item), "#")
				l.checkNeededFile(j, entry, item)
			}
		case l.isCode(j, words):
			l.failIf(j.failsWithCommand())(diag.RuleMissingScript, entry.ValuePos,
				"%s names a file, so the job looks for one called %q", key.name, phrase.Shorten(words[0], 40)).
				WithHelp("move the statements to a file in the project, and write that file's path here")
		default:
			l.checkNeededFile(j, entry, words[0])
		}
	}
	if entry := j.stack.Lookup("execution-jar"); entry != nil && j.Type == "spark" && !l.hasApplication(j, entry) {
		l.checkNeededFile(j, entry, j.Value(entry.Key))
	}
	if entry := j.stack.Lookup("classpath"); entry != nil && j.Type == azkaban.TypeJava {
		l.checkClasspath(j, entry)
	}
}

// isCode reports whether a value that should name a script holds its statements.
func (l *flowLinter) isCode(j *job, words []string) bool {
	_, exists := l.projectFile(j, words[0])
	return !exists && len(words) > 1 && !strings.ContainsAny(words[0], "./$")
}

// hasApplication reports whether some file starts as execution-jar does, which may leave a version out.
func (l *flowLinter) hasApplication(j *job, entry *props.Entry) bool {
	stem := j.Value(entry.Key)
	if azkaban.IsCode(stem) {
		stem = strings.TrimSuffix(stem, path.Ext(stem))
	}
	dir, prefix := path.Split(stem)
	startsSo := func(name string) bool { return strings.HasPrefix(name, prefix) }
	return slices.ContainsFunc(l.flow.Files(l.run).Code(path.Join(j.Dir, dir)), startsSo)
}

// checkClasspath reports a class path that leads nowhere. Java passes over single items that are missing.
func (l *flowLinter) checkClasspath(j *job, entry *props.Entry) {
	var items []string
	for item := range strings.SplitSeq(j.Value(entry.Key), ",") {
		item = strings.TrimSuffix(strings.TrimSpace(item), "/*")
		if !l.lacks(j, item) {
			return
		}
		items = append(items, item)
	}
	if j.Value("global.classpaths") == "" && !strings.Contains(entry.Value, ", ") {
		l.checkNeededFile(j, entry, items[0])
	}
}

// checkCommandPath reports a program or script that a command seeks outside the upload.
func (l *flowLinter) checkCommandPath(j *job, entry *props.Entry, args []string) {
	if shell.InlineScript(args) >= 0 {
		// A later command may come after one that changes folder or makes the file, or may not run at all.
		calls := shell.ParseInline(args).Calls
		if len(calls) != 1 {
			return
		}
		args = calls[0].Args
	}
	for _, word := range []string{args[0], shell.Script(args)} {
		if isOutside(j, word) {
			l.checkNeededFile(j, entry, word)
		}
	}
}

// inDefaultDir reports whether the job starts in the folder of its own file.
func (j *job) inDefaultDir() bool { return j.Dir == path.Join(lintRoot, j.definition.Dir) }

// isOutside reports whether a path starts in the run's folder and leaves it.
func isOutside(j *job, word string) bool {
	if !j.inDefaultDir() || strings.ContainsAny(word, "$~:") {
		return false
	}
	name, inRoot := strings.CutPrefix(word, lintRoot+"/")
	if !inRoot {
		name = path.Join(j.definition.Dir, word)
	}
	return (inRoot || !path.IsAbs(word)) && strings.HasPrefix(path.Clean(name), "../")
}

// lacks reports whether a path is one of the upload's, or leaves it, and neither it nor an earlier job gives the file.
func (l *flowLinter) lacks(j *job, word string) bool {
	if word == "" || j.facts.effects&scripts.CreatesFiles != 0 || l.scripts.MayBeWritten(word) {
		return false
	}
	// Only names with a dot are followed, so an earlier job may have made a folder such as classes.
	if path.Ext(word) == "" && (len(j.node.Parents) > 0 || j.node.Outer != nil) && !isOutside(j, word) {
		return false
	}
	name, inside := l.scripts.ProjectPath(j.definition.Dir, word)
	_, exists := l.tree.Stat(name)
	return isOutside(j, word) || inside && j.inDefaultDir() && !exists && name != "."
}

func (l *flowLinter) checkNeededFile(j *job, entry *props.Entry, word string) {
	if !l.lacks(j, word) {
		return
	}
	pos := l.at(entry, word)
	if isOutside(j, word) {
		shown := strings.Replace(word, j.Dir, "${"+azkaban.KeyWorkingDir+"}", 1)
		l.failIf(j.failsWithCommand())(diag.RuleOutsideProject, pos,
			"%s is outside the project, so it is not uploaded", shown).
			WithHelp("move it into the project, or write the absolute path that it has on the server")
		return
	}
	// A build may still add the file to a folder, but not to a zip.
	name, _ := l.scripts.ProjectPath(j.definition.Dir, word)
	l.failIf(l.tree.Zip && j.failsWithCommand())(diag.RuleMissingScript, pos,
		"there is no %s for the %s of job %q", strings.TrimPrefix(word, j.Dir+"/"), entry.Key, j.node.Name).
		WithHelp("%s", l.scripts.MissingHelp(j.definition.Dir, name))
}
