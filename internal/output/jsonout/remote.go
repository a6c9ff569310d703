package jsonout

import (
	"io"
	"time"

	"flowrun/internal/remote"
	"flowrun/runner/event"
)

// RemoteHistory writes runs on a server.
func RemoteHistory(out io.Writer, runs []remote.Run) error {
	type run struct {
		Remote  string       `json:"remote"`
		Flow    string       `json:"flow"`
		Label   string       `json:"label,omitempty"`
		Status  event.Status `json:"status"`
		Start   time.Time    `json:"start,omitzero"`
		End     time.Time    `json:"end,omitzero"`
		Project string       `json:"project"`
		User    string       `json:"user"`
	}
	rows := make([]run, len(runs))
	for i, r := range runs {
		rows[i] = run{r.ID, r.Flow, r.Label, r.Status, r.Start, r.End, r.Project, r.User}
	}
	return write(out, struct {
		Runs []run `json:"runs"`
	}{rows})
}

// Deployment writes what deploy has found and done.
func Deployment(out io.Writer, d remote.Deployment) error {
	d.Changes = list(d.Changes)
	d.Losses = list(d.Losses)
	d.Done = list(d.Done)
	return write(out, d)
}
