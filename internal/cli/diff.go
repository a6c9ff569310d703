package cli

import "flowrun/internal/diff"

func (c *invocation) printChanges(changes []diff.Change) error {
	return c.print(c.style(c.Stdout).Diff(changes))
}
