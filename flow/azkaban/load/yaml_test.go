package load

import (
	"fmt"
	"io"
	"strings"
	"testing"

	"flowrun/flow"
	"flowrun/flow/azkaban"
	"flowrun/flow/azkaban/lint"
)

// loadFlowText loads a project whose one flow is text, followed by a sound list of nodes.
func loadFlowText(text string) *azkaban.Project {
	files := map[string]string{"a.flow": text + "\nnodes:\n  - name: a\n    type: noop\n", "a.project": versionLine}
	return loadAndLint(&flow.Tree{
		Files: []flow.File{{Path: "a.flow"}, {Path: "a.project"}},
		Open:  opener(files),
	})
}

func opener(files map[string]string) func(string) (io.ReadCloser, error) {
	return func(name string) (io.ReadCloser, error) { return io.NopCloser(strings.NewReader(files[name])), nil }
}

// checkOnlyFinding wants one refusal, at a place written "line:column", whose message or help holds words.
func checkOnlyFinding(t *testing.T, project *azkaban.Project, place, words string) {
	t.Helper()
	if len(project.Findings) != 1 {
		t.Fatalf("want one finding, got %+v", project.Findings)
	}
	f := project.Findings[0]
	got := fmt.Sprintf("%d:%d", f.Line, f.Column)
	text := f.Message + "; " + f.Help
	if got != place || !f.Refused || !strings.Contains(text, words) {
		t.Errorf("got %s: %s (refused: %t), want a refusal at %s with %q", got, text, f.Refused, place, words)
	}
}

func TestYAMLThatOnlyTheServerRefuses(t *testing.T) {
	const tab, colon, escape = "rejects a tab", "inside {} or []", "does not know the escapes"
	for _, test := range []struct{ name, refused, place, words, nearMiss string }{
		{"a tab after a colon", "config:\n  k:\tv", "2:5", tab, "config:\n  k: v\tw"},
		{"a tab after a closing quote", "config:\n  k: \"v\"\t", "2:9", tab, "config:\n  k: v\t"},
		{"a tab after a doubled quote", "config:\n  k: 'it''s'\t# c", "2:13", tab, "config:\n  k: 'it''\ts' #\tc"},
		{"a tab after an escaped quote", "config:\n  k: \"\\\"\"\t", "2:10", tab, "config:\n  k: \"\\\"\t\""},
		{"a tab before a continuation", "config:\n  k: v\n    \tw", "3:5", tab, "config:\n  k: |\n    v\n    \tw"},
		{"a tab in brackets", "config: {a: b,\tc: d}", "1:15", tab, "config: {a: b\t, c: d}"},
		{"a tab after a block of text", "config:\n  k: >\n    # v\tw\n  l:\tv", "4:5", tab,
			"config:\n  k: >\n    # v\tw\n  l: v"},
		{"a tab after an anchor", "config:\n  k: &x\tv", "2:8", tab, "config:\n  k: &x \"\tv\""},
		{"a tab after Chinese text and CRLF", "config:\r\n  名字:\tv", "2:6", tab, "config:\r\n  名字: 值\t值"},
		{"many tabs are one finding", "config:\n  k:\tv\n  l:\tv", "2:5", tab, "#\tc\nconfig:\n  k: v #\tc"},
		{"a colon in brackets", "config: {url: hdfs://nn}", "1:19", colon, "config:\n  url: hdfs://nn"},
		{"a colon in a list", "config: {k: [a:b]}", "1:15", colon, `config: {k: ["a:b"], url: 'hdfs://nn?q'}`},
		{"an escaped single quote", "config:\n  k: \"it\\'s\"", "2:9", escape, "config:\n  k: \"it\\\\'s\""},
		{"an escaped tab", "config:\n  k: \"a\\\tb\"", "2:8", escape, "config:\n  k: 'a\\\tb\\/'\n  l: \"a\\tb\""},
	} {
		t.Run(test.name, func(t *testing.T) {
			if findings := loadFlowText(test.nearMiss).Findings; len(findings) > 0 {
				t.Errorf("the near miss %q has findings: %+v", test.nearMiss, findings)
			}
			project := loadFlowText(test.refused)
			checkOnlyFinding(t, project, test.place, test.words)
			if !project.Runnable() {
				t.Error("its meaning is clear, so it should still run")
			}
		})
	}
}

