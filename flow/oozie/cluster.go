package oozie

import (
	"path"
	"slices"
	"strings"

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
