// Package engine picks the engine for a project, so that commands need not know which it is.
package engine

import (
	"cmp"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"flowrun/flow"
	"flowrun/flow/oozie"
	"flowrun/flow/props"
	"flowrun/internal/config"
	"flowrun/internal/secret"
	"flowrun/internal/source"
	"flowrun/runner"
	"flowrun/runner/azkaban"
)

// Project is a loaded project of any engine.
type Project struct {
	*flow.Project
	Source *source.Source
	Config config.Config
	// Params and Paths are those of the flags and the configuration together.
	Params *props.Layer
	Paths  []flow.Mapping
	// Outputs are the parameters of the form job:key, by job.
	Outputs map[string]*props.Layer
	// Schedules are the project's coordinators and triggers.
	Schedules []*Schedule
	// Secrets knows those of the files, and learns those of each job that is resolved.
	Secrets *secret.Masker

	driver    driver
	elsewhere []string
}

// driver is what the engines do differently.
type driver interface {
	rules(f *flow.Flow, request Request) runner.Rules
	steps(f *flow.Flow, request Request) []Step
	parameters(f *flow.Flow, request Request) []string
	plugins(f *flow.Flow) []string
	scopes(f *flow.Flow, node *flow.Node, request Request) []scope
	// laterIDs are those of the nodes that join a flow only as it runs.
	laterIDs(f *flow.Flow) []string
}

// Options are what a project's meaning depends on besides its files.
type Options struct {
	Config config.Config
	// Params and Paths are those of the flags, which beat the configuration's.
	Params *props.Layer
	Paths  []config.Path
	User   string
	// Zone stands for an Azkaban server's.
	Zone *time.Location
	// Secrets is taught the project's. It may be nil.
	Secrets *secret.Masker
}

// Load reads a project's definitions, and leaves out the findings that its configuration ignores.
func Load(from *source.Source, options Options) *Project {
	p := &Project{Source: from, Config: options.Config, Paths: options.Config.Mappings(from, options.Paths)}
	params, outputs := SplitOutputs(options.Config.RunParams(from, options.Params).Entries())
	p.Params, p.Outputs = props.NewLayer("run parameter", params), outputs
	if isOozie(from) {
		p.loadOozie(options)
	} else {
		p.loadAzkaban(options)
	}
	p.Findings = options.Config.Filter(p.Findings)
	p.Secrets = cmp.Or(options.Secrets, &secret.Masker{})
	p.learnSecrets()
	return p
}

// isOozie lets the file that the user named decide, and otherwise Azkaban's files, which nothing else is called.
func isOozie(from *source.Source) bool {
	if suffix := filepath.Ext(from.File); (suffix == ".xml" || suffix == ".properties") && oozie.Detect(from.Tree, from.File) {
		return true
	}
	hasAzkabanFiles := slices.ContainsFunc([]string{".job", ".flow"}, func(suffix string) bool { return len(from.Tree.WithSuffix(suffix)) > 0 })
	return !hasAzkabanFiles && oozie.Detect(from.Tree, "")
}

// Request describes one run of a flow.
type Request struct {
	Params    *props.Layer
	Start     time.Time
	Now       func() time.Time
	Number    int
	UUID      string
	User      string
	OnFailure azkaban.FailureAction
	// Skipped holds the ids of the nodes that are left out.
	Skipped map[string]bool
	// Picked holds the ids that were asked for by name. SkipsInside marks the jobs of a skipped embedded flow as skipped too.
	Picked      map[string]bool
	SkipsInside bool
	// Pinned means that the clock stands still at Start.
	Pinned bool
	// Outputs are what jobs that are skipped or stubbed give.
	Outputs map[string]*props.Layer
	// Firing is the coordinator's action that this run carries out, or nil. AssumeInputs takes its inputs to be ready.
	Firing       *Firing
	AssumeInputs bool
	// Label tells this run from the others of one command.
	Label string

	// Project is the project's own folder or zip, and Root the folder in which the jobs work: a copy, or the same.
	Project, Root string
	// Dir is the run's folder, and Cluster the one that stands in for the cluster.
	Dir, Cluster string

	machine flow.Machine
}

