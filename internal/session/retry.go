package session

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"time"

	"flowrun/flow"
	"flowrun/flow/props"
	"flowrun/internal/engine"
	"flowrun/internal/plan"
	"flowrun/internal/record"
	"flowrun/runner/event"
)

// Retry is what is left to do of a run, or of a batch.
type Retry struct {
	// named is the run that the user asked for, whose flags are inherited.
	named *earlierRun
	// StopOnFailure is what the batch was started with.
	StopOnFailure bool
	// members are in the batch's order. byIndex holds those that Plan made a run for.
	members []member
	byIndex map[int]*earlierRun
	// wholeBatch is false if only the named run is retried.
	wholeBatch bool
	// runs are the named run, and the latest of each member of its batch.
	runs []record.Info
}

// member is one run to make. earlier is nil if it never started.
type member struct {
	record.Planned
	index   int
	earlier *earlierRun
}

// OpenRetry reads what a run left for its retry. With wholeBatch, it also reads the other runs of its batch.
func OpenRetry(run record.Info, wholeBatch bool) (*Retry, error) {
	named, err := openEarlier(run)
	if err != nil {
		return nil, err
	}
	r := &Retry{named: named, wholeBatch: wholeBatch && run.Batch != "", byIndex: map[int]*earlierRun{}}
	var batch record.Batch
	var latest map[int]record.Info
	if run.Batch != "" {
		batch, latest, err = run.ReadBatch()
	}
	r.runs = append(slices.Collect(maps.Values(latest)), run)
	if !r.wholeBatch {
		planned := record.Planned{Flow: run.Flow, Label: run.Label, Firing: named.request.Firing}
		r.members = []member{{planned, run.Index, named}}
		return r, nil
	}
	if err != nil {
		return nil, err
	}
	r.StopOnFailure = batch.StopOnFailure
	for i, planned := range batch.Runs {
		m := member{Planned: planned, index: i}
		if info, started := latest[i]; started {
			m.earlier, err = openEarlier(info)
		}
		// A run that was cut off before its request was recorded had started no job.
		if err != nil && !errors.Is(err, record.ErrNoRequest) {
			return nil, err
		}
		r.members = append(r.members, m)
	}
	return r, nil
}

// Path is the folder, zip or file that the run was started with.
func (r *Retry) Path() string { return filepath.Join(r.named.Project, r.named.request.File) }

// Summary is that of the named run.
func (r *Retry) Summary() event.Summary { return r.named.summary }

// BatchSize is how many runs the batch has, or 0 if only one run is retried.
func (r *Retry) BatchSize() int {
	if !r.wholeBatch {
		return 0
	}
	return len(r.members)
}

// Inherit puts the earlier run's flags under the retry's own. Stubs depend on the project, so Plan merges those.
func (r *Retry) Inherit(own Flags) (Flags, error) {
	before := r.named.request
	if own.InPlace && !before.InPlace {
		return own, fmt.Errorf("run %s worked in a copy, which holds what its jobs wrote, "+
			"so its retry cannot be --in-place", r.named.ID())
	}
	given := slices.DeleteFunc(entriesOf(before.Params), func(entry props.Entry) bool {
		return slices.Contains(before.FromFiles, entry.Key)
	})
	return Flags{
		Params:        append(given, own.Params...),
		Configs:       slices.Concat(before.Configs, own.Configs),
		Paths:         slices.Concat(before.Paths, own.Paths),
		Stubs:         own.Stubs,
		OnFailure:     cmp.Or(own.OnFailure, before.OnFailure),
		Slots:         cmp.Or(own.Slots, max(before.Slots, 1)),
		InPlace:       before.InPlace,
		ServerVersion: cmp.Or(own.ServerVersion, before.ServerVersion),
	}, nil
}

// RetryOptions are the retry's own flags.
type RetryOptions struct {
	Params []props.Entry
	// Skip, From and Keep are lists of ids or globs.
	Skip, From, Keep []string
	Stubs            plan.StubFlags
	// Slots and Env are those in force.
	Slots int
	Env   []string
}

// Plan returns the runs that have work left, each from a copy of request, and the stub flags that are in force.
func (r *Retry) Plan(
	project *engine.Project, request engine.Request, options RetryOptions,
) (*plan.Batch, plan.StubFlags, error) {
	flows, err := r.flows(project)
	if err != nil {
		return nil, options.Stubs, err
	}
	jobs := project.JobIndex(flows...)
	choice, err := chooseJobs(jobs, options)
	if err != nil {
		return nil, options.Stubs, err
	}
	r.inheritSelection(jobs, &request, options.Params)
	stubs := r.stubFlags(jobs, options.Stubs)
	batch, err := plan.Empty(project, flows, request, stubs)
	if err != nil {
		return nil, stubs, err
	}
	batch.Stubs.Prerequisites.LookIn(options.Env)
	return batch, stubs, r.addRuns(batch, choice, options)
}

func (r *Retry) flows(project *engine.Project) (flows []*flow.Flow, err error) {
	seen := map[string]bool{}
	for _, m := range r.members {
		if seen[m.Flow] {
			continue
		}
		seen[m.Flow] = true
		found, err := project.Flows(m.Flow)
		if err != nil {
			return nil, r.projectChanged(err)
		}
		flows = append(flows, found...)
	}
	return flows, nil
}

func (r *Retry) projectChanged(err error) error {
	return fmt.Errorf("the project has changed since run %s: %w", r.named.ID(), err)
}

