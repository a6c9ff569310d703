package engine

import (
	"cmp"
	"path"
	"slices"
	"strings"
	"sync"

	"flowrun/flow/shell"
	"flowrun/internal/lazyregexp"
	"flowrun/internal/localfs"
)

// This file finds the data files that a job reads and writes, as far as its commands and scripts name them.

// code holds the words of a job's commands and scripts. A star stands for a part that only a run knows.
type code struct {
	calls [][]string
	// written are the files of redirections. others are the other words of shell code, as in assignments and loops.
	written, others []string
	// literals are the quoted texts of other languages, and texts the whole of SQL and settings.
	literals, texts []string
	// readsAnyName means that shell code loops over all the files of a folder, or takes its input from any file.
	readsAnyName bool
}

var quotedText = lazyregexp.New(`"[^"\n]*"|'[^'\n]*'`)

func (s *Scripts) codeOf(step Step, scripts []*Script) (c code) {
	for _, command := range step.Commands {
		c.addCall(command.Args)
	}
	for _, script := range scripts {
		switch {
		case s.tree.InDependency(script.Name):
		case script.Shell != nil:
			own := path.Dir(script.Name)
			if !localfs.IsAbs(own) {
				own = localfs.Join(s.substitutions.Root, own)
			}
			c.addShell(s.withSourced(*script.Shell, []string{step.Dir, own, path.Dir(own)}))
		default:
			for _, quoted := range quotedText().FindAllString(script.Text, -1) {
				c.literals = append(c.literals, quoted[1:len(quoted)-1])
			}
			if path.Ext(script.Name) != ".py" {
				c.texts = append(c.texts, script.Text)
			}
		}
	}
	return c
}

func (c *code) addCall(args []string) {
	switch {
	case len(args) == 0:
	case shell.InlineScript(args) >= 0:
		c.addShell(shell.ParseInline(args))
		c.others = append(c.others, args[shell.InlineScript(args)+1:]...)
	case shell.Wrapped(args) > 0 && path.Base(args[0]) != "find":
		c.others = append(c.others, args[1:shell.Wrapped(args)]...)
		c.addCall(args[shell.Wrapped(args):])
	default:
		c.calls = append(c.calls, args)
	}
}

func (c *code) addShell(parsed shell.Parsed) {
	seen := map[string]bool{}
	for _, call := range parsed.Calls {
		args := make([]string, len(call.Args))
		for i, arg := range call.Args {
			seen[arg] = true
			args[i] = parsed.Glob(arg)
		}
		c.addCall(args)
	}
	for _, write := range parsed.Writes {
		seen[write.File] = true
		c.written = append(c.written, parsed.Glob(write.File))
	}
	for _, call := range parsed.Calls {
		for _, file := range call.Redirected {
			c.readsAnyName = c.readsAnyName || !seen[file] && isAnyName(parsed.Glob(file))
		}
	}
	for _, word := range parsed.Words {
		if !seen[word] {
			c.others = append(c.others, parsed.Glob(word))
			c.readsAnyName = c.readsAnyName || path.Base(word) == "*" && word != "*" && isAnyName(parsed.Glob(word))
		}
	}
}

// Named holds the ends of the paths that a job names, as patterns. The value says whether one may be a folder.
type Named map[string]bool

// FileUse is what a job can be seen to do with files. Each part is worked out when it is first needed.
type FileUse struct {
	Job           string
	Reads, Writes func() Named
	Unnamed       func() Unnamed
	// HasEffects means that flowrun itself changes files for it, as for Oozie's fs action.
	HasEffects bool
}

// FileUse reads the job's code at most once.
func (s *Scripts) FileUse(step Step) FileUse {
	scripts := sync.OnceValue(func() []*Script { return s.Of(step) })
	c := sync.OnceValue(func() code { return s.codeOf(step, scripts()) })
	return FileUse{
		Job: step.ID, HasEffects: len(step.Effects) > 0,
		Reads:   sync.OnceValue(func() Named { return s.namedToRead(c(), step, scripts()) }),
		Writes:  sync.OnceValue(func() Named { return s.namedToWrite(c(), step, scripts()) }),
		Unnamed: sync.OnceValue(func() Unnamed { return s.unnamed(c(), step, scripts()) }),
	}
}

