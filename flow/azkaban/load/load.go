// Package load reads the files of an Azkaban project as the server does at upload, and gives its verdict.
package load

import (
	"path"
	"slices"
	"strings"

	"flowrun/flow"
	"flowrun/flow/azkaban"
	"flowrun/flow/azkaban/behaviour"
	"flowrun/flow/diag"
	"flowrun/internal/phrase"
)

// loader holds what the steps of loading one project share.
type loader struct {
	*diag.Findings
	tree    *flow.Tree
	project *azkaban.Project
	flows   []*azkaban.Flow
	used    usage
	// bytesRead counts towards the limits.
	bytesRead int
	// lastChild holds the node that was last linked to each, which shows a dependency that is written twice.
	lastChild map[*azkaban.Definition]*azkaban.Definition
	ancestry  azkaban.Ancestry
}

// Project reads a project. What is wrong with it is in the findings, so there is no error to return.
// They are not yet in the project, so that the linter can add to them.
func Project(tree *flow.Tree, server azkaban.Server) (*azkaban.Project, *diag.Findings) {
	project := azkaban.NewProject(tree, server)
	l := &loader{Findings: &diag.Findings{}, tree: tree, project: project, ancestry: azkaban.Ancestry{}}
	l.lastChild = map[*azkaban.Definition]*azkaban.Definition{}
	l.AddAll(tree.Findings)
	flowFiles, jobFiles := tree.WithSuffix(azkaban.FlowSuffix), tree.WithSuffix(azkaban.JobSuffix)
	switch {
	case project.Release.Has(behaviour.Flow2) && l.checkProjectFiles():
		project.Kind = azkaban.KindV2
		l.loadFlowFiles(flowFiles)
	case len(flowFiles) > 0 && len(jobFiles) == 0:
		project.Kind = azkaban.KindV2
		l.loadIgnoredFlowFiles(flowFiles)
	default:
		if len(jobFiles) > 0 {
			project.Kind = azkaban.KindV1
		}
		if i := slices.IndexFunc(flowFiles, l.hasNodes); i >= 0 {
			l.reportFlowFileBesideJobs(flowFiles[i])
		}
		l.loadJobFiles(jobFiles)
	}
	if len(l.flows) == 0 && !l.Fatal() {
		l.reportNoFlows()
	}
	project.SetFlows(l.flows)
	return project, l.Findings
}

// hasNodes tells a Flow 2.0 file from the other things that are called .flow.
func (l *loader) hasNodes(file string) bool {
	head, _ := l.tree.Head(file, flow.MaxDefinitionSize)
	return strings.Contains(head, azkaban.KeyNodes+":")
}

// loadIgnoredFlowFiles loads .flow files that lack a .project file, or a server with Flow 2.0.
// The server never opens them, so nothing in them is a refusal.
func (l *loader) loadIgnoredFlowFiles(files []string) {
	for _, finding := range l.Capture(func() { l.loadFlowFiles(files) }).Sorted() {
		finding.Refused = false
		l.Add(finding)
	}
	if l.project.Release.Has(behaviour.Flow2) {
		l.reportMissingProjectFile(files[0])
	} else {
		l.reportNoFlow2(files[0])
	}
}

func (l *loader) reportFlowFileBesideJobs(flowFile string) {
	if !l.project.Release.Has(behaviour.Flow2) {
		l.reportNoFlow2(flowFile)
		return
	}
	l.reportMissingProjectFile(flowFile).
		WithHelp("the server loads the .job files instead; keep either those, or the .flow files with a .project file")
}

func (l *loader) reportMissingProjectFile(flowFile string) *diag.Finding {
	finding := l.Error(diag.RuleMissingProjectFile, diag.Pos{File: flowFile},
		"there is no .project file, so the server ignores every .flow file")
	finding.WithHelp("add a file azkaban.project with the line %q", versionLine)
	for _, file := range l.tree.Files {
		base := path.Base(file.Path)
		if base == ".project" || strings.Contains(strings.ToLower(base), ".project") && !flow.IsSystemFile(base) {
			const note = "this file is ignored: its name must be NAME.project"
			return finding.WithNote(diag.Pos{File: file.Path}, note)
		}
	}
	return finding
}

func (l *loader) reportNoFlows() {
	finding := l.Error(diag.RuleNoFlows, diag.Pos{}, "no flows found")
	switch jobFiles := l.tree.WithSuffix(azkaban.JobSuffix); {
	case l.project.Kind == azkaban.KindV2 && len(jobFiles) > 0:
		finding.WithHelp("a .project file makes this a Flow 2.0 project, whose .job files are ignored; " +
			"delete it, or write a .flow file")
	case l.project.Kind == azkaban.KindV1:
		finding.WithHelp("a flow ends in a job that no other job depends on, and there is none")
	default:
		finding.WithHelp("an Azkaban project has .job files, or .flow files and a .project file; " +
			"an Oozie application has a workflow.xml")
	}
	const maxNotes = 5
	for _, file := range l.tree.Files {
		if suffix := intendedSuffix(file); suffix != "" && len(finding.Notes) < maxNotes {
			finding.WithNote(diag.Pos{File: file.Path}, "this file is ignored: its name must end in "+suffix)
		}
	}
}

// intendedSuffix spots a definition that was saved as a.job.txt, main.flow.yaml or A.JOB.
func intendedSuffix(file flow.File) string {
	name := strings.ToLower(strings.TrimSpace(path.Base(file.Path)))
	for _, suffix := range []string{".job", ".flow"} {
		near := strings.HasSuffix(name, suffix) || strings.Contains(name, suffix+".")
		if near && !strings.HasSuffix(file.Path, suffix) && !file.Mode.IsDir() && !flow.IsSystemFile(file.Path) {
			return suffix
		}
	}
	return ""
}

// read returns a definition file's bytes, or false after recording why not.
func (l *loader) read(name string) (string, bool) {
	if l.bytesRead > flow.MaxDefinitionsSize {
		return "", false
	}
	content, ok := l.tree.ReadDefinition(name, l.Findings)
	l.bytesRead += len(content)
	if l.bytesRead > flow.MaxDefinitionsSize {
		l.RefuseOverLimit(diag.Pos{File: name}, "the definition files add up to more than %s, the limit for a project",
			phrase.Size(flow.MaxDefinitionsSize))
		return "", false
	}
	return content, ok
}

func baseName(file string) string {
	return strings.TrimSuffix(path.Base(file), path.Ext(file))
}

// comparePaths puts a folder's files before its subfolders, the order in which the server reads them.
func comparePaths(a, b string) int {
	key := func(file string) string {
		dir, name := path.Split(file)
		return strings.ReplaceAll(dir, "/", "\x01") + "\x00" + name
	}
	return strings.Compare(key(a), key(b))
}
