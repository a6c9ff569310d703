package oozie

import (
	"path"
	"slices"
	"strings"

	"flowrun/flow"
	"flowrun/internal/lazyregexp"
)

// Path is a place in the cluster: absolute, clean, and without the name-node's address.
// Another file system, such as s3a://bucket or file://, appears as the folder /@s3a/bucket or /@file.
type Path string

var uriStart = lazyregexp.New(`^([A-Za-z][A-Za-z0-9+.-]*):(?://([^/]*))?`)

// URI is a cluster path as it was written.
type URI struct{ Scheme, Authority, Path string }

// ParseURI never fails: what has no scheme is all path.
func ParseURI(text string) URI {
	match := uriStart().FindStringSubmatch(text)
	if match == nil {
		return URI{Path: text}
	}
	return URI{strings.ToLower(match[1]), match[2], text[len(match[0]):]}
}

// IsRelative reports whether the path needs a folder to start from.
func (u URI) IsRelative() bool { return u.Scheme == "" && !strings.HasPrefix(u.Path, "/") }

// ResolvePath reads a URI or path. A relative one starts at base. No ".." leads above the root.
func ResolvePath(text string, base Path) Path {
	uri := ParseURI(text)
	if uri.IsRelative() {
		return Path(path.Join("/", string(base), uri.Path))
	}
	clean := path.Join("/", uri.Path)
	if slices.Contains([]string{"", "hdfs", "viewfs", "webhdfs", "swebhdfs", "maprfs"}, uri.Scheme) {
		return Path(clean)
	}
	return Path(path.Join("/@"+uri.Scheme, path.Join("/", uri.Authority), clean))
}

// Join returns a path below p.
func (p Path) Join(name string) Path { return Path(path.Join(string(p), name)) }

// Dir returns the folder that holds p.
func (p Path) Dir() Path { return Path(path.Dir(string(p))) }

// Base returns the last element of p.
func (p Path) Base() string { return path.Base(string(p)) }

// holds reports whether other is p, or lies below it.
func (p Path) holds(other Path) bool {
	return p == "/" || strings.HasPrefix(string(other)+"/", string(p)+"/")
}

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
}

// NewMounts indexes a list in which, of two mounts at one place, the first wins.
func NewMounts(list ...Mount) Mounts {
	at := func(mount Mount) string { return string(mount.At) }
	inCluster := slices.DeleteFunc(slices.Clone(list), func(mount Mount) bool { return mount.shared })
	return Mounts{flow.NewPrefixes(list, at), flow.NewPrefixes(inCluster, at)}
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
