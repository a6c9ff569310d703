package load

import (
	"strings"

	"flowrun/flow/azkaban"
	"flowrun/flow/diag"
	"flowrun/flow/props"
	"flowrun/internal/lazyregexp"
	"flowrun/internal/phrase"
)

var plainKey = lazyregexp.New(`^[\pL_][\pL\d_.\-\[\]]*$`)

// checkLineEnd finds a value that was meant to go on over the next line.
func (j *jobLoader) checkLineEnd(entries []props.Entry, i int) {
	entry := &entries[i]
	if !strings.HasSuffix(strings.TrimRight(entry.Value, "\t"), " ") && !takesLongValue(entry.Key) {
		return
	}
	last := diag.Pos{File: entry.KeyPos.File, Line: entry.KeyPos.Line, Column: 1}
	line := j.tree.Line(last)
	for azkaban.EndsInBackslash(line) {
		last.Line++
		line = j.tree.Line(last)
	}
	trimmed := strings.TrimRight(line, " \t")
	if i+1 == len(entries) || entries[i+1].KeyPos.Line != last.Line+1 {
		return
	}
	next := &entries[i+1]
	indented := next.KeyPos.Column > entry.KeyPos.Column
	continuesValue := takesLongValue(entry.Key) && !j.isSetting(next)
	switch {
	case trimmed != line && azkaban.EndsInBackslash(trimmed) && (indented || continuesValue):
		j.Warn(diag.RuleTrailingBlank, diag.Advance(last, trimmed),
			"whitespace follows the backslash, so the value ends here and the next line becomes a key").
			WithHelp("delete the trailing whitespace; %s", azkaban.PackHelp)
	case continuesValue:
		j.Warn(diag.RuleBrokenLine, next.KeyPos,
			"this line is not part of %s but a key of its own, %q", entry.Key, phrase.Shorten(next.Key, 40)).
			WithHelp(`end the line before it with a backslash`)
	}
}

func takesLongValue(key string) bool {
	switch key {
	case "dependencies", "main.args", "jvm.args", "classpath", "params":
		return true
	}
	return strings.HasPrefix(key, azkaban.KeyCommand)
}

// isSetting reports whether a line was written as one, and does not merely parse as one.
func (j *jobLoader) isSetting(entry *props.Entry) bool {
	if _, pasted := diag.FindLookalike(entry.Key); pasted {
		return true
	}
	afterKey, writtenAsIs := strings.CutPrefix(strings.TrimLeft(j.tree.Line(entry.KeyPos), " \t\f"), entry.Key)
	if !writtenAsIs {
		return true
	}
	switch entry.Key {
	case "type", "command", "dependencies", "condition", "retries", "classpath", "Xms", "Xmx":
		return true
	}
	afterKey = strings.TrimLeft(afterKey, " \t")
	hasColon := strings.HasPrefix(afterKey, ":") && !strings.HasPrefix(afterKey, "://")
	dottedWithValue := strings.Contains(entry.Key, ".") && entry.Value != ""
	return plainKey().MatchString(entry.Key) && (dottedWithValue || hasColon || strings.HasPrefix(afterKey, "="))
}
