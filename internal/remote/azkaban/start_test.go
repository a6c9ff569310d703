package azkaban_test

import (
	"cmp"
	"errors"
	"net/http"
	"regexp"
	"strings"
	"testing"

	"flowrun/flow"
	"flowrun/flow/props"
	"flowrun/internal/engine"
	"flowrun/internal/remote"
)

func request(pairs ...string) remote.Request {
	return remote.Request{Flow: &flow.Flow{Name: "main"}, Request: engine.Request{
		Params: props.RunParams(params(pairs...)), OnFailure: "finish-possible",
	}}
}

func TestStartSkipsInTheNestedShape(t *testing.T) {
	s := newStandIn(t)
	s.play("execute/disabled-embedded")
	s.play("flowinfo/disabled")
	r := request()
	r.OnFailure = "finish-running"
	r.Skipped = set("first", "sub:x")
	id, err := s.client().Start(t.Context(), r)
	must(t, err)
	checkEqual(t, "the id", id, "2")
	checkEqual(t, "disabled", s.sent("executeFlow")[0].Get("disabled"),
		s.exchanges["execute/disabled-embedded"].fields()["disabled"])
}

func TestStartChecksBeforehand(t *testing.T) {
	s := newStandIn(t)
	unknown := request()
	unknown.Skipped = set("sub:z")
	for want, r := range map[string]remote.Request{
		"cannot skip sub:z":                    unknown,
		"no such active executor.* it has: 1$": request("useExecutor=77"),
		"useExecutor must be a whole number":   request("useExecutor=host1"),
	} {
		_, err := s.client().Start(t.Context(), r)
		checkError(t, err, want)
	}
	s.on("/notes", text(`{"error":"The requested user doesn't have admin permission"}`))
	_, err := s.client().Start(t.Context(), request("useExecutor=1"))
	checkError(t, err, "only from its administrators, and azkaban is not one")
	s.checkCalls("executeFlow", 0)
}

func TestStartIsReadBack(t *testing.T) {
	skipping, cancelling := request("who=you"), request("who=you")
	skipping.Skipped = set("last")
	cancelling.OnFailure = "cancel-all"
	for want, r := range map[string]remote.Request{
		"parameter useExecutor": request("who=you", "useExecutor=1"), "parameter who": request("who=me"),
		"jobs to skip": skipping, "failure action cancel-all": cancelling,
	} {
		t.Run(want, func(t *testing.T) {
			s := newStandIn(t)
			s.runIs("status/just-submitted")
			_, err := s.client().Start(t.Context(), r)
			checkError(t, err, want+".*execution 1 was cancelled")
			s.checkCalls("cancelFlow", 1)
		})
	}
}

func TestStartIsRefused(t *testing.T) {
	for name, want := range map[string]string{
		"execute/locked":               "not started: the server says: Flow main for project demo is locked.$",
		"execute/no-permission":        "not started: the server says: Project 'demo' doesn't exist.$",
		"execute/no-flow":              "not started: the server says: Flow 'nosuch' cannot be found",
		"execute/already-running-skip": "not started: it is already running on the server, as execution 9 of azkaban",
	} {
		t.Run(name, func(t *testing.T) {
			s := newStandIn(t)
			s.play(name)
			s.play("running/list")
			s.play("status/running")
			_, err := s.client().Start(t.Context(), request())
			checkError(t, err, want)
			s.checkCalls("executeFlow", 1)
		})
	}
}

func TestStartWaitsForTheGap(t *testing.T) {
	s := newStandIn(t)
	s.play("execute/just-after-the-end", "execute/params")
	s.play("running/list")
	id, err := s.client().Start(t.Context(), request("who=you"))
	must(t, err)
	checkEqual(t, "the id", id, "1")
	s.checkCalls("executeFlow", 2)
}

func TestStartWhoseReplyIsLost(t *testing.T) {
	const unknown = "may or may not have started.*history --remote"
	for name, c := range map[string]struct {
		history     []string
		who, id, is string
	}{
		"it is found":         {[]string{`"execId":3`, `"execId":4`}, "you", "4", ""},
		"none is new":         {nil, "you", "", unknown},
		"another user's":      {[]string{`"execId":3`, `"execId":4`, `:"azkaban"`, `:"dev"`}, "you", "", unknown},
		"two are new":         {[]string{`"execId":3`, `"execId":5`, `"execId":2`, `"execId":4`}, "you", "", unknown},
		"with other settings": {[]string{`"execId":3`, `"execId":4`}, "me", "", unknown},
	} {
		t.Run(name, func(t *testing.T) {
			s := newStandIn(t)
			s.on("executeFlow", dropConnection)
			s.on("fetchFlowExecutions", s.recorded("history/page"), s.recorded("history/page", c.history...))
			id, err := s.client().Start(t.Context(), request("who="+c.who))
			checkError(t, err, c.is)
			checkEqual(t, "the id", id, c.id)
			checkEqual(t, "temporary", remote.IsTemporary(err), false)
			s.checkCalls("executeFlow", 1)
		})
	}
}

