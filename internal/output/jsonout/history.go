package jsonout

import (
	"io"
	"time"

	"flowrun/internal/record"
	"flowrun/runner/event"
)

// History writes past runs.
func History(out io.Writer, runs []record.Info) error {
	type run struct {
		Run     string            `json:"run"`
		Flow    string            `json:"flow"`
		Label   string            `json:"label,omitempty"`
		Status  event.Status      `json:"status"`
		Reason  string            `json:"reason"`
		Start   time.Time         `json:"start,omitzero"`
		End     time.Time         `json:"end,omitzero"`
		Project string            `json:"project"`
		Folder  string            `json:"folder"`
		RetryOf string            `json:"retryOf,omitempty"`
		Params  map[string]string `json:"params,omitempty"`
		Batch   string            `json:"batch,omitempty"`
		Server  string            `json:"server,omitempty"`
		Remote  string            `json:"remote,omitempty"`
	}
	rows := make([]run, len(runs))
	for i, r := range runs {
		rows[i] = run{
			r.ID(), r.Flow, r.Label, r.Status, r.Reason, r.Time, r.End, r.Project, r.Dir, r.RetryOf, r.Params, r.Batch,
			r.Server, r.RemoteID(),
		}
	}
	return write(out, struct {
		Runs []run `json:"runs"`
	}{rows})
}

// Cleaned writes what clean removed, or would.
func Cleaned(out io.Writer, c record.CleanupPlan, freed int64) error {
	return write(out, struct {
		Removed   []string `json:"removed"`
		Freed     int64    `json:"freed"`
		Kept      int      `json:"kept"`
		WithFiles []string `json:"withFiles,omitempty"`
	}{record.IDs(c.Old), freed, c.Kept, record.IDs(c.WithOutput)})
}
