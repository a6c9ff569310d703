package record

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"time"

	"flowrun/flow"
	"flowrun/internal/joblog"
	"flowrun/runner"
)

// Format is the version of a run folder's layout and journal.
const Format = 1

const (
	journalFile = "journal.jsonl"
	logsDir     = "logs"
)

// Origin says what was run, and from where.
type Origin struct {
	Format int `json:"format"`
	// Project and Dir are absolute: the project's folder or zip, and the folder in which flowrun was started.
	Project string `json:"project"`
	Dir     string `json:"dir"`
}

// entry is one line of a journal. Exactly one field is set.
type entry struct {
	Origin *Origin         `json:"origin,omitempty"`
	Began  *runner.Began   `json:"began,omitempty"`
	Added  *runner.Added   `json:"added,omitempty"`
	Change *runner.Change  `json:"status,omitempty"`
	Output *span           `json:"output,omitempty"`
	Note   *runner.Note    `json:"note,omitempty"`
	End    *runner.Summary `json:"end,omitempty"`
}

// span stands for the next Size bytes of a job's log file.
type span struct {
	Time    time.Time     `json:"time"`
	Job     string        `json:"job"`
	Attempt int           `json:"attempt"`
	Stream  runner.Stream `json:"stream"`
	File    string        `json:"file"`
	Size    int           `json:"size"`
}

// Journal is the observer that writes a run's events to its folder. It must be closed.
type Journal struct {
	run     Run
	file    *os.File
	encoder *json.Encoder
	logs    *joblog.Files
}

// NewJournal starts the journal of a new run.
func (r Run) NewJournal(origin Origin) (*Journal, error) {
	j := &Journal{run: r, logs: joblog.NewFiles(filepath.Join(r.Dir, logsDir), 0o600)}
	var err error
	if j.file, err = os.OpenFile(filepath.Join(r.Dir, journalFile), os.O_WRONLY|os.O_CREATE|os.O_APPEND, 0o600); err != nil {
		return nil, j.explain(err)
	}
	j.encoder = json.NewEncoder(j.file)
	j.encoder.SetEscapeHTML(false)
	origin.Format = Format
	if err := j.encoder.Encode(entry{Origin: &origin}); err != nil {
		_ = j.file.Close()
		return nil, j.explain(err)
	}
	return j, nil
}

// LogPath returns the file with what a job printed. It exists only if the job printed something.
func (j *Journal) LogPath(job string) string { return j.logs.Path(job) }

// Observe implements runner.Observer.
func (j *Journal) Observe(event runner.Event) error {
	var line entry
	var err error
	switch event := event.(type) {
	case runner.Began:
		j.logs.Reserve(event.Jobs)
		line.Began = &event
	case runner.Added:
		line.Added = &event
	case runner.Change:
		line.Change, err = &event, j.logs.Release(event.Job)
	case runner.Output:
		// The text goes first, so that the journal never points past the end of a log.
		err = j.logs.Append(event.Job, event.Lines)
		line.Output = &span{event.Time, event.Job, event.Attempt, event.Stream, j.logs.Name(event.Job), len(event.Lines)}
	case runner.Note:
		line.Note = &event
	case runner.Summary:
		// The jobs' results follow from the lines before.
		event.Jobs = nil
		line.End = &event
	}
	if err == nil {
		err = j.encoder.Encode(line)
	}
	return j.explain(err)
}

// Close ends the journal.
func (j *Journal) Close() error { return j.explain(j.file.Close()) }

func (j *Journal) explain(err error) error {
	if err == nil {
		return nil
	}
	return fmt.Errorf("cannot write the run's record in %s: %w", j.run.Dir, flow.Cause(err))
}
