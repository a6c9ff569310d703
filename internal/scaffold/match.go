package scaffold

import (
	"cmp"
	"maps"
	"path"
	"slices"
	"strings"

	"flowrun/flow"
	"flowrun/internal/config"
	"flowrun/internal/localfs"
)

// matcher decides which local file or folder stands for each reference.
type matcher struct {
	files *index
	// dir is the project's folder, and given are the mappings that it has already.
	dir   string
	given flow.Prefixes[flow.Mapping]
	// found holds the best matches of each reference that was looked for.
	found map[reference][]string
	// folders holds the matches of the folders that are needed whole. The files found below them count too.
	folders map[string][]string
}

func (m *matcher) add(references []reference) error {
	for _, r := range references {
		if _, known := m.found[r]; known || m.isLocal(r) {
			continue
		}
		m.found[r] = nil
		if _, mapped := m.mappedTo(r.path); mapped || r.kind == aClient {
			continue
		}
		if err := m.files.load(); err != nil {
			return err
		}
		m.found[r] = m.files.find(r)
	}
	return nil
}

// isLocal reports whether a path needs no stand-in, as it is the project's own or the system's, like /bin/sh.
func (m *matcher) isLocal(r reference) bool {
	if r.kind == aClient {
		return false
	}
	isSystem := isSystemFolder(path.Dir(r.path)) && r.kind == aFile || isSystemFolder(r.path)
	return localfs.Within(localfs.RealPath(r.path), m.dir) || (isSystem || m.isOwn(r.path)) && exists(r.path)
}

// isOwn reports whether a local path is the user's, and not this machine's.
func (m *matcher) isOwn(local string) bool {
	return localfs.StartsWith(local, m.files.root) ||
		slices.ContainsFunc(m.given.All, func(g flow.Mapping) bool { return localfs.StartsWith(local, g.To) })
}

func plainServerPath(m flow.Mapping) string { return clusterAddress().ReplaceAllString(m.From, "") }

// mappedTo returns the stand-in that the project's settings give a path already.
func (m *matcher) mappedTo(name string) (local string, mapped bool) {
	given, rest, mapped := m.given.Longest(name, "")
	return given.Local(m.dir) + rest, mapped
}

func (m *matcher) localFiles() (files []string) {
	for r, matches := range m.found {
		if r.kind == aFile && len(matches) == 1 && !r.isPattern() {
			files = append(files, matches[0])
		}
	}
	return files
}

// isSystemFolder reports whether a folder belongs to the operating system.
func isSystemFolder(dir string) bool {
	return slices.Contains(strings.Fields(`/ /bin /sbin /lib /lib64 /etc /dev /tmp /opt /var /home /usr /user
		/usr/bin /usr/sbin /usr/lib /usr/lib64 /usr/share /usr/local /usr/local/bin /usr/local/sbin /usr/local/lib
		/usr/local/etc /usr/local/share /etc/profile.d /etc/init.d /etc/default /etc/sysconfig
		/var/lib /var/log /var/run /var/tmp`), dir)
}

// isBroad reports whether a folder is likely to hold much else, as /data and a user's home do.
func isBroad(dir string) bool { return slices.Contains([]string{"/", "/home", "/user"}, path.Dir(dir)) }

// contents is what the references below one of the server's folders say about it.
type contents struct {
	// locals are the local folders in which files were found at the same place as below this one.
	locals map[string]bool
	// hasClient and hasChoice forbid mapping it, and lacksFile speaks against it.
	hasClient, hasChoice, lacksFile bool
}

func (m *matcher) contents() map[string]*contents {
	all := map[string]*contents{}
	for r, matches := range m.found {
		if _, mapped := m.mappedTo(r.path); mapped || r.kind == aFolder {
			continue
		}
		for dir := path.Dir(r.path); dir != "/"; dir = path.Dir(dir) {
			c := cmp.Or(all[dir], &contents{locals: map[string]bool{}})
			all[dir] = c
			switch {
			case r.kind == aClient:
				c.hasClient = true
			case len(matches) > 1:
				c.hasChoice = true
			case len(matches) == 0:
				c.lacksFile = c.lacksFile || !r.optional
			default:
				if local, ok := strings.CutSuffix(matches[0], r.target()[len(dir):]); ok && m.isOwn(local) {
					c.locals[local] = true
				}
			}
		}
	}
	return all
}

