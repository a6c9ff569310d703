package oozie

import (
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"
	"testing"

	"flowrun/flow"
	"flowrun/flow/diag"
)

const workflowSubmission = "oozie.wf.application.path=hdfs://nn/etl\n"

func loadFiles(files map[string]string, server Server) *Project {
	tree := &flow.Tree{Name: "etl", Open: func(name string) (io.ReadCloser, error) {
		return io.NopCloser(strings.NewReader(files[name])), nil
	}}
	for _, name := range slices.Sorted(maps.Keys(files)) {
		tree.Files = append(tree.Files, flow.File{Path: name, Size: int64(len(files[name]))})
	}
	return Load(tree, Options{Server: server, User: "etl"})
}

// chainOf returns a workflow of actions in a row, each with the same body.
func chainOf(actions int, body string) string {
	var text strings.Builder
	text.WriteString(`<workflow-app xmlns="uri:oozie:workflow:1.0" name="etl"><start to="n0"/>` + "\n")
	for i := range actions {
		fmt.Fprintf(&text, `<action name="n%d">%s<ok to="n%d"/><error to="fail"/></action>`+"\n", i, body, i+1)
	}
	fmt.Fprintf(&text, `<kill name="fail"><message>m</message></kill><end name="n%d"/></workflow-app>`, actions)
	return text.String()
}

func startsChild(file string) string {
	return "<sub-workflow><app-path>hdfs://nn/etl/" + file + "</app-path><propagate-configuration/></sub-workflow>"
}

func TestLoadChecksTheLastOfSubWorkflowsThatMultiply(t *testing.T) {
	const levels = 30
	files := map[string]string{"job.properties": workflowSubmission, "workflow.xml": chainOf(10, startsChild("0.xml"))}
	for level := range levels {
		files[fmt.Sprint(level, ".xml")] = chainOf(10, startsChild(fmt.Sprint(level+1, ".xml")))
	}
	files[fmt.Sprint(levels, ".xml")] = chainOf(1, `<fs><mkdir path="hdfs://nn/${wf:usr()}"/></fs>`)
	p := loadFiles(files, Server{})
	if got := p.Findings; len(got) != 1 || got[0].Rule != diag.RuleELFunction {
		t.Errorf("got %v, want only the one mistake of the last level", got)
	}
	if checked := len(p.Entries[0].jobs); checked != levels+2 {
		t.Errorf("%d workflows were checked, want each of %d once", checked, levels+2)
	}
	application, deepest := p.Application(p.Flows[0]), strings.Repeat("n9:", levels+1)
	if !application.HasID(deepest+"n0") || application.HasID(deepest+"n2") || len(application.IDs(500)) != 500 {
		t.Error("the ids of the repeated calls are wrong")
	}

	// With a property of its own from each call, no two are alike.
	for level := range levels {
		property := fmt.Sprintf("<configuration><property><name>p%d</name><value>v</value></property></configuration>",
			level)
		name := fmt.Sprint(level, ".xml")
		files[name] = strings.ReplaceAll(files[name], "</sub-workflow>", property+"</sub-workflow>")
	}
	got := loadFiles(files, Server{}).Findings
	if len(got) != 2 || got[0].Rule != diag.RuleNotChecked || got[1].Rule != diag.RuleELFunction {
		t.Errorf("got %v, want one warning of the bound, and the one mistake of the last level", got)
	}
}

func TestLoadAcceptsAWorkflowThatStartsItself(t *testing.T) {
	workflow := chainOf(300, startsChild("workflow.xml"))
	p := loadFiles(map[string]string{"job.properties": workflowSubmission, "workflow.xml": workflow}, Server{})
	if len(p.Flows) != 1 || len(p.Findings) != 0 {
		t.Errorf("got %d flows and %v", len(p.Flows), p.Findings)
	}
}

func TestLoadChecksEveryUseOfASharedSubWorkflow(t *testing.T) {
	p := loadFiles(map[string]string{
		"job.properties": workflowSubmission,
		"workflow.xml":   chainOf(40, startsChild("child.xml")),
		"child.xml":      chainOf(1, startsChild("leaf.xml")),
		"leaf.xml":       chainOf(1, "<fs/>"),
	}, Server{})
	if ids := p.Application(p.Flows[0]).IDs(flow.MaxNodes); !slices.Contains(ids, "n39:n0:n0") {
		t.Errorf("the last action's grandchild is not among %v", ids)
	}
}

