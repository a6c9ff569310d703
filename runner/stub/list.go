package stub

import (
	"iter"
	"maps"
	"path"
	"slices"
)

// List is stubs in the order in which they are tried. The zero value has none.
type List struct {
	All []Stub
	// groups hold the places in All of the stubs with the same patterns. They are the items of index.
	groups [][]int
	index  Index
	// hasPrograms means that some stub names a program, and stubsCalls that such a one is not Real.
	hasPrograms, stubsCalls bool
}

// NewList indexes stubs.
func NewList(stubs []Stub) List {
	list := List{All: stubs, stubsCalls: slices.ContainsFunc(stubs, Stub.isForProgram)}
	var items [][]string
	groupOf := map[[3]string]int{}
	for i, s := range stubs {
		key := [3]string{s.Job.Text, s.Type.Text, s.Program.Text}
		if group, known := groupOf[key]; known {
			list.groups[group] = append(list.groups[group], i)
			continue
		}
		groupOf[key] = len(items)
		list.groups = append(list.groups, []int{i})
		texts := []string{s.Job.Text, s.Type.Text}
		if s.Program.Text != "" {
			list.hasPrograms = true
			// A stub for a path also covers the bare name.
			texts = append(texts, path.Base(s.Program.Text))
		}
		items = append(items, texts)
	}
	list.index = newIndex(items)
	return list
}

// ForJob returns, in order, the places in All of the stubs that may cover a whole job.
func (l List) ForJob(job Job) []int {
	var programs []string
	if l.hasPrograms {
		for _, c := range job.commands() {
			programs = append(programs, c.programs...)
		}
	}
	return l.forPrograms(job.id, job.launch.Type, programs...)
}

func (l List) forPrograms(job, jobType string, programs ...string) []int {
	return l.Places(l.index.Candidates(append([]string{job, jobType}, programs...)...)...)
}

// Places returns, in order, those in All of the stubs in groups.
func (l List) Places(groups ...int) (places []int) {
	for _, group := range groups {
		places = append(places, l.groups[group]...)
	}
	slices.Sort(places)
	return places
}

// ForWords returns the groups of stubs for a job whose program is among the job's words.
func (l List) ForWords(job, jobType string, words iter.Seq[string]) []int {
	if !l.hasPrograms {
		return nil
	}
	distinct := map[string]bool{}
	for word := range words {
		distinct[word] = true
	}
	all := slices.Collect(maps.Keys(distinct))
	return slices.DeleteFunc(l.index.Candidates(append([]string{job, jobType}, all...)...), func(group int) bool {
		s := &l.All[l.groups[group][0]]
		isProgram := func(word string) bool {
			return path.Base(word) == path.Base(s.Program.Text) || s.MatchesProgram(word)
		}
		return s.Program.Text == "" || !s.Job.MatchesJob(job) || !s.Type.Matches(jobType) ||
			!distinct[s.Program.Text] && !slices.ContainsFunc(all, isProgram)
	})
}
