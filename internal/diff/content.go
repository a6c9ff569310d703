package diff

import (
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"

	textdiff "github.com/rogpeppe/go-internal/diff"

	"flowrun/flow"
	"flowrun/flow/azkaban"
	"flowrun/flow/oozie"
	"flowrun/flow/oozie/xmltree"
	"flowrun/flow/props"
	"flowrun/flow/shell"
	"flowrun/internal/pack"
	"flowrun/internal/phrase"
	"flowrun/internal/secret"
)

// content is what a file holds. The zero value is that of a missing one.
type content struct {
	digest string
	size   int64
	// text is "" unless isText, which a large or binary file is not.
	text            string
	isText, isShell bool
}

func read(name string, f file, isShell bool) (content, error) {
	if f.open == nil {
		return content{}, nil
	}
	in, err := f.open()
	if err != nil {
		return content{}, err
	}
	defer in.Close()
	hash := sha256.New()
	head, err := io.ReadAll(io.LimitReader(io.TeeReader(in, hash), flow.MaxScriptSize))
	var rest int64
	if err == nil && len(head) == flow.MaxScriptSize {
		rest, err = io.Copy(hash, in)
	}
	c := content{digest: hex.EncodeToString(hash.Sum(nil)), size: int64(len(head)) + rest}
	if rest == 0 && !slices.Contains(head, 0) {
		c.isText = true
		c.text = string(head)
		c.isShell = isShell || shell.IsScript(name, c.text, "")
	}
	return c, err
}

// describe gives neither size nor digest of a text, as they would help to guess a secret in it.
func (c content) describe() *string {
	switch {
	case c.digest == "":
		return nil
	case c.isText:
		return new(phrase.Count(strings.Count(strings.TrimSuffix(c.text, "\n"), "\n")+min(len(c.text), 1), "line"))
	}
	return new(fmt.Sprintf("%s, sha256 %.12s", phrase.Size(c.size), c.digest))
}

// meaning returns the settings that a text holds, or else the text without what a parser knows to be comments.
func (c content) meaning(name string) (flow.Facts, string) {
	switch {
	case c.isShell:
		return nil, shell.Code(c.text)
	case azkaban.HoldsProperties(name):
		parsed := props.Parse(name, c.text)
		return entryFacts(parsed.Entries), ""
	case oozie.HoldsXML(name):
		if document, err := xmltree.Parse(name, c.text); err == nil {
			return oozie.XMLFacts(document.Root), document.Root.Space + document.Root.Canonical()
		}
	}
	return nil, c.text
}

// contentChanges compares two files whose bytes differ.
func contentChanges(name string, before, after content) []Change {
	whole := Change{What: "file " + name, Before: before.describe(), After: after.describe()}
	if !before.isText || !after.isText {
		return []Change{whole}
	}
	oldFacts, oldCode := before.meaning(name)
	newFacts, newCode := after.meaning(name)
	hasFacts := oldFacts != nil && newFacts != nil
	switch {
	case hasFacts && maps.Equal(oldFacts, newFacts), oldFacts == nil && newFacts == nil && oldCode == newCode:
		return nil
	case pack.IsCredential(name, before.text) || pack.IsCredential(name, after.text):
		whole.Before, whole.After = new(secret.Mask), new(secret.Mask)
	case hasFacts:
		var settings comparison
		settings.compareFacts(place{}, name+": ", oldFacts, newFacts)
		return settings.changes
	default:
		whole.Diff = shortDiff(before.text, after.text)
	}
	return []Change{whole}
}

func shortDiff(before, after string) string {
	const headerLines, maxLines = 3, 40
	diff := string(textdiff.Diff("old", []byte(before), "new", []byte(after)))
	lines := slices.Collect(strings.Lines(diff))[headerLines:]
	if more := len(lines) - maxLines; more > 0 {
		lines = append(lines[:maxLines], "@@ and "+phrase.Count(more, "more line")+" @@\n")
	}
	return strings.Join(lines, "")
}
