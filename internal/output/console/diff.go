package console

import (
	"strings"

	"github.com/fatih/color"

	"flowrun/internal/diff"
	"flowrun/internal/phrase"
)

// Diff lists changes, each once however many jobs it concerns.
func (s Style) Diff(changes []diff.Change) string {
	entries := diff.Entries(changes)
	if len(entries) == 0 {
		return "no changes\n"
	}
	var out strings.Builder
	for _, entry := range entries {
		out.WriteString(s.bold(EscapeControls(entry.What)) + " " + entry.Verb())
		if where := entry.Where(); where != "" {
			out.WriteString(" in " + EscapeControls(where))
		}
		out.WriteString("\n")
		for _, line := range entry.Lines() {
			out.WriteString("  " + s.diffLine(EscapeCode(line)) + "\n")
		}
		out.WriteString("\n")
	}
	return out.String() + phrase.Count(len(entries), "change") + "\n"
}

func (s Style) diffLine(line string) string {
	switch line[0] {
	case '-':
		return s.paint(line, color.FgRed)
	case '+':
		return s.green(line)
	case '@':
		return s.faint(line)
	}
	return line
}

// EscapeCode is EscapeControls for a line of a file, which keeps its tabs and may be in any encoding.
func EscapeCode(line string) string {
	pieces := strings.Split(strings.ToValidUTF8(line, "\uFFFD"), "\t")
	for i, piece := range pieces {
		pieces[i] = EscapeControls(piece)
	}
	return strings.Join(pieces, "\t")
}
