package cli

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"path/filepath"
	"time"

	"flowrun/flow"
	"flowrun/internal/console"
	"flowrun/internal/engine"
	"flowrun/internal/jsonout"
	"flowrun/internal/record"
	"flowrun/internal/workspace"
	"flowrun/runner"
)

// execution is one real run of one flow, from making its folder to its summary.
type execution struct {
	call
	project    *engine.Project
	flow       *flow.Flow
	request    engine.Request
	stubs      runner.Stubs
	interrupts *interrupts
	// several means that the command has other runs, and overlaps that they go on at the same time.
	several, overlaps bool

	record  record.Run
	copy    *workspace.Copy
	journal *record.Journal
}

// open makes the run's folder, with its copy of the project and its journal.
func (e *execution) open() error {
	home, err := record.FindHome(e.getenv)
	if err != nil {
		return err
	}
	if dir := e.flags.String("log-dir"); dir != "" {
		if err := os.MkdirAll(dir, 0o777); err != nil {
			return fmt.Errorf("cannot use --log-dir %s: %w", dir, flow.Cause(err))
		}
	}
	if e.record, err = home.NewRun(); err != nil {
		return err
	}
	r := &e.request
	r.Number, r.UUID, r.Start, r.Dir, r.Cluster = e.record.Number, newUUID(), r.Now(), e.record.Dir, cmp.Or(r.Cluster, e.record.ClusterDir())
	if !e.flags.Bool("in-place") {
		r.Root = e.record.WorkDir()
		e.copy, err = workspace.Make(e.project.Tree, r.Root, func() error { return context.Cause(e.interrupts.ctx) })
	}
	if err == nil {
		origin := record.Origin{Project: r.Project}
		// Without it the run is only harder to find again.
		origin.Dir, _ = os.Getwd()
		e.journal, err = e.record.NewJournal(origin)
	}
	if err != nil {
		// No job has run, so there is nothing to keep.
		_ = os.RemoveAll(e.record.Dir)
	}
	return err
}

func (e *execution) run() (runner.Summary, error) {
	observers := e.secrets.Observer(e.observers())
	summary, err := e.execute(observers)
	if e.copy != nil {
		e.copy.Prune()
	}
	summary.Files = e.record.Written()
	return e.secrets.Summary(summary), cmp.Or(err, observers.Observe(summary), e.journal.Close())
}

func (e *execution) observers() runner.Observers {
	observers := runner.Observers{e.journal}
	logPath := e.journal.LogPath
	if dir := e.flags.String("log-dir"); dir != "" {
		if e.several {
			dir = filepath.Join(dir, flow.FileStem(cmp.Or(e.request.Label, e.flow.Name))+"-"+e.record.ID())
		}
		logs := console.NewLogDir(dir)
		observers, logPath = append(observers, logs), logs.LogPath
	}
	if e.json() {
		return append(observers, jsonout.NewEvents(e.Stdout))
	}
	options := console.RunOptions{Style: e.style(e.Stdout), Verbose: e.flags.Bool("verbose"), Labelled: e.overlaps, LogPath: logPath}
	if !e.overlaps {
		options.Columns = e.columns()
	}
	return append(observers, console.NewRun(e.Stdout, options))
}

func (e *execution) execute(observer runner.Observer) (runner.Summary, error) {
	local := runner.NewLocal(runner.LocalOptions{Env: e.Env, Grace: e.flags.Duration("kill-grace"), Force: e.interrupts.again})
	e.stubs.Real = local
	summary, err := runner.Run(e.interrupts.ctx, e.project.Rules(e.flow, e.request), e.secrets.Executor(e.stubs), observer, runner.Options{
		Run: e.record.ID(), Flow: e.flow.Name, Label: e.request.Label, Speakers: e.project.Speakers(e.flow), Slots: e.flags.Int("jobs"),
		Timeout: e.flags.Duration("timeout"), JobTimeout: e.flags.Duration("job-timeout"),
	})
	for _, job := range local.Close() {
		err = cmp.Or(err, observer.Observe(runner.Note{Time: time.Now(), Job: job, Level: runner.Warning,
			Text: "it left a process in the background, which was stopped now; on the server it would live on"}))
	}
	return summary, err
}
