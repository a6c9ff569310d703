package engine

import (
	"slices"

	"flowrun/flow"
	"flowrun/flow/diag"
	"flowrun/flow/oozie"
	"flowrun/internal/localfs"
)

// Outline is a flow at a glance.
type Outline struct {
	Name string `json:"name"`
	File string `json:"file"`
	Jobs int    `json:"jobs"`
	// Parameters are the names that a run must be given.
	Parameters []string `json:"parameters"`
	// Coordinators are the names of those that start the flow.
	Coordinators []string `json:"coordinators,omitempty"`
	// Plugins are the job types that a server has only if its administrator installed them.
	Plugins []string `json:"plugins,omitempty"`
}

// Outlines describes flows.
func (p *Project) Outlines(flows []*flow.Flow, request Request) []Outline {
	coordinators := map[*flow.Flow][]string{}
	for _, s := range p.Schedules {
		if s.IsCoordinator() {
			coordinators[s.Flow] = append(coordinators[s.Flow], s.Name)
		}
	}
	outlines := make([]Outline, len(flows))
	for i, f := range flows {
		outlines[i] = Outline{
			f.Name, f.Pos.File, f.JobCount(), p.Parameters(f, request), coordinators[f], p.driver.plugins(f),
		}
	}
	return outlines
}

// Verdict is what validate says of a project.
type Verdict struct {
	Path string `json:"path"`
	// File is the submission file that was named, within Path.
	File string `json:"file,omitempty"`
	// Together means that this is about what the projects below Path do not show one by one.
	Together bool           `json:"together,omitempty"`
	Kind     string         `json:"kind"`
	Server   string         `json:"server"`
	Accepted bool           `json:"accepted"`
	Findings []diag.Finding `json:"findings"`
	// Repeated counts the findings that an earlier verdict has too, and that are left out here.
	Repeated map[diag.Severity]int `json:"repeated,omitempty"`
	Flows    []Outline             `json:"flows"`
	// ExternalPaths lists definitions that the project refers to but does not hold.
	ExternalPaths []string `json:"elsewhere,omitempty"`
	Zip           bool     `json:"-"`
	Project       *Project `json:"-"`
}

// Verdict judges the project.
func (p *Project) Verdict(request Request) Verdict {
	verdict := Verdict{
		Path: p.Source.Root, Kind: p.Kind, Server: p.Server, Accepted: p.Accepted(), Findings: p.Findings,
		ExternalPaths: p.externalPaths, Zip: p.Tree.Zip, Project: p,
	}
	if p.Source.Submission {
		verdict.File = p.Source.File
	}
	// Oozie has flows only for the applications that can run, so a bad one hides no other.
	if p.Runnable() || p.IsOozie() {
		verdict.Flows = p.Outlines(p.Project.Flows, request)
	}
	isSupplied := func(name string) bool { return slices.Contains(p.Config.Supplied, name) }
	for i, outline := range verdict.Flows {
		verdict.Flows[i].Parameters = slices.DeleteFunc(outline.Parameters, isSupplied)
	}
	return verdict
}

// Count returns how many findings have a severity, with the repeated ones.
func (v Verdict) Count(severity diag.Severity) int {
	count := v.Repeated[severity]
	for _, finding := range v.Findings {
		if finding.Severity == severity {
			count++
		}
	}
	return count
}

// Submitted returns the resolved paths of the definitions to which Oozie's submission files lead.
func (p *Project) Submitted() map[string]bool {
	files := map[string]bool{}
	for _, entry := range p.oozieEntries() {
		if entry.File == entry.Definition {
			continue
		}
		for _, file := range entry.Definitions() {
			files[localfs.Resolve(p.Source.Display(file))] = true
		}
	}
	return files
}

// Starts returns the resolved paths of the files from which an Oozie project was loaded.
func (p *Project) Starts() (files []string) {
	for _, entry := range p.oozieEntries() {
		files = append(files, localfs.Resolve(p.Source.Display(entry.File)))
	}
	return files
}

func (p *Project) oozieEntries() []*oozie.Entry {
	if d, ok := p.driver.(oozieDriver); ok {
		return d.Entries
	}
	return nil
}

// IsOozie reports whether the project is one of Oozie's.
func (p *Project) IsOozie() bool { return p.Kind == oozie.Kind }
