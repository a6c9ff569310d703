package azkaban_test

import (
	"archive/zip"
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"html"
	"io"
	"log"
	"net/http"
	"net/http/httptest"
	"net/url"
	"os"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"
	"testing/fstest"
	"unicode/utf16"
	"unicode/utf8"
)

// The stand-in makes up no reply: each is one that a real server gave, from testdata/azkaban-RELEASE.jsonl, or one
// of those with a stated change. Only logs are worked out, and TestLogsOfStandIn holds them to the recordings.

const (
	goodSession = "00000000-0000-4000-8000-000000000001"
	password    = "s3cret-word"
)

// exchange is one request to a real server, with its reply.
type exchange struct {
	Name    string
	Request struct {
		Path                   string
		Query, Form, Multipart map[string]json.RawMessage
	}
	Status      int
	ContentType string `json:"content_type"`
	Headers     map[string]string
	Body        string
}

func (e exchange) fields() map[string]string {
	fields := map[string]string{}
	for _, part := range []map[string]json.RawMessage{e.Request.Query, e.Request.Form, e.Request.Multipart} {
		for key, value := range part {
			fields[key] = strings.ReplaceAll(strings.Trim(string(value), `"`), `\"`, `"`)
		}
	}
	return fields
}

// callOf names a request by its action, or else by its path.
func callOf(path string, field func(string) string) string {
	if field("download") != "" {
		return "download"
	}
	return cmp.Or(field("ajax"), field("action"), path)
}

type standIn struct {
	*httptest.Server
	t         *testing.T
	exchanges map[string]exchange

	mutex sync.Mutex
	// replies holds those that are left for each call. The last is given again and again.
	replies  map[string][]http.HandlerFunc
	requests map[string][]url.Values
	loggedIn bool
	uploaded []byte
	warnings []string
}

func newStandIn(t *testing.T) *standIn {
	s := unstarted(t, "3.84.4")
	s.Start()
	return s
}

// unstarted has the project demo, whose flow main runs as execution 1 with who=you and finish-possible.
func unstarted(t *testing.T, release string) *standIn {
	t.Parallel()
	s := &standIn{
		t: t, exchanges: map[string]exchange{},
		replies: map[string][]http.HandlerFunc{}, requests: map[string][]url.Values{},
	}
	text, err := os.ReadFile("testdata/azkaban-" + release + ".jsonl")
	must(t, err)
	for line := range bytes.Lines(text) {
		var e exchange
		must(t, json.Unmarshal(line, &e))
		s.exchanges[e.Name] = e
	}
	for _, name := range []string{
		"version/status-no-login", "login/good", "create/new", "upload/good", "flows/list", "graph/embedded",
		"job/info", "execute/params", "status/succeeded-embedded", "update/all", "flowinfo/execution", "running/none",
		"history/past-end", "schedule/fetch-none", "schedule/list-all", "project/events", "flowlog/running",
		"cancel/ok",
	} {
		s.play(name)
	}
	s.on("download", s.zipOf(demoFiles()))
	s.on("fetchExecJobLogs", s.logs(func(job string) string { return s.logOf(job, "hello from "+job) }))
	s.Server = httptest.NewUnstartedServer(s)
	s.Config.ErrorLog = log.New(io.Discard, "", 0)
	t.Cleanup(s.Close)
	return s
}

func (s *standIn) on(call string, replies ...http.HandlerFunc) {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	s.replies[call] = replies
}

// play answers the call of some recordings with those, in turn.
func (s *standIn) play(names ...string) {
	var replies []http.HandlerFunc
	for _, name := range names {
		replies = append(replies, s.recorded(name))
	}
	e := s.exchanges[names[0]]
	s.on(callOf(e.Request.Path, func(key string) string { return e.fields()[key] }), replies...)
}

// body returns a recorded one, with pairs of texts replaced.
func (s *standIn) body(name string, changes ...string) string {
	e, isRecorded := s.exchanges[name]
	if !isRecorded {
		s.t.Errorf("there is no recording %s", name)
	}
	for pair := range slices.Chunk(changes, 2) {
		if !strings.Contains(e.Body, pair[0]) {
			s.t.Errorf("the recording %s has no %s", name, pair[0])
		}
		e.Body = strings.ReplaceAll(e.Body, pair[0], pair[1])
	}
	return e.Body
}

