package load

import (
	"maps"
	"slices"
	"testing"
	"unicode/utf8"

	"flowrun/flow"
	"flowrun/flow/diag"
	"flowrun/flow/props"
)

func FuzzLoadFlow(f *testing.F) {
	for _, seed := range []string{
		"config:\n  d: $(1 + ${n})\n  n: 2\n" +
			"nodes:\n  - name: a\n    type: command\n" +
			"    config:\n      command: sh run.sh ${d} '${e}' | wc\n      retries: 2\n" +
			"  - name: b\n    type: noop\n    dependsOn: [a]\n    condition: one_failed && ${a:rows} > 1\n",
		"nodes:\n- name: s\n  type: flow\n  config: &c {k: v}\n  nodes:\n" +
			"  - {name: a, type: javaprocess, config: {<<: *c, Xmx: 1G, java.class: A}}\n" +
			"  - {name: b, type: noop, dependsOn: [a]}\n",
		"trigger:\n  maxWaitMins: 5\n  schedule: {type: cron, value: 0 0 1 * * ?}\n" +
			"  triggerDependencies:\n  - {name: d, type: kafka, params: {a: b}}\nnodes: []\n",
		"%YAML 1.2\n---\nconfig:\r\n  k:\t\"\\ud83d\\ude00\\/\"\r\n" +
			"  l: !!str >\r\n    a\r\n    b\r\nnodes:\r\n• name： a\r\n",
		"nodes: &n\n- {name: a, type: flow, nodes: *n}\n",
		"\xff\xfen\x00:\x00",
	} {
		f.Add(seed, versionLine)
	}
	f.Add("nodes: [{name: a, type: noop}]", versionKey+`: "2.0"`)
	f.Fuzz(func(t *testing.T, flowFile, projectFile string) {
		checkLoad(t, map[string]string{"a.flow": flowFile, "a.project": projectFile})
	})
}

func FuzzLoadJobs(f *testing.F) {
	f.Add("type=command\ncommand=sh run.sh ${x} \\\n  $(1+1)\ncommand.2=echo “a” > b",
		"type=noop\ndependencies=a, c\ncondition=all_done && ${a:rows} == 1",
		"type=noop", "x=${y}\ny=1\nretries=2")
	f.Add("type=flow \nflow.name=c ", props.BOM+"type=command\r\ndependencies=a\r\nenv.A=中 \r\n",
		"root.node=true\nXmx=1G\nretry.backoff=5 ", "type=javaprocess\n# \xd6\xd0\nx=${x}")
	f.Add("dependencies=b", "dependencies=a,\\\n  \\u0063",
		"job.notification.started.1.url=http://h/", "type=noop\npath=C:\\users")
	f.Fuzz(func(t *testing.T, a, b, c, shared string) {
		checkLoad(t, map[string]string{"a.job": a, "b.job": b, "sub/c.job": c, "shared.properties": shared})
	})
}

// checkLoad loads files beside a script, and checks what must hold of any project.
func checkLoad(t *testing.T, files map[string]string) {
	files["run.sh"] = "echo '{\"rows\": 1}' > $JOB_OUTPUT_PROP_FILE\n"
	tree := &flow.Tree{Open: opener(files)}
	for _, name := range slices.Sorted(maps.Keys(files)) {
		tree.Files = append(tree.Files, flow.File{Path: name, Size: int64(len(files[name]))})
	}
	project := loadAndLint(tree)
	for _, finding := range project.Findings {
		checkPlace(t, files, finding.Pos, finding.Message)
		for _, note := range finding.Notes {
			checkPlace(t, files, note.Pos, note.Message)
		}
		if !slices.ContainsFunc(diag.Rules(), func(rule diag.RuleInfo) bool { return rule.ID == finding.Rule }) {
			t.Errorf("%q is not a listed rule", finding.Rule)
		}
	}
	if len(project.Flows) == 0 && len(project.Findings) == 0 {
		t.Error("there is no flow, and no finding says why")
	}
	for _, f := range project.Flows {
		for i, node := range project.Flow(f).Nodes {
			if node.Index != i || node.Outer != nil && node.Outer.Index >= i {
				t.Errorf("node %q is out of place", node.ID)
			}
			for _, parent := range node.Parents {
				if parent.Index >= i || parent.Outer != node.Outer || !slices.Contains(parent.Children, node) {
					t.Errorf("node %q does not follow its parent %q", node.ID, parent.ID)
				}
			}
		}
		everyNode := func(*flow.Node) bool { return true }
		if project.Runnable() && !slices.IsSorted(project.Flow(f).Parameters(nil, everyNode)) {
			t.Error("the parameters are not sorted")
		}
	}
}

// checkPlace allows the end of a line and the line after the last, where something can be missing.
func checkPlace(t *testing.T, files map[string]string, pos diag.Pos, message string) {
	content, known := files[pos.File]
	if !known && pos != (diag.Pos{}) {
		t.Errorf("%s is no file of the project: %s", pos, message)
	}
	if props.IsUTF16(content) {
		return
	}
	end := diag.Advance(diag.Pos{Line: 1}, content)
	for range pos.Line - 1 {
		_, content = diag.CutLine(content)
	}
	line, _ := diag.CutLine(content)
	if pos.Line < 0 || pos.Line > end.Line+1 || pos.Column < 0 || pos.Column > utf8.RuneCountInString(line)+1 {
		t.Errorf("%s is outside the file: %s", pos, message)
	}
}
