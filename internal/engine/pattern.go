package engine

import (
	"fmt"
	"slices"
	"strings"

	"flowrun/flow"
	"flowrun/internal/phrase"
	"flowrun/runner/stub"
)

// JobIndex finds nodes by their ids, or by patterns such as "load_*,report".
type JobIndex struct {
	ids []string
	has map[string]bool
}

// JobIndex covers the nodes of flows.
func (p *Project) JobIndex(flows ...*flow.Flow) JobIndex { return newJobIndex(p.AllIDs(flows)) }

func newJobIndex(ids []string) JobIndex {
	has := make(map[string]bool, len(ids))
	for _, id := range ids {
		has[id] = true
	}
	return JobIndex{ids, has}
}

// Has reports whether a node has exactly that id.
func (x JobIndex) Has(id string) bool { return x.has[id] }

// Split cuts lists at their commas, except where a job's own name has one.
func (x JobIndex) Split(lists ...string) []string {
	var patterns []string
	for _, list := range lists {
		if x.has[list] {
			patterns = append(patterns, list)
			continue
		}
		for pattern := range strings.SplitSeq(list, ",") {
			patterns = append(patterns, strings.TrimSpace(pattern))
		}
	}
	return patterns
}

// Match is JobIndex.Match for one question. Without patterns it builds no index.
func (p *Project) Match(flows []*flow.Flow, patterns []string) (map[string]bool, error) {
	if len(patterns) == 0 {
		return nil, nil
	}
	return p.JobIndex(flows...).Match(patterns...)
}

// MatchIDs is JobIndex.Match among ids that come from no project.
func MatchIDs(ids, patterns []string) (map[string]bool, error) {
	return newJobIndex(ids).Match(patterns...)
}

// Match returns the ids that patterns pick. A pattern that picks none is an error.
func (x JobIndex) Match(patterns ...string) (map[string]bool, error) {
	picked := map[string]bool{}
	var globs []stub.Pattern
	for _, text := range x.Split(patterns...) {
		// A name may itself hold a star.
		if x.has[text] {
			picked[text] = true
		} else {
			globs = append(globs, stub.NewPattern(text))
		}
	}
	if len(globs) == 0 {
		return picked, nil
	}
	index, found := stub.IndexPatterns(globs), make([]bool, len(globs))
	for _, id := range x.ids {
		for _, i := range index.Candidates(id) {
			if globs[i].Matches(id) {
				picked[id] = true
				found[i] = true
			}
		}
	}
	if i := slices.Index(found, false); i >= 0 {
		return nil, UnknownJob(globs[i].Text, x.ids)
	}
	return picked, nil
}

// UnknownJob is the error for a pattern that matches none of ids.
func UnknownJob(pattern string, ids []string) error {
	hint := phrase.DidYouMean(pattern, ids)
	if i := slices.IndexFunc(ids, func(id string) bool { return strings.HasSuffix(id, ":"+pattern) }); i >= 0 {
		hint = fmt.Sprintf("; did you mean %q?", ids[i])
	}
	if hint == "" {
		hint = "; the jobs are: " + phrase.List(ids, 20)
	}
	return fmt.Errorf("no job matches %q%s", pattern, hint)
}
