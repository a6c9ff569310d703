//go:build unix

package main

import (
	"cmp"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"sync/atomic"
)

// server stands in for Azkaban, Oozie and WebHDFS. It keeps what is uploaded, and its runs succeed at once.
type server struct {
	dir  string
	jobs []job
	// history is how many runs it has had.
	history  int
	requests atomic.Int64
}

func (s *server) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	s.requests.Add(1)
	var reply string
	if name, ok := strings.CutPrefix(r.URL.Path, "/webhdfs/v1"); ok {
		reply = s.hdfs(w, r, filepath.Join(s.dir, "hdfs", name))
	} else if _, resource, ok := strings.Cut(r.URL.Path, "/v2/"); ok {
		reply = s.oozie(r, resource)
	} else {
		reply = s.azkaban(w, r)
	}
	_, _ = io.WriteString(w, reply)
}

func list(count int, item func(i int) string) string {
	return "[" + strings.TrimPrefix(each(count, func(i int) string { return "," + item(i) }), ",") + "]"
}

func (s *server) read(name string) string {
	content, _ := os.ReadFile(filepath.Join(s.dir, name))
	return string(content)
}

// store leaves a failure to show when the file is asked for.
func store(name string, from io.Reader) {
	content, _ := io.ReadAll(from)
	_ = cmp.Or(os.MkdirAll(filepath.Dir(name), 0o777), os.WriteFile(name, content, 0o666))
}

func number(r *http.Request, key string) int {
	n, _ := strconv.Atoi(r.FormValue(key))
	return n
}

func (s *server) azkaban(w http.ResponseWriter, r *http.Request) string {
	const ended = `"status":"SUCCEEDED","startTime":1704076200000,"endTime":1704076260000`
	const run = `"project":"etl","flowId":"nightly","submitUser":"etl",` + ended
	switch cmp.Or(r.FormValue("ajax"), r.FormValue("action"), r.FormValue("download")) {
	case "login":
		return `{"session.id":"bench-session"}`
	case "fetchprojectflows":
		if s.read("server.zip") == "" {
			return ""
		}
		return `{"project":"etl","projectId":1,"flows":[{"flowId":"nightly"}]}`
	case "upload":
		if file, _, err := r.FormFile("file"); err == nil {
			store(filepath.Join(s.dir, "server.zip"), file)
		}
		return `{"version":1}`
	case "true":
		w.Header().Set("version", "1")
		return s.read("server.zip")
	case "fetchProjectLogs":
		return `{"columns":["type"],"logData":[["UPLOADED"]]}`
	case "executeFlow":
		return `{"execid":1}`
	case "flowInfo":
		return `{"flowParam":{"dt":"2024-01-01"},"failureAction":"finishCurrent"}`
	case "fetchFlowExecutions":
		left := s.history - number(r, "start")
		return `{"executions":` + list(min(left, number(r, "length")), func(i int) string {
			return fmt.Sprintf(`{"execId":%d,%s}`, left-i, run)
		}) + "}"
	case "fetchflowgraph", "fetchexecflow":
		return `{"execid":1,` + run + `,"nodes":` + list(len(s.jobs), func(i int) string {
			parents, _ := json.Marshal(s.jobs[i].parents)
			return fmt.Sprintf(`{"id":%q,"type":"command","in":%s,%s}`, s.jobs[i].name, parents, ended)
		}) + "}"
	case "fetchExecJobLogs":
		log := "Starting job a at 1704076200000\nCommand: sh\nWorking directory: /\nSpawned process with id 7\n" +
			strings.Repeat("map = 100%, reduce = 100%\n", 50) +
			"Process with id 7 completed successfully in 0 seconds.\n" +
			"Finishing job a at 1704076260000 with status SUCCEEDED"
		log = strings.ReplaceAll("\n"+log, "\n", "\n01-01-2024 02:30:00 UTC a INFO - ")[1:] + "\n"
		offset := min(number(r, "offset"), len(log))
		return fmt.Sprintf(`{"data":%q,"offset":%d,"length":%d}`, log[offset:], offset, len(log)-offset)
	}
	return "{}"
}

func (s *server) oozie(r *http.Request, resource string) string {
	const times = `"startTime":"Mon, 01 Jan 2024 02:30:00 GMT","endTime":"Mon, 01 Jan 2024 02:31:00 GMT"`
	const run = `"appName":"nightly","appPath":"/apps/etl/nightly","user":"etl","status":"SUCCEEDED",` + times
	switch show := r.URL.Query().Get("show"); {
	case resource == "admin/build-version":
		return `{"buildVersion":"5.2.1"}`
	case r.Method == http.MethodPost:
		store(filepath.Join(s.dir, "conf.xml"), r.Body)
		return `{"id":"1-oozie-W"}`
	case resource == "jobs" && r.FormValue("jobtype") == "wf":
		left := s.history + 1 - number(r, "offset")
		return `{"workflows":` + list(min(left, number(r, "len")), func(i int) string {
			return fmt.Sprintf(`{"id":"%d-oozie-W",%s}`, left-i, run)
		}) + "}"
	case show == "definition":
		return s.read("repo/etl/nightly/workflow.xml")
	case show == "log":
		return each(len(s.jobs), func(i int) string {
			return "2024-01-01 02:30:00,000  INFO X:1 - JOB[1-oozie-W] ACTION[1-oozie-W@" + s.jobs[i].name + "] ended\n"
		})
	case show == "info":
		actions := list(min(len(s.jobs), cmp.Or(number(r, "len"), len(s.jobs))), func(i int) string {
			return fmt.Sprintf(`{"id":"1-oozie-W@%s","name":%[1]q,"status":"OK",%s}`, s.jobs[i].name, times)
		})
		id := strings.TrimPrefix(resource, "job/")
		return fmt.Sprintf(`{"id":%q,%s,"conf":%q,"actions":%s}`, id, run, s.read("conf.xml"), actions)
	}
	return "{}"
}

func (s *server) hdfs(w http.ResponseWriter, r *http.Request, name string) string {
	switch query := r.URL.Query(); query.Get("op") {
	case "LISTSTATUS":
		entries, _ := os.ReadDir(name)
		return `{"FileStatuses":{"FileStatus":` + list(len(entries), func(i int) string {
			info, _ := entries[i].Info()
			kind := map[bool]string{true: "DIRECTORY", false: "FILE"}[info.IsDir()]
			return fmt.Sprintf(`{"pathSuffix":%q,"type":%q,"length":%d,"modificationTime":%d}`,
				info.Name(), kind, info.Size(), info.ModTime().UnixMilli())
		}) + "}}"
	case "RENAME":
		err := os.Rename(name, filepath.Join(s.dir, "hdfs", query.Get("destination")))
		return fmt.Sprintf(`{"boolean":%t}`, err == nil)
	case "DELETE":
		return fmt.Sprintf(`{"boolean":%t}`, os.RemoveAll(name) == nil)
	case "OPEN":
		return s.read(strings.TrimPrefix(name, s.dir))
	case "CREATE":
		if !query.Has("datanode") {
			http.Redirect(w, r, r.URL.String()+"&datanode", http.StatusTemporaryRedirect)
			break
		}
		store(name, r.Body)
	}
	return ""
}
