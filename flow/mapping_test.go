package flow

import "testing"

func TestPrefixesAgreeWithLongestPrefix(t *testing.T) {
	all := []Mapping{{From: "/data/", To: "1"}, {From: "/data", To: "2"}, {From: "/data/x", To: "3"}, {From: "/"}}
	from := func(m Mapping) string { return m.From }
	for count := range len(all) + 1 {
		index := NewPrefixes(all[:count], from)
		for _, text := range []string{"", "/", "data", "/data", "/database", "/data/x:y", "/data/xy", "/data/x/"} {
			got, gotRest, gotFound := index.Longest(text, ":")
			want, rest, found := LongestPrefix(all[:count], from, text, ":")
			if got != want || gotRest != rest || gotFound != found {
				t.Errorf("%q among %d: got %v and %q, want %v and %q", text, count, got, gotRest, want, rest)
			}
		}
	}
}
