package engine

import (
	"path"
	"slices"
	"strings"

	"flowrun/flow"
	"flowrun/flow/shell"
	"flowrun/internal/localfs"
)

// Unnamed is what a job could do with files that it does not name. The zero value is nothing.
type Unnamed struct {
	// possible means that it starts a program whose files flowrun cannot list, or gives a command a computed name.
	possible bool
	// folders are those of its scripts outside the project, and each absolute path that it mentions.
	folders flow.Prefixes[string]
	// anyName means that its shell code reads a file whose whole name it works out.
	anyName bool
	// parts are the texts from which its code in other languages may put a name together. It is nil without such code.
	parts map[string]bool
}

func (s *Scripts) unnamed(c code, step Step, scripts []*Script) Unnamed {
	if !c.mayUseUnnamed(step, scripts) {
		return Unnamed{}
	}
	u := Unnamed{possible: true, anyName: c.readsAnyName || slices.ContainsFunc(c.calls, readsAnyName)}
	var dirs []string
	for _, script := range scripts {
		if localfs.IsAbs(script.Name) {
			dirs = append(dirs, path.Dir(script.Name))
		}
		if u.parts == nil && slices.Contains([]string{".py", ".pl", ".rb", ".jar"}, path.Ext(script.Name)) {
			u.parts = partsOfNames(c.literals)
		}
	}
	for _, text := range slices.Concat(slices.Concat(c.calls...), c.others, c.literals, step.Env, []string{step.Dir}) {
		for word := range shell.Tokens(strings.ReplaceAll(s.substitutions.MapPaths(text), ":", " ")) {
			if word = path.Clean(word); localfs.IsAbs(word) && word != "/" {
				dirs = append(dirs, word)
			}
		}
	}
	u.folders = flow.ByFolder(dirs)
	return u
}

// MayRead takes any file of the project as possible. A mapped folder is shared with other flows, so there the job's
// code must also fit the name. So it must for a star, which stands for a file that may not even have changed.
func (u Unnamed) MayRead(name string) bool {
	fits := u.anyName || u.parts[path.Ext(name)] || u.parts[path.Base(path.Dir(name))]
	if !localfs.IsAbs(name) {
		return u.possible && (fits || path.Base(name) != "*")
	}
	return fits && u.folders.Covers(path.Dir(name))
}

// MayWrite takes code in another language to reach any folder.
func (u Unnamed) MayWrite(name string) bool {
	return u.possible && (!localfs.IsAbs(name) || u.parts != nil || u.folders.Covers(path.Dir(name)))
}

func (c code) mayUseUnnamed(step Step, scripts []*Script) bool {
	isComputed := func(word string) bool { return strings.ContainsAny(word, "*{") || strings.Trim(word, "./") == "" }
	mayUse := func(args []string) bool {
		if onlyReads(args[0]) || args[0] == "cp" || args[0] == "mv" {
			return slices.ContainsFunc(args, isComputed) || step.mentions(scripts, "xargs")
		}
		return !usesNoFile(args[0]) && args[0] != "mkdir" && !onlyMentions(args[0]) && !startsParsed(args, scripts)
	}
	// A redirection for input is among the others.
	return slices.ContainsFunc(c.calls, mayUse) || slices.ContainsFunc(c.written, isAnyName) ||
		step.mentions(scripts, "<") && slices.ContainsFunc(c.others, isComputed)
}

// isAnyName reports whether a word of code says nothing about the file that it stands for.
func isAnyName(word string) bool {
	return strings.Contains(word, "*") && !strings.ContainsAny(word, " \n") && pathEnd(word) == ""
}

// readsAnyName reports whether a call is sure to read a file, and may read any.
func readsAnyName(args []string) bool {
	files := append([]string{shell.Script(args)}, shell.QueryOf(args).Files...)
	switch program := args[0]; {
	case program == "cp" || program == "mv":
		files = args[1:max(len(args)-1, 1)]
	case program == "." || program == "source":
		files = args[1:min(len(args), 2)]
	case program == "grep":
		files = args[min(len(args), 2):]
	case onlyReads(program) || program == "sort":
		files = args[1:]
	}
	return slices.ContainsFunc(files, isAnyName)
}

// partsOfNames returns the suffixes and the folders in texts such as ".sql", "%s.sql", "sql" and "sql/{table}.hql".
func partsOfNames(literals []string) map[string]bool {
	parts := map[string]bool{}
	for _, literal := range literals {
		if strings.Contains(literal, " ") {
			continue
		}
		for part := range strings.SplitSeq(literal, "/") {
			if strings.ContainsAny(part, "%{*") {
				part = path.Ext(part)
			}
			parts[part] = part != ""
		}
	}
	return parts
}
