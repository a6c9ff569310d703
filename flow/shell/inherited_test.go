package shell_test

import (
	"testing"

	"flowrun/flow/shell"
)

func TestExpandFallsBackOnInherited(t *testing.T) {
	parsed := shell.Parse("own=1\ntwice=2\ntwice=3\n")
	parsed.Inherited = []map[string][]string{
		{"own": {"a"}, "both": {"b"}, "weak": {"c"}}, {"both": {"d"}, "twice": {"e"}},
	}
	if got, want := parsed.Expand("$own $both $weak $twice $none"), "1 d c $twice $none"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}
