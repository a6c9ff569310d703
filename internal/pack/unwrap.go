package pack

import (
	"slices"
	"strings"

	"flowrun/flow"
	"flowrun/flow/azkaban"
	"flowrun/flow/azkaban/load"
	"flowrun/flow/diag"
)

// unwrap takes off a folder that holds the whole project, unless the jobs count on it.
func (a *Archive) unwrap() {
	tree := a.tree()
	folder := azkaban.WrappingFolder(tree)
	if folder == "" {
		return
	}
	// Beside the folder there can only be empty folders.
	outside := func(file flow.File) bool {
		return !strings.HasPrefix(file.Path, folder+"/") && !strings.HasPrefix(folder+"/", file.Path+"/")
	}
	if azkaban.IsFlow1(tree) {
		// Each job starts in its own folder, so nothing changes unless it uses one of those empty folders.
		if !a.from.Tree.Zip || slices.ContainsFunc(a.files, outside) {
			return
		}
	} else if !startsIn(tree, folder) {
		return
	}
	var inside []flow.File
	for _, file := range a.files {
		if name, ok := strings.CutPrefix(file.Path, folder+"/"); ok {
			file.Path = name
			inside = append(inside, file)
		} else if outside(file) {
			const reason = "it is an empty folder outside the project"
			a.LeftOut = append(a.LeftOut, Change{diag.Pos{File: file.Path}, reason})
		}
	}
	a.files = inside
	a.folder = folder
	a.Repaired = append(a.Repaired, Change{diag.Pos{File: folder}, "moved this folder's content to the top of the zip"})
}

func startsIn(tree *flow.Tree, folder string) bool {
	project, _ := load.Project(tree, azkaban.Server{})
	return slices.ContainsFunc(project.Flows, func(f *flow.Flow) bool {
		return len(f.Nodes) > 0 && project.Loaded(f).Definition(f.Nodes[0]).Dir == folder
	})
}
