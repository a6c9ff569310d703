package config

import (
	"fmt"
	"path"
	"path/filepath"
	"slices"

	"flowrun/flow/azkaban"
	"flowrun/internal/localfs"
	"flowrun/internal/source"
)

// This file opens the project of an Oozie submission file that the user named.

// Reach is what a submission file starts, as far as one project holds it.
type Reach struct {
	// Start is the definition that it names, or "". Definitions are that one, and all that it leads to.
	Start       string
	Definitions []string
	// Runs means that it leads to a workflow, and Complete that nothing that it refers to is missing.
	Runs, Complete bool
}

// Tracer follows the submission file of a project. Where that leads depends on the settings and the flags.
type Tracer func(*source.Source, Config) Reach

type submissionSearch struct {
	named []File
	skip  []string
	trace Tracer
	cache Cache
}

// candidate is a folder that may be the project's. Its source needs no closing, as it is no zip.
type candidate struct {
	*search
	project *source.Source
	reach   Reach
}

// open takes the nearest folder that holds all that the submission starts, or else the nearest that holds most.
func (s submissionSearch) open(location source.Location) (*source.Source, Config, error) {
	best, err := s.try(location)
	if err != nil {
		return nil, Config{}, err
	}
	_, inRepository := localfs.RepositoryRoot(localfs.Resolve(location.Root))
	// Outside a repository the folders above may be large and unrelated, so they are searched only if nothing can run.
	for !best.reach.Runs || inRepository && !best.reach.Complete {
		wider, ok := location.Wider()
		if !ok {
			break
		}
		location = wider
		next, err := s.try(location)
		if err != nil && best.reach.Start == "" {
			return nil, Config{}, err
		}
		if err != nil {
			break
		}
		if len(next.reach.Definitions) > len(best.reach.Definitions) {
			best = next
		}
	}
	config, err := best.config()
	return best.project, config, err
}

// try looks twice if the application has settings of its own, as those may change what it starts.
func (s submissionSearch) try(location source.Location) (c candidate, err error) {
	for range 2 {
		files := &search{named: s.named, cache: s.cache}
		if err := files.addSubmission(location, c.reach.Start); err != nil {
			return c, err
		}
		if c.search != nil && len(files.files) == len(c.files) {
			c.search = files
			break
		}
		project, config, err := files.open(location, s.skip)
		if err != nil {
			return c, err
		}
		c = candidate{files, project, s.trace(project, config)}
	}
	return c, nil
}

// addSubmission reads the files above the project, on the way to the definition start, and on the way to the
// submission file. The last are the strongest, as they are for one environment.
func (s *search) addSubmission(location source.Location, start string) error {
	if err := s.addFolders(location); err != nil {
		return err
	}
	for _, dir := range foldersOf(start, location.File) {
		if err := s.addFolder(filepath.Join(location.Root, dir), false, false); err != nil {
			return err
		}
	}
	return nil
}

// foldersOf lists the subfolders on the way to each of a project's files, from the top down, and each once.
func foldersOf(files ...string) (dirs []string) {
	seen := map[string]bool{}
	for _, file := range files {
		for i, char := range file {
			if char == '/' && !seen[file[:i]] {
				seen[file[:i]] = true
				dirs = append(dirs, file[:i])
			}
		}
	}
	return dirs
}

func (c candidate) config() (Config, error) {
	if len(azkaban.JobFiles(c.project.Tree)) > 0 {
		// The folder holds projects of the other engine too, and its file is for them as well.
		root := localfs.Resolve(c.project.Root)
		for i, file := range c.files {
			c.files[i].shared = file.shared || file.dir == root
		}
	}
	config, err := merge(c.layers())
	if err != nil {
		return Config{}, err
	}
	if err := c.refusePartial(config.unapplied(c.project, c.reach.Definitions...)); err != nil {
		return Config{}, err
	}
	config.Unread = c.unread
	return config, nil
}

// unapplied returns what looks like settings in the subfolders on the way to files, and is not in force.
func (c Config) unapplied(project *source.Source, files ...string) (names []string) {
	for _, dir := range foldersOf(files...) {
		for _, base := range project.Tree.Names(dir) {
			name := project.Display(path.Join(dir, base))
			if isCandidate(base) && !hasFile(c.Files, name) {
				names = append(names, name)
			}
		}
	}
	return names
}

// CheckSubmission refuses to use a submission file without the settings that lie beside it.
// They are read only if the user names that file, as the project's other submissions must not get them.
func (c Config) CheckSubmission(project *source.Source, file string) error {
	for _, name := range c.unapplied(project, file) {
		// A misnamed one that was found is pointed out as such.
		if !slices.Contains(c.Unread, Unread{Name: name, Misnamed: true}) {
			return fmt.Errorf("%s would be ignored; name %s as the path, or give the file with --config",
				name, project.Display(file))
		}
	}
	return nil
}

// CheckShared refuses to start workflows from other folders of the repository without the settings that lie there,
// as those may hold stubs. The files are absolute and resolved.
func (c Config) CheckShared(project *source.Source, files []string) error {
	for _, file := range files {
		for dir := filepath.Dir(file); !localfs.Within(project.Tree.Dir, dir); dir = filepath.Dir(dir) {
			for _, base := range candidatesIn(dir) {
				name := filepath.Join(dir, base)
				if !hasFile(c.Files, name) {
					const message = "%s would be ignored, although a workflow there is used; " +
						"give it with --config, or move its settings to a folder above both"
					return fmt.Errorf(message, name)
				}
			}
		}
	}
	return nil
}
