package cluster

import (
	"fmt"
	"os"
	"path"
	"slices"
	"strings"

	"flowrun/flow/oozie"
)

// glob returns the paths that match a Hadoop pattern. A literal one matches only itself.
// A wildcard sees only what a folder really holds, never a mount below it.
func (c Cluster) glob(pattern oozie.Path, literal bool) ([]oozie.Path, error) {
	switch {
	case !literal:
		return c.globAmong(pattern, c.ownNames)
	case c.exists(pattern):
		return []oozie.Path{pattern}, nil
	}
	return nil, nil
}

func (c Cluster) ownNames(dir oozie.Path) (names []string) {
	// What is not a folder has nothing below it.
	entries, _ := os.ReadDir(c.Local(dir))
	for _, entry := range entries {
		if _, inside, _ := c.mounts.Find(dir.Join(entry.Name())); inside != "." {
			names = append(names, entry.Name())
		}
	}
	return names
}

// allNames lists a folder as a client sees it: with its mounts, and without the other file systems.
func (c Cluster) allNames(dir oozie.Path) []string {
	names, places := c.ownNames(dir), slices.Clone(c.impliedDirs)
	for _, mount := range c.mounts.InCluster() {
		places = append(places, mount.At)
	}
	for _, place := range places {
		if below, found := strings.CutPrefix(string(place), strings.TrimSuffix(string(dir), "/")+"/"); found {
			name, _, _ := strings.Cut(below, "/")
			names = append(names, name)
		}
	}
	slices.Sort(names)
	isHidden := func(name string) bool { return name == "" || dir == "/" && name[0] == '@' }
	return slices.DeleteFunc(slices.Compact(names), isHidden)
}

func (c Cluster) globAmong(pattern oozie.Path, names func(dir oozie.Path) []string) ([]oozie.Path, error) {
	const mostMatches = 100_000
	alternatives, err := expandBraces(string(pattern))
	var found []oozie.Path
	for _, alternative := range alternatives {
		matches := []oozie.Path{"/"}
		for element := range strings.SplitSeq(strings.TrimPrefix(path.Join("/", alternative), "/"), "/") {
			if matches, err = matchBelow(matches, element, names); err != nil {
				return nil, err
			}
		}
		found = append(found, slices.DeleteFunc(matches, func(p oozie.Path) bool { return !c.exists(p) })...)
		if len(found) > mostMatches {
			return nil, fmt.Errorf("the pattern matches more than %d paths", mostMatches)
		}
	}
	slices.Sort(found)
	return slices.Compact(found), err
}

func matchBelow(dirs []oozie.Path, element string, names func(dir oozie.Path) []string) ([]oozie.Path, error) {
	var matches []oozie.Path
	for _, dir := range dirs {
		if !strings.ContainsAny(element, `*?[\`) {
			matches = append(matches, dir.Join(element))
			continue
		}
		for _, name := range names(dir) {
			matched, err := path.Match(strings.ReplaceAll(element, "[!", "[^"), name)
			if err != nil {
				return nil, fmt.Errorf("%q is not a valid pattern", element)
			}
			if matched {
				matches = append(matches, dir.Join(name))
			}
		}
	}
	return matches, nil
}

// expandBraces writes out each {a,b}, innermost first.
func expandBraces(pattern string) ([]string, error) {
	const mostAlternatives = 10_000
	var done []string
	for pending := []string{pattern}; len(pending) > 0; pending = pending[1:] {
		text := pending[0]
		end := strings.IndexByte(text, '}')
		start := strings.LastIndexByte(text[:max(end, 0)], '{')
		if start < 0 {
			done = append(done, text)
			continue
		}
		for choice := range strings.SplitSeq(text[start+1:end], ",") {
			pending = append(pending, text[:start]+choice+text[end+1:])
		}
		if len(pending)+len(done) > mostAlternatives {
			return nil, fmt.Errorf("the pattern has more than %d alternatives", mostAlternatives)
		}
	}
	return done, nil
}
