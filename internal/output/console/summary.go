package console

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"flowrun/internal/output/calls"
	"flowrun/internal/phrase"
	"flowrun/runner/event"
)

func (r *Run) summary(s event.Summary) string {
	var out strings.Builder
	if s.Status != event.Waiting && len(s.Jobs) > 0 {
		out.WriteString("\n" + r.resultTable(s.Jobs))
	}
	warned := slices.DeleteFunc(slices.Clone(s.Jobs), func(job event.JobResult) bool { return !warns(job) })
	if len(warned) > 0 {
		out.WriteString("\n" + r.Style.warnings(warned))
	}
	if cause, ok := s.Job(s.Cause); ok {
		out.WriteString("\n" + r.rootFailure(cause))
	}
	out.WriteByte('\n')
	if s.Files != "" {
		fmt.Fprintf(&out, "what the jobs wrote is in %s\n", EscapeControls(s.Files))
	}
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

func (r *Run) resultTable(jobs []event.JobResult) string {
	rows := [][]cell{r.Style.header([]cell{{text: "JOB"}, {text: "STATUS"}, {text: "TIME", right: true}})}
	for _, job := range jobs {
		took := ""
		if !job.End.IsZero() {
			took = duration(job.Duration())
		}
		var remarks []string
		if job.Stubbed {
			remarks = append(remarks, "stubbed")
		}
		if job.StubbedCalls > 0 {
			remarks = append(remarks, phrase.Count(job.StubbedCalls, "call")+" stubbed")
		}
		if job.Attempts > 1 {
			remarks = append(remarks, phrase.Count(job.Attempts, "attempt"))
		}
		if job.Reason != "" {
			remarks = append(remarks, phrase.Shorten(job.Reason, 140))
		} else if job.Status == event.Ready {
			remarks = append(remarks, "not reached")
		}
		rows = append(rows, []cell{
			{text: quoteIfCommand(job.ID), paint: r.Style.jobPainter(r.job(job.ID).position)},
			r.Style.statusCell(job.Status),
			{text: took, right: true},
			{text: strings.Join(remarks, "; "), paint: r.Style.faint},
		})
	}
	return table(rows)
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
	var out strings.Builder
	verb := " failed"
	if job.Status != event.Failed {
		verb = " was " + strings.ToLower(string(job.Status))
	}
	fmt.Fprintf(&out, "%s: %s\n", r.Style.red(EscapeControls(quoteIfCommand(job.ID))+verb), EscapeControls(job.Reason))
	lines := r.job(job.ID).tail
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

// Runs writes a line for each of several runs.
func (s Style) Runs(summaries []event.Summary) string {
	rows := [][]cell{s.header([]cell{{text: "FLOW"}, {text: "RUN"}, {text: "STATUS"}, {text: "TIME", right: true}})}
	if summaries[0].Label != "" {
		rows[0][0].text = "FOR"
	}
	for _, run := range summaries {
		took := ""
		if !run.End.IsZero() {
			took = duration(run.End.Sub(run.Start))
		}
		var remarks []string
		if stubbed := calls.Stubbed(run); stubbed != "" {
			remarks = append(remarks, stubbed+" stubbed")
		}
		if i := slices.IndexFunc(run.Jobs, warns); i >= 0 {
			remarks = append(remarks, run.Jobs[i].ID+": "+run.Jobs[i].Reason)
		}
		if run.Reason != "" {
			remarks = append(remarks, run.Reason)
		}
		rows = append(rows, []cell{
			{text: quoteIfCommand(cmp.Or(run.Label, run.Flow))}, {text: run.Run},
			s.statusCell(run.Status),
			{text: took, right: true},
			{text: phrase.Shorten(strings.Join(remarks, "; "), 240), paint: s.faint},
		})
	}
	return table(rows)
}