// target is the path for which a reference's matches stand.
func (r reference) target() string {
	if r.isPattern() {
		return path.Dir(r.path)
	}
	return r.path
}

// mappings maps a file's folder if all that is known to be in it agrees, and otherwise the file alone.
func (m *matcher) mappings() []config.Path {
	all := m.contents()
	to := map[string]string{}
	m.folders = map[string][]string{}
	for r, matches := range m.found {
		if _, mapped := m.mappedTo(r.path); mapped {
			continue
		}
		switch dir := path.Dir(r.path); {
		case r.kind == aFolder || r.isPattern():
			// Several references may name one folder.
			locals := slices.Concat(m.folders[r.target()], folderMatches(r.target(), all[r.target()], matches))
			m.folders[r.target()] = slices.Compact(slices.Sorted(slices.Values(locals)))
		case len(matches) != 1:
		case isSystemFolder(dir) || isBroad(dir) || isFolder(dir) || !all[dir].agree():
			to[r.path] = matches[0]
		default:
			to[dir] = path.Dir(matches[0])
		}
	}
	for dir, matches := range m.folders {
		if len(matches) == 1 && (all[dir] == nil || !all[dir].hasChoice) {
			to[dir] = matches[0]
		}
	}
	var paths []config.Path
	for _, from := range slices.Sorted(maps.Keys(to)) {
		if !isImplied(from, to) {
			paths = append(paths, config.Path{From: from, To: to[from]})
		}
	}
	return paths
}

func (c *contents) agree() bool {
	return len(c.locals) == 1 && !c.hasClient && !c.hasChoice && !c.lacksFile
}

// folderMatches is for a folder that is needed as a whole. Its files tell more than its name does.
func folderMatches(dir string, c *contents, byName []string) []string {
	switch {
	case isSystemFolder(dir) || c != nil && c.hasClient:
		return nil
	case c != nil && len(c.locals) > 0:
		return slices.Sorted(maps.Keys(c.locals))
	case isBroad(dir) || c != nil && c.lacksFile:
		return nil
	}
	return byName
}

// isImplied reports whether the nearest mapping above a path leads to the same place as its own.
func isImplied(from string, to map[string]string) bool {
	for dir := path.Dir(from); dir != "/"; dir = path.Dir(dir) {
		if local, ok := to[dir]; ok {
			return local+from[len(dir):] == to[from]
		}
	}
	return false
}

// draft sorts the references that the mappings leave open.
func (m *matcher) draft(mappings []config.Path) (d Draft) {
	for _, mapping := range mappings {
		d.Paths = append(d.Paths, Mapping{mapping.From, m.relative(mapping.To)})
	}
	choices := map[string][]string{}
	drafted := flow.NewPrefixes(mappings, func(mapping config.Path) string { return mapping.From })
	for r, matches := range m.found {
		local, mapped := m.mappedTo(r.path)
		if !mapped {
			mapping, rest, found := drafted.Longest(r.path, "")
			local, mapped = mapping.To+rest, found
		}
		if folder, ok := m.folders[r.target()]; ok {
			matches = folder
		}
		switch {
		case mapped && exists(local) || r.optional && len(matches) == 0:
		case r.kind == aClient:
			d.Clients = append(d.Clients, r.path)
		case len(matches) > 0 && !mapped:
			choices[r.target()] = matches
		case !exists(r.path):
			d.NotFound = append(d.NotFound, r.path)
		}
	}
	for _, name := range slices.Sorted(maps.Keys(choices)) {
		choice := Choice{From: name}
		for _, local := range choices[name] {
			choice.Candidates = append(choice.Candidates, m.relative(local))
		}
		d.Ambiguous = append(d.Ambiguous, choice)
	}
	d.Clients = slices.Compact(slices.Sorted(slices.Values(d.Clients)))
	d.NotFound = slices.Compact(slices.Sorted(slices.Values(d.NotFound)))
	return d
}

// relative starts with a dot, so that no name is taken for "~" or for anything of YAML's.
func (m *matcher) relative(local string) string {
	name, inside := localfs.Relative(local, m.dir)
	if inside && name != "." {
		return "./" + name
	}
	return name
}
