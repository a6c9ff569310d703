package schema

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"flowrun/flow/diag"
	"flowrun/flow/oozie/xmltree"
)

func workflow(version, nodes string) string {
	return `<workflow-app name="w" xmlns="uri:oozie:workflow:` + version + `">` +
		`<start to="a"/>` + nodes + `<end name="end"/></workflow-app>`
}

func action(version, body string) string {
	return workflow(version, `<action name="a">`+body+`<ok to="end"/><error to="end"/></action>`)
}

func extensionAction(name, version, body string) string {
	return action("0.5", fmt.Sprintf(`<%s xmlns="uri:oozie:%[1]s-action:%s">%s</%[1]s>`, name, version, body))
}

func shell(version, body string) string { return extensionAction("shell", version, body) }

func coordinator(version, body, sla string) string {
	return `<coordinator-app name="c" frequency="5" start="s" end="e" timezone="UTC" ` +
		`xmlns="uri:oozie:coordinator:` + version + `">` +
		body + `<action><workflow><app-path/></workflow>` + sla + `</action></coordinator-app>`
}

func dataIn(body string) string {
	return coordinator("0.4", `<input-events><data-in name="i" dataset="d">`+body+`</data-in></input-events>`, "")
}

func bundle(version, name string) string {
	return `<bundle-app name="b" xmlns="uri:oozie:bundle:` + version + `">` +
		`<coordinator name="` + name + `"><app-path/></coordinator></bundle-app>`
}

const (
	cluster = "<job-tracker/><name-node/>"
	sla02   = `<s:info xmlns:s="uri:oozie:sla:0.2"><s:nominal-time/><s:should-end/></s:info>`
)

var accepted = map[string]string{
	"a long node name":    workflow("0.5", `<kill name="_`+strings.Repeat("k", 200)+`"><message/></kill>`),
	"shell with <global>": shell("0.3", "<exec/><argument/><argument/><file/><capture-output/>"),
	"old shell":           shell("0.1", cluster+"<job-xml/><exec/>"),
	"launcher in any order": shell("1.0",
		"<resource-manager/><launcher><queue/><vcores> 2 </vcores><queue/></launcher><exec/>"),
	"the first schema's own ssh":   action("0.1", "<ssh><host/><command/></ssh>"),
	"an action of another version": action("0.3", `<fs xmlns="uri:oozie:workflow:0.4"><touchz path="p"/></fs>`),
	"an editor's hint": action("0.5",
		`<fs xmlns:x="http://www.w3.org/2001/XMLSchema-instance" x:schemaLocation="a b"/>`),
	"a range of instances": dataIn("<start-instance/><end-instance/>"),
	"a list of instances":  dataIn("<instance/><instance/>"),
	"input logic and an SLA": coordinator("0.5",
		`<input-logic><or><data-in dataset="d"/><and/></or></input-logic>`, sla02),
	"datasets alone":         `<datasets xmlns="uri:oozie:coordinator:0.2"><include/></datasets>`,
	"a variable in a bundle": bundle("0.2", "${name}"),
}

