package config

import (
	"path/filepath"
	"strconv"
	"strings"

	"gopkg.in/yaml.v3"

	"flowrun/flow"
	"flowrun/flow/azkaban"
	"flowrun/internal/source"
	"flowrun/runner"
)

// Stub is a stub, and where it was written.
type Stub struct {
	runner.Stub
	Pos flow.Pos
}

func (r *reader) stubs(node *yaml.Node) []Stub {
	var stubs []Stub
	for _, item := range r.list(node, "stubs", `start each stub with a dash: - {job: "export_*"}`) {
		stub := Stub{Pos: r.pos(item)}
		r.fields(item, "a stub", []field{
			{"job", func(p pair) { stub.Job = r.pattern(p.value, "job") }},
			{"type", func(p pair) { stub.Type = r.pattern(p.value, "type") }},
			{"program", func(p pair) { stub.Program = r.pattern(p.value, "program") }},
			{"fail", func(p pair) { stub.Fail = r.failures(p) }},
			{"print", func(p pair) { stub.Print = texts(r.words(p.value, "print")) }},
			{"output", func(p pair) { stub.Output = r.params(p.value, "output") }},
		})
		if stub.Job.Text+stub.Type.Text+stub.Program.Text == "" {
			r.fail(stub.Pos, "the stub does not say what it stands in for", "give it a job, a type or a program")
		}
		stub.Source = "as " + filepath.Base(r.file) + ":" + strconv.Itoa(item.Line) + " says"
		stubs = append(stubs, stub)
	}
	return stubs
}

func (r *reader) pattern(node *yaml.Node, what string) runner.Pattern {
	value := r.text(node, what)
	if value.text == "" {
		r.fail(value.pos, what+" is empty", `write a name, or a pattern such as "export_*"`)
	}
	return runner.NewPattern(value.text)
}

func (r *reader) failures(p pair) int {
	value := r.text(p.value, "fail")
	count, err := strconv.Atoi(value.text)
	switch {
	case strings.EqualFold(value.text, "true"):
		return runner.FailAlways
	case strings.EqualFold(value.text, "false"):
		return 0
	case err != nil || count < 0:
		r.fail(value.pos, "fail cannot be "+quote(value.text), "write true, or how many attempts fail first")
	}
	return count
}

// words reads one text or a list of them.
func (r *reader) words(node *yaml.Node, what string) []word {
	if node = r.visit(node); node == nil || node.Kind != yaml.SequenceNode {
		return []word{r.text(node, what)}
	}
	words := make([]word, len(node.Content))
	for i, item := range node.Content {
		words[i] = r.text(item, "an item of "+what)
	}
	return words
}

func texts(words []word) []string {
	list := make([]string, len(words))
	for i, w := range words {
		list[i] = w.text
	}
	return list
}

// Program is what runs here in place of one of the server's.
type Program struct {
	Name string
	Args []string
}

func (r *reader) programs(node *yaml.Node) []Program {
	var programs []Program
	for _, p := range r.mapping(node, "programs") {
		args := texts(r.words(p.value, "the program for "+quote(p.key.text)))
		if len(args) == 1 {
			args = azkaban.SplitCommand(args[0])
		}
		if len(args) == 0 || p.key.text == "" {
			r.fail(p.key.pos, "a program needs a name on each side", "write hive: spark-sql")
			continue
		}
		if strings.Contains(args[0], "/") && !flow.IsAbs(args[0]) {
			args[0] = filepath.Dir(r.file) + "/" + args[0]
		}
		programs = append(programs, Program{p.key.text, args})
	}
	return programs
}

// Substitutes returns the programs for a project. One inside it runs from the run's copy.
func (c Config) Substitutes(project *source.Source) []flow.Substitute {
	substitutes := make([]flow.Substitute, len(c.Programs))
	for i, program := range c.Programs {
		substitutes[i] = flow.Substitute{Mapping: flow.Mapping{From: program.Name, To: program.Args[0]}, Args: program.Args[1:]}
		if strings.Contains(program.Args[0], "/") {
			// Only the folder's links are followed, as some programs go by the name of their link.
			folder := mapping(project, Path{program.Name, filepath.Dir(program.Args[0])})
			substitutes[i].To, substitutes[i].InProject = filepath.Join(folder.To, filepath.Base(program.Args[0])), folder.InProject
		}
	}
	return substitutes
}
