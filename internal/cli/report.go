package cli

import (
	"io"

	"flowrun/internal/report"
)

// page returns the page of --report, which the runs of one command share.
func (c call) page(r *results) *report.Page {
	r.mutex.Lock()
	defer r.mutex.Unlock()
	if r.page == nil {
		r.page = report.New(c.secrets.Text)
	}
	return r.page
}

// writeReport writes a page even if no run began, so that an earlier one is not taken for this command's.
func (c call) writeReport(r *results) error {
	return c.writeFile("report", func(out io.Writer) error { return c.page(r).Write(out) })
}
