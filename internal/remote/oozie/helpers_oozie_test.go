//go:build unix

package oozie_test

import (
	"cmp"
	"encoding/json"
	"encoding/xml"
	"fmt"
	"html"
	"io"
	"maps"
	"net/http"
	"slices"
	"strings"
	"time"
)

// standInOozie runs workflowXML in no time. Its action say fails, or goes on for good, if the property day says so.
type standInOozie struct {
	jobs  map[string]*standInJob
	order []*standInJob
}

// standInJob is a workflow, a coordinator or an action of either.
type standInJob struct {
	ID           string        `json:"id"`
	Name         string        `json:"name,omitempty"`
	AppName      string        `json:"appName,omitempty"`
	AppPath      string        `json:"appPath,omitempty"`
	Type         string        `json:"type,omitempty"`
	Status       string        `json:"status"`
	Conf         string        `json:"conf,omitempty"`
	Run          int           `json:"run"`
	ExternalID   string        `json:"externalId,omitempty"`
	ParentID     string        `json:"parentId,omitempty"`
	ErrorCode    string        `json:"errorCode,omitempty"`
	ErrorMessage string        `json:"errorMessage,omitempty"`
	Missing      string        `json:"missingDependencies,omitempty"`
	Retries      int           `json:"userRetryCount"`
	Start        string        `json:"startTime,omitempty"`
	End          string        `json:"endTime,omitempty"`
	Nominal      string        `json:"nominalTime,omitempty"`
	Actions      []*standInJob `json:"actions"`

	properties map[string]string
	// then is done once the job has been shown.
	then func()
}

func (o *standInOozie) add(suffix string, j *standInJob) *standInJob {
	j.ID = fmt.Sprintf("%d-oozie-%s", len(o.order), suffix)
	o.jobs[j.ID] = j
	o.order = append(o.order, j)
	return j
}

func (j *standInJob) configure(r *http.Request) {
	var document struct {
		Property []struct {
			Name  string `xml:"name"`
			Value string `xml:"value"`
		} `xml:"property"`
	}
	_ = xml.NewDecoder(r.Body).Decode(&document)
	for _, p := range document.Property {
		j.properties[p.Name] = strings.ReplaceAll(p.Value, "${nameNode}", "hdfs://127.0.0.1:8020")
	}
	j.Conf = "<configuration>"
	for name, value := range j.properties {
		j.Conf += "<property><name>" + name + "</name><value>" + html.EscapeString(value) + "</value></property>"
	}
	j.Conf += "</configuration>"
}

func (j *standInJob) runWorkflow() {
	now := time.Date(2024, 6, 1, j.Run, 0, 0, 0, time.UTC).Format(http.TimeFormat)
	j.Start, j.End = now, now
	j.Actions = slices.DeleteFunc(j.Actions, func(a *standInJob) bool { return a.Name != "prepare" })
	add := func(a standInJob) {
		a.ID = j.ID + "@" + a.Name
		a.Start, a.End = now, j.End
		j.Actions = append(j.Actions, &a)
	}
	if len(j.Actions) == 0 {
		add(standInJob{Name: "prepare", Status: "OK"})
	}
	switch j.properties["day"] {
	case "bad":
		j.Status = "KILLED"
		add(standInJob{
			Name: "say", Status: "ERROR", ErrorCode: "JA018", ErrorMessage: "no luck",
			ExternalID: "job_1_2", Retries: 1,
		})
		add(standInJob{Name: "fail", Type: ":KILL:", Status: "OK", ErrorMessage: "it broke"})
	case "slow":
		j.Status = "SUSPENDED"
		j.End = ""
		add(standInJob{Name: "say", Status: "RUNNING"})
	default:
		j.Status = "SUCCEEDED"
		add(standInJob{Name: "say", Status: "OK"})
		add(standInJob{Name: "finish", Status: "OK"})
	}
}