// recorded also checks that the request is of the recorded kind, and lacks none of the fields that the server needs.
func (s *standIn) recorded(name string, changes ...string) http.HandlerFunc {
	e, body := s.exchanges[name], s.body(name, changes...)
	return func(w http.ResponseWriter, r *http.Request) {
		if r.URL.Path != e.Request.Path {
			s.t.Errorf("%s went to %s, and was recorded for %s", r.Form, r.URL.Path, e.Request.Path)
		}
		optional := regexp.MustCompile(`^(flowOverride.*|disabled|session\.id|version|timezone|attempt)$`)
		for key := range e.fields() {
			if !r.Form.Has(key) && !optional.MatchString(key) {
				s.t.Errorf("the request %s lacks the field %s of %s", r.Form, key, name)
			}
		}
		e.write(w, body)
	}
}

func (e exchange) write(w http.ResponseWriter, body string) {
	w.Header()["Content-Type"] = nil
	if e.ContentType != "" {
		w.Header().Set("Content-Type", e.ContentType)
	}
	for key, value := range e.Headers {
		w.Header().Set(key, value)
	}
	w.WriteHeader(e.Status)
	_, _ = io.WriteString(w, body)
}

func (s *standIn) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	_ = r.ParseMultipartForm(1 << 20)
	if r.URL.Query().Has("session.id") || r.URL.Query().Has("password") {
		s.t.Errorf("the address %s holds a secret", r.URL)
	}
	s.next(r)(w, r)
}

func (s *standIn) next(r *http.Request) http.HandlerFunc {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	call, session := callOf(r.URL.Path, r.Form.Get), r.Form.Get("session.id")
	if cookie, err := r.Cookie("azkaban.browser.session.id"); err == nil {
		session = cookie.Value
	}
	name := ""
	switch {
	case call == "login" && r.PostForm.Get("password") != password:
		name = "login/bad-password"
		s.requests[call] = append(s.requests[call], r.Form)
	case call == "login":
		s.loggedIn = true
	case call == "/status" || s.loggedIn && session == goodSession:
	case r.MultipartForm != nil:
		name = "session/wrong-upload"
	case r.Method == http.MethodPost && r.Header.Get("X-Requested-With") == "XMLHttpRequest":
		name = "session/wrong-post-xhr"
	case r.Method == http.MethodGet && r.Form.Has("ajax"):
		name = "session/wrong-get-ajax"
	default:
		name = "session/wrong-get-download"
	}
	if name != "" {
		return s.anyhow(name)
	}
	s.requests[call] = append(s.requests[call], r.Form)
	if file, _, err := r.FormFile("file"); err == nil {
		s.uploaded, _ = io.ReadAll(file)
	}
	replies := s.replies[call]
	if len(replies) == 0 {
		return http.NotFound
	}
	s.replies[call] = replies[min(1, len(replies)-1):]
	return replies[0]
}

// anyhow gives a recorded reply to a request of another kind.
func (s *standIn) anyhow(name string) http.HandlerFunc {
	e, body := s.exchanges[name], s.body(name)
	return func(w http.ResponseWriter, _ *http.Request) { e.write(w, body) }
}

func (s *standIn) sent(call string) []url.Values {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	return s.requests[call]
}

func (s *standIn) checkCalls(call string, want int) {
	s.t.Helper()
	checkEqual(s.t, "the number of calls of "+call, len(s.sent(call)), want)
}

func (s *standIn) endSession() {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	s.loggedIn = false
}

// thenEndSession lets the session expire right after a reply.
func (s *standIn) thenEndSession(reply http.HandlerFunc) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		s.endSession()
		reply(w, r)
	}
}

func dropConnection(http.ResponseWriter, *http.Request) { panic(http.ErrAbortHandler) }

func hang(_ http.ResponseWriter, r *http.Request) { <-r.Context().Done() }

func text(body string) http.HandlerFunc {
	return func(w http.ResponseWriter, _ *http.Request) { _, _ = io.WriteString(w, body) }
}