func TestYAMLThatOnlyTheLibraryRefuses(t *testing.T) {
	for _, text := range []string{
		"%YAML 1.2\n---",
		"config:\n  k: \"\\ud83d\\ude00\"",
		"config:\n  k: |\n    \tv\n    w\n  l: >\n    \tv",
	} {
		if findings := loadFlowText(text).Findings; len(findings) > 0 {
			t.Errorf("%q has findings: %+v", text, findings)
		}
	}
}

func TestUnknownKeyLeavesTheKeysAfterItAlone(t *testing.T) {
	project := loadFlowText("retries: 3\nconfig:\n  k: v")
	checkOnlyFinding(t, project, "1:1",
		"the only other keys allowed here are name, type, dependsOn, condition, nodes, trigger")
}

// The library names the start of the enclosing block, so each mistake stands some lines into one.
func TestYAMLSyntaxErrorsNameTheirLine(t *testing.T) {
	for _, test := range []struct{ name, line, place, words string }{
		{"too little indentation", " k: v", "4:2", "check the indentation"},
		{"too much indentation", "    k: v", "4:5", "check the indentation"},
		{"a tab for indentation", "\tk: v", "4:1", "indent with spaces"},
		{"a tab for a block's indentation", "  k: |\n  \tv", "5:3", "indent with spaces"},
		{"a mistake after a block that starts with a tab", "  k: |\n    \tv\n  l: @v", "6:3", "starts with @"},
		{"a colon in a value", "  k: echo a: b", "4:12", "put the whole value in quotes"},
		{"no space after the colon", "  k:v", "4:3", "with a space after the colon"},
		{"an open quote", `  k: "v`, "4:3", "close the quote"},
		{"an open bracket", "  k: [v", "4:3", "close the bracket"},
		{"a reference in brackets", "  k: [echo ${dt}]", "4:3", "must be in quotes"},
		{"a question mark in brackets", "  k: [a?b]", "4:3", "must be in quotes"},
		{"an escaped slash", `  k: "a\/b"`, "4:3", "unknown escape"},
		{"text after a closing quote", `  k: "a" b`, "4:3", "must be in quotes as a whole"},
		{"a backslash in double quotes", `  k: "C:\data"`, "4:3", `write a backslash as \\`},
		{"a reserved first character", "  k: @v", "4:3", "starts with @"},
		{"an unknown alias", "  k: *.csv", "4:3", "starts with *"},
		{"a second document", "---", "4:1", "a second YAML document"},
		{"a control character", "  k: a\x1bb", "4:7", "U+001B"},
		{"bytes that are not UTF-8", "  # \xd6\xd0", "4:5", "save it as UTF-8"},
		{"a full-width colon", "  k：v", "4:4", "full-width colon"},
	} {
		t.Run(test.name, func(t *testing.T) {
			project := loadFlowText("config:\n  a: b\n  c: d\n" + test.line)
			checkOnlyFinding(t, project, test.place, test.words)
			if project.Runnable() {
				t.Error("it should not run")
			}
		})
	}
}

func TestBracketLeftOpenOnTheFirstLine(t *testing.T) {
	checkOnlyFinding(t, loadFlowText("config: {k: v"), "1:1", "close the bracket that opens here")
}

func loadAndLint(tree *flow.Tree) *azkaban.Project {
	project, found := Project(tree, azkaban.Server{})
	project.Findings = lint.Check(project, found, nil, nil, nil).Findings
	return project
}
