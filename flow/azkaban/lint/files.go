package lint

import (
	"path"

	"flowrun/flow/azkaban"
	"flowrun/flow/diag"
	"flowrun/internal/lazyregexp"
	"flowrun/internal/phrase"
)

// This file checks for files that the server loads or ignores against the author's intent.

// backupFolder matches a path through a hidden folder, or one named like bak, etl_old or backup-2.
var backupFolder = lazyregexp.New(`(?i)(?:^|/)` +
	`(?:\.[^/]+|(?:[^/]*[._-])?(?:backup|backups|bak|old)(?:[._-]?\d+)?)(?:/|$)`)

func (l *linter) checkStrayFiles() {
	jobFiles := l.tree.WithSuffix(azkaban.JobSuffix)
	loaded := jobFiles
	if l.project.Kind == azkaban.KindV2 {
		loaded = l.tree.WithSuffix(azkaban.FlowSuffix)
		if len(jobFiles) > 0 && len(loaded) > 0 {
			l.WarnOnce(diag.RuleStrayFile, diag.Pos{File: jobFiles[0]},
				"this is a Flow 2.0 project, so the server ignores its %s", phrase.Count(len(jobFiles), ".job file")).
				WithHelp("move those jobs into a .flow file, or delete them")
		}
	}
	for _, file := range loaded {
		// If the backup repeats a name, the loader has refused the project already.
		if dir := path.Dir(file); dir != "." && backupFolder().MatchString(dir) && !l.Fatal() {
			l.WarnOnce(diag.RuleStrayFile, diag.Pos{File: file},
				"the server searches every folder, so it loads the definitions in %s too", dir).
				WithHelp("move that folder out of the project")
			return
		}
	}
}
