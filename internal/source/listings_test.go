package source

import (
	"os"
	"path/filepath"
	"testing"
)

func TestListingsShareOnlyWhatIsListedAlike(t *testing.T) {
	dir := t.TempDir()
	all := Listings{}
	open := func(file string, exclude Patterns) *Source {
		t.Helper()
		if err := os.WriteFile(filepath.Join(dir, file), nil, 0o600); err != nil {
			t.Fatal(err)
		}
		opened, err := all.Open(Location{Root: dir, File: file}, nil, exclude)
		if err != nil {
			t.Fatal(err)
		}
		return opened
	}
	first, second := open("a", nil), open("b", nil)
	if len(second.Tree.Files) != 1 || first.File != "a" || second.File != "b" {
		t.Errorf("got %v for %s, want the first listing", second.Tree.Files, second.File)
	}
	first.Tree.Remember("a", "text")
	for name := range second.Tree.Texts() {
		t.Errorf("%s was read for another project", name)
	}
	if third := open("c", Patterns{{glob: "a"}}); len(third.Tree.Files) != 2 {
		t.Errorf("got %v, want b and c", third.Tree.Files)
	}
}
