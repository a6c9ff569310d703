package azkaban

import (
	"slices"
	"testing"
)

func TestSplitCommand(t *testing.T) {
	for _, test := range []struct {
		name, command string
		want          []string
	}{
		{"only blanks", "  ", nil},
		{"spaces separate", " echo  a b ", []string{"echo", "a", "b"}},
		{"tabs and line breaks do not", "echo a\tb\nc", []string{"echo", "a\tb\nc"}},
		{"nor does a full-width space", "echo\u3000中", []string{"echo\u3000中"}},
		{"quotes group and vanish", `echo "a  b" 'c d'`, []string{"echo", "a  b", "c d"}},
		{"quotes inside a word", `--k="a b"'c'd`, []string{"--k=a bcd"}},
		{"each quote is text inside the other", `"it's" '"x"'`, []string{"it's", `"x"`}},
		{"an open quote runs to the end", `echo it's a b`, []string{"echo", "its a b"}},
		{"empty arguments are dropped", `a "" '' " " b`, []string{"a", " ", "b"}},
		{"a backslash escapes nothing", `a\ b "c\" d`, []string{`a\`, "b", `c\`, "d"}},
		{"shell syntax is text", "a|b && $X > ~/*", []string{"a|b", "&&", "$X", ">", "~/*"}},
		{"curly quotes are text", "“a b”", []string{"“a", "b”"}},
		{"a NUL is not a quote", "a\x00b c", []string{"a\x00b", "c"}},
	} {
		if got := SplitCommand(test.command); !slices.Equal(got, test.want) {
			t.Errorf("%s: SplitCommand(%q) = %q, want %q", test.name, test.command, got, test.want)
		}
	}
}

func TestSuggestedShellLineKeepsTheScriptWhole(t *testing.T) {
	for _, script := range []string{`a && b`, `echo 'a b' > f`, `echo "a b" | wc`, `echo "it's" '' > f`} {
		line := "sh -c " + quoteForServer(script)
		if got := SplitCommand(line); !slices.Equal(got, []string{"sh", "-c", script}) {
			t.Errorf("%s splits into %q", line, got)
		}
	}
}