func (o *standInOozie) submit(r *http.Request) *standInJob {
	j := &standInJob{Status: "PREP", AppName: "greet", properties: map[string]string{}}
	j.configure(r)
	j.AppPath = j.properties["oozie.wf.application.path"]
	if j.AppPath != "" {
		return o.add("W", j)
	}
	if j.properties["oozie.bundle.application.path"] != "" {
		return o.add("B", j)
	}
	o.add("C", j)
	j.AppName = "daily"
	j.AppPath = j.properties["oozie.coord.application.path"]
	j.Status = "RUNNING"
	start, _ := time.Parse("2006-01-02T15:04Z", j.properties["start"])
	end, _ := time.Parse("2006-01-02T15:04Z", j.properties["end"])
	j.Start, j.End = start.Format(http.TimeFormat), end.Format(http.TimeFormat)
	for at := start; at.Before(end) && len(j.Actions) < 3; at = at.AddDate(0, 0, 1) {
		a := &standInJob{ID: fmt.Sprint(j.ID, "@", len(j.Actions)+1), Nominal: at.Format(http.TimeFormat)}
		a.Status = "WAITING"
		a.Missing = "hdfs://ns1/in/_SUCCESS"
		a.then = func() {
			workflow := o.add("W", &standInJob{AppName: "greet", AppPath: "/apps/greet", ParentID: a.ID, Conf: j.Conf})
			workflow.properties = maps.Clone(j.properties)
			workflow.runWorkflow()
			a.ExternalID = workflow.ID
			a.Status = strings.Replace(workflow.Status, "SUSPENDED", "RUNNING", 1)
		}
		o.jobs[a.ID] = a
		j.Actions = append(j.Actions, a)
	}
	return j
}

func (o *standInOozie) kill(j *standInJob) {
	if j.Status != "OK" && j.Status != "SUCCEEDED" {
		j.Status = "KILLED"
		j.End = cmp.Or(j.End, j.Start)
		j.then = nil
	}
	for _, a := range j.Actions {
		o.kill(a)
	}
	if workflow := o.jobs[j.ExternalID]; workflow != nil {
		o.kill(workflow)
	}
}

// rerunAction leaves the workflow with its old end until the action has been seen waiting.
func (o *standInOozie) rerunAction(a *standInJob) {
	a.Status = "WAITING"
	a.then = func() {
		workflow := o.jobs[a.ExternalID]
		workflow.properties["day"] = "fixed"
		workflow.Run++
		workflow.runWorkflow()
		a.Status = workflow.Status
	}
}

func (o *standInOozie) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	resource, query := strings.TrimPrefix(r.URL.Path, "/oozie/v2/"), r.URL.Query()
	j := o.jobs[strings.TrimPrefix(resource, "job/")]
	switch what := query.Get("action") + query.Get("show"); {
	case resource == "admin/build-version":
		_, _ = io.WriteString(w, `{"buildVersion":"5.2.1"}`)
	case resource == "jobs" && r.Method == http.MethodPost:
		w.WriteHeader(http.StatusCreated)
		_, _ = fmt.Fprintf(w, `{"id":%q}`, o.submit(r).ID)
	case resource == "jobs":
		listed := slices.DeleteFunc(slices.Clone(o.order), func(j *standInJob) bool {
			return !strings.EqualFold(j.ID[len(j.ID)-1:], query.Get("jobtype")[:1])
		})
		slices.Reverse(listed)
		_ = json.NewEncoder(w).Encode(map[string][]*standInJob{"workflows": listed})
	case j == nil:
		w.Header().Set("oozie-error-code", "E0604")
		w.Header().Set("oozie-error-message", "E0604: Job does not exist")
		w.WriteHeader(http.StatusBadRequest)
	case what == "start":
		j.runWorkflow()
	case what == "kill":
		o.kill(j)
	case what == "rerun":
		j.configure(r)
		j.Run++
		j.runWorkflow()
	case what == "coord-rerun":
		o.rerunAction(o.jobs[j.ID+"@"+query.Get("scope")])
	case what == "definition":
		_, _ = io.WriteString(w, workflowXML)
	case what == "log":
		const line = "2024-06-01 00:00:00,000 %5s X:1 - SERVER[a] JOB[%s] ACTION[%[2]s@%s] %s\n"
		_, _ = fmt.Fprintf(w, line, "INFO", j.ID, "say", "Start action")
		_, _ = fmt.Fprintf(w, line, "WARN", j.ID, "say", "Launcher ERROR\n\tat Main.java")
		_, _ = fmt.Fprintf(w, line, "WARN", j.ID, "prepare", "made a folder")
	default:
		_ = json.NewEncoder(w).Encode(j)
		if then := j.then; then != nil {
			j.then = nil
			then()
		}
	}
}
