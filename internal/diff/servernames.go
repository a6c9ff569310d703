package diff

import (
	"os"
	"path/filepath"
	"slices"
	"strings"

	"flowrun/flow"
	"flowrun/internal/localfs"
)

// serverNames leads from a local file back to the server's path, by the first mapping that holds it.
type serverNames struct {
	mappings []flow.Mapping
	// first holds the place of the first mapping to each local path.
	first map[string]int
	// onDisk is for the folders that no mapping spells out, as the disk may know one under another name.
	onDisk  map[string]int
	folders []int
}

func newServerNames(all []flow.Mapping) serverNames {
	s := serverNames{first: map[string]int{}, onDisk: map[string]int{}}
	s.mappings = slices.DeleteFunc(slices.Clone(all), func(m flow.Mapping) bool { return m.InProject })
	for i, mapping := range s.mappings {
		if _, known := s.first[mapping.To]; known {
			continue
		}
		s.first[mapping.To] = i
		if info, err := os.Stat(mapping.To); err == nil && info.IsDir() {
			s.folders = append(s.folders, i)
		}
	}
	return s
}

// of returns "" for a file that no mapping leads to.
func (s serverNames) of(local string) string {
	i := s.spelt(filepath.Clean(local))
	if i < 0 {
		i = s.holding(filepath.Dir(local))
	}
	if i < 0 {
		return ""
	}
	inside, _ := localfs.Inside(local, s.mappings[i].To)
	return strings.TrimSuffix(strings.TrimSuffix(s.mappings[i].From, "/")+"/"+filepath.ToSlash(inside), "/.")
}

func (s serverNames) spelt(name string) int {
	best := -1
	for below := ""; name != below; below, name = name, filepath.Dir(name) {
		if i, found := s.first[name]; found && (best < 0 || i < best) {
			best = i
		}
	}
	return best
}

func (s serverNames) holding(dir string) int {
	if _, known := s.onDisk[dir]; !known {
		s.onDisk[dir] = -1
		holds := func(i int) bool { return localfs.Within(dir, s.mappings[i].To) }
		if at := slices.IndexFunc(s.folders, holds); at >= 0 {
			s.onDisk[dir] = s.folders[at]
		}
	}
	return s.onDisk[dir]
}
