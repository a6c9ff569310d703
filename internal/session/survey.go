package session

import (
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"maps"
	"path"
	"slices"
	"strconv"
	"strings"

	"flowrun/flow"
	"flowrun/flow/shell"
	"flowrun/internal/engine"
	"flowrun/internal/plan"
	"flowrun/internal/record"
	"flowrun/runner/stub"
)

// maxSurveyed is the number of nodes after which a survey leaves out the repeated calls of a sub-workflow.
const maxSurveyed = 20_000

// survey is what a run of a flow would do, worked out before it starts.
type survey struct {
	// graph and steps have the flow's nodes, and those of the sub-workflows that can be known before a run.
	graph []record.Node
	steps []engine.Step
	// startsJobs means that some job is really to do something.
	startsJobs bool
	// changedDependencies are the dependency folders that some job may write to.
	changedDependencies []string
	scripts             *engine.Scripts
}

func (s *survey) fileUses() []engine.FileUse {
	uses := make([]engine.FileUse, len(s.steps))
	for i, step := range s.steps {
		uses[i] = s.scripts.FileUse(step)
	}
	return uses
}

// surveyor resolves the jobs of a project's runs.
type surveyor struct {
	project *engine.Project
	stubs   stub.Executor
	// env is flowrun's own environment, which jobs inherit.
	env []string
}

// survey leaves out all that differs between any two runs, such as their folders and numbers,
// so that a job's digests change only when the user has changed something.
func (s surveyor) survey(f *flow.Flow, request engine.Request) survey {
	skipped := request.Skipped
	request.Skipped = nil
	request.Number = 1
	request.UUID = "uuid"
	request.Root = request.Project
	request.Dir, request.Cluster = "", ""
	request.PinClock(request.Start)
	request.RepeatsUpTo = maxSurveyed
	top := s.project.Steps(f, request)
	result := survey{graph: make([]record.Node, 0, len(top)), steps: make([]engine.Step, 0, len(top))}
	result.addNodes(top, "")
	marked := map[string]engine.Step{}
	if len(s.stubs.List.All) > 0 || s.stubs.Missing || s.stubs.Clients {
		plan.MarkStubsAndMissing(engine.Plan{Steps: top}, s.project.Tree, s.stubs, request)
		for step := range engine.Walk(top) {
			marked[step.ID] = step
		}
	}
	result.scripts = s.project.Scripts(request)
	replacements := map[string][]int{}
	for i, replaced := range s.project.Config.Programs {
		replacements[path.Base(replaced.Name)] = append(replacements[path.Base(replaced.Name)], i)
	}
	callStubs := map[string]string{}
	startsNothing := map[string]bool{}
	for i := range result.steps {
		step, node := &result.steps[i], &result.graph[i]
		step.Stub = marked[step.ID].Stub
		step.MissingPrerequisite = marked[step.ID].MissingPrerequisite
		startsNothing[node.ID] = startsNothing[node.Outer] || skipped[node.ID] || step.Stub != ""
		result.startsJobs = result.startsJobs || step.Unlisted && !startsNothing[node.ID]
		if step.Embeds || step.Control {
			continue
		}
		used := result.scripts.Of(*step)
		node.Inputs = s.inputs(*step, used, replacements)
		node.Inputs.CallStubs = s.callStubs(*step, used, callStubs)
		changed := result.scripts.ChangedDependencies(*step, used)
		result.changedDependencies = append(result.changedDependencies, changed...)
		emulated := (s.stubs.Missing || s.stubs.Clients) && !skipped[node.ID] && step.RunsFsShell()
		result.startsJobs = result.startsJobs || emulated || !startsNothing[node.ID] && doesSomething(*step.Launch)
	}
	return result
}

// doesSomething takes a job with a problem to do so too, as a parent's output may yet fix it.
func doesSomething(l flow.Launch) bool {
	return !l.StartsFlow && (len(l.Commands)+len(l.Effects) > 0 || l.Problem != nil)
}

