package session

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"flowrun/flow"
	"flowrun/flow/props"
	"flowrun/internal/engine"
	"flowrun/internal/phrase"
	"flowrun/internal/plan"
	"flowrun/internal/record"
	"flowrun/runner/event"
)

// earlierRun is a run that a retry continues.
type earlierRun struct {
	record.Info
	request record.Request
	summary event.Summary
	// kept are the jobs that need not run again. findWork takes out those that must.
	kept map[string]record.Success

	// findWork sets the rest: the flow as it is now, why each job was taken out of kept, and what to tell the user.
	now     survey
	reasons map[string]string
	notes   []event.Note
	// alwaysKept are the jobs that succeeded and that --keep or --skip names. No change makes them run again.
	alwaysKept map[string]bool
}

func openEarlier(run record.Info) (e *earlierRun, err error) {
	if run.Server != "" {
		return nil, fmt.Errorf("run %s took place on %s; retry it there with flowrun retry --remote %s, "+
			"or run it here with flowrun run --like %[3]s", run.ID(), run.Server, cmp.Or(run.RemoteID(), "ID"))
	}
	if run.Active {
		return nil, fmt.Errorf("run %s is in progress; watch it with: flowrun logs %[1]s --follow", run.ID())
	}
	e = &earlierRun{Info: run, reasons: map[string]string{}}
	if e.summary, err = run.NewReplay(record.ReplayOptions{}).Feed(event.Observers{}); err != nil {
		return nil, err
	}
	if e.request, e.kept, err = run.ReadRetryLog(); err != nil {
		return nil, err
	}
	return e, nil
}

func (e *earlierRun) wentWell() bool {
	failed := func(job event.JobResult) bool { return job.Status == event.Failed }
	return e.summary.OK && !slices.ContainsFunc(e.summary.Jobs, failed)
}

// jobChoice holds the ids that the retry's own flags name.
type jobChoice struct{ skip, from, keep map[string]bool }

func chooseJobs(jobs engine.JobIndex, options RetryOptions) (choice jobChoice, err error) {
	if choice.skip, err = jobs.Match(options.Skip...); err != nil {
		return choice, fmt.Errorf("--skip: %w", err)
	}
	if choice.from, err = jobs.Match(options.From...); err != nil {
		return choice, fmt.Errorf("--from: %w", err)
	}
	if choice.keep, err = jobs.Match(options.Keep...); err != nil {
		return choice, fmt.Errorf("--keep: %w", err)
	}
	return choice, nil
}

// skipped returns the jobs to leave out. --from brings back the job that it names, but none after it.
func (c jobChoice) skipped(before map[string]bool, kept map[string]record.Success) map[string]bool {
	skipped := map[string]bool{}
	for job := range before {
		if !covers(c.from, job) {
			skipped[job] = true
		}
	}
	for job := range c.skip {
		// Skipping a job that has succeeded would only lose its output.
		if _, succeeded := kept[job]; !succeeded {
			skipped[job] = true
		}
	}
	return skipped
}

// covers reports whether ids has a job, or a flow around it.
func covers(ids map[string]bool, job string) bool {
	for end := len(job); end > 0 && len(ids) > 0; end = strings.LastIndexByte(job[:end], ':') {
		if ids[job[:end]] {
			return true
		}
	}
	return false
}

func (c jobChoice) checkKept(e *earlierRun) error {
	for job := range e.kept {
		if covers(c.keep, job) {
			return nil
		}
	}
	if len(c.keep) == 0 {
		return nil
	}
	jobs := phrase.List(slices.Sorted(maps.Keys(c.keep)), 5)
	return fmt.Errorf("--keep: %s did not succeed in run %s; to leave a job out, use --skip", jobs, e.ID())
}

func (e *earlierRun) note(level event.Level, format string, args ...any) {
	e.notes = append(e.notes, event.Note{Level: level, Text: fmt.Sprintf(format, args...)})
}

// findWork decides which of the jobs that succeeded must run again, and reports whether there is anything to do.
func (e *earlierRun) findWork(
	s surveyor, f *flow.Flow, request engine.Request, choice jobChoice, outside *outsideChanges,
) bool {
	e.now = s.survey(f, request)
	e.note(event.Info, "retrying run %s, with its parameters and its clock, which stands at %s",
		e.ID(), request.Start.Format(time.RFC3339))
	e.alwaysKept = map[string]bool{}
	results := map[string]record.Success{}
	for job, success := range e.kept {
		if covers(choice.keep, job) || covers(choice.skip, job) {
			e.alwaysKept[job] = true
			results[job] = success
		}
	}
	differences := record.Differences(e.request.Graph, e.now.graph)
	for _, difference := range differences {
		e.note(event.Warning, "the flow has changed since run %s; %s", e.ID(), difference)
	}
	if i := slices.IndexFunc(e.now.graph, func(node record.Node) bool { return node.Unlisted }); i >= 0 {
		e.note(event.Warning, "the sub-workflows have too many actions to compare, so from %s on, "+
			"a repeated call counts as changed", e.now.graph[i].ID)
	}
	dropped := record.DropOutdated(e.kept, e.request.Graph, e.now.graph)
	maps.Copy(e.kept, results)
	dropped = slices.DeleteFunc(dropped, func(job string) bool { return e.alwaysKept[job] })
	for _, job := range dropped {
		e.reasons[job] = "the flow has changed"
	}
	if len(dropped) > 0 {
		e.note(event.Warning, "%s had succeeded, but must run again after that change", phrase.List(dropped, 10))
	}
	e.dropChanged(e.inputsBefore(s, f, request), e.editedData(s.project, outside), choice.from)
	e.dropFollowers(request.Skipped, choice.from)
	asked := slices.ContainsFunc(e.now.graph, func(node record.Node) bool { return choice.from[node.ID] })
	return !e.wentWell() || len(e.reasons)+len(differences) > 0 || asked
}

