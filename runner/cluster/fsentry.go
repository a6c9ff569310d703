package cluster

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"flowrun/flow"
	"flowrun/flow/oozie"
	"flowrun/internal/localfs"
)

// This file turns the operands of "hadoop fs" into files.

// localRoot is where file:// paths are.
const localRoot oozie.Path = "/@file"

// entry is a path that a call names or comes upon, with what was there at that time.
type entry struct {
	// For a local file, cluster is one with that file mounted, so that the same guards apply.
	cluster *Cluster
	at      oozie.Path
	// root is the top of its file system, and address what stands for that in a URI.
	root    oozie.Path
	address string
	shown   string
	// doubt says why the user may not have meant a whole mapped folder, or is "".
	doubt string

	exists, isDir bool
	// info is nil for a folder that is not on the disk.
	info fs.FileInfo
	// parent is the folder in which it was listed, or nil.
	parent *entry
}

// lookAt returns the entry for another path on e's file system.
func (e entry) lookAt(at oozie.Path, shown string) entry {
	other := entry{cluster: e.cluster, at: at, root: e.root, address: e.address, shown: shown}
	if info, err := os.Stat(e.cluster.Local(at)); err == nil {
		other.info = info
	}
	other.isDir = other.info != nil && other.info.IsDir() || e.cluster.isImplied(at)
	other.exists = other.isDir || other.info != nil
	return other
}

func (e entry) local() string { return e.cluster.Local(e.at) }

// inside returns the path from the top of its file system.
func (e entry) inside() string {
	return path.Join("/", strings.TrimPrefix(string(e.at), string(e.root)))
}

func (e entry) uri() string {
	if e.address == "" {
		return "file:" + e.local()
	}
	return e.address + e.inside()
}

// baseName is the name that a copy gets. A mapped local path keeps the one that the script knows it by.
func (e entry) baseName() string {
	if written := strings.TrimRight(e.shown, "/"); e.address == "" && !looksLikeFolder(written) {
		return path.Base(written)
	}
	return path.Base(oozie.ParseURI(e.uri()).Path)
}

func (e entry) size() int64 {
	if e.isDir {
		return 0
	}
	return e.info.Size()
}

func (e entry) modified() time.Time {
	if e.info == nil {
		return time.Unix(0, 0)
	}
	return e.info.ModTime()
}

func (e entry) child(name string) entry {
	if e.shown == "." {
		return e.lookAt(e.at.Join(name), name)
	}
	return e.lookAt(e.at.Join(name), strings.TrimSuffix(e.shown, "/")+"/"+name)
}

// children follows links, as HDFS has none, but leaves out one that is broken or leads back up.
func (e entry) children() (entries []entry, err error) {
	if e.info != nil {
		// A folder that cannot be read must not pass for an empty one.
		dir, err := os.Open(e.local())
		if err != nil {
			return nil, e.fail(err)
		}
		defer dir.Close()
	}
	for _, name := range e.cluster.allNames(e.at) {
		child := e.child(name)
		child.parent = &e
		if child.exists && !child.leadsUp() {
			entries = append(entries, child)
		}
	}
	return entries, nil
}

func (e entry) leadsUp() bool {
	for above := e.parent; e.isDir && above != nil; above = above.parent {
		if os.SameFile(e.info, above.info) {
			return true
		}
	}
	return false
}

// checkAbove fails if a file is where e needs a folder.
func (e entry) checkAbove() error {
	above := e
	for !above.exists {
		above = e.lookAt(above.at.Dir(), "")
	}
	if above.isDir || above.at == e.at {
		return nil
	}
	return errors.New(oozie.ParseURI(above.uri()).Path + " (is not a directory)")
}

// checkParent fails if the folder for a new file is missing. A path that ends as a folder's does names that folder.
func (e entry) checkParent() error {
	if err := e.checkAbove(); err != nil {
		return err
	}
	if e.exists || !looksLikeFolder(e.shown) && e.cluster.isDir(e.at.Dir()) {
		return nil
	}
	if uri := e.uri(); uri != e.shown {
		return pathError(e.shown, isMissing+": `"+uri+"'")
	}
	return pathError(e.shown, isMissing)
}

func looksLikeFolder(text string) bool {
	_, last := path.Split(text)
	return last == "" || last == "." || last == ".."
}

func doubtAbout(text string) string {
	if strings.HasSuffix(text, "/") || strings.Contains(text, "//") {
		return endsInSlash
	}
	return ""
}

const errEmptyPath = usageError("Can not create a Path from an empty string")

// expandAll reports the operands that are wrong, and returns only a usageError.
func (s *fsShell) expandAll(operands []string) (all []entry, err error) {
	for _, operand := range operands {
		entries, err := s.expand(operand)
		if _, isUsage := errors.AsType[usageError](err); isUsage {
			return nil, err
		}
		if err == nil && len(entries) == 0 && !s.ignoresMissing() {
			err = pathError(operand, isMissing)
		}
		s.report(err)
		all = append(all, entries...)
	}
	return all, nil
}

