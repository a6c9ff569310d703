package jsonout

import (
	"io"

	"flowrun/internal/diff"
)

// Diff writes each change of each job.
func Diff(out io.Writer, changes []diff.Change) error {
	return write(out, struct {
		Changes []diff.Change `json:"changes"`
	}{list(changes)})
}
