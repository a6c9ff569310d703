package flow

import (
	"path/filepath"
	"slices"
	"strings"

	"flowrun/internal/localfs"
)

// Mapping gives a path prefix of the server or cluster a local stand-in.
type Mapping struct {
	From string
	// To is absolute, unless InProject: then it is a path in the project, and a run uses its own copy of that.
	To        string
	InProject bool
}

// Local returns the stand-in for a run whose copy of the project is at root.
func (m Mapping) Local(root string) string {
	if m.InProject {
		return localfs.Join(root, m.To)
	}
	return filepath.ToSlash(m.To)
}

func endsPrefix(prefix, rest, stops string) bool {
	return strings.HasPrefix(rest, "/") || prefix != "" && (rest == "" || strings.IndexByte(stops, rest[0]) >= 0)
}

// Prefixes finds the mapping for a path. A look-up costs the same however many mappings there are.
type Prefixes[M any] struct {
	All []M
	// first holds the place in All of each prefix, and sizes their lengths, longest first.
	first map[string]int
	sizes []int
}

// NewPrefixes indexes mappings by a prefix of each.
func NewPrefixes[M any](mappings []M, prefix func(M) string) Prefixes[M] {
	p := Prefixes[M]{All: mappings, first: make(map[string]int, len(mappings))}
	for i, mapping := range slices.Backward(mappings) {
		from := strings.TrimSuffix(prefix(mapping), "/")
		p.first[from] = i
		p.sizes = append(p.sizes, len(from))
	}
	slices.Sort(p.sizes)
	p.sizes = slices.Compact(p.sizes)
	slices.Reverse(p.sizes)
	return p
}

// ByServerPath indexes mappings by From.
func ByServerPath(mappings []Mapping) Prefixes[Mapping] {
	return NewPrefixes(mappings, func(m Mapping) string { return m.From })
}

// ByFolder indexes local folders, to find the one that holds a clean path with forward slashes.
func ByFolder(dirs []string) Prefixes[string] {
	return NewPrefixes(dirs, func(dir string) string { return filepath.ToSlash(filepath.Clean(dir)) })
}

// Longest returns the mapping with the longest prefix of text, the first of equals, and the rest of text.
// A prefix counts only in whole path elements, so /data is no prefix of /database:
// the rest is empty, or starts with a slash or with one of stops.
func (p Prefixes[M]) Longest(text, stops string) (best M, rest string, found bool) {
	i, rest, found := p.place(text, stops)
	if found {
		best = p.All[i]
	}
	return best, rest, found
}

// Covers reports whether a path is one of the prefixes, or lies below one.
func (p Prefixes[M]) Covers(name string) bool {
	_, _, found := p.place(name, "")
	return found
}

// place is Longest, but gives the mapping's index in All.
func (p Prefixes[M]) place(text, stops string) (i int, rest string, found bool) {
	for _, size := range p.sizes {
		if size > len(text) || !endsPrefix(text[:size], text[size:], stops) {
			continue
		}
		if i, found := p.first[text[:size]]; found {
			return i, text[size:], true
		}
	}
	return 0, "", false
}
