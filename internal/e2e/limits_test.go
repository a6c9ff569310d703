package e2e

import (
	"strconv"
	"strings"
	"testing"

	"flowrun/flow"
	"flowrun/flow/diag"
	"flowrun/internal/source"
)

const (
	noopJob  = "type=noop\n"
	noopNode = "{name: a, type: noop}"
	megabyte = 1 << 20
)

func TestPastALimit(t *testing.T) {
	repeat, jobs := strings.Repeat, numbered("j%[1]d.job")
	for _, test := range []struct {
		name, want string
		files      func() entries
	}{
		{"entries", "more than 100000 entries", func() entries {
			return entries{}.with(source.MaxZipEntries+1, strconv.Itoa, func(int) string { return "" })
		}},
		{"folders that no entry names", "more than 100000 folders", func() entries {
			return entries{}.with(300, numbered("%[1]d/"+repeat("a/", 400)+"b"), numbered(""))
		}},
		{"a deep name", "longer than 1024 bytes", func() entries {
			return entries{repeat("a/", 30_000) + "a.job": noopJob}
		}},
		{"one definition", "larger than 10 MB", func() entries {
			return entries{"a.job": repeat("#", 10*megabyte+1), "b.job": "dependencies=a"}
		}},
		{"all definitions", "more than 32 MB", func() entries {
			return entries{}.with(5, jobs, numbered(noopJob+repeat("#", 9*megabyte)))
		}},
		{"tiny keys", "more than 1000000 lines", func() entries {
			return entries{"a.job": noopJob + repeat("a\r", flow.MaxLines)}
		}},
		{"brackets", "more than 1500000 values", func() entries { return flowEntries(repeat("[", 2*megabyte)) }},
		{"items in brackets", "more than 1500000 values", func() entries {
			return flowEntries("[" + repeat("a,", megabyte))
		}},
		{"dashes", "more than 1500000 values", func() entries { return flowEntries(repeat("- -\t", megabyte)) }},
		{"aliases that double", "more than 200000 nodes", func() entries {
			return flowEntries("nodes:\n- &n0 " + noopNode + "\n" +
				repeatNumbered(40, "- &n%[2]d {name: n%[2]d, type: flow, nodes: [*n%[1]d, {<<: *n%[1]d, name: x}]}\n"))
		}},
		{"merges that double", "with aliases expanded", func() entries {
			return flowEntries("nodes:\n- &n0 " + noopNode + "\n" +
				repeatNumbered(40, "- &n%[2]d {name: n%[2]d, <<: [*n%[1]d, *n%[1]d]}\n"))
		}},
		{"aliases of a long text", "32 MB of text", func() entries {
			return flowEntries("config:\n  k0: &a " + repeat("x", megabyte) + "\n" +
				repeatNumbered(32, "  k%[2]d: *a\n"))
		}},
		{"nodes that contain themselves", "more than 50 deep", func() entries {
			return flowEntries("nodes: &n [{name: a, type: flow, nodes: *n}]")
		}},
		{"ignored nodes that contain themselves", "more than 50 deep", func() entries {
			return flowEntries("nodes: &n [{name: a, type: noop, nodes: *n}]")
		}},
		{"a merge of itself", "merges mappings more than 50 deep", func() entries {
			return flowEntries("config: &c {<<: [*c, *c]}")
		}},
		{"nested flows", "more than 50 deep", func() entries { return nestedFlow(flow.MaxNesting+1, "a", noopNode) }},
		{"nested job files", "more than 50 deep", func() entries {
			return entries{"j200.job": noopJob}.with(200, jobs, numbered("type=flow\nflow.name=j%[2]d"))
		}},
		{"job files that double", "more than 200000 nodes", func() entries {
			return entries{"j40.job": noopJob}.
				with(40, jobs, numbered("type=flow\nflow.name=j%[2]d\ndependencies=k%[1]d")).
				with(40, numbered("k%[1]d.job"), numbered("type=flow\nflow.name=j%[2]d"))
		}},
		{"a chain with many ends", "more than 5000000 nodes", func() entries { return reportsAfterChain(2300) }},
		{"inherited dependencies", "more than 2000000 dependencies", func() entries {
			return entries{"a.properties": "dependencies=" + repeat(",", 100_000)}.with(20, jobs, numbered(noopJob))
		}},
		{"a long name", "longer than 1024 bytes", func() entries {
			return nestedFlow(1, repeat("n", flow.MaxNameSize+1), noopNode)
		}},
		{"long names at depth", "ids of the jobs add up", func() entries {
			innermost := repeatNumbered(700, "{name: a%[2]d, type: noop},")
			return nestedFlow(flow.MaxNesting, repeat("n", flow.MaxNameSize), innermost)
		}},
		{"a long condition", "longer than 64 KB", func() entries {
			return entries{"a.job": noopJob + "condition=" + repeat("(", megabyte)}
		}},
		{"an inherited condition", "conditions add up", func() entries {
			return entries{"a.properties": "condition=all_done" + repeat(" ", 60_000)}.
				with(70, jobs, numbered(noopJob))
		}},
		{"a long value", "longer than 1 MB", func() entries {
			return entries{"a.job": noopJob + "k=" + repeat("x", megabyte+1)}
		}},
		{"values that double", "grows past 1 MB", func() entries {
			return entries{"a.job": noopJob + "v0=x\n" + repeatNumbered(60, "v%[2]d=${v%[1]d}${v%[1]d}\n")}
		}},
		{"many copies of a value", "grow past 16 MB", func() entries {
			copies := repeatNumbered(17, "v%[2]d=${v}\n")
			return entries{"a.job": noopJob + "v=" + repeat("x", megabyte) + "\n" + copies}
		}},
		{"a large value in many jobs", "grow past 64 MB", func() entries {
			return entries{"a.properties": "v=" + repeat("x", megabyte) + "\nw=${v}"}.with(65, jobs, numbered(noopJob))
		}},
		{"expressions in one value", "more than 1000 $(...)", func() entries {
			return entries{"a.job": noopJob + "k=" + repeat("$(1)", 1001)}
		}},
		{"a chain of references", "more than 1000 deep", func() entries {
			return entries{"a.job": noopJob + repeatNumbered(1100, "v%[1]d=${v%[2]d}\n")}
		}},
	} {
		t.Run(test.name, func(t *testing.T) { wantOnlyFinding(t, loadEntries(t, test.files(), 0), test.want) })
	}
}

