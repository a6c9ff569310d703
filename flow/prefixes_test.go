package flow_test

import (
	"testing"

	"flowrun/flow"
)

func TestPrefixesAgreeWithLongestPrefix(t *testing.T) {
	all := []flow.Mapping{
		{From: "/data/", To: "a"}, {From: "/data", To: "b"}, {From: "/data/logs", To: "c"},
		{From: "hdfs://nn/data", To: "d"}, {From: "/d", To: "e"}, {From: "/", To: "f"},
	}
	texts := []string{"", "/", "/d", "/data", "/data/", "/database", "/data:x", "/data/logs/1", "hdfs://nn/data/x", "x"}
	for count := range len(all) + 1 {
		mappings := all[:count]
		for _, text := range texts {
			for _, stops := range []string{"", ":"} {
				from := func(m flow.Mapping) string { return m.From }
				want, wantRest, wantFound := flow.LongestPrefix(mappings, from, text, stops)
				got, rest, found := flow.ByServerPath(mappings).Longest(text, stops)
				if got != want || rest != wantRest || found != wantFound {
					t.Errorf("%q in %v: got %v and %q, want %v and %q", text, mappings, got, rest, want, wantRest)
				}
			}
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
