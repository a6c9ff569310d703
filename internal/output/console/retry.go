package console

import (
	"fmt"
	"strings"

	"flowrun/internal/phrase"
	"flowrun/internal/plan"
)

// RetryPreviews writes what a retry would run, and why.
func (s Style) RetryPreviews(previews []plan.RetryPreview) string {
	texts := make([]string, len(previews))
	for i, preview := range previews {
		var out strings.Builder
		origin := "it never started"
		if preview.RetryOf != "" {
			origin = "retry of run " + preview.RetryOf
		}
		fmt.Fprintf(&out, "%s: %s\n\n", s.title(preview.Flow, preview.Label), origin)
		out.WriteString(s.jobsLeftAlone(preview.Jobs))
		for position, job := range preview.Jobs {
			id, reason := EscapeControls(job.ID), EscapeControls(job.Reason)
			if !job.Runs {
				continue
			}
			fmt.Fprintf(&out, "  %s  would run: %s\n", s.job(id, position), reason)
			for _, line := range s.stepLines(job.Step, nil, false) {
				fmt.Fprintf(&out, "    %s\n", line)
			}
		}
		texts[i] = out.String()
	}
	return strings.Join(texts, "\n")
}

// jobsLeftAlone writes one line for all the jobs that would not run for the same reason.
func (s Style) jobsLeftAlone(jobs []plan.JobPreview) string {
	var reasons []string
	ids := map[string][]string{}
	for _, job := range jobs {
		if job.Runs {
			continue
		}
		if ids[job.Reason] == nil {
			reasons = append(reasons, job.Reason)
		}
		ids[job.Reason] = append(ids[job.Reason], job.ID)
	}
	var out strings.Builder
	for _, reason := range reasons {
		fmt.Fprintf(&out, "  %s\n", s.faint(EscapeControls(phrase.List(ids[reason], 5)+"  "+reason)))
	}
	return out.String()
}
