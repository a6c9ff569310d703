package record

import (
	"cmp"
	"path/filepath"
	"time"

	"flowrun/runner/event"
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
	// Project and StartedIn are absolute: the project's folder or zip, and the folder in which flowrun was started.
	Project   string    `json:"project"`
	StartedIn string    `json:"dir"`
	Flow      string    `json:"flow"`
	Label     string    `json:"label,omitempty"`
	Time      time.Time `json:"time"`
	// Server is the address of the one on which the run took place, or "" for this machine.
	Server string `json:"server,omitempty"`
	// RetryOf is the run that this one continues.
	RetryOf string `json:"retryOf,omitempty"`
	// ClusterOf is the run whose stand-in cluster this one uses in place of its own.
	ClusterOf string `json:"clusterOf,omitempty"`
	// Params are masked, and cut short.
	Params map[string]string `json:"params,omitempty"`
	// Batch is the first run of a command that planned several, and Index this run's place in that plan.
	// A retry keeps both.
	Batch string `json:"batch,omitempty"`
	Index int    `json:"index,omitempty"`
	// StartsBatch makes NewRun set Batch to the new run itself.
	StartsBatch bool `json:"-"`
}

// entry is one line of a journal. Exactly one field is set.
type entry struct {
	Origin *Origin        `json:"origin,omitempty"`
	Began  *event.Began   `json:"began,omitempty"`
	Added  *event.Added   `json:"added,omitempty"`
	Change *event.Change  `json:"status,omitempty"`
	Output *span          `json:"output,omitempty"`
	Call   *event.Call    `json:"call,omitempty"`
	Note   *event.Note    `json:"note,omitempty"`
	End    *event.Summary `json:"end,omitempty"`
}

// span stands for the next Size bytes of a job's log file.
type span struct {
	Time    time.Time    `json:"time"`
	Job     string       `json:"job"`
	Attempt int          `json:"attempt"`
	Stream  event.Stream `json:"stream"`
	File    string       `json:"file"`
	Size    int          `json:"size"`
}

// Journal is the observer that writes a run's events to its folder. It must be closed.
type Journal struct {
	appender[entry]
	logs *LogFiles
}

func (r Run) journalPath() string { return filepath.Join(r.Dir, journalFile) }

func (r Run) newJournal(origin Origin) (*Journal, error) {
	j := &Journal{logs: NewLogFiles(filepath.Join(r.Dir, logsDir), 0o600)}
	if err := j.create(r, journalFile); err != nil {
		return nil, err
	}
	lock(j.file)
	origin.Format = Format
	if origin.StartsBatch {
		origin.Batch = r.ID()
	}
	if err := j.append(entry{Origin: &origin}); err != nil {
		_ = j.Close()
		return nil, err
	}
	return j, nil
}

// LogPath returns the file with what a job printed. It exists only if the job printed something.
func (j *Journal) LogPath(job string) string { return j.logs.Path(job) }

// Observe implements event.Observer.
func (j *Journal) Observe(ev event.Event) error {
	var line entry
	var err error
	switch ev := ev.(type) {
	case event.Began:
		j.logs.Reserve(ev.Jobs)
		line.Began = &ev
	case event.Added:
		line.Added = &ev
	case event.Change:
		err = j.logs.Release(ev.Job)
		line.Change = &ev
	case event.Output:
		// The text goes first, so that the journal never points past the end of a log.
		err = j.logs.Append(ev.Job, ev.Lines)
		line.Output = &span{ev.Time, ev.Job, ev.Attempt, ev.Stream, j.logs.Name(ev.Job), len(ev.Lines)}
	case event.Call:
		if ev.Args == nil {
			ev.Args = []string{}
		}
		line.Call = &ev
	case event.Note:
		line.Note = &ev
	case event.Summary:
		// The jobs' results follow from the lines before.
		ev.Jobs = nil
		line.End = &ev
	}
	return cmp.Or(j.check(err), j.append(line))
}
