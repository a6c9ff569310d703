// Package scenario runs the scenarios of flowrun.yaml, and compares what happens with what they expect.
package scenario

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"
	"time"

	"flowrun/flow"
	"flowrun/flow/diag"
	"flowrun/flow/props"
	"flowrun/internal/config"
	"flowrun/internal/engine"
	"flowrun/internal/phrase"
	"flowrun/internal/plan"
	"flowrun/runner/stub"
)

// Test is a scenario whose names were all found in the project.
type Test struct {
	config.Scenario
	project *engine.Project
	flow    *flow.Flow
	request engine.Request
	stubs   stub.List
}

// Prepare checks a scenario against the project. request holds what all scenarios share.
func Prepare(project *engine.Project, s config.Scenario, request engine.Request) (*Test, error) {
	t := &Test{Scenario: s, project: project, request: request}
	for _, step := range []func() error{t.findFlow, t.setParams, t.setClock, t.findJobs, t.setStubs} {
		if err := step(); err != nil {
			return nil, err
		}
	}
	// Resolving the jobs teaches the passwords of their scripts.
	project.Steps(t.flow, t.request)
	return t, nil
}

func problemAt(pos diag.Pos, err error) error {
	if err == nil {
		return nil
	}
	return &diag.Problem{Pos: pos, Message: err.Error()}
}

func (t *Test) findFlow() error {
	pos := cmp.Or(t.Flow.Pos, t.Pos)
	flows, err := t.project.FlowsToRun(t.Flow.Text)
	switch {
	case err != nil:
		return problemAt(pos, err)
	case len(flows) != 1:
		count := phrase.Count(len(flows), "flow")
		return problemAt(pos, fmt.Errorf("the project has %s; say which the scenario is for with flow: NAME", count))
	case flows[0].Broken != nil:
		return problemAt(pos, errors.New(flows[0].Broken.Message))
	}
	t.flow = flows[0]
	t.request.OnFailure = string(t.OnFailure)
	return nil
}

func (t *Test) setParams() error {
	params, outputs := engine.SplitOutputs(t.Params)
	t.request.Params = props.RunParams(slices.Concat(t.request.Params.Entries(), params))
	shared := t.request.Outputs
	t.request.Outputs = map[string]*props.Layer{}
	maps.Copy(t.request.Outputs, shared)
	for job, own := range outputs {
		t.request.Outputs[job] = props.NewLayer(own.Source, slices.Concat(shared[job].Entries(), own.Entries()))
	}
	return problemAt(t.Pos, t.project.CheckOutputs(outputs))
}

// setClock also picks the action of a coordinator: its first, or the first from the scenario's time on.
func (t *Test) setClock() error {
	var from time.Time
	var err error
	flows := []*flow.Flow{t.flow}
	if t.At.Text != "" {
		if from, err = t.project.ParseClock(t.At.Text, flows, t.request.Start.Location()); err != nil {
			return problemAt(t.At.Pos, err)
		}
		t.request.PinClock(from)
	}
	if coordinators := t.project.Coordinators(flows); len(coordinators) > 0 {
		t.request.Firing, err = coordinators[0].ActionAt(from)
		t.request.AssumeInputs = true
	}
	return problemAt(cmp.Or(t.At.Pos, t.Pos), err)
}

func (t *Test) findJobs() error {
	jobs := t.project.JobIndex(t.flow)
	t.request.Skipped = map[string]bool{}
	for _, name := range t.Skip {
		skipped, err := jobs.Match(name.Text)
		if err != nil {
			return problemAt(name.Pos, err)
		}
		maps.Copy(t.request.Skipped, skipped)
	}
	controls := map[string]*flow.Node{}
	for _, node := range t.flow.Nodes {
		if node.Control {
			controls[node.ID] = node
		}
	}
	for _, expected := range t.Jobs {
		job := expected.Job
		if _, err := jobs.Match(job.Text); err != nil {
			return problemAt(job.Pos, err)
		}
		if node := controls[job.Text]; node != nil {
			err := fmt.Errorf("%q is a %s node, and only actions have a status", job.Text, node.Type)
			return problemAt(job.Pos, err)
		}
	}
	return nil
}

// setStubs puts the scenario's own stubs first, then its real jobs, then the file's stubs,
// and last a stub for every other job.
func (t *Test) setStubs() error {
	own := slices.Clone(t.Stubs)
	for _, name := range t.Real {
		own = append(own, config.Stub{Stub: stub.Stub{Job: stub.NewPattern(name.Text), Real: true}, Pos: name.Pos})
	}
	first, err := plan.CheckStubs(t.project, own, []*flow.Flow{t.flow}, t.request)
	for _, shared := range t.project.Config.Stubs {
		first = append(first, shared.Stub)
	}
	t.stubs = stub.NewList(append(first, stub.Stub{Source: "as every job of a scenario is"}))
	return err
}
