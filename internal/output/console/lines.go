package console

import (
	"bytes"
	"fmt"
	"time"

	"flowrun/runner/event"
)

// A job's own lines follow the bar. Any other mark introduces flowrun's words about the job.
const (
	markOutput  = "│"
	markStart   = "▸"
	markGood    = "✓"
	markBad     = "✗"
	markRetry   = "↻"
	markNotRun  = "-"
	markWarning = "!"
	markInfo    = "·"
	markStub    = "~"
)

// notice is a line of flowrun's own, with its help on a second line.
type notice struct {
	mark, text, help string
	paint            func(string) string
}

// describe returns false for a change that is not worth a line.
func (s Style) describe(change event.Change, job event.JobResult) (notice, bool) {
	took := ""
	if !job.Start.IsZero() {
		took = " after " + duration(job.Duration())
	}
	reason := ""
	if change.Reason != "" {
		reason = ": " + change.Reason
	}
	if change.Stubbed {
		took = ""
	}
	switch change.Status {
	case event.Running:
		if change.Attempt > 1 {
			return notice{markStart, fmt.Sprintf("started, attempt %d", change.Attempt), "", s.faint}, true
		}
		return notice{markStart, "started", "", s.faint}, true
	case event.Queued:
		return notice{markRetry, change.Reason, "", s.yellow}, change.Attempt > 1
	case event.Succeeded:
		if job.Attempts == 0 && change.Reason != "" {
			return notice{markGood, change.Reason, "", s.faint}, true
		}
		if change.Stubbed {
			return notice{markStub, "succeeded as a stub" + reason, "", s.cyan}, true
		}
		text := "succeeded in " + duration(job.Duration()) + reason
		if warns(job) {
			return notice{markWarning, text, change.Help, s.yellow}, true
		}
		return notice{markGood, text, "", s.green}, true
	case event.FailedSucceeded:
		return notice{markWarning, "failed" + took + ", which counts as success" + reason, change.Help, s.yellow}, true
	case event.Failed:
		return notice{markBad, "failed" + took + reason, change.Help, s.red}, true
	case event.Killed:
		return notice{markBad, "killed" + took + reason, "", s.yellow}, true
	case event.Skipped:
		return notice{markNotRun, "skipped" + reason, "", s.faint}, true
	case event.Cancelled:
		if job.Attempts > 0 {
			return notice{markBad, "cancelled" + reason, change.Help, s.yellow}, true
		}
		return notice{markNotRun, "not run" + reason, "", s.faint}, true
	default:
		return notice{}, false
	}
}

// warns reports whether a job succeeded although something in it went wrong.
func warns(job event.JobResult) bool { return job.Status == event.Succeeded && job.Help != "" }

func (s Style) describeNote(note event.Note) notice {
	if note.Level == event.Warning {
		return notice{markWarning, note.Text, note.Help, s.yellow}
	}
	if note.Level == event.Stubbing {
		return notice{markStub, note.Text, note.Help, s.cyan}
	}
	return notice{markInfo, note.Text, note.Help, s.faint}
}

func appendNotice(out []byte, prefix string, r notice) []byte {
	out = append(out, prefix+r.paint(r.mark+" "+EscapeControls(r.text))+"\n"...)
	if r.help != "" {
		out = append(out, prefix+"  "+EscapeControls(r.help)+"\n"...)
	}
	return out
}

// appendOutput puts prefix before each line, and calls flush whenever out has grown large.
func appendOutput(out []byte, prefix string, lines []byte, flush func([]byte) []byte) []byte {
	const large = 512 << 10
	for len(lines) > 0 {
		end := bytes.IndexByte(lines, '\n') + 1
		out = append(append(out, prefix...), lines[:end]...)
		lines = lines[end:]
		if len(out) > large {
			out = flush(out)
		}
	}
	return out
}

func clock(at time.Time) string { return at.Format(time.TimeOnly) }
