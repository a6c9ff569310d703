package azkaban

import (
	"path"
	"slices"
	"strings"

	"flowrun/flow"
	"flowrun/flow/props"
)

// survey resolves the jobs of a flow from the files alone, to tell what a run would need.
type survey struct {
	*Flow
	run *Run
	top props.Stack
	// scripts caches the start of project files, and writers the text of each job that writes output.
	scripts map[string]string
	writers map[*Definition]string
}

func (f *Flow) newSurvey(run *Run) *survey {
	return &survey{Flow: f, run: run, top: f.FlowProps(run), scripts: map[string]string{}, writers: map[*Definition]string{}}
}

func (s *survey) launch(node *flow.Node) *Launch {
	return s.Launch(node, s.JobProps(node, s.WrittenProps(node, s.top), s.run, 0), s.run, s.Jars(s.run))
}

// Parameters returns the names that the given jobs refer to, but that neither the files, run nor a parent's output defines.
func (f *Flow) Parameters(run *Run, included func(*flow.Node) bool) []string {
	s := f.newSurvey(run)
	needed := map[string]bool{}
	names := []string{}
	for _, node := range f.Nodes {
		if node.Embeds || !included(node) {
			continue
		}
		for _, name := range s.launch(node).Missing {
			if !needed[name] && len(s.givers(node, name)) == 0 {
				needed[name], names = true, append(names, name)
			}
		}
	}
	slices.Sort(names)
	return names
}

// givers returns the jobs whose output reaches node and seems to hold name.
func (s *survey) givers(node *flow.Node, name string) []*flow.Node {
	var givers []*flow.Node
	for ; node != nil; node = node.Outer {
		for _, job := range flow.Reach(node.Parents, endNodes) {
			if !job.Embeds && hasWord(s.outputText(job), name) {
				givers = append(givers, job)
			}
		}
	}
	return givers
}

func endNodes(embedded *flow.Node) []*flow.Node {
	return slices.DeleteFunc(slices.Clone(embedded.Inner), func(n *flow.Node) bool { return len(n.Children) > 0 })
}

// outputText returns a job's commands and scripts if they mention the output file, or else "".
func (s *survey) outputText(job *flow.Node) string {
	d := s.Definition(job)
	text, known := s.writers[d]
	if !known {
		if text = s.code(job); !strings.Contains(text, "JOB_OUTPUT_PROP_FILE") {
			text = ""
		}
		s.writers[d] = text
	}
	return text
}

// code returns a job's commands, followed by the project files that they name.
func (s *survey) code(job *flow.Node) string {
	var code strings.Builder
	for _, command := range s.launch(job).Commands {
		line := strings.Join(command.Args, " ")
		code.WriteString(line + "\n")
		for _, word := range slices.Concat(command.Args, strings.Fields(line)) {
			if file, ok := s.projectFile(job, word); ok && file.Mode.IsRegular() {
				code.WriteString(s.script(file.Path))
			}
		}
	}
	return code.String()
}

// projectFile finds the file that a job means by a word, if it is one of the project's.
func (s *survey) projectFile(job *flow.Node, word string) (flow.File, bool) {
	name, inside := s.projectPath(job, word)
	if !inside {
		return flow.File{}, false
	}
	return s.Project.Tree.Stat(name)
}

func (s *survey) projectPath(job *flow.Node, word string) (name string, inside bool) {
	if rest, ok := strings.CutPrefix(word, s.run.Root+"/"); ok {
		return path.Clean(rest), true
	}
	name = path.Join(s.Definition(job).Dir, word)
	return name, !path.IsAbs(word) && !strings.HasPrefix(name, "../")
}

func (s *survey) script(name string) string {
	const longest = 64 << 10
	text, known := s.scripts[name]
	if !known {
		// A file that cannot be read shows nothing here, and fails clearly when a run copies it.
		text, _ = s.Project.Tree.Head(name, longest)
		s.scripts[name] = text
	}
	return text
}

func hasWord(text, word string) bool {
	for from := 0; ; {
		offset := strings.Index(text[from:], word)
		if offset < 0 {
			return false
		}
		start, end := from+offset, from+offset+len(word)
		if (start == 0 || !isNameChar(rune(text[start-1]))) && (end == len(text) || !isNameChar(rune(text[end]))) {
			return true
		}
		from = start + 1
	}
}