func (r *Retry) inheritSelection(jobs engine.JobIndex, request *engine.Request, own []props.Entry) {
	before := r.named.request
	request.Skipped = before.Skipped
	request.Picked = before.Picked
	request.SkipsInside = before.SkipsInside
	// What was given for a job that has since gone is no mistake of this command line.
	_, givenNow := engine.SplitOutputs(own)
	maps.DeleteFunc(request.Outputs, func(job string, _ *props.Layer) bool {
		return givenNow[job] == nil && !jobs.Has(job)
	})
}

func (r *Retry) addRuns(batch *plan.Batch, choice jobChoice, options RetryOptions) error {
	s := surveyor{batch.Project, batch.Stubs, options.Env}
	outside := r.changesOutside(batch.Project)
	inTurn := &plan.Lane{Width: 1}
	lanes := map[*engine.Schedule]*plan.Lane{}
	for _, m := range r.members {
		// An edit does not make a batch repeat the runs that went well, unless --from asks for that.
		if r.wholeBatch && m.earlier != nil && m.earlier.wentWell() && len(choice.from) == 0 {
			continue
		}
		f := batch.Flows[slices.IndexFunc(batch.Flows, func(f *flow.Flow) bool { return f.Name == m.Flow })]
		request, err := r.request(batch, f, m, choice)
		if err != nil {
			return err
		}
		if m.earlier != nil {
			if err := choice.checkKept(m.earlier); err != nil && !r.wholeBatch {
				return err
			}
			if !m.earlier.findWork(s, f, request, choice, outside) {
				continue
			}
		}
		lane := inTurn
		if request.Firing != nil {
			coordinator := request.Firing.Schedule
			lanes[coordinator] = cmp.Or(lanes[coordinator], plan.LaneOf(coordinator, options.Slots))
			lane = lanes[coordinator]
		}
		batch.Runs = append(batch.Runs, plan.Run{Flow: f, Request: request, Lane: lane, Index: m.index})
		r.byIndex[m.index] = m.earlier
	}
	return nil
}

// request gives a member its own clock, parameters and coordinator action.
func (r *Retry) request(batch *plan.Batch, f *flow.Flow, m member, choice jobChoice) (engine.Request, error) {
	request := batch.Request
	request.Label = m.Label
	if len(m.Params) > 0 {
		request.Params = props.RunParams(slices.Concat(request.Params.Entries(), entriesOf(m.Params)))
	}
	clock := m.Clock
	var kept map[string]record.Success
	if m.earlier != nil {
		clock = m.earlier.request.Start
		kept = m.earlier.kept
	}
	if !clock.IsZero() {
		request.PinClock(inZone(clock, r.named.request.Zone))
	}
	request.Skipped = choice.skipped(request.Skipped, kept)
	if m.Firing == nil {
		return request, nil
	}
	for _, s := range batch.Project.Coordinators([]*flow.Flow{f}) {
		if s.Name == m.Firing.Coordinator {
			at := m.Firing.Time.In(cmp.Or(s.Zone, time.UTC))
			request.Firing = &engine.Firing{Schedule: s, Number: m.Firing.Number, Time: at}
			return request, nil
		}
	}
	return request, r.projectChanged(fmt.Errorf("no coordinator %q starts this flow", m.Firing.Coordinator))
}

// inZone gives a stored time the name of its zone again.
func inZone(at time.Time, name string) time.Time {
	zone, err := time.LoadLocation(name)
	if _, offset := at.Zone(); err != nil || name == "" {
		zone = time.FixedZone(name, offset)
	}
	return at.In(zone)
}

// stubFlags adds the earlier run's stubs to the retry's own, unless --no-stubs is among those.
func (r *Retry) stubFlags(jobs engine.JobIndex, own plan.StubFlags) plan.StubFlags {
	if own.NoConfig {
		return own
	}
	// Mistakes in the retry's own patterns are reported later.
	named, _ := jobs.Match(slices.Concat(own.Succeed, own.Fail)...)
	// A pattern goes if it matches nothing any more, or if the retry's own now name all its jobs.
	inForce := func(patterns []string) []string {
		return slices.DeleteFunc(jobs.Split(patterns...), func(pattern string) bool {
			matched, _ := jobs.Match(pattern)
			maps.DeleteFunc(matched, func(job string, _ bool) bool { return named[job] })
			return len(matched) == 0
		})
	}
	before := r.named.request.Stubs
	return plan.StubFlags{
		Succeed:  append(inForce(before.Succeed), own.Succeed...),
		Fail:     append(inForce(before.Fail), own.Fail...),
		Missing:  before.Missing || own.Missing,
		NoConfig: before.NoConfig,
		Clients:  before.Clients || own.Clients,
	}
}

// Previews says what each planned run would do.
func (r *Retry) Previews(batch *plan.Batch) []plan.RetryPreview {
	previews := make([]plan.RetryPreview, len(batch.Runs))
	for i, run := range batch.Runs {
		previews[i] = plan.RetryPreview{Flow: run.Flow.Name, Label: run.Request.Label}
		if earlier := r.byIndex[run.Index]; earlier != nil {
			previews[i].RetryOf = earlier.ID()
			previews[i].Jobs = earlier.preview(run.Request.Skipped)
		}
	}
	return previews
}

// earlier returns the run that a planned one continues, or nil. The retry may be nil too.
func (r *Retry) earlier(run plan.Run) *earlierRun {
	if r == nil {
		return nil
	}
	return r.byIndex[run.Index]
}

func entriesOf(properties []event.Property) []props.Entry {
	entries := make([]props.Entry, len(properties))
	for i, property := range properties {
		entries[i] = props.Entry{Key: property.Key, Value: property.Value}
	}
	return entries
}
