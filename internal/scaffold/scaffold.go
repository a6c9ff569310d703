// Package scaffold drafts a project's first flowrun.yaml, by finding the server's paths among the repository's files.
package scaffold

import (
	"path/filepath"
	"slices"

	"flowrun/flow"
	"flowrun/internal/config"
	"flowrun/internal/engine"
	"flowrun/internal/localfs"
)

// Draft is what a settings file should add to those that a project has.
type Draft struct {
	// File is where it belongs, and Searched the folder that was looked through. Both start at the current folder.
	File     string `json:"file"`
	Searched string `json:"searched"`
	// Paths and Ambiguous have their local paths as the file does: relative to it.
	Paths     []Mapping `json:"paths,omitempty"`
	Ambiguous []Choice  `json:"ambiguous,omitempty"`
	NotFound  []string  `json:"notFound,omitempty"`
	// Clients are those that are named by an absolute path. No repository holds them.
	Clients    []string `json:"clients,omitempty"`
	Parameters []string `json:"parameters,omitempty"`
	// ServerVersion is one that the user stated outside any settings file.
	ServerVersion string `json:"serverVersion,omitempty"`
	// AssumedServer is the release that flowrun follows, if none is stated at all.
	AssumedServer string `json:"assumedServer,omitempty"`
}

// Mapping is one line of paths:.
type Mapping struct {
	From string `json:"from"`
	To   string `json:"to"`
}

// Choice is a path of the server that several local ones match equally well.
type Choice struct {
	From       string   `json:"from"`
	Candidates []string `json:"candidates"`
}

// Prepare drafts the file for a project that is a folder, and can be run. The folders in skip are not searched.
func Prepare(project *engine.Project, request engine.Request, skip []string) (Draft, error) {
	dir := localfs.Resolve(project.Source.Root)
	top := searchRoot(dir)
	m := &matcher{
		files: &index{root: top, exclude: project.Config.Exclude, skip: skip},
		dir:   dir, given: flow.NewPrefixes(project.Paths, plainServerPath), found: map[reference][]string{},
	}
	// What a mapping leads to, a script or a sub-workflow, may name further paths.
	var mappings []config.Path
	for current := project; ; current = withPaths(project, mappings, request) {
		known := len(m.found)
		if err := m.add(references(current, request, m.localFiles(), m.isOwn)); err != nil {
			return Draft{}, err
		}
		if len(m.found) == known {
			draft := m.draft(mappings)
			draft.File = filepath.Join(project.Source.Root, config.FileName)
			draft.Searched = localfs.Shorten(top)
			draft.Parameters = parameters(current, request)
			// A version is stated for both engines at once.
			if project.Config.Azkaban.Version.String() == "" {
				draft.AssumedServer = project.Server
			}
			return draft, nil
		}
		mappings = m.mappings()
	}
}

// withPaths loads the project again, with more paths.
func withPaths(project *engine.Project, paths []config.Path, request engine.Request) *engine.Project {
	options := engine.Options{
		Config: project.Config, Params: project.Params, Paths: slices.Clone(paths),
		User: request.User, Zone: request.Start.Location(), Secrets: project.Secrets,
		Repositories: project.Repositories(),
	}
	for _, given := range slices.Backward(project.Paths) {
		options.Paths = append(options.Paths, config.Path{From: given.From, To: given.Local(request.Root)})
	}
	if again := engine.Load(project.Source, options); again.Runnable() {
		return again
	}
	return project // validate will say what is wrong with the definitions that were found
}

func parameters(project *engine.Project, request engine.Request) (names []string) {
	for _, f := range project.Project.Flows {
		names = append(names, project.Parameters(f, request)...)
	}
	slices.Sort(names)
	return slices.Compact(names)
}
