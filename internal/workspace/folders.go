package workspace

import (
	"encoding/json"
	"io/fs"
	"math"
	"os"
	"path"
	"slices"
	"time"

	"flowrun/internal/localfs"
)

// Folders are those that jobs use without a copy: mapped ones, and the project's own in a run in place.
type Folders struct {
	Roots []string
	// Skip says which folders below them are of no interest.
	Skip func(dir string) bool
}

func (f Folders) skips(dir string) bool { return !slices.Contains(f.Roots, dir) && f.Skip(dir) }

// Listing holds the names in each folder. By it, a retry can tell which files are gone.
type Listing map[string][]string

// maxListed bounds the names in a Listing, so that a large folder of data does not slow each run down.
const maxListed = 10_000

// SaveListing writes one to a file. It holds whole folders only, and those nearest to the roots.
func (f Folders) SaveListing(name string) error {
	listing := Listing{}
	f.walk(maxListed, func(dir string, names []string) { listing[dir] = names })
	data, err := json.Marshal(listing)
	if err != nil {
		return err
	}
	return os.WriteFile(name, data, 0o600)
}

// ReadListing returns an empty one if the file is missing or damaged.
func ReadListing(name string) (listing Listing) {
	data, _ := os.ReadFile(name)
	if json.Unmarshal(data, &listing) != nil {
		return nil
	}
	return listing
}

// Gone returns the files that were listed in dir and are no longer there, with those of its subfolders that are gone.
func (l Listing) Gone(dir string) (files []string) {
	for _, name := range l[dir] {
		name = path.Join(dir, name)
		if !localfs.Exists(name) {
			files = append(append(files, name), l.Gone(name)...)
		}
	}
	return files
}

// Change is a file that was written or put in place, or a folder in which a name has come or gone.
type Change struct {
	Path  string
	Time  time.Time
	IsDir bool
}

// ChangedSince also finds a file that was moved or unpacked there, and so has an old time of modification.
func (f Folders) ChangedSince(since time.Time) (changes []Change) {
	// arrivals holds when each folder, or one above it, was put in its place.
	arrivals := map[string]int64{}
	examine := func(name string) {
		info, err := os.Lstat(name)
		if err != nil {
			return
		}
		arrived := arrivals[path.Dir(name)]
		if info.Mode().Type() == fs.ModeSymlink {
			arrived = max(arrived, changeTime(info))
			if info, err = os.Stat(name); err != nil {
				return
			}
		}
		if info.IsDir() {
			// Moving a folder changes its own status alone.
			if changeTime(info) > info.ModTime().UnixNano() {
				arrived = max(arrived, changeTime(info))
			}
			arrivals[name] = arrived
		}
		changed := time.Unix(0, max(arrived, changeTime(info)))
		if changed.After(since) && (info.Mode().IsRegular() || info.IsDir() && !f.skips(name)) {
			changes = append(changes, Change{name, changed, info.IsDir()})
		}
	}
	for _, root := range f.Roots {
		examine(root)
	}
	f.walk(math.MaxInt32, func(dir string, names []string) {
		for _, name := range names {
			examine(path.Join(dir, name))
		}
	})
	return changes
}

// walk goes level by level, and stops before the folder whose entries would exceed limit.
func (f Folders) walk(limit int, visit func(dir string, names []string)) {
	followed := map[string]bool{}
	for queue := slices.Clone(f.Roots); len(queue) > 0; queue = queue[1:] {
		if f.skips(queue[0]) {
			continue
		}
		entries := readDir(queue[0], limit+1)
		if limit -= len(entries); limit < 0 {
			return
		}
		names := make([]string, len(entries))
		for i, entry := range entries {
			names[i] = entry.Name()
			name := path.Join(queue[0], entry.Name())
			isDir := entry.IsDir() || entry.Type() == fs.ModeSymlink && shouldFollow(name, followed)
			if isDir && !slices.Contains(f.Roots, name) {
				queue = append(queue, name)
			}
		}
		slices.Sort(names)
		visit(queue[0], names)
	}
}

// readDir takes a folder that cannot be listed for an empty one.
func readDir(name string, most int) []fs.DirEntry {
	dir, err := os.Open(name)
	if err != nil {
		return nil
	}
	defer dir.Close()
	entries, _ := dir.ReadDir(most)
	return entries
}

// shouldFollow reports whether a link leads to a folder. To stay out of cycles, it says so only once for each link.
func shouldFollow(link string, followed map[string]bool) bool {
	if info, err := os.Stat(link); err != nil || !info.IsDir() {
		return false
	}
	own := path.Join(localfs.RealPath(path.Dir(link)), path.Base(link))
	if followed[own] || localfs.StartsWith(own, localfs.RealPath(link)) {
		return false
	}
	followed[own] = true
	return true
}
