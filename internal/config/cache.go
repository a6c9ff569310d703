package config

import "flowrun/internal/source"

// Cache lets a command that opens many projects, and changes no file, read each folder only once.
// The zero value keeps nothing.
type Cache struct {
	// listings are only of the folders that are tried for submission files, which many of them share.
	listings source.Listings
	// candidates are the names that look like settings, by folder.
	candidates map[string][]string
}

// NewCache returns an empty one.
func NewCache() Cache { return Cache{source.Listings{}, map[string][]string{}} }

func (c Cache) candidatesIn(dir string) []string {
	names, known := c.candidates[dir]
	if !known {
		names = candidatesIn(dir)
	}
	if c.candidates != nil {
		c.candidates[dir] = names
	}
	return names
}
