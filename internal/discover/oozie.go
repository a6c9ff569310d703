package discover

import (
	"path/filepath"
	"slices"

	"flowrun/flow"
	"flowrun/flow/diag"
	"flowrun/flow/oozie"
	"flowrun/internal/localfs"
	"flowrun/internal/phrase"
	"flowrun/internal/source"
)

// oozieFiles returns the folder's own submission files, and whether it holds a workflow, coordinator or bundle.
func (s *search) oozieFiles(f folder) (submissions []string, hasDefinition bool) {
	for _, name := range slices.Concat(f.withSuffix(oozie.PropertiesSuffix), f.withSuffix(oozie.XMLSuffix)) {
		// A file that cannot be read holds nothing.
		head, _ := localfs.ReadHead(name, oozie.SniffSize)
		switch {
		case oozie.IsSubmission(filepath.ToSlash(name), head):
			submissions = append(submissions, name)
		case oozie.IsDefinition(filepath.ToSlash(name), head):
			hasDefinition = true
		case oozie.MayHoldMore(name, head):
			s.checkRest(f, name)
		}
	}
	return submissions, hasDefinition
}

// checkRest warns of a file that shows only after its start that it is Oozie's.
func (s *search) checkRest(f folder, name string) {
	text, _ := localfs.ReadHead(name, flow.MaxDefinitionSize)
	if !oozie.IsSubmission(name, text) && !oozie.IsDefinition(name, text) {
		return
	}
	var found diag.Findings
	found.Warn(diag.RuleNotChecked, diag.Pos{File: filepath.Base(name)},
		"this file may be ignored, as its first %s do not show that it is Oozie's", phrase.Size(oozie.SniffSize)).
		WithHelp("move its root element, or the application's path, nearer to the top")
	s.passOver(source.Location{Root: f.path}, f.settings, found.Sorted())
}

// oozieSpread says whether Oozie's files below a folder all have the same settings.
type oozieSpread struct {
	present bool
	// settingsDir is the lowest folder with settings that holds them all, or "".
	settingsDir string
	// divided means that some have settings that others lack.
	divided bool
}

func (s *oozieSpread) add(other oozieSpread) {
	switch {
	case !other.present:
	case !s.present:
		*s = other
	case other.divided || s.settingsDir != "" || other.settingsDir != "":
		s.divided = true
	}
}
