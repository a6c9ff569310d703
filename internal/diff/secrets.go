package diff

import (
	"maps"
	"path"
	"slices"
	"strings"

	"flowrun/flow/azkaban"
	"flowrun/flow/oozie"
	"flowrun/flow/shell"
	"flowrun/internal/secret"
)

// mask hides the secrets of both sides in every change. It first learns from all, as one may quote another's.
func (c *comparison) mask() {
	maskers := slices.Compact([]*secret.Masker{c.old.secrets, c.new.secrets})
	// Many jobs have the same change.
	masked := map[[2]string]string{}
	for _, change := range c.changes {
		for _, value := range []*string{change.Before, change.After} {
			if value != nil {
				masked[[2]string{lastWord(change.What), *value}] = *value
			}
		}
	}
	for _, m := range maskers {
		for property := range masked {
			m.Learn(property[0], property[1])
		}
	}
	for property, value := range masked {
		for _, m := range maskers {
			value = string(m.Lines([]byte(m.Value(property[0], value))))
		}
		masked[property] = value
	}
	diffs := map[string]string{"": ""}
	for i := range c.changes {
		change := &c.changes[i]
		for _, value := range []**string{&change.Before, &change.After} {
			if *value != nil {
				*value = new(masked[[2]string{lastWord(change.What), **value}])
			}
		}
		if _, known := diffs[change.Diff]; !known {
			diffs[change.Diff] = maskDiff(change.Diff, maskers)
		}
		change.Diff = diffs[change.Diff]
	}
}

// lastWord is the key, if a change is that of a property.
func lastWord(what string) string { return what[strings.LastIndexByte(what, ' ')+1:] }

// maskDiff keeps the sign of each line apart, as it would read as a part of a word.
func maskDiff(diff string, maskers []*secret.Masker) string {
	var out strings.Builder
	for line := range strings.Lines(diff) {
		text := line[1:]
		for _, m := range maskers {
			text, _ = m.Line(text, 1)
		}
		out.WriteString(line[:1] + text)
	}
	return out.String()
}

// learn takes the secrets of a file, which no job may have led to.
func (v *version) learn(name string, content content) {
	var parsed *shell.Parsed
	if content.isShell {
		parsed = new(shell.Parse(content.text))
	}
	v.secrets.LearnReferences([]secret.Variables{v.secrets.LearnScript(name, content.text, parsed)}, nil)
	if oozie.HoldsXML(name) || slices.Contains(azkaban.Suffixes(), path.Ext(name)) {
		v.secrets.LearnProject(maps.All(map[string]string{name: content.text}), nil)
	}
}