// PinClock makes the flow see one time, in its zone, throughout.
func (r *Request) PinClock(at time.Time) {
	r.Start, r.Now, r.Pinned = at, func() time.Time { return at }, true
}

func (r *Request) pinnedTime() time.Time {
	if r.Pinned {
		return r.Start
	}
	return time.Time{}
}

// Rules returns the state machine for one run of f.
func (p *Project) Rules(f *flow.Flow, request Request) runner.Rules {
	request.machine = p.machine(request)
	return p.driver.rules(f, request)
}

// Parameters returns the names that the request would still have to define. What some job is said to output is not among them.
func (p *Project) Parameters(f *flow.Flow, request Request) []string {
	return slices.DeleteFunc(p.driver.parameters(f, request), func(name string) bool {
		for _, output := range request.Outputs {
			if output.Lookup(name) != nil {
				return true
			}
		}
		return slices.ContainsFunc(p.Config.Stubs, func(stub config.Stub) bool {
			return slices.ContainsFunc(stub.Output, func(entry props.Entry) bool { return entry.Key == name })
		})
	})
}

// IDs returns the id of every node that a run of f may have.
func (p *Project) IDs(f *flow.Flow) []string {
	return append(flow.IDs(f.Nodes), p.driver.laterIDs(f)...)
}

// Speakers returns the ids, besides those of its jobs, that the events of a run of f may carry.
func (p *Project) Speakers(f *flow.Flow) []string {
	ids := slices.Clone(p.driver.laterIDs(f))
	for _, node := range f.Nodes {
		if node.Control && node.Type == oozie.KindDecision {
			ids = append(ids, node.ID)
		}
	}
	return ids
}

// Coordinators returns those that start one of flows.
func (p *Project) Coordinators(flows []*flow.Flow) []*Schedule {
	return slices.DeleteFunc(slices.Clone(p.Schedules), func(s *Schedule) bool { return s.Coordinator == nil || !slices.Contains(flows, s.Flow) })
}

// Flows returns the flow of that name. With no name, it returns those of the file that the user named, or else all.
func (p *Project) Flows(name string) ([]*flow.Flow, error) {
	all := p.Project.Flows
	if name != "" {
		if i := slices.Index(p.FlowNames(), name); i >= 0 {
			return all[i : i+1], nil
		}
		return nil, p.unknownFlow(name)
	}
	file := p.Source.File
	if suffix := filepath.Ext(file); suffix != ".job" && suffix != ".flow" {
		return all, nil
	}
	if i := slices.IndexFunc(all, func(f *flow.Flow) bool { return f.Pos.File == file }); i >= 0 {
		return all[i : i+1], nil
	}
	holders := p.holding(func(node *flow.Node) bool { return node.Pos.File == file })
	if len(holders) == 0 {
		return nil, fmt.Errorf("%s is part of no flow of the project in %s", file, p.Source.Root)
	}
	return holders, nil
}

func (p *Project) holding(wanted func(*flow.Node) bool) []*flow.Flow {
	return slices.DeleteFunc(slices.Clone(p.Project.Flows), func(f *flow.Flow) bool {
		return !slices.ContainsFunc(f.Nodes, func(node *flow.Node) bool { return node.Outer == nil && wanted(node) })
	})
}

func (p *Project) unknownFlow(name string) error {
	if holders := p.holding(func(node *flow.Node) bool { return node.Name == name }); len(holders) > 0 {
		return fmt.Errorf("%q is a job of the flow %q, not a flow", name, holders[0].Name)
	}
	if strings.Contains(name, "=") {
		return fmt.Errorf("there is no flow %q; each parameter needs its own -p", name)
	}
	if hint := flow.DidYouMean(name, p.FlowNames()); hint != "" || len(p.Project.Flows) == 0 {
		return fmt.Errorf("there is no flow %q%s", name, hint)
	}
	return fmt.Errorf("there is no flow %q; the flows are: %s", name, flow.List(p.FlowNames(), 20))
}