// expand returns what a pattern matches. A plain path is returned even if nothing is there.
func (s *fsShell) expand(operand string) ([]entry, error) {
	written := oozie.ParseURI(operand)
	elements := strings.Split(written.Path, "/")
	colon := slices.IndexFunc(elements, func(element string) bool { return strings.Contains(element, ":") })
	switch {
	case operand == "":
		return nil, errEmptyPath
	case colon >= 0:
		return nil, usageError("java.net.URISyntaxException: Relative path in absolute URI: " + elements[colon])
	case written.Scheme != "" && written.Path != "" && written.Path[0] != '/':
		return nil, usageError("java.net.URISyntaxException: Relative path in absolute URI: " + operand)
	case written.Scheme == "" && len(elements) > 2 && elements[0]+elements[1] == "" && elements[2] != "":
		// What follows two slashes is taken for a host.
		return nil, errors.New(`No FileSystem for scheme "null"`) //nolint:staticcheck // Hadoop's words
	}
	plain, isPattern := unescape(operand)
	named := s.clusterEntry(plain)
	named.doubt = doubtAbout(written.Path)
	if !isPattern && !named.exists {
		return []entry{named}, nil
	}
	matches := []oozie.Path{named.at}
	if isPattern {
		var err error
		pattern := named.root.Join(string(oozie.ResolvePath(written.Path, s.home)))
		if matches, err = s.cluster.globAmong(pattern, s.cluster.allNames); err != nil {
			return nil, fmt.Errorf("Illegal file pattern: %w", err) //nolint:staticcheck // Hadoop's words
		}
		named.doubt = cmp.Or(named.doubt, "the path is a pattern,")
	}
	entries := make([]entry, len(matches))
	for i, match := range matches {
		entries[i] = named.lookAt(match, "")
		entries[i].shown = s.writeAs(written, entries[i])
		entries[i].doubt = named.doubt
	}
	return entries, nil
}

// writeAs writes a match as the operand was written: as a URI, from the top, or from the user's folder.
func (s *fsShell) writeAs(written oozie.URI, match entry) string {
	switch {
	case written.Scheme != "":
		return match.uri()
	case written.IsRelative():
		// Both are absolute, so there is a way.
		relative, _ := filepath.Rel(string(s.home), match.inside())
		return filepath.ToSlash(relative)
	}
	return match.inside()
}

// unescape takes the backslashes out of a path, and reports whether it has a wildcard that none protects.
func unescape(text string) (plain string, isPattern bool) {
	var kept []byte
	for i := 0; i < len(text); i++ {
		if text[i] == '\\' && i+1 < len(text) {
			i++
		} else if strings.IndexByte("*?[{", text[i]) >= 0 {
			isPattern = true
		}
		kept = append(kept, text[i])
	}
	return string(kept), isPattern
}

func (s *fsShell) clusterEntry(text string) entry {
	written := oozie.ParseURI(text)
	system := written
	if written.Scheme == "" {
		system = oozie.ParseURI(s.defaultFS)
	}
	e := entry{cluster: s.cluster, address: cmp.Or(system.Scheme, "hdfs") + "://" + system.Authority}
	e.root = oozie.ResolvePath(e.address+"/", "/")
	if !slices.Contains(s.cluster.impliedDirs, e.root) {
		s.cluster.impliedDirs = append(s.cluster.impliedDirs, e.root)
	}
	e = e.lookAt(e.root.Join(string(oozie.ResolvePath(written.Path, s.home))), text)
	if system.Scheme == "file" && !s.cluster.IsMounted(e.at) {
		s.warn("flowrun keeps " + e.uri() + " in the stand-in cluster, as it is not mapped")
	}
	return e
}

// localEntry is for an operand that names a file of this machine. Hadoop expands no pattern in it.
func (s *fsShell) localEntry(operand string) (entry, error) {
	switch {
	case operand == "":
		return entry{}, errEmptyPath
	case oozie.ParseURI(operand).Scheme == "file":
		e := s.clusterEntry(operand)
		e.doubt = doubtAbout(oozie.ParseURI(operand).Path)
		return e, nil
	}
	name := operand
	if s.call.LocalPath != nil {
		name = s.call.LocalPath(operand)
	}
	if !filepath.IsAbs(name) {
		name = filepath.Join(localfs.RealPath(s.call.Dir), name)
	}
	name = filepath.Clean(name)
	for _, own := range []string{"/dev/fd", "/dev/stdin", "/dev/stdout", "/dev/stderr", "/proc/self"} {
		if localfs.StartsWith(name, own) {
			return entry{}, pathError(operand, "flowrun cannot reach a script's open files; use a file, or - for input")
		}
	}
	on, at := s.cluster.mountLocal(name)
	e := entry{cluster: &on}.lookAt(at, operand)
	e.doubt = doubtAbout(operand)
	return e, nil
}

// mountLocal returns a cluster in which a local file has a path: as one of the run's own, of a mapped folder,
// or else of the machine, whose files are the user's as much as mapped ones.
func (c Cluster) mountLocal(name string) (Cluster, oozie.Path) {
	c.impliedDirs = nil
	if inside, found := localfs.Inside(name, c.Scratch); found {
		c.StandIn = c.Scratch
		return c.WithMounts(oozie.Mounts{}), oozie.Path("/").Join(filepath.ToSlash(inside))
	}
	project := oozie.Mount{At: localRoot.Join(c.Root), Mapping: flow.Mapping{To: ".", InProject: true}}
	for _, mount := range slices.Concat([]oozie.Mount{project}, c.mounts.InCluster()) {
		if inside, found := localfs.Inside(name, mount.Local(c.Root)); found {
			return c.WithMounts(oozie.NewMounts(mount)), mount.At.Join(filepath.ToSlash(inside))
		}
	}
	machine := oozie.Mount{At: localRoot, Mapping: flow.Mapping{To: "/"}}
	return c.WithMounts(oozie.NewMounts(machine)), localRoot.Join(filepath.ToSlash(name))
}
