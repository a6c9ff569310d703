package source

import "slices"

// Listings lets a command that opens one folder many times, and changes nothing in it, list it only once.
// With a nil one, each is listed anew.
type Listings map[string]listing

type listing struct {
	source  *Source
	exclude Patterns
}

// Open is Location.Open for a folder.
func (all Listings) Open(l Location, skip []string, exclude Patterns) (*Source, error) {
	first, known := all[l.Root]
	alike := known && slices.Equal(first.exclude, exclude) && slices.Equal(first.source.skipNames, skip)
	if all == nil || l.Zip || known && !alike {
		return l.Open(skip, exclude)
	}
	if !known {
		opened, err := l.Open(skip, exclude)
		if err != nil {
			return nil, err
		}
		first = listing{opened, exclude}
		all[l.Root] = first
	}
	again := *first.source
	again.Location = l
	again.Tree = first.source.Tree.Copy()
	return &again, nil
}
