package coord

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"flowrun/flow/diag"
	"flowrun/flow/oozie/el"
	"flowrun/flow/props"
)

// Environment is what an action depends on besides its nominal time.
type Environment struct {
	// Now is when the action is created. Zero stands for its nominal time.
	Now time.Time
	// Exists is nil if every instance is ready.
	Exists func(uri string) bool
	// Lacks, if set, reports that there is nothing at or below a folder, which spares looking for each instance.
	Lacks func(folder string) bool
}

func (e Environment) has(uri string) bool { return e.Exists == nil || e.Exists(uri) }

// Action is one run of a coordinator's workflow.
type Action struct {
	Nominal
	AppPath         string
	Inputs, Outputs []Data
	// Waiting is what the server would wait for: the URIs of missing done-flags or folders, and in words,
	// what coord:latest and coord:future did not find.
	Waiting []string
	// Config is the action's own <configuration>. An expression whose inputs are not found yet stays as written.
	Config []props.Entry
}

// Data is the instances of one event.
type Data struct {
	Name, Dataset string
	URIs          []string
}

// actionBuilder holds what is known of one action while it is worked out.
type actionBuilder struct {
	*Coordinator
	nominal     Nominal
	environment Environment
	resolved    resolvedEvents
}

type resolvedEvent struct {
	Data
	dataset  *dataset
	notFound []string
}

type resolvedEvents struct{ inputs, outputs []resolvedEvent }

func (r resolvedEvents) input(name string) *resolvedEvent { return findEvent(r.inputs, name) }

func findEvent(events []resolvedEvent, name string) *resolvedEvent {
	if i := slices.IndexFunc(events, func(e resolvedEvent) bool { return e.Name == name }); i >= 0 {
		return &events[i]
	}
	return nil
}

// Action works out the action for one of the coordinator's Times.
func (c *Coordinator) Action(n Nominal, env Environment) (Action, *diag.Problem) {
	if problem, ok := errors.AsType[*diag.Problem](c.TimesErr); ok {
		return Action{Nominal: n}, problem
	}
	action, failures := c.materialize(n, env)
	if len(failures) > 0 {
		return action, failures[0].problem()
	}
	return action, nil
}

// materialize works out as much of an action as it can.
func (c *Coordinator) materialize(n Nominal, env Environment) (Action, []*failure) {
	if env.Now.IsZero() {
		env.Now = n.Time
	}
	b := &actionBuilder{Coordinator: c, nominal: n, environment: env}
	action := Action{Nominal: n, AppPath: c.AppPath}
	failures := []*failure{c.appPathFailed}
	resolve := func(events []event) (resolved []resolvedEvent, data []Data) {
		for _, e := range events {
			one, failed := b.resolve(e)
			failures = append(failures, failed)
			if failed == nil {
				resolved = append(resolved, one)
				data = append(data, one.Data)
			}
		}
		return resolved, data
	}
	b.resolved.inputs, action.Inputs = resolve(c.inputs)
	b.resolved.outputs, action.Outputs = resolve(c.outputs)
	action.Waiting = b.waiting()
	for _, p := range c.config {
		value, failed := c.evaluate(p.value.text, inConfig, b.callInConfig)
		action.Config = append(action.Config, p.entry(value))
		failures = append(failures, cmp.Or(p.key.failed, failed))
	}
	return action, slices.DeleteFunc(failures, func(f *failure) bool { return f == nil })
}

func (b *actionBuilder) resolve(e event) (resolvedEvent, *failure) {
	if e.failed != nil {
		return resolvedEvent{}, e.failed
	}
	s := selection{actionBuilder: b, dataset: e.dataset}
	var failed *failure
	if e.isRange && len(e.instances) == 2 {
		failed = s.addRange(e.instances[0], e.instances[1])
	} else {
		for _, instance := range e.instances {
			failed = cmp.Or(failed, s.addInstance(instance))
		}
	}
	if failed != nil {
		return resolvedEvent{}, failed
	}
	resolved := resolvedEvent{Data{Name: e.name, Dataset: e.dataset.name}, e.dataset, s.notFound}
	for _, t := range slices.Concat(s.found, s.fixed) {
		uri, failed := e.dataset.uriAt(t.In(b.clock.zone))
		if failed != nil {
			return resolvedEvent{}, failed
		}
		resolved.URIs = append(resolved.URIs, uri)
	}
	return resolved, nil
}

