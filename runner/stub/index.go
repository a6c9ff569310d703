package stub

import (
	"cmp"
	"iter"
	"maps"
	"path"
	"slices"
	"strings"
)

// Index finds, among many patterns, the few that may match a name.
// It files each under one run of its plain characters, which any name that it matches must hold.
type Index struct {
	byPiece map[string][]int
	// lengths are those of the keys of byPiece.
	lengths []int
}

// IndexPatterns has an item for each pattern.
func IndexPatterns(patterns []Pattern) Index {
	items := make([][]string, len(patterns))
	for i, pattern := range patterns {
		items[i] = []string{pattern.Text}
	}
	return newIndex(items)
}

// newIndex takes, for each item, the texts of patterns that must all match.
func newIndex(items [][]string) Index {
	uses := map[string]int{}
	for _, patterns := range items {
		for _, piece := range pieces(patterns) {
			uses[piece]++
		}
	}
	rarest := func(a, b string) int { return cmp.Or(uses[a]-uses[b], len(b)-len(a)) }
	index := Index{byPiece: map[string][]int{}}
	for i, patterns := range items {
		key := ""
		if all := pieces(patterns); len(all) > 0 {
			key = slices.MinFunc(all, rarest)
		}
		index.byPiece[key] = append(index.byPiece[key], i)
		if key != "" && !slices.Contains(index.lengths, len(key)) {
			index.lengths = append(index.lengths, len(key))
		}
	}
	return index
}

func pieces(patterns []string) []string {
	return strings.FieldsFunc(strings.Join(patterns, "*"), isWild)
}

// Candidates returns, in order, the places of the items whose patterns may match names or parts of them.
func (x Index) Candidates(names ...string) []int {
	places := slices.Clone(x.byPiece[""])
	seen := map[string]bool{}
	for _, name := range names {
		for _, length := range x.lengths {
			for end := length; end <= len(name); end++ {
				piece := name[end-length : end]
				if found := x.byPiece[piece]; found != nil && !seen[piece] {
					seen[piece] = true
					places = append(places, found...)
				}
			}
		}
	}
	slices.Sort(places)
	return places
}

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
