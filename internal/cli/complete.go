package cli

import (
	"io"
	"path/filepath"
	"slices"
	"strings"
	"unicode"

	"flowrun/flow"
	"flowrun/flow/props"
	"flowrun/internal/config"
	"flowrun/internal/engine"
)

// completeWord is the hidden command that the shells' scripts call.
const completeWord = "__complete"

// complete answers for the last of words, which may be empty. The first line is "files" if the shell
// should offer those, or else "words", and each further line is a candidate.
func (c *invocation) complete(commands []*command, words []string) {
	if len(words) == 0 {
		words = []string{""}
	}
	current := words[len(words)-1]
	found := c.offerFor(commands, words[:len(words)-1], current)
	lines := []string{"words"}
	if found.files {
		lines[0] = "files"
	}
	slices.Sort(found.words)
	for _, word := range slices.Compact(found.words) {
		word = found.prefix + word
		if strings.HasPrefix(word, current) && !strings.ContainsFunc(word, unicode.IsControl) {
			lines = append(lines, word)
		}
	}
	// A message would land in the middle of the line being typed.
	_ = c.print(strings.Join(lines, "\n") + "\n")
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
	*invocation
	command   *command
	arguments []string
	values    map[string][]string
	// open is the flag that still lacks its value. plain means that "--" has ended the flags.
	open  *flag
	plain bool
}

func (c *invocation) offerFor(commands []*command, before []string, current string) offer {
	cmd, rest := findCommand(commands, before)
	switch {
	case len(before) == 0 && strings.HasPrefix(current, "-"):
		return offer{words: []string{"--help", "--version"}}
	case len(before) == 0 || len(before) == 1 && before[0] == "help":
		return offer{words: commandNames(commands)}
	case cmd == nil || before[0] == "help":
		return offer{}
	}
	t := typed{invocation: c, command: cmd, values: map[string][]string{}}
	t.read(rest)
	switch {
	case t.open != nil:
		return t.value(t.open)
	case t.plain || !strings.HasPrefix(current, "-"):
		return t.argument()
	}
	return t.flag(current)
}

// read skips the flags that normalize would refuse.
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
			i += used
			if len(read) > 0 {
				name, value, _ := strings.Cut(strings.TrimPrefix(read[0], "--"), "=")
				if i == len(words) {
					t.open = t.command.flag(name)
				} else {
					t.values[name] = append(t.values[name], value)
				}
			}
		}
	}
}

func (t *typed) flag(current string) offer {
	name, _, hasValue := strings.Cut(strings.TrimLeft(current, "-"), "=")
	if named := t.command.flag(name); named != nil && hasValue {
		found := t.value(named)
		found.prefix = current[:strings.IndexByte(current, '=')+1]
		return found
	}
	return offer{words: append(t.command.flagNames(), "--help")}
}

func (t *typed) value(of *flag) offer {
	if len(of.choices) > 0 {
		return offer{words: of.choices}
	}
	return t.placeholder(of.value)
}

func (t *typed) argument() (found offer) {
	places := t.command.arguments
	at := len(t.arguments)
	if t.command.repeatsLast {
		at = min(at, len(places)-1)
	}
	if at >= len(places) {
		return found
	}
	for _, kind := range places[at] {
		more := t.placeholder(kind)
		found.files = found.files || more.files
		found.words = append(found.words, more.words...)
	}
	return found
}

func (t *typed) placeholder(kind placeholder) offer {
	switch kind {
	case aPath, aFile, aDir:
		return offer{files: true}
	case aShell:
		return offer{words: shells()}
	case aRun:
		return offer{words: []string{"last"}}
	case aFlow:
		return t.fromFlows(func(_ *engine.Project, f *flow.Flow, _ engine.Request) []string { return []string{f.Name} })
	case aJob:
		return t.fromFlows(func(project *engine.Project, f *flow.Flow, _ engine.Request) []string {
			return project.AllIDs([]*flow.Flow{f})
		})
	case aParam:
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
	if len(t.command.arguments) == 0 || !slices.Contains(t.command.arguments[0], aPath) {
		return found
	}
	arguments := append(slices.Clip(t.arguments), "", "")
	t.readFlags()
	// A message would land in the middle of the line being typed.
	t.Stderr = io.Discard
	project, err := t.load(t.path(arguments[0]))
	if err != nil {
		return found
	}
	defer project.Source.Close()
	request, err := t.request(project)
	if err != nil || !project.Runnable() {
		return found
	}
	name, _ := project.Choose(arguments[1])
	flows, _ := project.Flows(name)
	for _, f := range flows {
		found.words = append(found.words, words(project, f, request)...)
	}
	return found
}

// readFlags takes the flags that decide which parameters are still needed.
func (t *typed) readFlags() {
	var given []props.Entry
	for _, pair := range t.values["param"] {
		key, value, _ := strings.Cut(pair, "=")
		given = append(given, props.Entry{Key: key, Value: value})
	}
	t.configs = nil
	t.params = props.RunParams(given)
	for _, name := range t.values["config"] {
		if named, err := config.ReadFile(t.path(name)); err == nil {
			t.configs = append(t.configs, named)
		}
	}
}

// path does the one expansion that is safe, as the shell has done none.
func (t *typed) path(word string) string {
	if rest, ok := strings.CutPrefix(word, "~/"); ok {
		return filepath.Join(t.getenv("HOME"), rest)
	}
	return word
}
