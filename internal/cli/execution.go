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
	interrupts *interrupts
	// logSubfolder, if set, starts the name of this run's own folder in logDir.
	logDir, logSubfolder string
}

func (e execution) run() (summary runner.Summary, err error) {
	home, err := record.FindHome(e.getenv)
	if err != nil {
		return summary, err
	}
	if e.logDir != "" {
		if err := os.MkdirAll(e.logDir, 0o777); err != nil {
			return summary, fmt.Errorf("cannot use --log-dir %s: %w", e.logDir, flow.Cause(err))
		}
	}
	run, err := home.NewRun()
	if err != nil {
		return summary, err
	}
	origin := record.Origin{Project: e.request.Root}
	// Without it the run is only harder to find again.
	origin.Dir, _ = os.Getwd()
	e.request.Number, e.request.UUID, e.request.Start = run.Number, newUUID(), e.request.Now()
	var copied *workspace.Copy
	if e.flags.Bool("in-place") {
		e.request.TempDir = run.Dir
	} else {
		e.request.Root = run.WorkDir()
		if copied, err = workspace.Make(e.project.Tree, run.WorkDir(), func() error { return context.Cause(e.interrupts.ctx) }); err != nil {
			// No job has run, so there is nothing to keep.
			_ = os.RemoveAll(run.Dir)
			return summary, err
		}
	}
	journal, err := run.NewJournal(origin)
	if err != nil {
		_ = os.RemoveAll(run.Dir)
		return summary, err
	}
	observers := e.observers(run, journal)
	summary, err = e.execute(run, observers)
	if copied != nil && copied.Prune() {
		summary.Files = copied.Dir
	}
	return summary, cmp.Or(err, observers.Observe(summary), journal.Close())
}

func (e execution) observers(run record.Run, journal *record.Journal) runner.Observers {
	observers := runner.Observers{journal}
	logPath := journal.LogPath
	if dir := e.logDir; dir != "" {
		if e.logSubfolder != "" {
			dir = filepath.Join(dir, e.logSubfolder+"-"+run.ID())
		}
		logs := console.NewLogDir(dir)
		observers, logPath = append(observers, logs), logs.LogPath
	}
	if e.json() {
		return append(observers, jsonout.NewEvents(e.Stdout))
	}
	return append(observers, console.NewRun(e.Stdout, console.RunOptions{
		Style: e.style(e.Stdout), Verbose: e.flags.Bool("verbose"), Columns: e.columns(), LogPath: logPath,
	}))
}

func (e execution) execute(run record.Run, observer runner.Observer) (runner.Summary, error) {
	local := runner.NewLocal(runner.LocalOptions{Env: e.Env, Grace: e.flags.Duration("kill-grace"), Force: e.interrupts.again})
	summary, err := runner.Run(e.interrupts.ctx, e.project.Rules(e.flow, e.request), local, observer, runner.Options{
		Run: run.ID(), Flow: e.flow.Name, Slots: e.flags.Int("jobs"),
		Timeout: e.flags.Duration("timeout"), JobTimeout: e.flags.Duration("job-timeout"),
	})
	for _, job := range local.Close() {
		err = cmp.Or(err, observer.Observe(runner.Note{Time: time.Now(), Job: job, Level: runner.Warning,
			Text: "it left a process in the background, which was stopped now; on the server it would live on"}))
	}
	return summary, err
}
