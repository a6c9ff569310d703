package source

import (
	"errors"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"flowrun/internal/localfs"

	"github.com/bmatcuk/doublestar/v4"
)

// Pattern is one line in the syntax of .gitignore.
type Pattern struct {
	glob             string
	negated, dirOnly bool
	// dir is the resolved folder at which a pattern with a slash starts. One without matches a name at any depth.
	dir string
}

// NewPattern reads a pattern of a file in dir.
func NewPattern(text, dir string) (Pattern, error) {
	var p Pattern
	text, p.negated = strings.CutPrefix(strings.TrimSpace(text), "!")
	text, p.dirOnly = strings.CutSuffix(text, "/")
	if strings.Contains(text, "/") {
		p.dir = dir
	}
	// Git knows no alternatives in braces, and its dir/** is what is in the folder, not the folder itself.
	p.glob = strings.NewReplacer("{", `\{`, "}", `\}`).Replace(strings.TrimPrefix(path.Clean(text), "/"))
	if strings.HasSuffix(p.glob, "/**") {
		p.glob += "/*"
	}
	switch {
	case text == "":
		return p, errors.New("it is empty")
	case !doublestar.ValidatePattern(p.glob):
		return p, errors.New("a bracket is not closed")
	}
	return p, nil
}

// Patterns are in the order of a .gitignore file: the last one that matches a path decides.
type Patterns []Pattern

// Match reports whether the patterns pick a path of the project at root, which is resolved.
// It does not look at the folders above the path.
func (all Patterns) Match(root, name string, isDir bool) bool {
	picked, _ := all.Decide(root, name, isDir)
	return picked
}

// Decide is Match that also says whether any pattern, even one with "!", is for the path.
func (all Patterns) Decide(root, name string, isDir bool) (picked, decided bool) {
	for _, p := range slices.Backward(all) {
		if (isDir || !p.dirOnly) && doublestar.MatchUnvalidated(p.glob, p.subject(root, name)) {
			return !p.negated, true
		}
	}
	return false, false
}

func (p Pattern) subject(root, name string) string {
	if p.dir == "" {
		return path.Base(name)
	}
	relative, _ := localfs.Relative(filepath.Join(root, name), p.dir)
	return relative
}

// LeadInto reports whether a pattern spells out a way into a folder, as data/*.csv does, and *.csv does not.
func (all Patterns) LeadInto(root, dir string) bool {
	return slices.ContainsFunc(all, func(p Pattern) bool {
		for way := path.Dir(p.glob); !p.negated && way != "."; way = path.Dir(way) {
			if way != "**" && doublestar.MatchUnvalidated(way, p.subject(root, dir)) {
				return true
			}
		}
		return false
	})
}