// withStatuses changes those of the recorded run of main, whose nodes are named by their nested ids.
func (s *standIn) withStatuses(statuses map[string]string) http.HandlerFunc {
	body := s.body("status/succeeded-embedded")
	for id, status := range statuses {
		body = regexp.MustCompile(`("nestedId":"`+id+`"[^{}]*"status":)"\w+"`).ReplaceAllString(body, `$1"`+status+`"`)
	}
	return text(body)
}

func TestRetry(t *testing.T) {
	innerFailed := map[string]string{"main": "FAILED", "sub": "FAILED", "sub:y": "FAILED", "last": "CANCELLED"}
	lastFailed := map[string]string{"main": "FAILED", "last": "FAILED"}
	for name, c := range map[string]struct {
		statuses      map[string]string
		condition     string
		request       remote.RetryRequest
		jobs, skipped string
	}{
		"inside a flow": {statuses: innerFailed, jobs: "sub:y last",
			skipped: `["first",{"id":"sub","children":["x"]}]`},
		"after a flow": {statuses: lastFailed, jobs: "last", skipped: `["first","sub"]`},
		"a condition reads a job": {
			statuses: lastFailed, condition: "${first:n} == 1", jobs: "first sub:x sub:y last",
		},
		"a condition reads a flow": {
			statuses: lastFailed, condition: "${sub:n} == 1",
			jobs: "sub:y last", skipped: `["first",{"id":"sub","children":["x"]}]`,
		},
		"again, and skip": {
			request: remote.RetryRequest{Again: set("first"), Skip: set("sub")}, jobs: "first last", skipped: `["sub"]`,
		},
		"nothing": {},
	} {
		t.Run(name, func(t *testing.T) {
			s := newStandIn(t)
			s.on("fetchexecflow", s.withStatuses(c.statuses))
			s.on("fetchflowgraph", s.recorded("graph/embedded", `"id":"last"`,
				`"id":"last","condition":"`+c.condition+`"`))
			s.on("flowInfo", s.recorded("flowinfo/execution"), s.recorded("flowinfo/execution",
				`"you"`, `"you","n":"2"`, `"disabled":[]`, `"disabled":`+cmp.Or(c.skipped, "[]")))
			c.request.ID = "7"
			c.request.Params = params("n=2")
			retried, err := s.client().Retry(t.Context(), c.request)
			if c.jobs == "" {
				checkEqual(t, "nothing to retry", errors.Is(err, remote.ErrNothingToRetry), true)
				s.checkCalls("executeFlow", 0)
				return
			}
			must(t, err)
			sent := s.sent("executeFlow")[0]
			checkEqual(t, "the jobs", strings.Join(retried.Jobs, " "), c.jobs)
			checkEqual(t, "the start", []string{
				retried.ID, sent.Get("disabled"), sent.Get("flowOverride[who]"), sent.Get("failureAction"),
			}, []string{"1", c.skipped, "you", "finishPossible"})
			checkEqual(t, "warnings", len(retried.Warnings), 1+min(len(c.skipped), 1))
		})
	}
}

func TestRetryWhileItRuns(t *testing.T) {
	s := newStandIn(t)
	s.play("status/failed-finishing")
	s.play("retry/ok")
	_, err := s.client().Retry(t.Context(), remote.RetryRequest{ID: "14", Params: params("a=1")})
	checkError(t, err, "can only retry its failed jobs as they are")
	_, err = s.client().Retry(t.Context(), remote.RetryRequest{ID: "14", DryRun: true})
	must(t, err)
	s.checkCalls("retryFailedJobs", 0)
	retried, err := s.client().Retry(t.Context(), remote.RetryRequest{ID: "14"})
	must(t, err)
	checkEqual(t, "the retry", retried, remote.Retried{ID: "14", Jobs: []string{"once"}})
	s.play("status/running")
	_, err = s.client().Retry(t.Context(), remote.RetryRequest{ID: "9"})
	checkError(t, err, "still RUNNING")
	s.checkCalls("retryFailedJobs", 1)
	s.checkCalls("executeFlow", 0)
}
