//go:build unix

package main

import (
	"cmp"
	"fmt"
	"math/rand/v2"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"time"
)

// format is a kind of project.
type format string

const (
	flow1 format = "Flow 1.0"
	flow2 format = "Flow 2.0"
	oozie format = "Oozie"
)

// repository writes a team's files: projects, with their scripts and SQL beside them and their settings above.
type repository struct {
	dir    string
	format format
	random *rand.Rand
	// edition changes every tenth job, so that two editions have something to compare.
	edition int
	// faulty gives every fifth job a mistake.
	faulty bool
	// jobs holds those of all flows so far.
	jobs []job
	err  error
}

type job struct {
	name, command string
	parents       []string
}

func (r *repository) file(name, text string, args ...any) {
	name = filepath.Join(r.dir, name)
	content := fmt.Appendf(nil, text, args...)
	r.err = cmp.Or(r.err, os.MkdirAll(filepath.Dir(name), 0o777), os.WriteFile(name, content, 0o777))
}

// each joins the texts for 0 to count-1.
func each(count int, text func(i int) string) string {
	var all strings.Builder
	for i := range count {
		all.WriteString(text(i))
	}
	return all.String()
}

// day counts from the first date of every range.
func day(i int) string { return time.Date(2024, 1, 1+i, 0, 0, 0, 0, time.UTC).Format(time.DateOnly) }

func (r *repository) settings(server string) {
	r.file("flowrun.yaml", `params: {dt: 2024-01-01}
stubs: [{program: hive, print: OK}, {program: sqoop}, {program: beeline}]
server:
  url: %s
  webhdfs: %[1]s
  user: etl
  oozie.service.WorkflowAppService.WorkflowDefinitionMaxLength: 100000000
`, server)
	r.file("stubbed.yaml", "stubs: [{job: '*', output: {rows: 7}, print: [%sOK]}]\n",
		each(10, func(i int) string { return fmt.Sprintf("Stage-%d map = 100%% reduce = 100%%, ", i) }))
	r.file(".env", "API_TOKEN=tok-5f1c9e77ab\n")
	r.file("conf/env.sh", "DB=shop\nDB_PASSWORD=Wint3r-2024\nhive=/opt/dw-clients/hive\nsqoop=/opt/dw-clients/sqoop\n")
}

// newJobs makes an irregular graph, mostly of near parents and a few much used ones, with a script for each job.
func (r *repository) newJobs(count int) []job {
	jobs := make([]job, count)
	for i := range jobs {
		layer := []string{"ods", "dwd", "dws", "ads"}[i*4/count]
		topic := []string{"orders", "users", "payments", "visits", "stock", "refunds"}[r.random.IntN(6)]
		j := job{name: fmt.Sprintf("%s_%s_%d", layer, topic, len(r.jobs)+i)}
		for range min(i, r.random.IntN(4)) {
			near, early := i-1-r.random.IntN(min(i, 25)), r.random.IntN(min(i, 5))
			j.parents = append(j.parents, jobs[[]int{near, near, near, early}[r.random.IntN(4)]].name)
		}
		j.parents = slices.Compact(slices.Sorted(slices.Values(j.parents)))
		j.command = "sh /opt/dw/shell/" + r.script(layer+"/"+j.name, i) + " ${dt}"
		if r.faulty && i%5 == 4 {
			j.command = strings.Replace(j.command, ".sh", "s.sh ${db.nane} | tee log", 1)
			j.parents = append(j.parents, jobs[i-1].name+"x")
		}
		jobs[i] = j
	}
	r.jobs = append(r.jobs, jobs...)
	return jobs
}

func (r *repository) script(name string, i int) string {
	columns := each(5+r.random.IntN(30), func(c int) string { return fmt.Sprintf("  sum(c%d) as total%[1]d,\n", c) })
	r.file("sql/"+name+".sql", "-- %s\ninsert overwrite table t%d partition (dt='${hivevar:dt}')\nselect\n%s  %d\n"+
		"from source where dt='${hivevar:dt}';\n", name, i, columns, r.version(i))
	call := fmt.Sprintf(`$hive --hivevar dt="$dt" -f /opt/dw/sql/%s.sql`, name)
	if i%7 == 0 {
		call = fmt.Sprintf(`$sqoop import --table t%d --username etl --password pw-%x`, i, r.random.Uint64())
	}
	r.file("shell/"+name+".sh", "#!/bin/sh\nset -e\n. /opt/dw/conf/env.sh\ndt=$1\n%s=$DB.t%d\n"+
		"echo \"loading $%[1]s for $dt\"\n%[3]s\necho done, version %d\n", path.Base(name), i, call, r.version(i))
	return name + ".sh"
}