func (s *Scripts) namedToRead(c code, step Step, scripts []*Script) Named {
	c.calls = slices.DeleteFunc(slices.Clone(c.calls), func(args []string) bool {
		return onlyMentions(args[0]) || slices.Contains([]string{"cd", "pushd", "mkdir"}, args[0])
	})
	return s.namedIn(c, step, scripts)
}

// namedToWrite returns what a job names, other than only to read it.
func (s *Scripts) namedToWrite(c code, step Step, scripts []*Script) Named {
	c.calls = slices.DeleteFunc(slices.Clone(c.calls), func(args []string) bool {
		return usesNoFile(args[0]) || onlyReads(args[0]) || startsParsed(args, scripts)
	})
	if len(c.calls) == 0 {
		c.others = nil
	}
	for i, args := range c.calls {
		if args[0] == "cp" && !slices.Contains(args, "-t") {
			c.calls[i] = []string{"cp", args[len(args)-1]}
		}
	}
	c.others = slices.Concat(c.others, c.written)
	return s.namedIn(c, step, scripts)
}

func (s *Scripts) namedIn(c code, step Step, scripts []*Script) Named {
	named := Named{}
	add := func(texts []string, mayBeFolder bool) {
		for _, text := range texts {
			isPhrase := strings.ContainsAny(text, " \n")
			for word := range shell.Tokens(strings.ReplaceAll(s.withoutRoot(text), ":", " ")) {
				if end := pathEnd(word); end != "" {
					named[end] = named[end] || mayBeFolder && (!isPhrase || strings.Contains(word, "/"))
				}
			}
		}
	}
	for _, args := range c.calls {
		add(args[1:], true)
	}
	add(slices.Concat(c.literals, step.Env), true)
	add(slices.Concat(c.others, c.texts), false)
	if step.ReadsProperties(scripts) {
		for _, value := range step.Properties {
			add([]string{value}, false)
		}
	}
	return named
}

func usesNoFile(program string) bool {
	switch program {
	case ":", "true", "false", "exit", "set", "export", "cd", "sleep", "date", "echo":
		return true
	}
	return false
}

func onlyReads(program string) bool {
	return slices.Contains([]string{"cat", "grep", "head", "tail", "wc"}, program)
}

// startsParsed reports whether a call starts one of the shell scripts whose own calls are known.
func startsParsed(args []string, scripts []*Script) bool {
	name := path.Base(cmp.Or(shell.Script(args), args[0]))
	return slices.ContainsFunc(scripts, func(script *Script) bool {
		return script.Shell != nil && script.Shell.Err == nil && path.Base(script.Name) == name
	})
}

func (s *Scripts) withoutRoot(text string) string {
	return strings.ReplaceAll(s.substitutions.MapPaths(text), s.substitutions.Root+"/", "./")
}

// pathEnd takes off the start of a path, which depends on the folder that a script is in.
// It returns "" if too little is left to tell one file from another.
func pathEnd(word string) string {
	parts := strings.Split(path.Clean(word), "/")
	for len(parts) > 0 && strings.Trim(parts[0], ".*") == "" {
		parts = parts[1:]
	}
	if len(parts) == 1 && strings.Contains(parts[0], "*") && strings.Trim(path.Ext(parts[0]), ".*") == "" {
		return ""
	}
	return strings.Join(parts, "/")
}

// In returns the files and patterns that a job gives together with the folder dir.
func (n Named) In(dir string) (names []string) {
	for pattern := range n {
		if folder := path.Dir(pattern); folder != "." && strings.HasSuffix("/"+dir, "/"+folder) {
			names = append(names, path.Join(dir, path.Base(pattern)))
		}
	}
	return names
}
