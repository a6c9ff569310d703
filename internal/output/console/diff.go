package console

import "flowrun/internal/diff"

// Diff lists changes.
func (s Style) Diff(changes []diff.Change) string { return "" }
