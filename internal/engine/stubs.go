package engine

import (
	"errors"
	"fmt"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"flowrun/flow"
	"flowrun/flow/props"
	"flowrun/internal/config"
	"flowrun/runner"
)

// machine returns what stands in for the server's paths and programs in a run.
func (p *Project) machine(request Request) flow.Machine {
	return flow.Machine{Paths: p.Paths, Programs: p.Config.Substitutes(p.Source), Root: request.Root}
}

// CheckStubs returns the stubs, or an error for the first that no job of flows would get.
func (p *Project) CheckStubs(stubs []config.Stub, flows []*flow.Flow, request Request) ([]runner.Stub, error) {
	if len(stubs) == 0 {
		return nil, nil
	}
	request.Skipped, request.Firing = nil, nil
	var steps []Step
	for _, f := range flows {
		steps = append(steps, Flatten(p.steps(f, request))...)
	}
	steps = slices.DeleteFunc(steps, func(step Step) bool { return step.Embeds || step.Control })
	checked := make([]runner.Stub, len(stubs))
	for i, stub := range stubs {
		if !slices.ContainsFunc(steps, func(step Step) bool { return stub.Covers(step.ID, step.Launch) }) {
			return nil, &flow.Problem{Pos: stub.Pos, Message: unmatched(stub.Stub, steps).Error()}
		}
		checked[i] = stub.Stub
	}
	return checked, nil
}

func unmatched(stub runner.Stub, steps []Step) error {
	var ids, types, programs []string
	for _, step := range steps {
		ids, types = append(ids, step.ID), append(types, step.Node.Type)
		for _, command := range slices.Concat(step.Original, step.Commands) {
			for _, program := range command.Programs() {
				programs = append(programs, path.Base(program))
			}
		}
	}
	lacking := func(what string, pattern runner.Pattern, names []string) error {
		names = slices.Compact(slices.Sorted(slices.Values(names)))
		hint := flow.DidYouMean(pattern.Text, names)
		if hint == "" && len(names) > 0 {
			hint = "; there are: " + flow.List(names, 20)
		}
		return fmt.Errorf("no job %s %q%s", what, pattern.Text, hint)
	}
	switch {
	case !slices.ContainsFunc(ids, stub.Job.MatchesJob):
		return unknownJob(stub.Job.Text, ids)
	case !slices.ContainsFunc(types, stub.Type.Matches):
		return lacking("has the type", stub.Type, types)
	case stub.Job.Text+stub.Type.Text == "":
		return lacking("starts the program", stub.Program, programs)
	}
	return errors.New("no job matches all that the stub names")
}

// Flatten puts the steps of each sub-workflow after the action that starts it.
func Flatten(steps []Step) []Step {
	var flat []Step
	for _, step := range steps {
		flat = append(append(flat, step), Flatten(step.Child)...)
	}
	return flat
}

// SplitOutputs takes the parameters of the form job:key out of params, and returns them as each job's output.
func SplitOutputs(params []props.Entry) (plain []props.Entry, outputs map[string]*props.Layer) {
	entries := map[string][]props.Entry{}
	for _, entry := range params {
		if at := strings.LastIndexByte(entry.Key, ':'); at > 0 {
			job := entry.Key[:at]
			entry.Key = entry.Key[at+1:]
			entries[job] = append(entries[job], entry)
		} else {
			plain = append(plain, entry)
		}
	}
	outputs = make(map[string]*props.Layer, len(entries))
	for job, given := range entries {
		outputs[job] = props.NewLayer("output given for "+job, given)
	}
	return plain, outputs
}

// CheckOutputs refuses output that is given for a job that the project does not have.
func (p *Project) CheckOutputs(outputs map[string]*props.Layer) error {
	if len(outputs) == 0 {
		return nil
	}
	var ids []string
	for _, f := range p.Project.Flows {
		ids = append(ids, p.IDs(f)...)
	}
	for job := range outputs {
		if !slices.Contains(ids, job) {
			return unknownJob(job, ids)
		}
	}
	return nil
}

// Foresee marks the steps that a run would stub, and says what this machine lacks for the others.
func (p *Project) Foresee(plan Plan, stubs runner.Stubs, request Request) {
	var earlier strings.Builder
	stubs.Inventory.Exists = func(name string) (exists, known bool) {
		inside, err := filepath.Rel(request.Root, name)
		if err != nil || !filepath.IsLocal(inside) {
			return false, false
		}
		_, exists = p.Tree.Stat(filepath.ToSlash(inside))
		// An earlier job that names a file may be about to create it.
		return exists || inside == "." || strings.Contains(earlier.String(), filepath.Base(name)), true
	}
	// Many jobs start the same few programs.
	stubs.Inventory.Found = map[string]bool{}
	var visit func(steps []Step)
	visit = func(steps []Step) {
		for i := range steps {
			step := &steps[i]
			if step.Embeds || step.Control || step.Skipped {
				continue
			}
			if stub, stubbed := stubs.Choose(step.ID, step.Launch); stubbed {
				step.Stub, step.Child = stub.Source, nil
			} else {
				step.Lacks = stubs.Inventory.Lacks(step.Launch)
			}
			const remembered = 1 << 16
			for _, command := range step.Commands {
				if earlier.Len() < remembered && step.Lacks == "" && step.Stub == "" {
					earlier.WriteString(strings.Join(command.Args, " ") + "\n")
				}
			}
			visit(step.Child)
		}
	}
	visit(plan.Steps)
}
