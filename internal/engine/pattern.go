package engine

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"flowrun/flow"
)

// Glob compiles a pattern in which * stands for any text, colons too, and ? for one character.
func Glob(pattern string) *regexp.Regexp {
	quoted := regexp.QuoteMeta(strings.ToValidUTF8(pattern, "\uFFFD"))
	return regexp.MustCompile("(?s)^" + strings.NewReplacer(`\\`, `\\`, `\*`, ".*", `\?`, ".").Replace(quoted) + "$")
}

// Match returns the ids that patterns pick among the nodes of flows. A pattern that picks none is an error.
func (p *Project) Match(flows []*flow.Flow, patterns []string) (map[string]bool, error) {
	if len(patterns) == 0 {
		return nil, nil
	}
	var ids []string
	for _, f := range flows {
		ids = append(ids, p.IDs(f)...)
	}
	picked := map[string]bool{}
	for _, list := range patterns {
		// A name may itself hold a comma or a star.
		if slices.Contains(ids, list) {
			picked[list] = true
			continue
		}
		for pattern := range strings.SplitSeq(list, ",") {
			pattern = strings.TrimSpace(pattern)
			glob, found := Glob(pattern), false
			for _, id := range ids {
				if glob.MatchString(id) {
					picked[id], found = true, true
				}
			}
			if !found {
				return nil, unknownJob(pattern, ids)
			}
		}
	}
	return picked, nil
}

func unknownJob(pattern string, ids []string) error {
	hint := flow.DidYouMean(pattern, ids)
	if i := slices.IndexFunc(ids, func(id string) bool { return strings.HasSuffix(id, ":"+pattern) }); i >= 0 {
		hint = fmt.Sprintf("; did you mean %q?", ids[i])
	}
	if hint == "" {
		hint = "; the jobs are: " + flow.List(ids, 20)
	}
	return fmt.Errorf("no job matches %q%s", pattern, hint)
}