func (r *repository) version(i int) int {
	if i%10 == 3 {
		return r.edition
	}
	return 0
}

// ends lists the jobs for which no other waits.
func ends(jobs []job) (names []string) {
	awaited := map[string]bool{}
	for _, j := range slices.Backward(jobs) {
		if !awaited[j.name] {
			names = append(names, j.name)
		}
		for _, parent := range j.parents {
			awaited[parent] = true
		}
	}
	return names
}

// project writes a project of one flow, nightly, and a scenario for it.
func (r *repository) project(dir string, jobs []job) {
	r.flow(dir, "nightly", jobs)
	r.ownSettings(dir, 1)
	if r.format == oozie {
		r.submission(dir, "wf", "nightly")
	}
}

func (r *repository) ownSettings(dir string, scenarios int) {
	top := strings.Repeat("../", strings.Count(dir, "/")+1)
	r.file(dir+"/flowrun.yaml", "paths: {/opt/dw: %s, /data: %[1]sdata}\nscenarios:\n%s", top,
		each(scenarios, func(i int) string {
			return fmt.Sprintf("  - {name: day %d, params: {dt: %s}, stubs: [{job: '*', output: {rows: 7}}],\n"+
				"     expect: {status: SUCCEEDED}}\n", i, day(i))
		}))
}

func (r *repository) flow(dir, name string, jobs []job) {
	switch r.format {
	case flow1:
		r.file(dir+"/common.properties", "db.name=shop\ndb.password=Summ3r-2024\nenv.DB_NAME=${db.name}\n")
		for i, j := range jobs {
			folder := fmt.Sprintf("%s/%s/part%d/", dir, name, i/20)
			r.file(folder+"part.properties", "queue=q%d\n", i/20)
			r.file(folder+j.name+".job", "type=command\ncommand=%s\ndependencies=%s\nenv.QUEUE=${queue}-%d\n",
				j.command, strings.Join(j.parents, ","), r.version(i))
		}
		r.file(dir+"/"+name+".job", "type=noop\ndependencies=%s\n", strings.Join(ends(jobs), ","))
	case flow2:
		r.file(dir+"/etl.project", "azkaban-flow-version: 2.0\n")
		r.file(dir+"/"+name+".flow", "config:\n  db.name: shop\n  db.password: Summ3r-2024\nnodes:\n%s",
			each(len(jobs), func(i int) string { return r.node(jobs[i], i) }))
	case oozie:
		r.workflow(dir+"/"+name, name, jobs)
	}
}

// node makes some jobs embedded flows, and gives some a condition.
func (r *repository) node(j job, i int) string {
	head := fmt.Sprintf("  - name: %s\n    dependsOn: [%s]\n", j.name, strings.Join(j.parents, ", "))
	if i%9 == 8 && len(j.parents) > 0 {
		head += "    condition: all_success\n"
	}
	if i%15 == 14 {
		return head + fmt.Sprintf("    type: flow\n    nodes:\n      - {name: check, type: noop}\n"+
			"      - {name: load, type: command, dependsOn: [check], config: {command: %q}}\n", j.command)
	}
	return head + fmt.Sprintf("    type: command\n    config:\n      command: %s\n      env.DB_NAME: ${db.name}-%d\n",
		j.command, r.version(i))
}

func (r *repository) submission(dir, kind, application string) {
	// Nothing connects to these. With the stand-in server's host, flowrun has no name to look up.
	r.file(dir+"/job.properties", "nameNode=hdfs://127.0.0.1:8020\njobTracker=127.0.0.1:8032\npassword=Summ3r-2024\n"+
		"root=${nameNode}/apps/%s\noozie.%s.application.path=${root}/%s\n", dir, kind, application)
}

