package flow

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"flowrun/flow/shell"
	"flowrun/internal/lazyregexp"
)

// Substitutions say what stands in here for the server's paths and programs. The zero value changes nothing.
type Substitutions struct {
	Paths    Prefixes[Mapping]
	Programs []Substitute
	// Root is the folder in which the jobs work.
	Root string

	// programs holds places in Programs, as the first of two that fit wins.
	programs map[string]int
}

// NewSubstitutions indexes programs. The caller sets Root.
func NewSubstitutions(paths Prefixes[Mapping], programs []Substitute) Substitutions {
	s := Substitutions{Paths: paths, Programs: programs, programs: make(map[string]int, len(programs))}
	for i, program := range slices.Backward(programs) {
		s.programs[program.From] = i
	}
	return s
}

// Substitute runs one program in place of another.
type Substitute struct {
	// Mapping has the server's program in From, as a path or a bare name, and the local one in To.
	Mapping
	// Args come before the command's own.
	Args []string
}

// Apply rewrites a launch for this machine, and keeps the server's commands in Original.
func (s Substitutions) Apply(l *Launch) {
	if len(s.Paths.All)+len(s.Programs) == 0 {
		return
	}
	l.Original = l.Commands
	l.Commands = slices.Clone(l.Commands)
	l.Env = slices.Clone(l.Env)
	for i := range l.Commands {
		l.Commands[i].Args = s.applyToArgs(l.Commands[i].Args)
	}
	for i, pair := range l.Env {
		name, value, _ := strings.Cut(pair, "=")
		l.Env[i] = name + "=" + s.mapPaths(value, nil)
	}
}

func (s Substitutions) applyToArgs(original []string) []string {
	if len(original) == 0 {
		return original
	}
	args := slices.Clone(original)
	script := shell.InlineScript(args)
	// What follows ssh is for another machine.
	for i := 0; i < len(args) && (i == 0 || path.Base(original[0]) != "ssh"); i++ {
		if i == script {
			args[i] = s.applyToScript(args[i])
		} else {
			args[i] = s.mapPaths(args[i], nil)
		}
	}
	if local := s.Replacement(original[0]); local != nil {
		return slices.Concat(local, args[1:])
	}
	return args
}

// Replacement returns the words that take the place of a program, or nil.
func (s Substitutions) Replacement(program string) []string {
	i, found := s.programs[program]
	if byName, named := s.programs[path.Base(program)]; named && (!found || byName < i) {
		i, found = byName, true
	}
	if !found {
		return nil
	}
	return append([]string{s.Programs[i].Local(s.Root)}, s.Programs[i].Args...)
}

// replacement is text that takes the place of a script's bytes up to end.
type replacement struct {
	end  int
	text string
}

func (s Substitutions) applyToScript(script string) string {
	programs := map[int]replacement{}
	for _, call := range shell.Parse(script).Calls {
		if local := s.Replacement(call.Args[0]); local != nil {
			programs[call.Start] = replacement{call.End, Command{Args: local}.String()}
		}
	}
	return s.mapPaths(script, programs)
}

// fileSystem is the part of a URI that a mapping of a plain path also covers.
var fileSystem = lazyregexp.New(`^(?:hdfs://[^/\s]*|file://)/`)

// mapPaths replaces whole path prefixes. programs is nil unless text is a shell's script. Then it holds, by offset,
// the programs to replace too, and each stand-in is quoted so that it stays text.
func (s Substitutions) mapPaths(text string, programs map[int]replacement) string {
	var out strings.Builder
	var quote byte
	for i := 0; i < len(text); {
		if program, ok := programs[i]; ok {
			out.WriteString(program.text)
			i = program.end
			continue
		}
		if i == 0 || strings.IndexByte(shell.PathEdges, text[i-1]) >= 0 && !strings.HasPrefix(text[i:], "//") {
			if local, length := s.mapPrefix(text[i:]); length > 0 {
				if programs != nil {
					local = shell.QuoteWithin(quote, local)
				}
				out.WriteString(local)
				i += length
				continue
			}
		}
		if char := text[i]; (char == '\'' || char == '"') && (quote == 0 || quote == char) {
			quote ^= char
		}
		out.WriteByte(text[i])
		i++
	}
	return out.String()
}

// mapPrefix returns the stand-in for the first length bytes of text. length is 0 if no mapped path starts there.
func (s Substitutions) mapPrefix(text string) (local string, length int) {
	scheme := strings.TrimSuffix(fileSystem().FindString(text), "/")
	i, rest, found := s.Paths.place(text, shell.PathEdges)
	if scheme != "" {
		// A mapping of the plain path competes with one of the whole URI.
		j, after, ok := s.Paths.place(text[len(scheme):], shell.PathEdges)
		if ok && (!found || cmp.Or(len(after)-len(rest), j-i) < 0) {
			i, rest, found = j, after, true
		}
	}
	if !found {
		return "", 0
	}
	local = s.Paths.All[i].Local(s.Root)
	if scheme == "file://" {
		local = scheme + local
	}
	if len(rest) == len(text) {
		// The root is mapped, and its name is the slash that text starts with.
		return local + "/", 1
	}
	return local, len(text) - len(rest)
}

// MapPaths replaces the server's paths in a word by their stand-ins.
func (s Substitutions) MapPaths(word string) string { return s.mapPaths(word, nil) }