func (s *standIn) zipOf(files fstest.MapFS) http.HandlerFunc {
	var data bytes.Buffer
	archive := zip.NewWriter(&data)
	must(s.t, errors.Join(archive.AddFS(files), archive.Close()))
	return func(w http.ResponseWriter, _ *http.Request) { s.exchanges["download/latest"].write(w, data.String()) }
}

func demoFiles() fstest.MapFS {
	const job = "type: command, config: {command: echo hello}"
	return fstest.MapFS{
		"demo.project": {Data: []byte("azkaban-flow-version: 2.0\n")},
		"main.flow": {Data: []byte(`nodes:
  - {name: first, type: command, config: {command: "echo ${who}"}}
  - {name: sub, type: flow, dependsOn: [first], nodes: [{name: x, ` + job + `}, {name: y, dependsOn: [x], ` + job + `}]}
  - {name: last, dependsOn: [sub], ` + job + "}\n")},
		"slow.flow": {Data: []byte("nodes:\n  - {name: wait, " + job + "}\n" +
			"  - {name: after, dependsOn: [wait], " + job + "}\n")},
	}
}

// rawLog is the file behind a recorded reply.
func (s *standIn) rawLog(name string) string {
	var page struct{ Data string }
	must(s.t, json.Unmarshal([]byte(s.body(name)), &page))
	return html.UnescapeString(strings.ReplaceAll(page.Data, "&#55357;&#56832;", "😀"))
}

// logOf is the recorded log of a job that succeeded, with other lines of its own.
func (s *standIn) logOf(job string, lines ...string) string {
	const prefix = "01-01-2027 03:37:44 UTC last INFO - "
	before, rest, _ := strings.Cut(s.rawLog("joblog/non-ascii"), prefix+"中文")
	_, after, _ := strings.Cut(rest, "\n")
	named := strings.NewReplacer(" last ", " "+job+" ").Replace
	return named(before) + named(prefix) + strings.Join(lines, "\n"+named(prefix)) + "\n" + named(after)
}

// logs serves a window of a job's log, moved to the bounds of characters and escaped.
func (s *standIn) logs(logOf func(job string) string) http.HandlerFunc {
	named := map[rune]string{'<': "&lt;", '>': "&gt;", '&': "&amp;", '"': "&quot;", 'é': "&eacute;", '\u2329': "&lang;"}
	return func(w http.ResponseWriter, r *http.Request) {
		whole := logOf(r.Form.Get("jobId"))
		offset, _ := strconv.Atoi(r.Form.Get("offset"))
		length, _ := strconv.Atoi(r.Form.Get("length"))
		end := min(offset+length, len(whole))
		for end < len(whole) && !utf8.RuneStart(whole[end]) {
			end--
		}
		for offset < end && !utf8.RuneStart(whole[offset]) {
			offset++
		}
		window := whole[min(offset, end):end]
		var data strings.Builder
		for _, unit := range utf16.Encode([]rune(window)) {
			if name := named[rune(unit)]; name != "" {
				data.WriteString(name)
			} else if unit >= utf8.RuneSelf {
				fmt.Fprintf(&data, "&#%d;", unit)
			} else {
				data.WriteByte(byte(unit))
			}
		}
		_ = json.NewEncoder(w).Encode(logPage{data.String(), offset, len(window)})
	}
}

type logPage struct {
	Data   string `json:"data"`
	Offset int    `json:"offset"`
	Length int    `json:"length"`
}

func TestLogsOfStandIn(t *testing.T) {
	s := newStandIn(t)
	// The paths in the recording were shortened, so the text is moved back to where the server had it.
	raw := s.rawLog("joblog/non-ascii")
	serve := s.logs(always(strings.Repeat(" ", 1427-strings.Index(raw, "中")) + raw))
	for _, name := range []string{"cut-at-end", "cut-at-start", "emoji", "at-end", "past-end",
		"length-zero"} {
		request, reply := &http.Request{Form: url.Values{}}, httptest.NewRecorder()
		for key, value := range s.exchanges["joblog/"+name].fields() {
			request.Form.Set(key, value)
		}
		serve(reply, request)
		var got, want logPage
		must(t, json.Unmarshal(reply.Body.Bytes(), &got))
		must(t, json.Unmarshal([]byte(s.body("joblog/"+name)), &want))
		checkEqual(t, name, got, want)
	}
}
