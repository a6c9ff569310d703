package plan

import (
	"errors"
	"fmt"
	"path"
	"slices"

	"flowrun/flow"
	"flowrun/flow/diag"
	"flowrun/flow/shell"
	"flowrun/internal/config"
	"flowrun/internal/engine"
	"flowrun/internal/phrase"
	"flowrun/runner/stub"
)

// StubFlags is what the flags say of stubs.
type StubFlags struct {
	// Succeed and Fail are lists of ids or globs.
	Succeed, Fail []string
	// Missing stubs each job that cannot start here, and NoConfig leaves out the stubs of flowrun.yaml.
	Missing, NoConfig bool
	// Clients stubs every call of a known client.
	Clients bool
}

// Stubs returns the stubs that are in force for flows. Flags beat the configuration, and failing beats succeeding.
func Stubs(p *engine.Project, flows []*flow.Flow, request engine.Request, flags StubFlags) (stub.Executor, error) {
	stubs := stub.Executor{Missing: flags.Missing, Clients: flags.Clients, Outputs: request.Outputs}
	stubs.Prerequisites.Own = p.OwnFolders(request)
	for _, flag := range []struct {
		name     string
		patterns []string
		fail     int
	}{{"--stub-fail", flags.Fail, stub.FailAlways}, {"--stub", flags.Succeed, 0}} {
		var named []config.Stub
		for _, pattern := range p.SplitPatterns(flows, flag.patterns) {
			given := stub.Stub{Job: stub.NewPattern(pattern), Fail: flag.fail, Source: "by " + flag.name}
			named = append(named, config.Stub{Stub: given})
		}
		checked, err := CheckStubs(p, named, flows, request)
		if err != nil {
			return stubs, fmt.Errorf("%s: %w", flag.name, err)
		}
		stubs.List = append(stubs.List, checked...)
	}
	if !flags.NoConfig {
		if err := checkConfigStubs(p, request); err != nil {
			return stubs, err
		}
		for _, given := range p.Config.Stubs {
			stubs.List = append(stubs.List, given.Stub)
		}
	}
	if err := p.CheckOutputs(request.Outputs); err != nil {
		return stubs, fmt.Errorf("-p JOB:KEY=VALUE: %w", err)
	}
	return stubs, nil
}

// checkConfigStubs looks at the whole project, as a stub of its file may be for another flow or submission.
func checkConfigStubs(p *engine.Project, request engine.Request) error {
	own := slices.DeleteFunc(slices.Clone(p.Config.Stubs), func(given config.Stub) bool { return given.Shared })
	if len(own) == 0 {
		return nil
	}
	err := checkCoveredIn(p, own, p.Project.Flows, request)
	if err != nil && p.Whole() != p {
		steps := jobSteps(p.Steps, p.Project.Flows, request)
		steps = append(steps, jobSteps(p.Whole().Steps, p.Whole().Project.Flows, request)...)
		return checkCovered(own, steps, p.Scripts(request))
	}
	return err
}

// CheckStubs returns the stubs, or an error for the first that no job of flows would get and that is not shared.
func CheckStubs(
	p *engine.Project, stubs []config.Stub, flows []*flow.Flow, request engine.Request,
) ([]stub.Stub, error) {
	checked := make([]stub.Stub, len(stubs))
	for i, given := range stubs {
		checked[i] = given.Stub
	}
	if !slices.ContainsFunc(stubs, func(given config.Stub) bool { return !given.Shared }) {
		return checked, nil
	}
	return checked, checkCoveredIn(p, stubs, flows, request)
}

// checkCoveredIn lists every call of a sub-workflow only if the different ones do not settle it.
func checkCoveredIn(p *engine.Project, stubs []config.Stub, flows []*flow.Flow, request engine.Request) error {
	scripts := p.Scripts(request)
	if checkCovered(stubs, jobSteps(p.DistinctSteps, flows, request), scripts) == nil {
		return nil
	}
	return checkCovered(stubs, jobSteps(p.Steps, flows, request), scripts)
}

func jobSteps(
	list func(*flow.Flow, engine.Request) []engine.Step, flows []*flow.Flow, request engine.Request,
) (steps []engine.Step) {
	request.Skipped = nil
	request.Firing = nil
	for _, f := range flows {
		steps = append(steps, engine.Flatten(list(f, request))...)
	}
	return slices.DeleteFunc(steps, func(step engine.Step) bool { return step.Embeds || step.Control })
}

func checkCovered(stubs []config.Stub, steps []engine.Step, scripts *engine.Scripts) error {
	for _, given := range stubs {
		covers := func(step engine.Step) bool { return given.Covers(step.ID, step.Launch) }
		coversCalls := func(step engine.Step) bool { return MayCoverCalls(given.Stub, step, scripts.Of(step)) }
		if !given.Shared && !slices.ContainsFunc(steps, covers) && !slices.ContainsFunc(steps, coversCalls) {
			return &diag.Problem{Pos: given.Pos, Message: unmatched(given.Stub, steps, scripts).Error()}
		}
	}
	return nil
}

// MayCoverCalls reports whether a job, which has those scripts, names the program of a stub anywhere.
func MayCoverCalls(given stub.Stub, step engine.Step, scripts []*engine.Script) bool {
	if given.Program.Text == "" || !given.Job.MatchesJob(step.ID) || !given.Type.Matches(step.Launch.Type) {
		return false
	}
	for word := range step.NamedWords(scripts) {
		if given.MatchesProgram(word) || path.Base(word) == path.Base(given.Program.Text) {
			return true
		}
	}
	return false
}

func unmatched(given stub.Stub, steps []engine.Step, scripts *engine.Scripts) error {
	var ids, types, programs []string
	for _, step := range steps {
		ids, types = append(ids, step.ID), append(types, step.Node.Type)
		programs = append(programs, step.ScriptClients(scripts.Of(step))...)
		for _, command := range slices.Concat(step.Original, step.Commands) {
			for _, program := range shell.Programs(command.Args) {
				programs = append(programs, path.Base(program))
			}
		}
	}
	lacking := func(what string, pattern stub.Pattern, names []string) error {
		names = slices.Compact(slices.Sorted(slices.Values(names)))
		hint := phrase.DidYouMean(pattern.Text, names)
		if hint == "" && len(names) > 0 {
			hint = "; there are: " + phrase.List(names, 20)
		}
		return fmt.Errorf("no job %s %q%s", what, pattern.Text, hint)
	}
	switch {
	case !slices.ContainsFunc(ids, given.Job.MatchesJob):
		return engine.UnknownJob(given.Job.Text, ids)
	case !slices.ContainsFunc(types, given.Type.Matches):
		return lacking("has the type", given.Type, types)
	case given.Job.Text+given.Type.Text == "":
		return lacking("starts the program", given.Program, programs)
	}
	return errors.New("no job matches all that the stub names")
}
