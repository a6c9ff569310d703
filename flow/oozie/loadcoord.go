package oozie

import (
	"cmp"
	"path"
	"slices"

	"flowrun/flow/diag"
	"flowrun/flow/oozie/conf"
	"flowrun/flow/oozie/coord"
	"flowrun/flow/oozie/xmltree"
)

func (l *loader) coordSettings(c conf.Conf, parent located) coord.Settings {
	include := func(include string, at diag.Pos) *xmltree.Element {
		includePath := ResolvePath(include, parent.dir)
		found, ok := l.files.locate(includePath, rootDatasets, parent.mounts, path.Dir(parent.file), true)
		if !ok {
			l.noteMissing("datasets file", include, at, c, parent.mounts)
			return nil
		}
		l.visit(include, rootDatasets, found)
		return found.open(l.Findings)
	}
	return coord.Settings{Version: l.Server.Version, Zone: l.Server.Zone, Include: include}
}

func (l *loader) loadBundle(root *xmltree.Element, c conf.Conf, parent located) {
	bundle := coord.LoadBundle(root, c, l.coordSettings(c, parent), l.Findings)
	for _, member := range bundle.Members {
		found, ok := l.files.locate(ResolvePath(member.AppPath, home(c)), rootCoordinator, parent.mounts, "", true)
		if !ok {
			l.noteMissing("coordinator", member.AppPath, member.Pos, c, parent.mounts)
			continue
		}
		l.visit(member.AppPath, rootCoordinator, found)
		l.afterSubmission(func() {
			if root := found.open(l.Findings); root != nil {
				l.loadCoordinator(root, member.Name, member.Props, found, bundle.Needs)
			}
		})
	}
}

func (l *loader) loadCoordinator(root *xmltree.Element, name string, c conf.Conf, parent located, needs []string) {
	var coordinator *coord.Coordinator
	findings := l.Capture(func() { coordinator = coord.Load(root, c, l.coordSettings(c, parent), l.Findings) })
	l.AddAll(findings.Sorted())
	schedule := &Schedule{
		Coordinator: coordinator, Name: cmp.Or(name, coordinator.Name), Mounts: parent.mounts,
		Refused: findings.Fatal(), Entry: l.entry,
	}
	l.Schedules = append(l.Schedules, schedule)
	appPath := ResolvePath(coordinator.AppPath, home(c))
	found, ok := l.files.locate(appPath, rootWorkflow, parent.mounts, path.Dir(parent.file), true)
	if !ok {
		l.noteMissing("workflow", coordinator.AppPath, coordinator.AppPathPos, c, parent.mounts)
		return
	}
	l.visit(coordinator.AppPath, rootWorkflow, found)
	// The workflow's own mount goes first, as a guess may have put it where the coordinator's folder is.
	inherited := parent.mounts.all.All
	schedule.Mounts = NewMounts(slices.Concat(found.mounts.all.All[len(inherited):], inherited)...)
	l.afterSubmission(func() {
		submission := schedule.Submission(coordinator.AppPath, coordinator.SampleConfig())
		schedule.Flow = l.loadWorkflow(submission, slices.Concat(needs, coordinator.Needs))
	})
}
