package config

import (
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"gopkg.in/yaml.v3"

	"flowrun/flow"
	"flowrun/flow/oozie"
	"flowrun/internal/localfs"
	"flowrun/internal/source"
)

// Path maps a path prefix of the server or cluster to a local path, absolute or relative to the current folder.
type Path struct{ From, To string }

// NewPath checks both sides. If to is relative, it starts at dir.
func NewPath(from, to, dir string) (Path, error) {
	to = expandHome(to)
	switch {
	case from == "" || to == "":
		return Path{}, errors.New("it needs a path on each side")
	case oozie.ParseURI(from).IsRelative():
		return Path{}, errors.New("the server's path must be absolute or a URI")
	case strings.HasPrefix(to, "~"):
		return Path{}, errors.New(`only "~/" stands for a home folder, so write the whole path`)
	case !localfs.IsAbs(to):
		to = filepath.Join(dir, to)
	}
	return Path{from, to}, nil
}

// expandHome takes ~ at the start of a path for the user's home folder, as a shell does.
func expandHome(name string) string {
	home, err := os.UserHomeDir()
	if err != nil || name != "~" && !strings.HasPrefix(name, "~/") {
		return name
	}
	return filepath.ToSlash(home) + name[1:]
}

func (r *reader) paths(node *yaml.Node) []Path {
	var paths []Path
	for _, p := range r.mapping(node, "paths") {
		to := r.text(p.Value, "the stand-in for "+quote(p.Key.Text))
		path, err := NewPath(p.Key.Text, to.Text, r.dir)
		if err != nil {
			r.fail(p.Key.Pos, "cannot map "+quote(p.Key.Text)+": "+err.Error(), "write /home/etl/bin: ./bin")
		}
		paths = append(paths, path)
	}
	return paths
}

// Mappings returns the paths for a project, those of flags first. A local path inside the project
// is redirected to a run's copy of it, so that no job changes the original, unless the copy leaves it out.
func (c Config) Mappings(project *source.Source, flags []Path) []flow.Mapping {
	flags = slices.Clone(flags)
	slices.Reverse(flags)
	var mappings []flow.Mapping
	for _, path := range slices.Concat(flags, c.Paths) {
		mappings = append(mappings, mapping(project, path))
	}
	return mappings
}

func mapping(project *source.Source, path Path) flow.Mapping {
	to := localfs.Resolve(path.To)
	if inside, found := localfs.Inside(to, localfs.Resolve(project.Root)); found &&
		!project.Excludes(filepath.ToSlash(inside)) {
		return flow.Mapping{From: path.From, To: filepath.ToSlash(inside), InProject: true}
	}
	return flow.Mapping{From: path.From, To: to}
}
