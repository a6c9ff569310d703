package cli

import (
	"flag"
	"path/filepath"
	"slices"
	"strings"
	"unicode"

	"github.com/urfave/cli/v2"

	"flowrun/flow"
	"flowrun/flow/props"
	"flowrun/internal/config"
	"flowrun/internal/engine"
)

// completeWord is the hidden command that the shells' scripts call.
const completeWord = "__complete"

// complete answers for the last of words, which may be empty. The first line is "files" if the shell
// should offer those, or else "words", and each further line is a candidate.
func complete(system System, commands []*cli.Command, words []string) {
	if len(words) == 0 {
		words = []string{""}
	}
	current := words[len(words)-1]
	found := offerFor(system, commands, words[:len(words)-1], current)
	lines := []string{"words"}
	if found.files {
		lines[0] = "files"
	}
	slices.Sort(found.words)
	for _, word := range slices.Compact(found.words) {
		if word = found.prefix + word; strings.HasPrefix(word, current) && !strings.ContainsFunc(word, unicode.IsControl) {
			lines = append(lines, word)
		}
	}
	// A message would land in the middle of the line being typed.
	_ = call{System: system}.print(strings.Join(lines, "\n") + "\n")
}

// offer is what may stand in one place.
type offer struct {
	files bool
	// prefix is the flag that shares the word, as in --skip=JOB.
	prefix string
	words  []string
}

// typed is a command line as far as it goes.
type typed struct {
	System
	command   *cli.Command
	arguments []string
	values    map[string][]string
	// open is the flag that still lacks its value. plain means that "--" has ended the flags.
	open  cli.DocGenerationFlag
	plain bool
}

func offerFor(system System, commands []*cli.Command, before []string, current string) offer {
	command, rest := findCommand(commands, before)
	switch {
	case len(before) == 0 && strings.HasPrefix(current, "-"):
		return offer{words: []string{"--help", "--version"}}
	case len(before) == 0 || len(before) == 1 && before[0] == "help":
		return offer{words: commandNames(commands)}
	case command == nil || before[0] == "help":
		return offer{}
	}
	t := typed{System: system, command: command, values: map[string][]string{}}
	t.read(rest)
	switch {
	case t.open != nil:
		return t.value(t.open)
	case t.plain || !strings.HasPrefix(current, "-"):
		return t.argument()
	}
	return t.flag(current)
}

// read passes over what normalize would refuse.
func (t *typed) read(words []string) {
	for i := 0; i < len(words); i++ {
		word := words[i]
		switch {
		case t.plain || word == "-" || !strings.HasPrefix(word, "-"):
			t.arguments = append(t.arguments, word)
		case word == "--":
			t.plain = true
		default:
			// The empty word stands for the one being completed.
			read, used, _ := readFlag(t.command, word, append(slices.Clip(words[i+1:]), ""))
			if i += used; len(read) > 0 {
				name, value, _ := strings.Cut(strings.TrimPrefix(read[0], "--"), "=")
				if i == len(words) {
					t.open = findFlag(t.command, name)
				} else {
					t.values[name] = append(t.values[name], value)
				}
			}
		}
	}
}

func (t *typed) flag(current string) offer {
	name, _, hasValue := strings.Cut(strings.TrimLeft(current, "-"), "=")
	if named := findFlag(t.command, name); named != nil && hasValue {
		found := t.value(named)
		found.prefix = current[:strings.IndexByte(current, '=')+1]
		return found
	}
	names := []string{"--help"}
	for _, known := range t.command.Flags {
		names = append(names, "--"+known.Names()[0])
	}
	return offer{words: names}
}

// value goes by the flag's help: the choices that choiceFlag lists, or the word in backquotes.
func (t *typed) value(of cli.DocGenerationFlag) offer {
	usage := of.GetUsage()
	if at := strings.LastIndex(usage, ": "); at >= 0 {
		if choices := strings.Split(usage[at+len(": "):], ", "); choices[0] == of.GetDefaultText() {
			return offer{words: choices}
		}
	}
	if parts := strings.Split(usage, "`"); len(parts) == 3 {
		return t.placeholder(parts[1])
	}
	return offer{}
}

// argument goes by the command's usage, such as "PATH [FLOW] JOB".
func (t *typed) argument() offer {
	usage, _, _ := strings.Cut(t.command.ArgsUsage, " -")
	places, at := strings.Fields(usage), len(t.arguments)
	if strings.Contains(usage, "...") {
		at = min(at, len(places)-1)
	}
	if at >= len(places) {
		return offer{}
	}
	found := t.placeholder(strings.Trim(places[at], "[]."))
	// What must follow an optional argument may also take its place.
	if at+1 < len(places) && strings.HasSuffix(places[at], "]") && !strings.HasPrefix(places[at+1], "[") {
		found.words = append(found.words, t.placeholder(places[at+1]).words...)
	}
	return found
}

func (t *typed) placeholder(name string) offer {
	switch name {
	case "PATH", "FILE", "DIR":
		return offer{files: true}
	case "SHELL":
		return offer{words: shells()}
	case "RUN":
		return offer{words: []string{"last"}}
	case "FLOW":
		return t.fromFlows(func(_ *engine.Project, f *flow.Flow, _ engine.Request) []string { return []string{f.Name} })
	case "JOB":
		return t.fromFlows(func(project *engine.Project, f *flow.Flow, _ engine.Request) []string { return project.IDs(f) })
	case "KEY=VALUE":
		return t.fromFlows(func(project *engine.Project, f *flow.Flow, request engine.Request) (keys []string) {
			for _, name := range project.Parameters(f, request) {
				keys = append(keys, name+"=")
			}
			return keys
		})
	}
	return offer{}
}

// fromFlows gathers words from the flows that the arguments pick. Any error means that there are none.
func (t *typed) fromFlows(words func(*engine.Project, *flow.Flow, engine.Request) []string) (found offer) {
	if !strings.Contains(t.command.ArgsUsage, "PATH") {
		return found
	}
	arguments := append(slices.Clip(t.arguments), "", "")
	c := t.call()
	project, err := c.load(t.path(arguments[0]))
	if err != nil {
		return found
	}
	defer project.Source.Close()
	request, err := c.request(project)
	if err != nil || !project.Runnable() {
		return found
	}
	flows, _ := project.Flows(arguments[1])
	for _, f := range flows {
		found.words = append(found.words, words(project, f, request)...)
	}
	return found
}

// call has the flags that decide which parameters are still needed.
func (t *typed) call() call {
	var given []props.Entry
	for _, pair := range t.values["param"] {
		key, value, _ := strings.Cut(pair, "=")
		given = append(given, props.Entry{Key: key, Value: value})
	}
	c := call{System: t.System, flags: cli.NewContext(nil, &flag.FlagSet{}, nil), params: props.NewLayer("run parameter", given)}
	for _, name := range t.values["config"] {
		if named, err := config.Read(t.path(name)); err == nil {
			c.namedConfig = &named
		}
	}
	return c
}

// path does the one expansion that is safe, as the shell has done none.
func (t *typed) path(word string) string {
	if rest, ok := strings.CutPrefix(word, "~/"); ok {
		return filepath.Join(t.getenv("HOME"), rest)
	}
	return word
}