// Each has one mistake, whose finding is at the last occurrence of at.
var refused = []struct{ document, at, message, help string }{
	{shell("0.3", "<exec/><file/><argument/>"),
		"<file", "<file> cannot come before <argument>", "exec, argument, env-var, file"},
	{shell("0.3", "<exec/><argument/><file/>"+cluster),
		"<job-tracker", "<job-tracker> cannot come after <exec>", "order"},
	{shell("0.3", "<exce/>"), "<exce", `did you mean "exec"?`, ""},
	{shell("0.3", "<script/>"), "<script", "cannot contain <script>, and lacks <exec>", ""},
	{shell("0.3", "<exec/><exec/>"), "<exec", "only one <exec>", ""},
	{shell("0.3", "<exec>a<b/></exec>"), "<b/", "only text", "&lt;"},
	{shell("0.3", "<exec/>oops"), "oops", `the text "oops"`, ""},
	{shell("0.3", "\u00A0<exec/>"), "\u00A0", "cannot contain the text", "no-break space"},
	{shell("0.3", "<exec/><capture-output> </capture-output>"), " </capture", "must be empty", "/>"},
	{shell("0.3", "<configuration/><exec/>"), "<configuration", "needs <property>", "delete the empty"},
	{shell("0.3", "<property/><exec/>"), "<property", "cannot contain <property>", "inside <configuration>"},
	{shell("0.2", "<exec/>"),
		"<shell", "needs its own <job-tracker> and <name-node> even when <global>", "shell-action:0.3"},
	{shell("0.2", "<resource-manager/><name-node/><exec/>"), "<resource", "needs shell-action 1.0", ""},
	{shell("0.1", cluster+"<job-xml/><job-xml/><exec/>"),
		"<job-xml", "a second <job-xml> needs shell-action 0.2 or later", ""},
	{shell("1.0", "<launcher><vcores>${n}</vcores></launcher><exec/>"), "${n}", "whole number", "variable"},
	{shell("0.4", "<exec/>"), "<shell", "no shell-action 0.4; it has 0.1, 0.2, 0.3, 1.0", "shell-action:1.0"},
	{extensionAction("hive", "0.6", "<script/><query/>"), "<query", "both <script> and <query>", ""},
	{extensionAction("sqoop", "0.4", ""), "<sqoop", "needs <command> or <arg>", ""},
	{extensionAction("impala", "0.1", ""), "<impala", "no action <impala>", "hive2"},
	{extensionAction("java", "0.1", "<main-class/>"), "<java", "part of the workflow schema", "delete its xmlns"},
	{action("0.5", "<shell><exec/></shell>"), "<shell", "namespace of its own", "uri:oozie:shell-action:1.0"},
	{action("0.5", "<ssh><host/><command/></ssh>"), "<ssh", "namespace of its own", "ssh-action:0.2"},
	{action("0.5", `<s:shell xmlns:s="uri:oozie:shell-action:0.3"><exec/><file/></s:shell>`),
		"<exec", "not in the namespace", "prefix"},
	{action("0.5", ""), "<action", "needs an action", ""},
	{action("1.0", `<fs><setrep path="p" replication-factor="2"/></fs>`),
		"<setrep", "dropped in workflow schema 1.0", "workflow:0.5"},
	{action("0.5", `<fs><delete path="p" skip-trash="yes"/></fs>`), "yes", "true or false", ""},
	{action("0.5", `<fs><mkdir pth="p"/></fs>`), `p"/></fs`, `did you mean "path"?`, ""},
	{action("0.5", `<fs><move source="p"/></fs>`), "<move", `needs the attribute "target"`, ""},
	{workflow("0.5", `<action name="a"><fs/><ok to="end"/></action>`), "<action", `<action> "a" needs <error>`, ""},
	{workflow("0.5", `<action name="a"><fs><ok to="end"/></fs><error to="end"/></action>`),
		"<ok", "cannot contain <ok>", "belongs in <action>"},
	{workflow("0.2", `<action name="a" retry-max="3"><fs/><ok to="a"/><error to="a"/></action>`),
		`3"`, "retry-max needs workflow schema 0.3 or later", ""},
	{action("0.3", `<fs><touchz path="first"/><touchz path="q"/></fs>`),
		`<touchz path="first"`, "<touchz> needs workflow schema 0.4", ""},
	{workflow("0.5", `<join name="a" to="x.y"/><kill name="x.y"><message/></kill>`),
		"x.y", `"x.y" is not allowed`, "letters"},
	{workflow("0.5", `<fork name="a"><path start="b"/></fork>`), "<fork", "at least 2 <path>", ""},
	{workflow("0.6", ""), "<workflow-app", "no workflow schema 0.6", ""},
	{`<workflow-app name="w"><start to="e"/><end name="e"/></workflow-app>`,
		"<workflow-app", "no namespace", "workflow:1.0"},
	{"<workflow_app/>", "<", `did you mean "workflow-app"?`, ""},
	{dataIn("<start-instance/>"), "<data-in", "needs <end-instance>", ""},
	{dataIn("<instance/><end-instance/>"), "<end-instance", "needs a <start-instance>", ""},
	{coordinator("0.2", "", sla02), "<s:info", "SLA 0.2 needs coordinator schema 0.4 or later", ""},
	{bundle("0.1", "_c"), "_c", "not allowed as a name", "start with a letter"},
}

func check(t *testing.T, document string) []diag.Problem {
	t.Helper()
	doc, err := xmltree.Parse("w.xml", document)
	if err != nil {
		t.Fatal(err)
	}
	return Check(doc.Root)
}

func TestAccepted(t *testing.T) {
	for name, document := range accepted {
		if problems := check(t, document); len(problems) > 0 {
			t.Errorf("%s: %v", name, problems)
		}
	}
}

func TestOneFindingForOneMistake(t *testing.T) {
	for _, c := range refused {
		t.Run(c.message, func(t *testing.T) {
			problems := check(t, c.document)
			if len(problems) != 1 {
				t.Fatalf("got %v", problems)
			}
			p, column := problems[0], strings.LastIndex(c.document, c.at)+1
			if p.Pos.Column != column || !strings.Contains(p.Message, c.message) || !strings.Contains(p.Help, c.help) {
				t.Errorf("got %v, want column %d and the help %q", p, column, c.help)
			}
		})
	}
}

func TestEveryMistakeInFileOrder(t *testing.T) {
	var lines []int
	for _, p := range check(t, action("0.5", "\n<shell>\n<file/>\n<exec x=''/>\n<argumnet/></shell>")) {
		lines = append(lines, p.Pos.Line)
	}
	if want := []int{2, 3, 4, 5}; !slices.Equal(lines, want) {
		t.Errorf("findings on lines %v, want %v", lines, want)
	}
}

func TestTableNamesOnlyItsOwnVersions(t *testing.T) {
	for _, f := range families() {
		for kind, m := range f.models {
			terms := slices.Clone(m.attrs)
			for _, s := range m.slots {
				terms = append(terms, s.terms...)
			}
			for _, term := range terms {
				for _, version := range []string{term.from, term.before, term.countFrom} {
					if version != "" && !slices.Contains(f.versions, version) {
						t.Errorf("%s: %s in %s names version %s", f.name, term.name, kind, version)
					}
				}
			}
		}
	}
}

func FuzzCheck(f *testing.F) {
	for _, document := range accepted {
		f.Add(document)
	}
	for _, c := range refused {
		f.Add(c.document)
	}
	f.Fuzz(func(t *testing.T, document string) {
		doc, err := xmltree.Parse("w.xml", document)
		if err != nil {
			return
		}
		for _, p := range Check(doc.Root) {
			if p.Pos.Line < 1 || p.Help == "" || strings.Contains(p.Message, "<>") {
				t.Fatalf("a finding lacks its place, help or subject: %+v", p)
			}
		}
	})
}