func (s *survey) addNodes(steps []engine.Step, outer string) {
	for _, step := range steps {
		node := record.Node{
			ID: step.ID, Type: step.Node.Type, Parents: flow.IDs(step.Parents), Condition: step.Condition,
			Outer: outer, Control: step.Control, Unlisted: step.Unlisted,
		}
		if step.Outer != nil {
			node.Outer = step.Outer.ID
		}
		s.graph = append(s.graph, node)
		s.steps = append(s.steps, step)
		s.addNodes(step.Child, step.ID)
	}
}

// inputs takes the places of the replaced programs, by their base names.
func (s surveyor) inputs(step engine.Step, scripts []*engine.Script, replacements map[string][]int) record.Inputs {
	command := slices.Concat([]string{step.Launch.Type, step.Dir}, step.Effects)
	for _, c := range step.Commands {
		command = append(append(command, "\n"), c.Args...)
	}
	var places []int
	for _, program := range step.ScriptPrograms(scripts) {
		places = append(places, replacements[path.Base(program)]...)
	}
	slices.Sort(places)
	for _, i := range slices.Compact(places) {
		replaced := s.project.Config.Programs[i]
		command = append(append(command, replaced.Name), replaced.Args...)
	}
	inputs := record.Inputs{Command: digest(command), Env: digest(s.environment(step, scripts))}
	for _, script := range scripts {
		if inputs.Scripts == nil {
			inputs.Scripts = make(map[string]string, len(scripts))
		}
		inputs.Scripts[script.Name] = script.Digest
	}
	if step.Stub != "" {
		inputs.Stub = digest(s.stubResult(step))
	}
	return inputs
}

// environment lists the variables and properties that a job can be seen to read.
// Most of what it inherits differs between two terminals, and does not matter to it.
func (s surveyor) environment(step engine.Step, scripts []*engine.Script) []string {
	read := map[string]bool{}
	for _, command := range step.Commands {
		maps.Copy(read, shell.ParseInline(command.Args).Read)
	}
	for _, script := range scripts {
		if script.Shell != nil {
			maps.Copy(read, script.Shell.Read)
		}
	}
	pairs := slices.Clone(step.Env)
	for i := 0; i < len(s.env) && len(read) > 0; i++ {
		name, _, _ := strings.Cut(s.env[i], "=")
		if read[name] && !slices.Contains([]string{"PATH", "PWD", "OLDPWD", "SHLVL", "TERM", "_"}, name) {
			pairs = append(pairs, s.env[i])
		}
	}
	if step.ReadsProperties(scripts) {
		for key, value := range step.Properties {
			pairs = append(pairs, key+"="+value)
		}
	}
	slices.Sort(pairs)
	return pairs
}

// callStubs returns a digest of what may answer the calls inside a job. known holds those so far, by their groups.
func (s surveyor) callStubs(step engine.Step, scripts []*engine.Script, known map[string]string) string {
	groups := s.stubs.List.ForWords(step.ID, step.Launch.Type, step.NamedWords(scripts))
	key := fmt.Sprint(groups)
	if sum, found := known[key]; found {
		return sum
	}
	var answers []string
	if s.stubs.Missing || s.stubs.Clients {
		answers = append(answers, "automatic")
	}
	for _, i := range s.stubs.List.Places(groups...) {
		given := s.stubs.List.All[i]
		answers = append(answers, given.Program.Text, given.Contains, strconv.Itoa(given.Fail), given.Printed())
	}
	known[key] = digest(answers)
	return known[key]
}

// stubResult lists what the job's stub answers.
func (s surveyor) stubResult(step engine.Step) []string {
	listed := s.stubs
	listed.Missing = false
	chosen, _ := listed.Choose(step.ID, *step.Launch)
	result := append([]string{strconv.Itoa(chosen.Fail)}, chosen.Print...)
	for _, entry := range slices.Concat(chosen.Output, s.stubs.Outputs[step.ID].Entries()) {
		result = append(result, entry.Key+"="+entry.Value)
	}
	return result
}

// digest is "" for no words.
func digest(words []string) string {
	if len(words) == 0 {
		return ""
	}
	sum := sha256.Sum256([]byte(strings.Join(words, "\x00")))
	return hex.EncodeToString(sum[:8])
}
