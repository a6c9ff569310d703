package engine

import (
	"slices"

	"flowrun/flow"
	"flowrun/flow/oozie"
	"flowrun/flow/props"
)

// This file is for the client of a real Oozie.

// OozieWith loads an Oozie project again, with params on top of its own. The project itself is left alone.
func (p *Project) OozieWith(params ...props.Entry) *oozie.Project {
	options := p.driver.(oozieDriver).Options
	options.Params = props.RunParams(slices.Concat(p.Params.Entries(), params))
	// A tree keeps what it has read, and another goroutine may be using the project's.
	t := p.Source.Tree
	return oozie.Load(&flow.Tree{
		Name: t.Name, Zip: t.Zip, Files: t.Files, Open: t.Open, Dir: t.Dir,
		Dependencies: t.Dependencies, Unlisted: t.Unlisted,
	}, options)
}

// SubmissionFile returns the file that leads to an Oozie flow.
func (p *Project) SubmissionFile(f *flow.Flow) string { return p.entryOf(f).File }

// CheckSubmissions refuses a project with several submission files for one application, as none can be chosen.
func (p *Project) CheckSubmissions() error { return p.checkSubmissions(p.Project.Flows) }

// FlowTitled returns the name of the one flow that a server may list under a title, or else the title.
func (p *Project) FlowTitled(title string) string {
	flows := slices.DeleteFunc(slices.Clone(p.Project.Flows), func(f *flow.Flow) bool {
		return !oozie.MayBeTitled(p.driver.(oozieDriver).Application(f).Name, title)
	})
	if len(flows) == 1 {
		return flows[0].Name
	}
	return title
}
