package oozie

import (
	"path"
	"strings"

	"flowrun/flow"
)

// Definitions is an index of a tree's workflows, coordinators, bundles and datasets.
type Definitions struct {
	// roots holds the root element of each, as SniffRoot sees it.
	roots map[string]string
	// endings lists them, sorted, under every ending of their paths, which start with the tree's name.
	endings map[documentKey][]string
}

// IndexDefinitions reads the start of each XML file.
func IndexDefinitions(tree *flow.Tree) *Definitions {
	d := &Definitions{roots: map[string]string{}, endings: map[documentKey][]string{}}
	for _, file := range tree.WithSuffix(".xml") {
		// A file that cannot be read is reported if something refers to it.
		head, _ := tree.Head(file, SniffSize)
		root := SniffRoot(file, head)
		if root == "" || flow.IsSystemFile(file) {
			continue
		}
		d.roots[file] = root
		for rest, more := path.Join(tree.Name, file), true; more; _, rest, more = strings.Cut(rest, "/") {
			key := documentKey{rest, root}
			d.endings[key] = append(d.endings[key], file)
		}
	}
	return d
}

// endingLike returns those whose paths have the longest ending in common with target, of fewest names at least.
func (d *Definitions) endingLike(target Path, root string, fewest int) []string {
	for names := strings.Split(string(target), "/")[1:]; len(names) >= fewest; names = names[1:] {
		if files := d.endings[documentKey{path.Join(names...), root}]; files != nil {
			return files
		}
	}
	return nil
}
