package config

import (
	"path/filepath"
	"strings"

	"gopkg.in/yaml.v3"

	"flowrun/flow"
	"flowrun/flow/azkaban"
	"flowrun/internal/localfs"
	"flowrun/internal/source"
)

// Program is what runs here in place of one of the server's.
type Program struct {
	Name string
	Args []string
}

func (r *reader) programs(node *yaml.Node) []Program {
	var programs []Program
	for _, p := range r.mapping(node, "programs") {
		args := texts(r.words(p.Value, "the program for "+quote(p.Key.Text)))
		if len(args) == 1 {
			args = azkaban.SplitCommand(args[0])
		}
		if len(args) == 0 || p.Key.Text == "" {
			r.fail(p.Key.Pos, "a program needs a name on each side", "write hive: spark-sql")
			continue
		}
		args[0] = expandHome(args[0])
		if strings.Contains(args[0], "/") && !localfs.IsAbs(args[0]) {
			args[0] = r.dir + "/" + args[0]
		}
		programs = append(programs, Program{p.Key.Text, args})
	}
	return programs
}

// Substitutes returns the programs for a project. One inside it runs from the run's copy.
func (c Config) Substitutes(project *source.Source) []flow.Substitute {
	substitutes := make([]flow.Substitute, len(c.Programs))
	for i, program := range c.Programs {
		executable := program.Args[0]
		target := flow.Mapping{From: program.Name, To: executable}
		if strings.Contains(executable, "/") {
			// Only the folder's links are followed, as some programs go by the name of their link.
			folder := mapping(project, Path{program.Name, filepath.Dir(executable)})
			target.To = filepath.Join(folder.To, filepath.Base(executable))
			target.InProject = folder.InProject
		}
		substitutes[i] = flow.Substitute{Mapping: target, Args: program.Args[1:]}
	}
	return substitutes
}
