package console

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"flowrun/internal/localfs"
	"flowrun/internal/output/calls"
	"flowrun/runner/event"
)

// These take the place of the server's status on the screen, when a flow that ended well exits with code 1.
const (
	Incomplete   event.Status = "INCOMPLETE"
	FailedStrict event.Status = "FAILED --strict"
)

func (r *Run) summary(s event.Summary) string {
	var out strings.Builder
	if s.Status != event.Waiting && len(s.Jobs) > 0 && !r.Quiet && (!r.Repeats || !s.OK || r.Verbose) {
		out.WriteString("\n" + r.resultTable(s))
	}
	warned := slices.DeleteFunc(slices.Clone(s.Jobs), func(job event.JobResult) bool { return !warns(job) })
	if len(warned) > 0 {
		out.WriteString("\n" + r.Style.warnings(warned))
	}
	cause, _ := s.Job(s.Cause)
	if failure := r.rootFailure(cause); failure != "" {
		out.WriteString("\n" + failure)
	}
	if r.Quiet {
		return strings.TrimPrefix(out.String(), "\n") + r.verdict(s)
	}
	if out.Len() > 0 {
		out.WriteByte('\n')
	}
	if filepath.Base(s.Files) == localfs.TrashDir {
		fmt.Fprintf(&out, "what the jobs deleted is in %s\n", EscapeControls(s.Files))
	} else if s.Files != "" {
		fmt.Fprintf(&out, "what the jobs wrote is in %s\n", EscapeControls(s.Files))
	}
	return out.String() + r.verdict(s)
}

func (r *Run) verdict(s event.Summary) string {
	if r.Quiet && r.InBatch && s.OK {
		return ""
	}
	var out strings.Builder
	paint := r.Style.red
	if s.OK {
		paint = func(text string) string { return r.Style.status(text, s.Status) }
	}
	title := r.Style.title(s.Flow, s.Label)
	fmt.Fprintf(&out, "%s %s in %s", title, paint(string(s.Status)), duration(s.End.Sub(s.Start)))
	if stubbed := calls.Stubbed(s); stubbed != "" {
		out.WriteString(r.Style.cyan(", with " + stubbed + " stubbed"))
	}
	if s.Reason != "" {
		out.WriteString(": " + EscapeControls(s.Reason))
	}
	return out.String() + "\n"
}

func (s Style) title(name, label string) string {
	return s.bold("flow " + EscapeControls(labelled(name, label)))
}

func labelled(flow, label string) string {
	if label == "" {
		return flow
	}
	return flow + " for " + label
}

// warnings gives help once for neighbours that share it, as the scripts of a project tend to have the same fault.
func (s Style) warnings(jobs []event.JobResult) string {
	var out strings.Builder
	for i, job := range jobs {
		fmt.Fprintf(&out, "%s %s\n", s.yellow("warning:"), EscapeControls(job.ID+": "+job.Reason))
		if i+1 == len(jobs) || jobs[i+1].Help != job.Help {
			fmt.Fprintf(&out, "  %s %s\n", s.green("help:"), EscapeControls(job.Help))
		}
	}
	return out.String()
}

func (r *Run) rootFailure(job event.JobResult) string {
	if job.Reason == "" {
		return ""
	}
	lines := r.excerpts.Of(job.ID)
	// A quiet run has just shown the job's lines, and how it failed.
	if r.Quiet && job.Attempts > 0 && r.excerpts.isShort(job.ID) {
		return ""
	}
	var out strings.Builder
	verb := " failed"
	if job.Status != event.Failed {
		verb = " was " + strings.ToLower(string(job.Status))
	}
	fmt.Fprintf(&out, "%s: %s\n", r.Style.red(EscapeControls(quoteIfCommand(job.ID))+verb), EscapeControls(job.Reason))
	for _, line := range lines {
		fmt.Fprintf(&out, "  %s %s\n", r.Style.faint(markOutput), line)
	}
	if job.Help != "" {
		fmt.Fprintf(&out, "  %s %s\n", r.Style.green("help:"), EscapeControls(job.Help))
	}
	if len(lines) > 0 && r.LogPath != nil {
		fmt.Fprintf(&out, "  log: %s\n", EscapeControls(r.LogPath(job.ID)))
	}
	return out.String()
}
