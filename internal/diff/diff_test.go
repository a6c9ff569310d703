package diff

import (
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"flowrun/internal/engine"
	"flowrun/internal/source"
)

func side(t *testing.T, files map[string]string) Side {
	t.Helper()
	dir := t.TempDir()
	for name, text := range files {
		if err := os.MkdirAll(filepath.Dir(filepath.Join(dir, name)), 0o755); err != nil {
			t.Fatal(err)
		}
		if err := os.WriteFile(filepath.Join(dir, name), []byte(text), 0o644); err != nil {
			t.Fatal(err)
		}
	}
	opened, err := source.Open(dir)
	if err != nil {
		t.Fatal(err)
	}
	project := engine.Load(opened, engine.Options{User: "etl"})
	if !project.Runnable() {
		t.Fatal(project.Findings)
	}
	return Side{Project: project}
}

var application = map[string]string{
	"job.properties": "nameNode=hdfs://nn\nqueue=small\ndb.password=hunter2\noozie.coord.application.path=/app\n",
	"coordinator.xml": `<coordinator-app xmlns="uri:oozie:coordinator:0.4" name="daily" frequency="60"
		start="2020-01-01T00:00Z" end="2021-01-01T00:00Z" timezone="UTC"><controls><timeout>10</timeout></controls>
		<action><workflow><app-path>/app</app-path></workflow></action></coordinator-app>`,
	"workflow.xml": `<workflow-app xmlns="uri:oozie:workflow:0.5" name="wf">
		<global><job-tracker>rm</job-tracker><name-node>${nameNode}</name-node></global><start to="pick"/>
		<decision name="pick"><switch><case to="split">${1 lt 2}</case><case to="end">${1 lt 3}</case>
		<default to="end"/></switch></decision>
		<fork name="split"><path start="load"/><path start="sub"/></fork>
		<action name="load" retry-max="1"><shell xmlns="uri:oozie:shell-action:0.3"><configuration>
		<property><name>a</name><value>${queue}</value></property><property><name>b</name><value>2</value></property>
		</configuration><exec>load.sh</exec><argument>x</argument><argument>y</argument><file>load.sh</file></shell>
		<ok to="both"/><error to="fail"/></action>
		<action name="sub"><sub-workflow><app-path>/app/child</app-path></sub-workflow>
		<ok to="both"/><error to="fail"/></action>
		<join name="both" to="end"/><kill name="fail"><message>no</message></kill><end name="end"/></workflow-app>`,
	"child/workflow.xml": `<workflow-app xmlns="uri:oozie:workflow:0.5" name="child"><start to="tidy"/>
		<action name="tidy"><fs><delete path="hdfs://nn/t"/><mkdir path="hdfs://nn/t"/></fs>
		<ok to="end"/><error to="end"/></action><end name="end"/></workflow-app>`,
	"load.sh":     "#!/bin/sh\ncat <<EOF\n# text\nEOF\n",
	"lib/udf.jar": "PK\x00one",
	"notes.xml":   "<notes><note>one</note></notes>",
}

func TestOozie(t *testing.T) {
	swap := func(a, b string) [2]string { return [2]string{a + b, b + a} }
	tests := []struct {
		file string
		edit [2]string
		want string
	}{
		{"workflow.xml", [2]string{"<start", "<!-- why -->\n<start"}, ""},
		{"workflow.xml", swap(`<path start="load"/>`, `<path start="sub"/>`), ""},
		{"workflow.xml", swap("<property><name>a</name><value>${queue}</value></property>",
			"<property><name>b</name><value>2</value></property>"), ""},
		{"workflow.xml", swap("<argument>x</argument>", "<argument>y</argument>"), "wf/load/argument"},
		{"workflow.xml", [2]string{"x</argument><argument>y", "x y"}, "wf/load/argument"},
		{"workflow.xml", swap(`<case to="split">${1 lt 2}</case>`, `<case to="end">${1 lt 3}</case>`),
			"wf/pick/switch steps"},
		{"workflow.xml", [2]string{`retry-max="1"`, `retry-max="2"`}, "wf/load/retry-max"},
		{"workflow.xml", [2]string{`<error to="fail"/>`, `<error to="both"/>`}, "wf/load/error to"},
		{"workflow.xml", [2]string{"</file>", "</file><capture-output/>"}, "wf/load/capture-output"},
		{"workflow.xml", [2]string{">rm<", ">other<"}, "wf//global job-tracker"},
		{"child/workflow.xml", swap(`<delete path="hdfs://nn/t"/>`, `<mkdir path="hdfs://nn/t"/>`),
			"wf/sub:tidy/steps"},
		{"coordinator.xml", [2]string{">10<", ">20<"}, "wf//coordinator.xml: controls timeout"},
		{"coordinator.xml", swap(` name="daily"`, ` frequency="60"`), ""},
		{"job.properties", [2]string{"small", "big"}, "wf//property queue, wf/load/configuration a"},
		{"job.properties", [2]string{"hunter2", "hunter3"}, "wf//property db.password"},
		{"job.properties", swap("nameNode=hdfs://nn\n", "queue=small\n"), ""},
		{"load.sh", [2]string{"cat", "# why\ncat"}, ""},
		{"load.sh", [2]string{"# text", "# other"}, "wf/load/file load.sh"},
		{"load.sh", [2]string{"/sh", "/bash"}, "wf/load/file load.sh"},
		{"lib/udf.jar", [2]string{"one", "two"}, "wf/load/file lib/udf.jar"},
		{"notes.xml", [2]string{"<note>", "<!-- why --><note>"}, ""},
		{"notes.xml", [2]string{"one", "two"}, "//file notes.xml"},
	}
	before := side(t, application)
	for _, test := range tests {
		edited := maps.Clone(application)
		edited[test.file] = strings.Replace(edited[test.file], test.edit[0], test.edit[1], 1)
		if maps.Equal(edited, application) {
			t.Fatalf("%s lacks %q", test.file, test.edit[0])
		}
		var found []string
		for _, change := range Compare(before, side(t, edited)) {
			found = append(found, change.Flow+"/"+change.Job+"/"+change.What)
			if text := signed("-", change.Before) + signed("+", change.After); strings.Contains(text, "hunter") {
				t.Errorf("a secret is shown: %s", text)
			}
		}
		if got := strings.Join(found, ", "); got != test.want {
			t.Errorf("%s %q: got %q, want %q", test.file, test.edit, got, test.want)
		}
	}
}

func TestSharedChangeIsOneEntry(t *testing.T) {
	const jobs = 200
	project := func(db string) Side {
		files := map[string]string{"common.properties": "url=jdbc:${db}\ndb=" + db}
		for i := range jobs {
			files[fmt.Sprint("j", i, ".job")] = fmt.Sprint("type=command\ncommand=echo ${url} ", i)
		}
		return side(t, files)
	}
	changes := Compare(project("test"), project("prod"))
	entries := Entries(changes)
	if len(changes) != 3*jobs || len(entries) != 1 || !strings.Contains(entries[0].Where(), "200 jobs") {
		t.Errorf("got %d changes in %d entries", len(changes), len(entries))
	}
}

func TestEmptySide(t *testing.T) {
	changes := Compare(Side{}, side(t, application))
	if len(changes) != 1 || changes[0].What != "flow" || changes[0].Before != nil {
		t.Errorf("got %+v", changes)
	}
}