func (b *actionBuilder) waiting() []string {
	logic := b.logic
	if logic == nil {
		logic = &condition{kind: "and"}
		for _, input := range b.resolved.inputs {
			child := &condition{kind: "data-in", input: input.Name, minimum: allInstances}
			logic.children = append(logic.children, child)
		}
	}
	seen := map[string]bool{}
	return slices.DeleteFunc(b.satisfy(logic).waiting, func(what string) bool {
		again := seen[what]
		seen[what] = true
		return again
	})
}

func (b *actionBuilder) callInConfig(function string, args arguments) (el.Value, error) {
	switch function {
	case "nominalTime":
		return el.String(b.FormatTime(b.nominal.Time)), nil
	case "actualTime":
		return el.String(b.FormatTime(b.environment.Now)), nil
	case "name":
		return el.String(b.writtenName), nil
	case "actionId":
		started := b.Start.Format("060102150405")
		return el.String(fmt.Sprintf("0000001-%s000-oozie-oozi-C@%d", started, b.nominal.Number)), nil
	}
	isInput := slices.Contains(strings.Fields(inputFunctions), "coord:"+function)
	if !isInput && !slices.Contains(strings.Fields(outputFunctions), "coord:"+function) {
		return b.call(function, args)
	}
	uris, err := b.uris(args.text(0), isInput)
	if err != nil {
		return nil, err
	}
	if function == "dataIn" || function == "dataOut" {
		return el.String(strings.Join(uris, ",")), nil
	}
	result, err := describePartitions(function, uris, args.text(1))
	return el.String(result), err
}

func (b *actionBuilder) uris(name string, isInput bool) ([]string, error) {
	events, resolved := b.outputs, b.resolved.outputs
	if isInput {
		events, resolved = b.inputs, b.resolved.inputs
	}
	if slices.ContainsFunc(events, func(e event) bool { return e.name == name }) {
		if e := findEvent(resolved, name); e != nil && len(e.notFound) == 0 {
			return e.URIs, nil
		}
		return nil, errNotReady
	}
	if c := b.logic.named(name); c != nil && isInput {
		if state := b.satisfy(c); len(state.waiting) == 0 {
			return state.ready, nil
		}
		return nil, errNotReady
	}
	return nil, nil
}

// firstAction works out the first action with every input ready, if there is one.
func (c *Coordinator) firstAction() (Action, []*failure, bool) {
	for n := range c.Times(time.Time{}, time.Time{}) {
		action, failures := c.materialize(n, Environment{})
		return action, failures, true
	}
	return Action{}, nil, false
}

// reportFirstAction reports mistakes that the server accepts at submission but that fail the first action.
func (c *Coordinator) reportFirstAction(findings *diag.Findings) {
	_, failures, _ := c.firstAction()
	for _, failed := range failures {
		undefined, isUndefined := errors.AsType[*el.UndefinedError](failed.err)
		mayYetBeGiven := isUndefined && c.Props.MayBeGiven(cmp.Or(undefined.Path, undefined.Name))
		if !isUnsupported(failed.err) && !mayYetBeGiven {
			problem := failed.problem()
			findings.Error(diag.RuleBadCoordinator, problem.Pos, "%s", problem.Message).
				WithHelp("fix this: the server accepts the coordinator, but cannot create its first action")
		}
	}
}

// SampleConfig is the configuration for checking the workflow: that of the first action, or, if the times are unknown,
// every key with whatever can be evaluated and the rest left as written.
func (c *Coordinator) SampleConfig() []props.Entry {
	if action, _, ok := c.firstAction(); ok {
		return action.Config
	}
	var entries []props.Entry
	for _, p := range c.config {
		value, _ := c.evaluate(p.value.text, inConfig, c.call)
		entries = append(entries, p.entry(value))
	}
	return entries
}