// inputsBefore returns those with which the jobs succeeded.
func (e *earlierRun) inputsBefore(s surveyor, f *flow.Flow, request engine.Request) map[string]record.Inputs {
	graph := e.request.Graph
	if len(e.kept) > 0 && !slices.ContainsFunc(graph, func(n record.Node) bool { return n.Inputs.Command != "" }) {
		// An older record has no digests, but its parameters still show what new ones change.
		params, _ := engine.SplitOutputs(entriesOf(e.request.Params))
		request.Params = props.RunParams(params)
		graph = s.survey(f, request).graph
		e.note(event.Info, "run %s did not record its scripts, so an edit to a job that succeeded is not seen; "+
			"--from JOB runs one again", e.ID())
	}
	inputs := make(map[string]record.Inputs, len(graph))
	for _, node := range graph {
		inputs[node.ID] = node.Inputs
	}
	return inputs
}

func (e *earlierRun) dropChanged(before map[string]record.Inputs, data map[string]string, from map[string]bool) {
	var reasons []string
	jobs := map[string][]string{}
	for _, node := range e.now.graph {
		success, kept := e.kept[node.ID]
		if !kept || e.alwaysKept[node.ID] {
			continue
		}
		reason := node.Inputs.Change(before[node.ID], success)
		if reason == "" && !success.Stubbed {
			reason = data[node.ID]
		}
		if covers(from, node.ID) {
			reason = "--from asks for that"
		}
		if reason == "" {
			continue
		}
		delete(e.kept, node.ID)
		e.reasons[node.ID] = reason
		if jobs[reason] == nil {
			reasons = append(reasons, reason)
		}
		jobs[reason] = append(jobs[reason], node.ID)
	}
	for _, reason := range reasons {
		e.note(event.Info, "%s will run again: %s", phrase.List(jobs[reason], 10), reason)
	}
}

// dropFollowers takes out of kept what comes after a job that is sure to run: it worked on that job's old results.
func (e *earlierRun) dropFollowers(skipped, from map[string]bool) {
	attempted := map[string]bool{}
	for _, job := range e.summary.Jobs {
		attempted[job.ID] = job.Attempts > 0
	}
	followers := record.NewFollowers(e.now.graph)
	for _, node := range e.now.graph {
		_, kept := e.kept[node.ID]
		failed := attempted[node.ID] && !followers.HoldsJobs(node.ID) && !node.Control
		if kept || skipped[node.ID] || !failed && e.reasons[node.ID] == "" && !from[node.ID] {
			continue
		}
		if dropped := e.dropAfter(node.ID, followers); len(dropped) > 0 {
			e.note(event.Info, "%s will run again, after %s", phrase.List(dropped, 10), node.ID)
		}
	}
}

func (e *earlierRun) dropAfter(job string, followers *record.Followers) (dropped []string) {
	for _, follower := range followers.Of(job, func(id string) bool { return e.alwaysKept[id] }) {
		if _, kept := e.kept[follower]; kept {
			delete(e.kept, follower)
			e.reasons[follower] = "it comes after " + job
			dropped = append(dropped, follower)
		}
	}
	return dropped
}

func (e *earlierRun) preview(skipped map[string]bool) (jobs []plan.JobPreview) {
	statuses := map[string]event.Status{}
	for _, job := range e.summary.Jobs {
		statuses[job.ID] = job.Status
	}
	for _, step := range e.now.steps {
		job := plan.JobPreview{Step: step}
		success, kept := e.kept[step.ID]
		switch {
		case step.Embeds || step.Control || step.StartsFlow && !kept:
			continue
		case kept:
			job.Reason = "kept from run " + success.Run
		case covers(skipped, step.ID):
			job.Reason = "left out"
		case e.reasons[step.ID] != "":
			job.Runs, job.Reason = true, e.reasons[step.ID]
		case statuses[step.ID] == event.Failed:
			job.Runs, job.Reason = true, "it failed"
		default:
			job.Runs, job.Reason = true, "it has not succeeded yet"
		}
		jobs = append(jobs, job)
	}
	return jobs
}
