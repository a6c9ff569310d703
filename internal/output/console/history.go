package console

import (
	"fmt"
	"strings"
	"time"

	"flowrun/internal/localfs"
	"flowrun/internal/phrase"
	"flowrun/internal/record"
)

// History writes a line for each run. In a terminal that is too narrow for that, the remarks get a second line.
func (s Style) History(runs []record.Info, columns func() int) string {
	rows := [][]cell{s.header([]cell{
		{text: "RUN"}, {text: "STARTED"}, {text: "FLOW"},
		{text: "STATUS"},
		{text: "TIME", right: true}, {text: "PROJECT"},
	})}
	for _, run := range runs {
		started, took := timeAndDuration(run.Time, run.End)
		var remarks []string
		if len(run.Params) > 0 {
			remarks = append(remarks, parameters(run.Params))
		}
		if id := run.RemoteID(); id != "" {
			remarks = append(remarks, "on the server as "+id)
		}
		if run.RetryOf != "" {
			remarks = append(remarks, "retry of "+run.RetryOf)
		}
		if run.Reason != "" && run.Status != record.Interrupted {
			remarks = append(remarks, phrase.Shorten(run.Reason, 100))
		}
		rows = append(rows, []cell{
			{text: run.ID()}, {text: started}, {text: labelled(run.Flow, run.Label)},
			s.statusCell(run.Status),
			{text: took, right: true}, {text: localfs.Shorten(run.Project)},
			{text: strings.Join(remarks, "; "), paint: s.faint},
		})
	}
	return s.foldedTable(rows, 6, columns)
}

// foldedTable is table for rows with a header. If the terminal is too narrow, each row keeps only its first cells,
// and the others go on a second line.
func (s Style) foldedTable(rows [][]cell, first int, columns func() int) string {
	if wide := table(rows); Fit(wide, columns, false) == wide {
		return wide
	}
	var narrow [][]cell
	for _, row := range rows {
		narrow = append(narrow, row[:first])
	}
	lines := strings.SplitAfter(table(narrow), "\n")
	for i, row := range rows[1:] {
		var rest []string
		for _, c := range row[first:] {
			rest = append(rest, c.text)
		}
		if text := strings.TrimSpace(strings.Join(rest, "  ")); text != "" {
			lines[i+1] += "     " + s.faint(EscapeControls(text)) + "\n"
		}
	}
	return Fit(strings.Join(lines, ""), columns, false)
}

// timeAndDuration leaves empty what a run does not have yet.
func timeAndDuration(start, end time.Time) (started, took string) {
	if !start.IsZero() {
		started = start.Local().Format(time.DateTime)
	}
	return started, elapsed(start, end)
}

// Cleaned says what clean removed, or would.
func Cleaned(c record.CleanupPlan, freed int64, dry bool) string {
	var out strings.Builder
	for _, run := range c.Active {
		fmt.Fprintf(&out, "run %s stays, as it is in progress\n", run.ID())
	}
	for _, run := range c.Shared {
		fmt.Fprintf(&out, "run %s stays, as a later run uses its stand-in cluster\n", run.ID())
	}
	removed, free := "removed", "freed"
	if dry {
		removed, free = "would remove", "free"
	}
	if len(c.WithOutput) > 0 {
		fmt.Fprintf(&out, "%s files that jobs wrote or deleted in %s (%s)\n",
			removed, phrase.Count(len(c.WithOutput), "run"), phrase.List(record.IDs(c.WithOutput), 10))
	}
	which := ""
	if len(c.Old) > 0 {
		which = " (" + phrase.List(record.IDs(c.Old), 10) + ")"
	}
	fmt.Fprintf(&out, "%s %s%s and %s %s, leaving %s\n",
		removed, phrase.Count(len(c.Old), "run"), which, free, phrase.Size(freed), phrase.Count(c.Kept, "run"))
	return out.String()
}
