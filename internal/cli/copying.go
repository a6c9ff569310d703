package cli

import (
	"time"

	"flowrun/internal/phrase"
	"flowrun/internal/workspace"
)

// copyProgress returns a function that reports a long copy on stderr: a line each second, then ever more rarely.
func (c *invocation) copyProgress() func(workspace.Progress) {
	var start time.Time
	var next time.Duration
	return func(p workspace.Progress) {
		if p.Files == 0 && p.Bytes == 0 {
			start = time.Now()
			next = time.Second
		}
		if time.Since(start) < next {
			return
		}
		help := ""
		if next == time.Second {
			help = "; exclude: in flowrun.yaml leaves out what no job needs"
		}
		next += max(next/2, time.Second)
		c.complain("copying the project: %d of %s, %s of %s%s",
			p.Files, phrase.Count(p.TotalFiles, "file"), phrase.Size(p.Bytes), phrase.Size(p.TotalBytes), help)
	}
}
