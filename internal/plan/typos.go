package plan

import (
	"slices"
	"strings"

	"flowrun/flow/props"
	"flowrun/internal/config"
	"flowrun/internal/engine"
	"flowrun/internal/phrase"
	"flowrun/runner/stub"
)

// This file finds names that are no error, and yet are probably typos.

// NearMiss is a stub that matches no job, and the job for which it was probably meant.
type NearMiss struct {
	Stub config.Stub
	Job  string
}

func (b *Batch) nearMisses() (misses []NearMiss) {
	shared := slices.DeleteFunc(slices.Clone(b.Project.Config.Stubs), func(given config.Stub) bool {
		return !given.Shared || given.Job.Text == ""
	})
	if len(shared) == 0 {
		return nil
	}
	patterns := make([]stub.Pattern, len(shared))
	for i, given := range shared {
		patterns[i] = given.Job
	}
	matched, _ := matchJobs(patterns, b.Project.AllIDs(b.Project.Project.Flows))
	if !slices.Contains(matched, false) {
		return nil
	}
	patterns = nil
	for _, given := range b.Stubs.List.All {
		if given.Job.Text != "" {
			patterns = append(patterns, given.Job)
		}
	}
	_, unnamed := matchJobs(patterns, b.Project.AllIDs(b.Flows))
	for i, given := range shared {
		if matched[i] {
			continue
		}
		if at := slices.IndexFunc(unnamed, func(id string) bool { return nearlyMatches(given.Job.Text, id) }); at >= 0 {
			misses = append(misses, NearMiss{given, unnamed[at]})
		}
	}
	return misses
}

// matchJobs says of each pattern whether it matches one of ids, and returns the ids that none matches.
func matchJobs(patterns []stub.Pattern, ids []string) (matched []bool, unnamed []string) {
	matched = make([]bool, len(patterns))
	index := stub.IndexPatterns(patterns)
	for _, id := range ids {
		places := slices.DeleteFunc(index.Candidates(id), func(i int) bool { return !patterns[i].MatchesJob(id) })
		for _, i := range places {
			matched[i] = true
		}
		if len(places) == 0 {
			unnamed = append(unnamed, id)
		}
	}
	return matched, unnamed
}

// nearlyMatches allows one typo, as other projects have names that differ by little more: import and export.
func nearlyMatches(pattern, id string) bool {
	word := strings.ToLower(strings.Trim(pattern, "*"))
	id = strings.ToLower(id)
	for _, name := range []string{id, id[strings.LastIndexByte(id, ':')+1:]} {
		for length := max(len(word)-1, 0); length <= min(len(word)+1, len(name)); length++ {
			if (length == len(name) || strings.HasSuffix(pattern, "*")) && isTypo(word, name[:length]) ||
				strings.HasPrefix(pattern, "*") && isTypo(word, name[len(name)-length:]) {
				return true
			}
		}
	}
	return false
}

// isTypo does not count short words, nor those that only their numbers tell apart, such as load1 and load2.
func isTypo(word, meant string) bool {
	const shortest, digits = 4, "0123456789"
	return word == meant || len(meant) >= shortest && phrase.EditDistance(word, meant) == 1 &&
		strings.TrimRight(word, digits) != strings.TrimRight(meant, digits)
}

// UnreadParam is a parameter that nothing reads. Meant is the name that was probably meant, or "".
type UnreadParam struct{ Key, Meant string }

// UnreadParams returns those of the given parameters that nothing in the batch's flows reads.
func (b *Batch) UnreadParams(given []props.Entry) (unread []UnreadParam) {
	plain, _ := engine.SplitOutputs(given)
	var keys []string
	for entry := range (props.Stack{props.RunParams(plain)}).All() {
		keys = append(keys, entry.Key)
	}
	if len(keys) == 0 || len(b.Flows) == 0 {
		return nil
	}
	keys, read := b.Project.UnreadParams(b.Flows, b.Request, keys)
	for _, key := range keys {
		meant := phrase.Closest(key, read)
		if needed := b.Project.Parameters(b.Flows[0], b.Request); meant == "" && len(needed) == 1 && len(keys) == 1 {
			meant = needed[0]
		}
		unread = append(unread, UnreadParam{key, meant})
	}
	return unread
}
