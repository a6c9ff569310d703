// Package markdown writes results for a review. A user's text stands only in code, where it has no meaning.
package markdown

import (
	"strings"

	"flowrun/internal/diff"
	"flowrun/internal/output/console"
	"flowrun/internal/phrase"
)

// Diff lists changes, each once however many jobs it concerns.
func Diff(changes []diff.Change) string {
	entries := diff.Entries(changes)
	if len(entries) == 0 {
		return "No changes.\n"
	}
	var out strings.Builder
	out.WriteString("### " + phrase.Count(len(entries), "change") + "\n")
	for _, entry := range entries {
		out.WriteString("\n" + code(entry.What) + " **" + entry.Verb() + "**")
		if where := entry.Where(); where != "" {
			out.WriteString(" in " + code(where))
		}
		var block strings.Builder
		for _, line := range entry.Lines() {
			block.WriteString(console.EscapeCode(line) + "\n")
		}
		fence := backticks(block.String(), 3)
		out.WriteString("\n\n" + fence + "diff\n" + block.String() + fence + "\n")
	}
	return out.String()
}

func code(text string) string {
	text = console.EscapeCode(text)
	fence := backticks(text, 1)
	if len(fence) > 1 {
		text = " " + text + " "
	}
	return fence + text + fence
}

// backticks returns more of them than text has in a row.
func backticks(text string, least int) string {
	for run := range strings.FieldsFuncSeq(text, func(char rune) bool { return char != '`' }) {
		least = max(least, len(run)+1)
	}
	return strings.Repeat("`", least)
}
