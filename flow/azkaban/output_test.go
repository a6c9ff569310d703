package azkaban

import (
	"slices"
	"strings"
	"testing"
)

func TestParseOutput(t *testing.T) {
	for _, test := range []struct {
		name, content string
		want          []string
	}{
		{"a blank file", " \n", nil},
		{"an empty object", "{}", nil},
		{"members keep their order", ` {"b": "x\ty", "a": true}`, []string{"b=x\ty", "a=true"}},
		{"a repeated key keeps its place", `{"a": null, "b": 2, "a": 3}`, []string{"a=3", "b=2"}},
		{"whole numbers are exact", `{"a": 9007199254740993, "b": -0}`, []string{"a=9007199254740993", "b=0"}},
		{"fractions print as in Java", `{"a": 1.50, "b": 1e2, "c": 1e7}`, []string{"a=1.5", "b=100.0", "c=1.0E7"}},
		{
			"containers print as in Java", `{"a": [1, "x", null], "b": {"k": [], "n": null}}`,
			[]string{"a=[1, x, null]", "b={k=[], n=null}"},
		},
		{"only the first value is read", `{"a": 1} {"b": 2} junk`, []string{"a=1"}},
	} {
		entries, err := ParseOutput(test.content)
		var got []string
		for _, entry := range entries {
			got = append(got, entry.Key+"="+entry.Value)
		}
		if err != nil || !slices.Equal(got, test.want) {
			t.Errorf("%s: got %q, %v; want %q", test.name, got, err, test.want)
		}
	}
}

func TestParseOutputExplainsWhatItDrops(t *testing.T) {
	for _, test := range []struct{ content, want string }{
		{`count=3`, `the JSON is invalid, starting at "count=3", at line 1, column 1`},
		{"{\n\"行\": 1,\n  b: 2}", `the JSON is invalid, starting at "b: 2}", at line 3, column 3`},
		{`{"行": 1,}`, "at line 1, column 9"},
		{`{“a”: 1}`, "it holds a curly quote"},
		{`{"a": 1`, "ends too soon"},
		{`[1]`, "must be a JSON object"},
		{`{"a": 1, "b": null}`, `the value of "b" is null`},
		{`{"a": 1, "b": [99999999999999999999]}`, "does not fit in 64 bits"},
		{`{"a":` + strings.Repeat("[", 100_000), "JSON is invalid"},
	} {
		entries, err := ParseOutput(test.content)
		if err == nil || !strings.Contains(err.Error(), test.want) || entries != nil {
			t.Errorf("ParseOutput(%.40q) = %v, %v; want only an error with %q", test.content, entries, err, test.want)
		}
	}
}
