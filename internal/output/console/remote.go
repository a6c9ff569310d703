package console

import (
	"cmp"
	"fmt"
	"strings"

	"flowrun/internal/diff"
	"flowrun/internal/phrase"
	"flowrun/internal/remote"
)

// RemoteHistory writes a line for each run on a server.
func (s Style) RemoteHistory(runs []remote.Run, columns func() int) string {
	rows := [][]cell{s.header([]cell{
		{text: "ID"}, {text: "STARTED"}, {text: "STATUS"}, {text: "TIME", right: true}, {text: "FLOW"}, {text: "USER"},
	})}
	for _, run := range runs {
		started, took := timeAndDuration(run.Start, run.End)
		rows = append(rows, []cell{
			{text: run.ID}, {text: started},
			s.statusCell(run.Status),
			{text: took, right: true}, {text: labelled(run.Flow, run.Label)}, {text: run.User},
		})
	}
	return s.foldedTable(rows, 4, columns)
}

// Deployment writes what deploying changes, and what it would destroy.
func (s Style) Deployment(d remote.Deployment) string {
	var out strings.Builder
	out.WriteString(s.Diff(d.Changes))
	for _, loss := range d.Losses {
		fmt.Fprintf(&out, "%s %s\n", s.red("loss:"), EscapeControls(loss))
	}
	return out.String()
}

// ChangesInBrief names the first few kinds of change, for one line.
func ChangesInBrief(changes []diff.Change) string {
	var names []string
	seen := map[string]bool{}
	for _, change := range changes {
		name := change.What
		if name == "job" || name == "flow" {
			name += " " + cmp.Or(change.Job, change.Flow)
		}
		if change.Cause == "" && !seen[name] {
			seen[name] = true
			names = append(names, name)
		}
	}
	return phrase.List(names, 3)
}
