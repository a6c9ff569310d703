package engine

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"flowrun/flow"
	"flowrun/flow/oozie"
	"flowrun/internal/config"
	"flowrun/internal/phrase"
	"flowrun/internal/source"
)

// This file is about Oozie's submission files, of which a repository often has one for each environment.

// Trace follows the submission file that the user named.
func Trace(from *source.Source, options Options) config.Reach {
	loaded := oozie.Load(from.Tree, newProject(from, options).oozieOptions())
	isOutside := func(file string) bool { return !filepath.IsLocal(file) }
	if len(loaded.Entries) == 0 {
		// The file is refused, and no other folder would change that.
		return config.Reach{Runs: true, Complete: true}
	}
	entry := loaded.Entries[0]
	if isOutside(entry.Definition) {
		return config.Reach{}
	}
	return config.Reach{
		Start: entry.Definition, Definitions: slices.DeleteFunc(entry.Definitions(), isOutside),
		Runs: len(loaded.Flows) > 0 || !loaded.LacksDefinitions(), Complete: !loaded.LacksDefinitions(),
	}
}

// entryOf returns nil for an Azkaban flow.
func (p *Project) entryOf(f *flow.Flow) *oozie.Entry {
	if d, ok := p.driver.(oozieDriver); ok {
		return d.Application(f).Entry
	}
	return nil
}

// entries returns the files that lead to flows, in the order of their names.
func (p *Project) entries(flows []*flow.Flow) (entries []*oozie.Entry) {
	for _, f := range flows {
		if entry := p.entryOf(f); entry != nil {
			entries = append(entries, entry)
		}
	}
	slices.SortFunc(entries, func(a, b *oozie.Entry) int { return strings.Compare(a.File, b.File) })
	return slices.Compact(entries)
}

// StartTogether reports whether one submission starts all of flows, as a bundle does.
func (p *Project) StartTogether(flows []*flow.Flow) bool { return len(p.entries(flows)) == 1 }

// submittedBy returns the flows that a submission file starts, by its path in the project.
func (p *Project) submittedBy(file string) []*flow.Flow {
	return slices.DeleteFunc(slices.Clone(p.Project.Flows), func(f *flow.Flow) bool {
		entry := p.entryOf(f)
		return entry == nil || entry.File != file
	})
}

// FlowsToRun is Flows for a command that starts them, which never chooses among submission files for the user.
// The name may also be that of such a file.
func (p *Project) FlowsToRun(name string) ([]*flow.Flow, error) {
	if flows := p.submittedBy(name); len(flows) > 0 {
		return flows, p.checkSubmissions(flows)
	}
	flows, err := p.Flows(name)
	if err != nil {
		return nil, err
	}
	// A workflow's own name does not say which of its submission files is meant.
	sameName := slices.DeleteFunc(slices.Clone(p.Project.Flows), func(f *flow.Flow) bool {
		d, isOozie := p.driver.(oozieDriver)
		return !isOozie || d.Application(f).Name != name
	})
	return flows, p.checkSubmissions(slices.Concat(flows, sameName))
}

func (p *Project) checkSubmissions(flows []*flow.Flow) error {
	entries := p.entries(flows)
	byDefinition := map[string][]string{}
	for _, entry := range entries {
		byDefinition[entry.Definition] = append(byDefinition[entry.Definition], p.Source.Display(entry.File))
	}
	for _, entry := range entries {
		if files := byDefinition[entry.Definition]; len(files) > 1 {
			how := "name one of them as the path"
			if p.Tree.Zip {
				how = "name one of them after the path, such as " + entry.File
			}
			return fmt.Errorf("%d submission files start %s: %s; %s",
				len(files), p.Source.Display(entry.Definition), phrase.List(files, 20), how)
		}
	}
	for _, entry := range entries {
		if err := p.Config.CheckSubmission(p.Source, entry.File); err != nil {
			return err
		}
		if err := p.Config.CheckShared(p.Source, p.driver.(oozieDriver).SharedWorkflows(entry)); err != nil {
			return err
		}
	}
	return nil
}

// PassedOver returns the submission files that were not read, because flows are started from another file.
func (p *Project) PassedOver(flows []*flow.Flow) (files []string) {
	for _, entry := range p.entries(flows) {
		for _, file := range p.driver.(oozieDriver).PassedOver[entry.File] {
			files = append(files, p.Source.Display(file))
		}
	}
	return files
}

// Whole returns the project with all its submission files loaded. A setting may refer to a job of any of them.
func (p *Project) Whole() *Project {
	if _, isOozie := p.driver.(oozieDriver); !isOozie {
		return p
	}
	if p.whole == nil {
		p.whole = newProject(p.Source, p.options)
		p.whole.Secrets = p.Secrets
		options := p.oozieOptions()
		options.File = ""
		options.EverySubmission = true
		p.whole.loadOozie(options)
	}
	return p.whole
}
