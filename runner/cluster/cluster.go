// Package cluster is the local stand-in for a cluster's file system.
package cluster

import (
	"errors"
	"fmt"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"flowrun/flow"
	"flowrun/flow/oozie"
	"flowrun/flow/oozie/coord"
	"flowrun/internal/localfs"
)

// Cluster is the local stand-in for the cluster's file system.
type Cluster struct {
	// StandIn is the folder for every path that is not mounted. It need not exist yet.
	StandIn string
	// Root is the run's copy of the project, and Original the project itself, in which nothing is ever deleted.
	Root, Original string
	// Trash keeps what is taken out of a mapped folder, under its cluster path. It need not exist yet.
	Trash string
	// Scratch, if set, is a folder of the run's own beside Root, in which jobs work.
	Scratch string
	// Report, if set, is told of each file or folder that leaves its place in a mapped folder.
	Report func(Removal)
	mounts oozie.Mounts
	// impliedDirs are folders that exist although nothing has made them.
	impliedDirs []oozie.Path
}

// WithMounts returns the cluster as one application sees it.
func (c Cluster) WithMounts(mounts oozie.Mounts) Cluster {
	c.mounts = mounts
	return c
}

// WithMappings returns the cluster as a project sees it that has no place of its own there.
func (c Cluster) WithMappings(mappings []flow.Mapping) Cluster {
	return c.WithMounts(oozie.MountsOf(mappings))
}

// Environment lets a coordinator ask whether its inputs are ready.
func (c Cluster) Environment(schedule *oozie.Schedule, now time.Time) coord.Environment {
	c = c.WithMounts(schedule.Mounts)
	exists := func(uri string) bool { return c.exists(oozie.ResolvePath(uri, "/")) }
	lacks := func(uri string) bool { return !exists(uri) && !c.holdsMount(oozie.ResolvePath(uri, "/")) }
	return coord.Environment{Now: now, Exists: exists, Lacks: lacks}
}

// Local returns where p is read from.
func (c Cluster) Local(p oozie.Path) string {
	if mount, inside, found := c.mounts.Find(p); found {
		return filepath.Join(mount.Local(c.Root), filepath.FromSlash(inside))
	}
	return filepath.Join(c.StandIn, filepath.FromSlash(string(p)))
}

func (c Cluster) exists(p oozie.Path) bool {
	if c.StandIn == "" && !c.IsMounted(p) {
		return false
	}
	_, err := os.Stat(c.Local(p))
	return err == nil || c.isImplied(p)
}

// isImplied reports whether p is a folder that need not be on the disk.
func (c Cluster) isImplied(p oozie.Path) bool {
	isAtOrBelow := func(dir oozie.Path) bool { return dir == p || strings.HasPrefix(string(dir), string(p)+"/") }
	return c.holdsMount(p) || slices.ContainsFunc(c.impliedDirs, isAtOrBelow)
}

func (c Cluster) holdsMount(p oozie.Path) bool {
	isBelow := func(mount oozie.Mount) bool { return strings.HasPrefix(string(mount.At), string(p)+"/") }
	return p == "/" || slices.ContainsFunc(c.mounts.InCluster(), isBelow)
}

// boundary returns the real folder within which a change to p must stay, and p's path in there.
// If that folder is itself a link, it is not followed, as an action may have made it.
func (c Cluster) boundary(p oozie.Path) (dir, inside string) {
	mount, inside, found := c.mounts.Find(p)
	switch {
	case !found:
		return realParent(c.StandIn), string(p)
	case !mount.InProject:
		return mount.To, inside
	case c.inPlace():
		return localfs.RealPath(c.Root), path.Join(mount.To, inside)
	}
	return realParent(c.Root), path.Join(mount.To, inside)
}

// realParent follows the links in all but the last element.
func realParent(name string) string {
	return filepath.Join(localfs.RealPath(filepath.Dir(name)), filepath.Base(name))
}

func (c Cluster) inPlace() bool { return c.Root == c.Original }

// isOriginal reports whether a real path is in the project itself.
// The run's own folders may lie there, and do not count.
func (c Cluster) isOriginal(name string) bool {
	return localfs.Within(name, localfs.RealPath(c.Original)) && !localfs.Within(name, realParent(c.StandIn)) &&
		(c.inPlace() || !localfs.Within(name, realParent(c.Root)))
}

// confined returns the local path of p, unless a link leads out of p's boundary.
// The last element is not followed, so that deleting a link deletes only that.
func (c Cluster) confined(p oozie.Path) (string, error) {
	dir, inside := c.boundary(p)
	name := realParent(filepath.Join(dir, filepath.FromSlash(inside)))
	if !localfs.Within(name, dir) {
		return "", fmt.Errorf("a link leads from there to %s, which is not mapped", filepath.Dir(name))
	}
	return name, nil
}

// writable returns the local path for creating or changing p.
func (c Cluster) writable(p oozie.Path) (string, error) {
	name, err := c.confined(p)
	if err == nil && !c.inPlace() && c.isOriginal(name) {
		return "", errors.New("that is the project itself, which a run changes only with --in-place")
	}
	return name, err
}

// removable returns the local path for deleting or moving p.
func (c Cluster) removable(p oozie.Path) (string, error) {
	name, err := c.confined(p)
	switch {
	case err != nil:
	case c.isOriginal(name) || localfs.Within(localfs.RealPath(c.Original), name):
		return "", errors.New("that is the project itself, in which flowrun deletes nothing")
	case c.Trash != "" && localfs.Within(localfs.RealPath(c.Trash), name):
		return "", errors.New("it contains the run's trash folder")
	}
	return name, err
}

// Stat describes what a pattern, or else a literal path, matches.
func (c Cluster) Stat(pattern oozie.Path, literal bool) ([]oozie.FileInfo, error) {
	matches, err := c.glob(pattern, literal)
	files := make([]oozie.FileInfo, len(matches))
	for i, match := range matches {
		if info, err := os.Stat(c.Local(match)); err == nil && !info.IsDir() {
			files[i].Size = info.Size()
			continue
		}
		files[i].IsDir = true
		// A folder that only holds a mount has no entries of its own.
		entries, _ := os.ReadDir(c.Local(match))
		for _, entry := range entries {
			if info, err := os.Stat(filepath.Join(c.Local(match), entry.Name())); err == nil && !info.IsDir() {
				files[i].Size += info.Size()
			}
		}
	}
	return files, err
}

// IsMounted reports whether a path is in the project or in a mapped folder.
func (c Cluster) IsMounted(p oozie.Path) bool { return c.mounts.Covers(p) }
