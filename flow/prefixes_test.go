package flow_test

import (
	"strings"
	"testing"

	"flowrun/flow"
)

// scan is what Prefixes.Longest does, without an index.
func scan(mappings []flow.Mapping, text, stops string) (best flow.Mapping, rest string, found bool) {
	for _, mapping := range mappings {
		from := strings.TrimSuffix(mapping.From, "/")
		after, ok := strings.CutPrefix(text, from)
		isWhole := strings.HasPrefix(after, "/") || from != "" && (after == "" || strings.Contains(stops, after[:1]))
		if ok && isWhole && (!found || len(after) < len(rest)) {
			best, rest, found = mapping, after, true
		}
	}
	return best, rest, found
}

func TestPrefixesAgreeWithAScan(t *testing.T) {
	all := []flow.Mapping{
		{From: "/data/", To: "a"}, {From: "/data", To: "b"}, {From: "/data/logs", To: "c"},
		{From: "hdfs://nn/data", To: "d"}, {From: "/d", To: "e"}, {From: "/", To: "f"},
	}
	texts := []string{
		"", "/", "/d", "data", "/data", "/data/", "/database", "/data:x", "hdfs://nn/data/x", "x",
		"/data/logs/1", "/data/logs:y", "/data/logsy", "/data/logs/",
	}
	for count := range len(all) + 1 {
		mappings := all[:count]
		for _, text := range texts {
			for _, stops := range []string{"", ":"} {
				want, wantRest, wantFound := scan(mappings, text, stops)
				got, rest, found := flow.ByServerPath(mappings).Longest(text, stops)
				if got != want || rest != wantRest || found != wantFound {
					t.Errorf("%q in %v: got %v and %q, want %v and %q", text, mappings, got, rest, want, wantRest)
				}
			}
		}
	}
}

func TestFoldersCoverWhatLiesInThem(t *testing.T) {
	folders := flow.ByFolder([]string{"", "/a/b/", "/c/../d"})
	for name, want := range map[string]bool{"/a/b": true, "/a/b/c": true, "/d/e": true, "/a/bc": false, "/c": false} {
		if got := folders.Covers(name); got != want {
			t.Errorf("%s: got %t, want %t", name, got, want)
		}
	}
}

func TestPlainPathCompetesWithURI(t *testing.T) {
	s := flow.Substitutions{Paths: flow.ByServerPath([]flow.Mapping{
		{From: "/a", To: "/1"}, {From: "hdfs://nn/a", To: "/2"}, {From: "hdfs://nn/b", To: "/3"},
		{From: "/b", To: "/4"}, {From: "/b/c", To: "/5"}, {From: "hdfs://nn/a/c", To: "/6"}, {From: "/", To: "/7"},
	})}
	for word, want := range map[string]string{
		"hdfs://nn/a/x": "/1/x", "hdfs://nn/b/x": "/3/x", "hdfs://nn/b/c": "/5", "hdfs://nn/a/c": "/6",
		"hdfs://other/b": "/4", "file:///a/x": "file:///1/x", "hdfs://nn/z": "/7/z",
	} {
		if got := s.MapPaths(word); got != want {
			t.Errorf("%s: got %s, want %s", word, got, want)
		}
	}
}