func TestZipSizeIsNotTrusted(t *testing.T) {
	files := entries{"a.job": noopJob + strings.Repeat("#", megabyte)}
	wantOnlyFinding(t, loadEntries(t, files, source.MaxZipSize+1), "unpacks to more than 2 GB")
	wantOnlyFinding(t, loadEntries(t, files, uint64(len(noopJob))), "cannot read the file")
}

func TestAtALimit(t *testing.T) {
	for name, files := range map[string]entries{
		"nesting":      nestedFlow(flow.MaxNesting, "n", noopNode),
		"lines":        {"a.job": noopJob + strings.Repeat("\r\n", flow.MaxLines-1)},
		"a value":      {"a.job": noopJob + "k=" + strings.Repeat("x", flow.MaxValueSize)},
		"a definition": {"a.job": noopJob + strings.Repeat("#", flow.MaxDefinitionSize-len(noopJob))},
	} {
		if project := loadEntries(t, files, 0); len(project.Findings) > 0 || len(project.Flows) != 1 {
			t.Errorf("%s: got %d flows and %.500v", name, len(project.Flows), project.Findings)
		}
	}
	// flowrun still loads these, although the server cannot store the ids.
	project := loadEntries(t, nestedFlow(flow.MaxNesting, strings.Repeat("n", flow.MaxNameSize), noopNode), 0)
	if len(project.Flows) != 1 || len(project.Findings) != 1 || project.Findings[0].Rule != diag.RuleNameTooLong {
		t.Errorf("the longest names: got %d flows and %.500v", len(project.Flows), project.Findings)
	}
}

// Such an expression fails only its own job, so it is a warning.
func TestDeepExpressions(t *testing.T) {
	deep := strings.Repeat("(", 5000) + "1" + strings.Repeat(")", 5000)
	for _, line := range []string{"k=$(" + deep + ")", "condition=" + deep + " == 1"} {
		findings := loadEntries(t, entries{"a.job": noopJob, "b.job": noopJob + "dependencies=a\n" + line}, 0).Findings
		if len(findings) != 1 || !strings.Contains(findings[0].Message, " 200 ") {
			t.Errorf("%.20s: got %.500v", line, findings)
		}
	}
}

func TestAFloodOfFindingsIsCutShort(t *testing.T) {
	flood := repeatNumbered(3*diag.MaxPerRule, "{name: n%[1]d, type: noop, dependsOn: [x%[2]d]}, ")
	findings := loadEntries(t, flowEntries("nodes: ["+flood+"{name: last, type: noop, dependsOn: [last]}]"), 0).Findings
	if len(findings) != diag.MaxPerRule+2 {
		t.Fatalf("got %d findings", len(findings))
	}
	if cut := findings[diag.MaxPerRule]; cut.Rule != diag.RuleNotChecked {
		t.Errorf("the flood ends in %v", cut)
	}
	if last := findings[diag.MaxPerRule+1]; last.Rule != diag.RuleCycle {
		t.Errorf("the flood hides a finding of another rule: the last is %v", last)
	}
}
