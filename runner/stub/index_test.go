package stub

import (
	"slices"
	"strconv"
	"testing"

	"flowrun/flow"
)

func TestIndexMissesNoMatch(t *testing.T) {
	texts := []string{"", "*", "?", "a", "ab", "a*", "*b", "a?b", "*a:b*", "a:b", "é?", "\xff", "a*b*a"}
	var patterns []Pattern
	for _, text := range texts {
		patterns = append(patterns, NewPattern(text))
	}
	index := IndexPatterns(patterns)
	for _, name := range append(texts, "aab", "a:b:c", "éé", "\xfe", "abba") {
		for i, pattern := range patterns {
			if pattern.MatchesJob(name) && !slices.Contains(index.Candidates(name), i) {
				t.Errorf("%q matches %q, and is no candidate", pattern.Text, name)
			}
		}
	}
}

func TestAJobTriesFewOfManyStubs(t *testing.T) {
	for name, stubFor := range map[string]func(number string) Stub{
		"program": func(n string) Stub { return Stub{Program: NewPattern("tool" + n)} },
		"path":    func(n string) Stub { return Stub{Program: NewPattern("/opt/*/tool" + n)} },
		"job":     func(n string) Stub { return Stub{Job: NewPattern("load_" + n), Type: NewPattern("command")} },
		"glob":    func(n string) Stub { return Stub{Job: NewPattern("load_*" + n)} },
	} {
		var stubs []Stub
		for i := 1000; i < 3000; i++ {
			stubs = append(stubs, stubFor(strconv.Itoa(i)))
			stubs[len(stubs)-1].Source = strconv.Itoa(i)
		}
		executor := Executor{List: NewList(append(stubs, Stub{Source: "last"}))}
		launch := flow.Launch{Type: "command", Commands: []flow.Command{{Args: []string{"/opt/bin/tool2345"}}}}
		if tried := executor.List.ForJob(NewJob("load_2345", launch)); len(tried) != 2 {
			t.Errorf("%s: %d stubs are tried, want 2", name, len(tried))
		}
		if chosen, _ := executor.Choose("load_2345", launch); chosen.Source != "2345" {
			t.Errorf("%s: got the stub %q", name, chosen.Source)
		}
	}
}
