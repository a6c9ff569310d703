package session

import (
	"cmp"
	"context"
	"fmt"
	"time"

	"flowrun/flow"
	"flowrun/flow/diag"
	"flowrun/internal/engine"
	"flowrun/internal/phrase"
	"flowrun/internal/plan"
	"flowrun/internal/record"
	"flowrun/internal/workspace"
	"flowrun/runner"
	"flowrun/runner/event"
	"flowrun/runner/proc"
	"flowrun/runner/stub"
)

// Local is the Backend that runs jobs on this machine.
type Local struct {
	Project *engine.Project
	Stubs   stub.Executor
	// Flags are recorded with each run, for its retry.
	Flags Flags
	// Processes need no Dir or Lock, which each run has of its own.
	Processes           proc.Options
	Timeout, JobTimeout time.Duration
	NoBackoff           bool
	// Copying is told how far the copy of the project has come.
	Copying func(workspace.Progress)
	// ParallelRuns and Retry are those of the Session.
	ParallelRuns int
	Retry        *Retry
}

// MaxParallelRuns leaves each run the open files for itself and for one job.
func MaxParallelRuns() int { return max(proc.MaxSlots()/2, 1) }

// localRun is one run of one flow, from copying the project to its summary.
type localRun struct {
	*Local
	flow    *flow.Flow
	request engine.Request
	folder  record.Run
	// earlier is the run that it continues, or nil.
	earlier *earlierRun
	// copy is nil for a run in place, and for one in which nothing really starts.
	copy     *workspace.Copy
	retryLog *record.RetryLog
	logErr   error
	// notes are what the run has to say first.
	notes []event.Note
}

// Run implements Backend.
func (l *Local) Run(
	ctx context.Context, run plan.Run, folder record.Run, events event.Observer,
) (event.Summary, error) {
	r := &localRun{Local: l, flow: run.Flow, request: run.Request, folder: folder, earlier: l.Retry.earlier(run)}
	r.request.MissingInputs = r.missingInputs()
	if len(r.request.MissingInputs) > 0 {
		return r.wait(ctx, events)
	}
	if err := r.prepareRunDir(func() error { return context.Cause(ctx) }); err != nil {
		return event.Summary{}, err
	}
	summary, err := r.execute(ctx, event.Observers{r.retryLog, events})
	if r.copy != nil && r.copy.Prune() {
		folder.MarkPruned()
	}
	summary.Files = folder.OutputDir()
	return summary, cmp.Or(err, r.logErr, r.retryLog.Close())
}

// prepareRunDir puts in the run's folder all that must be there before the first job starts.
func (r *localRun) prepareRunDir(stopped func() error) error {
	var expected survey
	if r.earlier != nil {
		expected = r.earlier.now
	} else {
		expected = surveyor{r.Project, r.Stubs, r.Processes.Env}.survey(r.flow, r.request)
	}
	if r.needsCopy(expected) {
		r.request.Root = r.folder.WorkDir()
		if err := r.copyProject(expected.changedDependencies, stopped); err != nil {
			return err
		}
	}
	if r.earlier != nil {
		if err := r.takeFiles(stopped); err != nil {
			return err
		}
		r.notes = r.earlier.notes
	}
	return r.startRetryLog(expected.graph)
}

func (r *localRun) needsCopy(expected survey) bool {
	// Decisions and --stub-missing look at files, which a zip has only once it is unpacked.
	looksAtFiles := r.Stubs.Missing || len(r.Project.ExtraNodeIDs(r.flow)) > 0
	return !r.Flags.InPlace && (expected.startsJobs || r.earlier.hasCopy() || r.Project.Tree.Zip && looksAtFiles)
}

// withoutCopy is the real executor of a run that was expected to start nothing, and so has only the original project.
type withoutCopy struct{ next runner.Executor }

func (w withoutCopy) Execute(ctx context.Context, task *runner.Task, log *runner.Log) runner.Result {
	if launch := task.Prepare().Launch; launch.Problem == nil && doesSomething(launch) {
		problem := &diag.Problem{Message: "no job was expected to start, so the project was not copied", Local: true}
		return runner.Result{Problem: problem.WithHelp("stub this job by its name, or use --in-place")}
	}
	return w.next.Execute(ctx, task, log)
}

func (r *localRun) copyProject(dependencies []string, stopped func() error) (err error) {
	if err := r.folder.MarkUnpruned(); err != nil {
		return err
	}
	r.copy, err = workspace.Make(r.Project.Tree, r.request.Root, r.Project.Includes, stopped, r.Copying)
	if err != nil {
		return err
	}
	if err := r.copy.Detach(r.Project.Tree, dependencies, stopped); err != nil {
		return err
	}
	return r.copy.Save()
}

func (r *localRun) execute(ctx context.Context, observer event.Observer) (event.Summary, error) {
	// Best effort: the lock makes a retry wait until the jobs of a killed run are dead.
	held, _ := r.folder.Lock()
	defer held.Close()
	options := r.Processes
	options.Dir = r.folder.Dir
	options.Lock = held
	options.BreakAt = r.Project.Secrets.BreakAt
	if r.copy != nil {
		options.Env = r.copy.JobEnv(r.Project.Tree, options.Env)
	}
	processes := proc.NewSupervisor(options)
	var local runner.Executor = runner.Local{Processes: processes}
	if r.copy == nil && !r.Flags.InPlace {
		local = withoutCopy{local}
	}
	executor, done := r.Project.Executor(r.flow, r.request, r.Stubs, local)
	defer done()
	slots := r.slots()
	scheduler := r.Project.Scheduler(r.flow, r.request)
	summary, err := runner.Run(ctx, scheduler, r.Project.Secrets.Executor(executor), observer, runner.Options{
		Run: r.folder.ID(), Flow: r.flow.Name, Label: r.request.Label, ExtraNodeIDs: r.Project.ExtraNodeIDs(r.flow),
		Slots: slots, Timeout: r.Timeout, JobTimeout: r.JobTimeout, NoBackoff: r.NoBackoff,
		Kept: r.keptResults(), Notes: r.notes,
	})
	for _, job := range processes.Close() {
		subject := "it"
		if job == "" {
			subject = "a job"
		}
		text := subject + " left a process in the background, which was stopped now; on the server it would live on"
		err = cmp.Or(err, observer.Observe(event.Note{Time: time.Now(), Job: job, Level: event.Warning, Text: text}))
	}
	return summary, err
}

// slots is -j, or less if that many jobs would fail for want of files.
func (r *localRun) slots() int {
	wanted := r.Flags.Slots
	// Each run after the first needs as many files for itself as a job does.
	most := max((proc.MaxSlots()-(r.ParallelRuns-1))/r.ParallelRuns, 1)
	if wanted > most && len(r.flow.Nodes) > most {
		text := fmt.Sprintf("the limit on open files allows %s at once, not %d", phrase.Count(most, "job"), wanted)
		r.notes = append(r.notes, event.Note{Level: event.Warning, Text: text, Help: "raise it with ulimit -n"})
	}
	return min(wanted, most)
}
