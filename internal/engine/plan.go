package engine

import (
	"context"

	"flowrun/flow"
	"flowrun/runner"
)

// Plan is what a run of a flow would do.
type Plan struct {
	Flow *flow.Flow
	// Steps are in the order in which one slot would start them.
	Steps []Step
	// Parameters are the names that still need a value.
	Parameters []string
}

// Step is one node of a Plan.
type Step struct {
	*flow.Node
	flow.Launch
	Skipped bool
}

// Plan runs a flow dry: through the real rules, with every branch taken and nothing started.
func (p *Project) Plan(f *flow.Flow, request Request) Plan {
	request.Dry = true
	dry := &runner.Dry{}
	// With no observer, nothing can fail.
	_, _ = runner.Run(context.Background(), p.Rules(f, request), dry, runner.Observers{}, runner.Options{Slots: 1})
	plan := Plan{Flow: f, Steps: make([]Step, len(f.Nodes)), Parameters: p.Parameters(f, request)}
	for i, node := range f.Nodes {
		launch, _ := dry.Launch(node.ID)
		skipped := request.Skipped[node.ID] || node.Outer != nil && plan.Steps[node.Outer.Index].Skipped
		plan.Steps[i] = Step{node, launch, skipped}
	}
	return plan
}