func TestLoadThousandsOfNodes(t *testing.T) {
	const actions = 5000
	workflow := chainOf(actions, `<fs><mkdir path="hdfs://nn/${day}"/></fs>`)
	p := loadFiles(map[string]string{"workflow.xml": workflow}, Server{MaxDefinition: 1 << 20})
	if len(p.Findings) != 0 || len(p.Flows) != 1 {
		t.Fatalf("got %d flows and %v", len(p.Flows), p.Findings)
	}
	nodes, needs := len(p.Flows[0].Nodes), p.Application(p.Flows[0]).Needs
	if nodes != actions+2 || !slices.Equal(needs, []string{"day"}) {
		t.Errorf("got %d nodes that need %v", nodes, needs)
	}
}

func FuzzLoad(f *testing.F) {
	const (
		branches = `<workflow-app xmlns="uri:oozie:workflow:1.0" name="${day}">
<parameters><property><name>day</name></property></parameters>
<global><job-tracker>rm</job-tracker><name-node>hdfs://nn</name-node></global><start to="f"/>
<fork name="f"><path start="a"/><path start="d"/></fork>
<action name="a" retry-max="2">
  <shell xmlns="uri:oozie:shell-action:1.0"><exec>run.sh</exec><file>run.sh#x</file><capture-output/></shell>
  <ok to="j"/><error to="k"/></action>
<decision name="d"><switch><case to="j">${wf:actionData('a')['n'] gt 1}</case><default to="k"/></switch></decision>
<join name="j" to="e"/><kill name="k"><message>${a.b} #{c}</message></kill><end name="e"/></workflow-app>`
		coordinator = `<coordinator-app xmlns="uri:oozie:coordinator:0.4" name="c" frequency="${coord:days(1)}"
  start="2020-01-01T00:00Z" end="2099-01-01T00:00Z" timezone="CST">
<datasets><dataset name="d" frequency="60" initial-instance="2019-01-01T00:00Z" timezone="UTC">
  <uri-template>/d/${YEAR}</uri-template></dataset></datasets>
<input-events><data-in name="i" dataset="d">
  <start-instance>${coord:current(-2)}</start-instance><end-instance>${coord:current(0)}</end-instance>
</data-in></input-events>
<action><workflow><app-path>hdfs://nn/etl</app-path>
  <configuration><property><name>day</name><value>${coord:dataIn('i')}</value></property></configuration>
</workflow></action></coordinator-app>`
		bundle = `<bundle-app xmlns="uri:oozie:bundle:0.2" name="b">
<coordinator name="c"><app-path>hdfs://nn/etl</app-path></coordinator></bundle-app>`
	)
	f.Add(workflowSubmission+"day=${user.name}", branches, "", "")
	f.Add(workflowSubmission+"a=${a}", chainOf(1, startsChild("workflow.xml")), "", "")
	move := chainOf(2, `<fs><move source="${day}" target="b"/></fs>`)
	f.Add("oozie.coord.application.path=/etl", move, coordinator, "")
	f.Add("oozie.bundle.application.path=/etl/bundle.xml", branches, coordinator, bundle)
	f.Add("", branches, coordinator, bundle)
	f.Fuzz(func(t *testing.T, properties, workflow, coordinator, bundle string) {
		files := map[string]string{
			"job.properties": properties, "run.sh": "date\r\n",
			"workflow.xml": workflow, "coordinator.xml": coordinator, "bundle.xml": bundle,
		}
		maps.DeleteFunc(files, func(_, content string) bool { return content == "" })
		p := loadFiles(files, Server{})
		for _, finding := range p.Findings {
			if _, exists := files[finding.File]; !exists && finding.File != "" {
				t.Errorf("%v is in no file of the project", finding)
			}
		}
		for _, f := range p.Flows {
			for i, node := range f.Nodes[:p.Application(f).Job.Reachable] {
				if slices.ContainsFunc(node.Children, func(child *flow.Node) bool { return child.Index <= i }) {
					t.Errorf("node %q comes after one that it leads to", node.ID)
				}
			}
		}
	})
}
