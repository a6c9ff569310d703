package oozie

import (
	"crypto/sha256"
	"fmt"
	"path"
	"slices"
	"sync"

	"flowrun/flow"
)

// Mount puts a folder of the project, or a local one, at a place in the cluster.
type Mount struct {
	At Path
	flow.Mapping
	// shared means that To is the folder of an application elsewhere in the repository, named from the project's root.
	// Definitions and files are read from it, but it is no part of the cluster on which actions work.
	shared bool
}

// Mounts finds the mount for a path. The zero value has none.
type Mounts struct {
	// inCluster leaves out the shared ones.
	all, inCluster flow.Prefixes[Mount]
	// digest is nil without mounts. It is worked out once, as each call of a sub-workflow asks for it.
	digest func() [sha256.Size]byte
}

// NewMounts indexes a list in which, of two mounts at one place, the first wins.
func NewMounts(list ...Mount) Mounts {
	at := func(mount Mount) string { return string(mount.At) }
	inCluster := slices.DeleteFunc(slices.Clone(list), func(mount Mount) bool { return mount.shared })
	mounts := Mounts{all: flow.NewPrefixes(list, at), inCluster: flow.NewPrefixes(inCluster, at)}
	if len(list) > 0 {
		mounts.digest = sync.OnceValue(func() [sha256.Size]byte { return sha256.Sum256(fmt.Appendf(nil, "%#v", list)) })
	}
	return mounts
}

// MountsOf puts each mapping at its place in the cluster.
func MountsOf(mappings []flow.Mapping) Mounts {
	list := make([]Mount, len(mappings))
	for i, mapping := range mappings {
		list[i] = Mount{At: ResolvePath(mapping.From, "/"), Mapping: mapping}
	}
	return NewMounts(list...)
}

// InCluster returns the mounts on which actions work.
func (m Mounts) InCluster() []Mount { return m.inCluster.All }

// Covers reports whether Find has a mount for p.
func (m Mounts) Covers(p Path) bool { return m.inCluster.Covers(string(p)) }

// Find returns the deepest mount that holds p, and the path inside it, which is "." for the mount itself.
func (m Mounts) Find(p Path) (mount Mount, inside string, found bool) { return deepest(m.inCluster, p) }

func deepest(mounts flow.Prefixes[Mount], p Path) (mount Mount, inside string, found bool) {
	mount, rest, found := mounts.Longest(string(p), "")
	if !found {
		return mount, "", false
	}
	return mount, path.Join(".", rest), true
}

// projectFile returns the project's path for p, if it is in the project's or a shared application.
func (m Mounts) projectFile(p Path) (string, bool) {
	mount, inside, found := m.Find(p)
	if !found {
		mount, inside, found = deepest(m.all, p)
	}
	return path.Join(mount.To, inside), found && (mount.InProject || mount.shared)
}

// with mounts a folder of the project at dir. Where both end in the same names, it mounts the folders above them,
// so that the application's neighbours are found too.
func (m Mounts) with(dir Path, folder string) Mounts {
	for folder != "." && dir.Dir() != "/" && dir.Base() == path.Base(folder) {
		dir, folder = dir.Dir(), path.Dir(folder)
	}
	return m.add(Mount{At: dir, Mapping: flow.Mapping{To: folder, InProject: true}})
}

// add leaves m as it is, and returns a copy with one more mount.
func (m Mounts) add(mount Mount) Mounts { return NewMounts(append(slices.Clip(m.all.All), mount)...) }
