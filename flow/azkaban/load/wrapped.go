package load

import (
	"path"
	"slices"
	"strings"

	"flowrun/flow"
	"flowrun/flow/azkaban"
	"flowrun/flow/diag"
)

// startJobsInWrappingFolder handles a zip of a Flow 2.0 folder, whose jobs the server starts above that folder.
// Here they start in it, unless a flow names the folder, which shows that its author allowed for that.
func (l *loader) startJobsInWrappingFolder() {
	folder := azkaban.WrappingFolder(l.tree)
	if folder == "" || slices.ContainsFunc(l.flows, func(f *azkaban.Flow) bool { return f.RefersToFolder(folder) }) {
		return
	}
	for _, f := range l.flows {
		for _, d := range f.Definitions {
			d.Dir = folder
		}
	}
	for _, file := range l.tree.Files {
		suffix := path.Ext(file.Path)
		if !file.Mode.IsDir() && !flow.IsSystemFile(file.Path) && suffix != ".flow" && suffix != ".project" {
			l.Warn(diag.RuleWrappedZip, diag.Pos{File: folder + "/"},
				"the zip wraps the project in this folder; "+
					"the server starts jobs above it, where they cannot find files such as %q",
				strings.TrimPrefix(file.Path, folder+"/")).
				WithHelp("zip the folder's content, not the folder; %s", azkaban.PackHelp)
			return
		}
	}
}
