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

// Listing holds what each root and folder was at one time. By it, a retry can tell which files are gone.
type Listing map[string]Listed

// Listed is one folder, or a root that is a file.
type Listed struct {
	// Inode shows whether another folder has taken its place.
	Inode uint64   `json:"inode"`
	Names []string `json:"names,omitempty"`
}

// The names in a Listing, and in each of its folders, are bounded so that much data does not slow each run down.
const maxListed, maxListedInFolder = 10_000, 2_000

// SaveListing writes one to a file. It holds whole folders only, and those nearest to the roots.
func (f Folders) SaveListing(name string) error {
	listing := Listing{}
	f.walk(maxListed, maxListedInFolder, func(dir string, names []string) {
		if info, err := os.Stat(dir); err == nil {
			listing[dir] = Listed{inode(info), names}
		}
	})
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

// Gone returns a listed path and all that was below it, if it is no longer there.
func (l Listing) Gone(name string) (files []string) {
	if localfs.Exists(name) {
		return nil
	}
	for _, inner := range l[name].Names {
		files = append(files, l.Gone(path.Join(name, inner))...)
	}
	return append(files, name)
}

// Compare returns the files that have gone from a folder that changed, and all those below it if it was moved there.
// known is false if the listing does not reach that far.
func (f Folders) Compare(before Listing, dir string) (files []string, known bool) {
	was, listed := before[dir]
	parent, parentListed := before[path.Dir(dir)]
	if !listed && (!parentListed || slices.Contains(parent.Names, path.Base(dir))) {
		return nil, false
	}
	for _, name := range was.Names {
		files = append(files, before.Gone(path.Join(dir, name))...)
	}
	if info, err := os.Stat(dir); err == nil && (!listed || inode(info) != was.Inode) {
		for _, change := range (Folders{[]string{dir}, f.Skip}).ChangedSince(time.Time{}) {
			if !change.IsDir {
				files = append(files, change.Path)
			}
		}
	}
	return files, true
}

// Change is a file that was written or put in place, or a folder that was moved or in which a name has come or gone.
type Change struct {
	Path  string
	Time  time.Time
	IsDir bool
}

// ChangedSince also finds a file that was moved or unpacked there, and so has an old time of modification.
func (f Folders) ChangedSince(since time.Time) (changes []Change) {
	examine := func(name string) {
		info, err := os.Lstat(name)
		if err != nil {
			return
		}
		latest := changeTime(info)
		if info.Mode().Type() == fs.ModeSymlink {
			if info, err = os.Stat(name); err != nil {
				return
			}
		}
		changed := time.Unix(0, max(latest, changeTime(info)))
		if changed.After(since) && (info.Mode().IsRegular() || info.IsDir() && !f.skips(name)) {
			changes = append(changes, Change{name, changed, info.IsDir()})
		}
	}
	for _, root := range f.Roots {
		examine(root)
	}
	f.walk(math.MaxInt, math.MaxInt-1, func(dir string, names []string) {
		for _, name := range names {
			examine(path.Join(dir, name))
		}
	})
	return changes
}

// walk goes level by level until it has read limit entries. It leaves out a folder with more than inFolder.
func (f Folders) walk(limit, inFolder int, visit func(dir string, names []string)) {
	followed := map[string]bool{}
	for queue := slices.Clone(f.Roots); len(queue) > 0 && limit > 0; queue = queue[1:] {
		if f.skips(queue[0]) {
			continue
		}
		entries := readDir(queue[0], inFolder+1)
		limit -= len(entries)
		if len(entries) > inFolder {
			continue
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