func (r *repository) workflowFile(dir, name, start, nodes string) {
	r.file(dir+"/workflow.xml", `<workflow-app xmlns="uri:oozie:workflow:0.5" name="%s">
<global><job-tracker>${jobTracker}</job-tracker><name-node>${nameNode}</name-node></global>
<start to="%s"/>
%s<kill name="fail"><message>${wf:lastErrorNode()} failed</message></kill>
<end name="end"/>
</workflow-app>
`, name, start, nodes)
}

func action(name, body, next string) string {
	return fmt.Sprintf("<action name=%q>\n  %s\n  <ok to=%q/><error to=\"fail\"/>\n</action>\n", name, body, next)
}

func shellAction(command string) string {
	program, args, _ := strings.Cut(command, " ")
	return `<shell xmlns="uri:oozie:shell-action:0.3"><exec>` + program + "</exec><argument>" +
		strings.ReplaceAll(args, " ", "</argument><argument>") + "</argument></shell>"
}

func subWorkflow(dir string) string {
	return "<sub-workflow><app-path>${root}/" + dir + "</app-path><propagate-configuration/></sub-workflow>"
}

// workflow runs the jobs in stages of two to six, each with a decision, a fork and a join.
func (r *repository) workflow(dir, name string, jobs []job) {
	var nodes strings.Builder
	for first := 0; first < len(jobs); {
		end := first + 2 + r.random.IntN(4)
		next := fmt.Sprint("stage", end)
		if end >= len(jobs)-1 {
			end, next = len(jobs), "end"
		}
		fmt.Fprintf(&nodes, `<decision name="stage%d"><switch><case to="fork%[1]d">${dt ne 'none'}</case>`+
			`<default to=%q/></switch></decision>`+"\n"+`<fork name="fork%[1]d">%[3]s</fork>`+
			`<join name="join%[1]d" to=%[2]q/>`+"\n", first, next,
			each(end-first, func(i int) string { return `<path start="` + jobs[first+i].name + `"/>` }))
		for i := first; i < end; i++ {
			nodes.WriteString(action(jobs[i].name, r.actionBody(dir, name, jobs[i], i), fmt.Sprint("join", first)))
		}
		first = end
	}
	r.workflowFile(dir, name, "stage0", nodes.String())
}

func (r *repository) actionBody(dir, flow string, j job, i int) string {
	switch {
	case i%15 == 14:
		r.workflowFile(dir+"/"+j.name, j.name, "load", action("load", shellAction(j.command), "end"))
		return subWorkflow(flow + "/" + j.name)
	case i%5 == 3:
		r.file(dir+"/hql/"+j.name+".hql", "select %d from t%d where dt='${dt}';\n", r.version(i), i)
		return `<hive2 xmlns="uri:oozie:hive2-action:0.2"><jdbc-url>jdbc:hive2://</jdbc-url>` +
			"<password>${password}</password><script>hql/" + j.name + ".hql</script><param>dt=${dt}</param></hive2>"
	case i%10 == 6:
		return fmt.Sprintf(`<fs><mkdir path="${nameNode}/warehouse/%s/${dt}"/></fs>`, j.name)
	}
	return shellAction(j.command)
}

// coordinator starts the workflow in its folder at each of so many hours, given the input of that day.
func (r *repository) coordinator(dir, name string, everyHours, actions int) {
	r.file(dir+"/"+name+"/coordinator.xml", `<coordinator-app xmlns="uri:oozie:coordinator:0.4" name="%s"
  frequency="${coord:hours(%d)}" start="2024-01-01T00:00Z" end="%sT00:00Z" timezone="UTC">
<datasets><dataset name="logs" frequency="${coord:hours(%[2]d)}" initial-instance="2023-01-01T00:00Z" timezone="UTC">
  <uri-template>${nameNode}/data/${YEAR}-${MONTH}-${DAY}/${HOUR}</uri-template></dataset></datasets>
<input-events><data-in name="log" dataset="logs"><instance>${coord:current(0)}</instance></data-in></input-events>
<action><workflow><app-path>${root}/%[1]s</app-path><configuration>
  <property><name>input</name><value>${coord:dataIn('log')}</value></property>
  <property><name>dt</name><value>${coord:formatTime(coord:nominalTime(), 'yyyy-MM-dd')}</value></property>
</configuration></workflow></action>
</coordinator-app>
`, name, everyHours, day(actions*everyHours/24))
}
