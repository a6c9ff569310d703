package engine

import (
	"maps"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"flowrun/flow"
	"flowrun/flow/diag"
	"flowrun/flow/props"
	"flowrun/flow/scripts"
	"flowrun/internal/config"
	"flowrun/internal/localfs"
	"flowrun/internal/secret"
)

// learnWrittenSecrets runs before any job does, since one job may print the password of another.
func (p *Project) learnWrittenSecrets() {
	given := slices.Concat(p.Config.Params, p.Params.Entries(), stubOutputs(p.Config.Stubs))
	for _, output := range p.Outputs {
		given = append(given, output.Entries()...)
	}
	for _, scenario := range p.Config.Scenarios {
		given = append(append(given, scenario.Params...), stubOutputs(scenario.Stubs)...)
	}
	p.Secrets.LearnProject(p.Tree.Texts(), given)
	p.Secrets.MarkPublic(p.publicNames)
}

// publicNames yields the ids and paths of the project.
func (p *Project) publicNames(yield func(string) bool) {
	root, _ := filepath.Abs(p.Source.Root)
	names := append(p.Config.FileNames(), root, localfs.RealPath(root), p.Tree.Name)
	for _, file := range p.Tree.Files {
		names = append(names, file.Path)
	}
	for _, mapping := range p.Paths {
		names = append(names, mapping.From, mapping.To)
	}
	for _, scenario := range p.Config.Scenarios {
		names = append(names, scenario.Name)
	}
	names = append(names, p.AllIDs(p.Project.Flows)...)
	types := map[string]bool{}
	for _, f := range p.Project.Flows {
		names = append(names, f.Name)
		for _, node := range f.Nodes {
			types[node.Type] = true
		}
	}
	names = slices.AppendSeq(names, maps.Keys(types))
	slices.Values(names)(yield)
}

func stubOutputs(stubs []config.Stub) (entries []props.Entry) {
	for _, stub := range stubs {
		entries = append(entries, stub.Output...)
	}
	return entries
}

// learntScripts is what has been read of the files that jobs use. The runs of a batch share it.
type learntScripts struct {
	mutex     sync.Mutex
	finder    *Scripts
	variables map[scriptAs]secret.Variables
	// dirs are the folders whose .env has been looked for.
	dirs         map[string]bool
	writesSecret map[*Script]bool
}

// scriptAs tells the ways to read a file apart, as one job may source what another is only given.
type scriptAs struct {
	script *Script
	shell  bool
}

// LearnSecrets takes those that a flow's jobs show once they are resolved.
func (p *Project) LearnSecrets(f *flow.Flow, request Request) {
	request.Skipped = nil
	p.distinctSteps(f, request)
}

// learnSteps takes the secrets that only resolving a job shows, and those of the files that it uses.
func (p *Project) learnSteps(steps []Step, request Request) []Step {
	for i := range steps {
		p.Secrets.LearnLaunch(*steps[i].Launch)
		// A run's copy holds nothing that the project's own folder has not shown.
		if request.Root == request.Project {
			p.learnScripts(steps[i], request)
		}
		p.learnSteps(steps[i].Child, request)
	}
	return steps
}

func (p *Project) learnScripts(step Step, request Request) {
	l := &p.learnt
	l.mutex.Lock()
	defer l.mutex.Unlock()
	if l.finder == nil {
		l.finder = p.Scripts(request)
		l.variables = map[scriptAs]secret.Variables{}
		l.dirs = map[string]bool{}
		l.writesSecret = map[*Script]bool{}
		p.learnDotEnvs(request.Root, request.Root)
	}
	var all []secret.Variables
	used := l.finder.Of(step)
	for _, script := range used {
		key := scriptAs{script, script.Shell != nil}
		if _, known := l.variables[key]; !known {
			l.variables[key] = p.Secrets.LearnScript(script.Name, script.Text, script.Shell)
			p.Secrets.MarkPublic(slices.Values([]string{script.Name}))
			local := script.Name
			if !localfs.IsAbs(local) {
				local = filepath.Join(request.Root, local)
			}
			p.learnDotEnvs(filepath.Dir(local), request.Root)
		}
		all = append(all, l.variables[key])
	}
	p.Secrets.LearnReferences(all, step.Env)
	if l.mayReturnSecret(step, used) {
		p.Secrets.ExpectSecretFrom(step.ID)
	}
}

func (l *learntScripts) mayReturnSecret(step Step, used []*Script) bool {
	if !step.PrintsOutput && !step.mentions(used, scripts.OutputVariable) {
		return false
	}
	inScript := func(script *Script) bool {
		if _, known := l.writesSecret[script]; !known {
			l.writesSecret[script] = secret.WritesSecretKey(script.Text)
		}
		return l.writesSecret[script]
	}
	inCommand := func(c flow.Command) bool { return secret.WritesSecretKey(strings.Join(c.Args, " ")) }
	return slices.ContainsFunc(step.Commands, inCommand) || slices.ContainsFunc(used, inScript)
}

// learnDotEnvs reads the .env of a folder and of those above it, which a dotenv library loads without being told.
// It goes up to the repository's root, and outside a repository to the folder that holds the project.
func (p *Project) learnDotEnvs(dir, root string) {
	if p.learnt.dirs[dir] {
		return
	}
	top, inRepository := localfs.RepositoryRoot(dir)
	if !inRepository {
		top = filepath.Dir(root)
	}
	for !p.learnt.dirs[dir] {
		p.learnt.dirs[dir] = true
		name := localfs.Join(dir, ".env")
		// The disk has a file that exclude: hides from the project, and only the project has that of a zip.
		text, err := localfs.ReadHead(name, flow.MaxScriptSize)
		if inside, ok := localfs.Relative(name, root); err != nil && ok && p.Tree.Zip {
			text, _ = p.Tree.Head(inside, flow.MaxScriptSize)
		}
		if text != "" {
			p.Secrets.LearnReferences([]secret.Variables{p.Secrets.LearnScript(name, text, nil)}, nil)
		}
		if dir != top && localfs.Within(dir, top) {
			dir = filepath.Dir(dir)
		}
	}
}

// LearnTimetable takes the secrets that a coordinator computes for its actions.
func (p *Project) LearnTimetable(t Timetable) {
	for _, entry := range t.Entries {
		for _, property := range entry.Config {
			p.Secrets.Learn(property.Key, property.Value)
		}
	}
}

// SourceLine returns the line at pos without its secrets, and the place in that line.
func (p *Project) SourceLine(pos diag.Pos) (string, diag.Pos) {
	line := p.Tree.Line(pos)
	line, pos.Column = p.Secrets.Line(line, pos.Column)
	return line, pos
}
