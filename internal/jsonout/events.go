package jsonout

import (
	"bufio"
	"bytes"
	"io"
	"time"

	"flowrun/runner"
)

// Events is the observer that writes a run as one JSON object a line.
type Events struct {
	out *bufio.Writer
}

// NewEvents writes each event to out as it happens.
func NewEvents(out io.Writer) *Events { return &Events{bufio.NewWriterSize(out, 64<<10)} }

type kind struct {
	Event string `json:"event"`
}

type line struct {
	kind
	Time    time.Time     `json:"time"`
	Job     string        `json:"job"`
	Attempt int           `json:"attempt"`
	Stream  runner.Stream `json:"stream"`
	Text    string        `json:"text"`
}

// Observe implements runner.Observer. The writer keeps its first error, so Flush reports any.
func (e *Events) Observe(event runner.Event) error {
	switch event := event.(type) {
	case runner.Began:
		_ = write(e.out, struct {
			kind
			runner.Began
		}{kind{"start"}, event})
	case runner.Change:
		_ = write(e.out, struct {
			kind
			runner.Change
		}{kind{"status"}, event})
	case runner.Note:
		_ = write(e.out, struct {
			kind
			runner.Note
		}{kind{"note"}, event})
	case runner.Output:
		for text := range bytes.Lines(event.Lines) {
			_ = write(e.out, line{kind{"line"}, event.Time, event.Job, event.Attempt, event.Stream, string(text[:len(text)-1])})
		}
	case runner.Summary:
		_ = End(e.out, event)
	}
	return e.out.Flush()
}

// End writes the last event of a run.
func End(out io.Writer, summary runner.Summary) error {
	return write(out, struct {
		kind
		runner.Summary
	}{kind{"end"}, summary})
}
