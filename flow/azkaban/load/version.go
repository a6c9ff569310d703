package load

import (
	"path"
	"slices"
	"strconv"

	"gopkg.in/yaml.v3"

	"flowrun/flow/azkaban"
	"flowrun/flow/diag"
)

const (
	versionKey  = "azkaban-flow-version"
	versionLine = versionKey + ": 2.0"
)

// checkProjectFiles reports whether the project is Flow 2.0. The first folder with a .project file decides.
func (l *loader) checkProjectFiles() bool {
	files := l.tree.WithSuffix(azkaban.ProjectSuffix)
	if len(files) == 0 {
		return false
	}
	slices.SortFunc(files, comparePaths)
	if len(files) > 1 && path.Dir(files[1]) == path.Dir(files[0]) {
		l.Refuse(diag.RuleProjectFile, diag.Pos{File: files[1]}, "a folder may contain only one .project file").
			WithNote(diag.Pos{File: files[0]}, "this is the other").
			WithHelp("delete one of them")
	}
	l.readYAML(files[0], checkVersion)
	return true
}

func checkVersion(r *yamlReader, root *yaml.Node) {
	var version *yaml.Node
	if root != nil && root.Kind == yaml.MappingNode {
		for _, pair := range r.Pairs(root.Content) {
			if pair.Key.Text == versionKey {
				version = pair.Value
			}
		}
	}
	if version == nil {
		r.Refuse(diag.RuleProjectFile, r.Pos(root), "the file does not set %s", versionKey).
			WithHelp("it must contain the line %q, with a space after the colon", versionLine)
		return
	}
	number, err := strconv.ParseFloat(version.Value, 64)
	switch {
	case err != nil || number != 2:
		r.Refuse(diag.RuleProjectFile, r.Pos(version),
			"%s is %q, but the server knows only 2.0", versionKey, version.Value).
			WithHelp("write %q; a Flow 1.0 project has no .project file", versionLine).ExplainLookalike(version.Value)
	case version.ShortTag() != "!!float":
		r.Refuse(diag.RuleProjectFile, r.Pos(version),
			"the server accepts %s only as the unquoted number 2.0", versionKey).
			WithHelp("write %q", versionLine).MarkRunnable()
	}
}
