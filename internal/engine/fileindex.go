package engine

import (
	"iter"
	"path"
	"strings"

	"flowrun/internal/localfs"
)

// FileIndex finds, among many files, those that a job names. It is not safe for concurrent use.
type FileIndex struct {
	names []string
	// byPart holds the places of the files that have a name or a folder so called.
	byPart map[string][]int
	all    []int
	found  map[string][]Match
}

// Match is a file that a job names.
type Match struct {
	// Place is that among the names of the index.
	Place int
	// ByFolder means that only a folder above it is named.
	ByFolder bool
}

// NewFileIndex takes paths in the project, and absolute ones.
func NewFileIndex(names []string) *FileIndex {
	x := &FileIndex{names: names, byPart: map[string][]int{}, found: map[string][]Match{}}
	for i, name := range names {
		x.all = append(x.all, i)
		for part := range strings.SplitSeq(name, "/") {
			x.byPart[part] = append(x.byPart[part], i)
		}
	}
	return x
}

// Matches may yield a file more than once.
func (x *FileIndex) Matches(named Named) iter.Seq[Match] {
	return func(yield func(Match) bool) {
		for pattern, mayBeFolder := range named {
			for _, match := range x.find(pattern) {
				if (mayBeFolder || !match.ByFolder) && !yield(match) {
					return
				}
			}
		}
	}
}

func (x *FileIndex) find(pattern string) []Match {
	matches, known := x.found[pattern]
	if known {
		return matches
	}
	candidates := x.all
	for part := range strings.SplitSeq(pattern, "/") {
		if !strings.ContainsAny(part, `*?[\`) && len(x.byPart[part]) < len(candidates) {
			candidates = x.byPart[part]
		}
	}
	for _, i := range candidates {
		if matched, byFolder := matchEnd(pattern, x.names[i]); matched {
			matches = append(matches, Match{i, byFolder})
		}
	}
	x.found[pattern] = matches
	return matches
}

// Covers is Matches for one file.
func (n Named) Covers(file string) bool {
	for pattern, mayBeFolder := range n {
		if matched, byFolder := matchEnd(pattern, file); matched && (mayBeFolder || !byFolder) {
			return true
		}
	}
	return false
}

// matchEnd reports whether a pattern matches the end of a file's path, or else that of a folder above it.
func matchEnd(pattern, file string) (matched, byFolder bool) {
	parts, length := strings.Split(file, "/"), strings.Count(pattern, "/")+1
	// The folders above a mapped one have names such as home or tmp, which alone say nothing.
	mayBeFolder := length > 1 || !localfs.IsAbs(file)
	for end := len(parts); end >= length && (end == len(parts) || mayBeFolder); end-- {
		if matched, _ := path.Match(pattern, strings.Join(parts[end-length:end], "/")); matched {
			return true, end < len(parts)
		}
	}
	return false, false
}
