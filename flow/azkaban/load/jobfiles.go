package load

import (
	"path"
	"slices"
	"strings"

	"flowrun/flow"
	"flowrun/flow/azkaban"
	"flowrun/flow/diag"
	"flowrun/flow/java"
	"flowrun/flow/props"
	"flowrun/internal/phrase"
)

// jobLoader loads Flow 1.0: a .job file for each job, and .properties files that they inherit.
type jobLoader struct {
	*loader
	jobs   []*azkaban.Definition
	byName siblings
	// folders holds each folder's .properties files as one layer, and stacks what a job there inherits.
	folders  map[string]*props.Layer
	stacks   map[string]props.Stack
	defaults *props.Layer
	// lostToBOM holds the keys that the server does not see, by their place.
	lostToBOM map[diag.Pos]bool
}

func (l *loader) loadJobFiles(files []string) {
	j := &jobLoader{loader: l, byName: siblings{}, folders: map[string]*props.Layer{},
		stacks: map[string]props.Stack{}, lostToBOM: map[diag.Pos]bool{}}
	defer l.dropIfExceeded()
	j.readSharedProperties()
	slices.SortFunc(files, comparePaths)
	for _, file := range files {
		j.readJob(file)
		if j.LimitExceeded() {
			return
		}
	}
	for _, job := range j.jobs {
		j.link(job, j.byName, explainUnknownJob)
	}
	for _, job := range j.jobs {
		j.checkSettings(job)
		j.checkCondition(job, j.byName, func(other *azkaban.Definition) *diag.Problem {
			return checkLoadOrder(job, other)
		})
	}
	j.buildFlows()
}

func (j *jobLoader) readSharedProperties() {
	entries := map[string][]props.Entry{}
	for _, file := range j.tree.WithSuffix(azkaban.PropertiesSuffix) {
		read, _ := j.readKeys(file)
		if dir := path.Dir(file); entries[dir] == nil {
			entries[dir] = read
		} else {
			entries[dir] = append(entries[dir], read...)
		}
		if file == azkaban.DefaultsFile {
			j.defaults = j.parameterDefaults(props.NewLayer("", read))
		}
	}
	for dir, read := range entries {
		j.folders[dir] = props.NewLayer("shared properties", read)
	}
}

func (j *jobLoader) inherited(dir string) props.Stack {
	stack, known := j.stacks[dir]
	if !known {
		if dir != "." {
			stack = j.inherited(path.Dir(dir))
		}
		stack = stack.WithOverrides(j.folders[dir])
		j.stacks[dir] = stack
	}
	return stack
}

func (j *jobLoader) readJob(file string) {
	job := &azkaban.Definition{Name: baseName(file), Pos: diag.Pos{File: file, Line: 1, Column: 1}, Dir: path.Dir(file)}
	if first := j.byName[job.Name]; first != nil {
		j.Refuse(diag.RuleDuplicateName, job.Pos, "there are two jobs named %q", job.Name).
			WithNote(first.Pos, "first defined here").
			WithHelp("job names must be unique across all folders, including backups; rename or delete one")
		return
	}
	j.jobs = append(j.jobs, job)
	j.byName[job.Name] = job
	j.checkReservedName(job)
	entries, ok := j.readKeys(file)
	job.Own = props.NewLayer("job file", entries)
	job.Shared = j.inherited(job.Dir)
	written := job.Written()
	if entry := written.Lookup(azkaban.KeyType); entry != nil {
		job.Type = strings.TrimSpace(entry.Value)
		j.checkRequiredKeyBOM(job, entry, "job %q has no type")
	} else if ok {
		j.reportMissingType(job)
	}
	if entry := written.Lookup(azkaban.KeyDependencies); entry != nil {
		job.DependsOn = j.dependencyList(job, entry)
	}
	if entry := written.Lookup(azkaban.KeyCondition); entry != nil && entry.Value != "" {
		if !j.heedsCondition(entry) || !j.readCondition(job, azkaban.Word{Text: entry.Value, Pos: entry.ValuePos}) {
			return
		}
		for _, ref := range job.Condition.Refs {
			j.checkASCIIName(job, entry, ref.Job)
		}
	}
}

func (j *jobLoader) reportMissingType(job *azkaban.Definition) {
	finding := j.Refuse(diag.RuleMissingType, job.Pos, "job %q has no type", job.Name).
		WithHelp("add a line such as type=command")
	for _, entry := range job.Own.Entries() {
		if odd, ok := diag.FindLookalike(entry.Key); ok && strings.Contains(entry.Key, azkaban.KeyType) {
			finding.Pos = diag.Advance(entry.KeyPos, entry.Key[:odd.Offset])
			finding.Rule = diag.RulePastedText
			finding.WithHelp("this line contains %s, which is common in text pasted from a web page; %s",
				odd.Name, odd.Fix)
		} else if phrase.Closest(entry.Key, []string{azkaban.KeyType}) != "" {
			finding.Pos = entry.KeyPos
			finding.WithHelp("did you mean %q here?", azkaban.KeyType)
		}
	}
}

func (j *jobLoader) dependencyList(job *azkaban.Definition, entry *props.Entry) []azkaban.Word {
	const tooMany = "the jobs name more than %d dependencies"
	count := strings.Count(entry.Value, ",") + 1
	if j.CountToLimit(&j.used.dependencies, count, flow.MaxEdges, entry.ValuePos, tooMany, flow.MaxEdges) {
		return nil
	}
	names := make([]azkaban.Word, 0, count)
	places := j.tree.CursorAt(entry.ValuePos)
	for name := range strings.SplitSeq(entry.Value, ",") {
		name = java.Trim(name)
		if name != "" {
			const gap = 200
			names = append(names, azkaban.Word{Text: name, Pos: places.Next(name, len(name)+gap)})
			j.checkASCIIName(job, entry, name)
		}
	}
	return names
}

func explainUnknownJob(finding *diag.Finding, name azkaban.Word) {
	switch {
	case strings.Contains(name.Text, "${"):
		finding.WithHelp("variables are not substituted in dependencies; write the job's name")
	case strings.HasSuffix(name.Text, ".job"):
		finding.WithHelp("leave out the .job suffix")
	case strings.Contains(name.Text, "#"):
		finding.WithHelp("a comment needs a line of its own")
	case strings.ContainsAny(name.Text, " ;"):
		finding.WithHelp("separate names with commas")
	default:
		finding.WithHelp("name a job that exists, or add the file %s.job", name.Text)
	}
}

// checkLoadOrder returns a problem if other is read after job's folder,
// as the server checks conditions folder by folder.
func checkLoadOrder(job, other *azkaban.Definition) *diag.Problem {
	if other.Dir == job.Dir || comparePaths(other.Pos.File, job.Pos.File) < 0 {
		return nil
	}
	return diag.Problemf(other.Pos, "which is in a folder that the server reads later").
		WithHelp("move %s into this job's folder or one above it", path.Base(other.Pos.File))
}
