package azkaban_test

import (
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"flowrun/runner/event"
)

func TestFollowAnEndedRun(t *testing.T) {
	s := newStandIn(t)
	s.on("fetchExecJobLogs", s.recorded("joblog/just-after-the-end"), s.recorded("joblog/job-with-output"),
		s.recorded("joblog/embedded"), s.recorded("joblog/embedded"), s.recorded("joblog/non-ascii"))
	summary, events := s.follow("1")
	checkEqual(t, "the outcome", summary.Outcome, event.Outcome{Status: event.Succeeded, OK: true})
	checkEqual(t, "changes", events.changes, []string{
		"first RUNNING", "first SUCCEEDED", "sub RUNNING", "sub:x RUNNING", "sub:x SUCCEEDED",
		"sub:y RUNNING", "sub:y SUCCEEDED", "sub SUCCEEDED", "last RUNNING", "last SUCCEEDED",
	})
	checkEqual(t, "lines", events.lines["last"], []string{`中文 café 😀 <a href="x">&amp; it's`})
	checkEqual(t, "notes", events.notes, nil)
	checkEqual(t, "the id of an embedded job", s.sent("fetchExecJobLogs")[2].Get("jobId"), "sub:x")
}

func TestReasonsAreThoseOfALocalRun(t *testing.T) {
	s := newStandIn(t)
	s.on("fetchexecflow", s.withStatuses(map[string]string{
		"main": "FAILED", "first": "SKIPPED", "sub": "FAILED", "sub:y": "FAILED", "last": "CANCELLED",
	}))
	summary, _ := s.follow("1")
	first, _ := summary.Job("first")
	sub, _ := summary.Job("sub")
	last, _ := summary.Job("last")
	checkEqual(t, "why a job was skipped", first.Reason, "left out of this run")
	checkEqual(t, "why the embedded flow failed", sub.Reason, "sub:y failed")
	checkEqual(t, "why the job after it was cancelled", last.Cause, "sub:y")
}

func TestFollowRetries(t *testing.T) {
	for release, c := range map[string]struct{ reason, line string }{
		"3.84.4": {" exit status 1", "a < b."}, "4.0.0": {" exit status 1", "a < b."},
		// This release neither escapes nor logs the exit code.
		"2.5.0": {"", "a &lt; b."},
	} {
		t.Run(release, func(t *testing.T) {
			s := unstarted(t, release)
			s.Start()
			s.runIs("status/past-attempts")
			first := strings.Replace(s.rawLog("joblog/attempt-0"), "attempt 0", c.line, 1)
			page, err := json.Marshal(logPage{Data: strings.Replace(first, "<", "&lt;", 1), Length: len(first)})
			must(t, err)
			s.on("fetchExecJobLogs", text(string(page)), s.recorded("joblog/attempt-default"))
			_, events := s.follow("13")
			checkEqual(t, "changes", events.changes[:4],
				[]string{"try RUNNING", "try QUEUED" + c.reason, "try RUNNING", "try SUCCEEDED"})
			checkEqual(t, "lines", events.lines["try"], []string{c.line, "attempt 1"})
			checkEqual(t, "the attempt asked for", s.sent("fetchExecJobLogs")[1].Get("attempt"), "1")
		})
	}
}

func always(log string) func(job string) string { return func(string) string { return log } }

func TestAJobsLinesStayItsOwn(t *testing.T) {
	s := newStandIn(t)
	lines := []string{
		"Process with id 1 completed successfully in 0 seconds.", "01-01-2027 03:37:44 UTC x ERROR - Job run failed!",
		"Finishing job last at 1 with status FAILED", "Spawned process with id 5", "", "  \tindented ",
		"\u0085\u2329 \x1b[31m&#20013; &amp;lt;", strings.Repeat("长😀", 40_000),
	}
	for i := range 30_000 {
		lines = append(lines, fmt.Sprint("行 é ", i))
	}
	whole := s.logOf("last", lines...)
	s.on("fetchExecJobLogs", s.logs(func(job string) string {
		if job == "last" {
			return whole
		}
		return s.logOf(job, "hello")
	}))
	_, events := s.follow("1")
	checkEqual(t, "lines", strings.Join(events.lines["last"], "\n"), strings.Join(lines, "\n"))
}

func TestFailuresBeforeAProcess(t *testing.T) {
	const prefix = "01-01-2027 03:37:44 UTC wait "
	for want, log := range map[string]string{
		"Job type 'x' is unrecognized.": "ERROR - Failed to build job type\n" +
			"azkaban.jobtype.JobTypeManagerException: Failed\n" +
			"\tat a.B(B.java:1)\nCaused by: azkaban.jobtype.JobTypeManagerException: Job type 'x' is unrecognized.\n",
		"the server could not start its program, which may be missing there": "INFO - Working directory: /x\n" +
			prefix + "ERROR - Job run failed!\njava.lang.IllegalStateException: Process has not yet started.\n",
	} {
		t.Run(want, func(t *testing.T) {
			s := newStandIn(t)
			s.runIs("status/killed", "KILLED", "FAILED")
			s.on("fetchExecJobLogs", s.logs(func(string) string {
				return prefix + "INFO - Starting job wait at 1798774664071\n" + prefix + log
			}))
			summary, events := s.follow("10")
			checkEqual(t, "the reason", summary.Jobs[0].Reason, want)
			checkEqual(t, "lines", events.lines, nil)
		})
	}
}

// TestLogThatRollsOver has the new file grow past the old offset, where a read would give lines out of turn.
func TestLogThatRollsOver(t *testing.T) {
	for name, isKept := range map[string]bool{"all is kept": true, "the first file is dropped": false} {
		t.Run(name, func(t *testing.T) {
			s := newStandIn(t)
			var numbers []string
			for i := range 1000 {
				numbers = append(numbers, strconv.Itoa(i))
			}
			whole := s.logOf("wait", numbers...)
			// The first read ends in the middle of a line.
			early := whole[:strings.Index(whole, " - 100\n")+4]
			later := whole[strings.Index(whole, " - 499\n")+7:]
			stored := later
			if isKept {
				stored = whole
			}
			s.runIs("status/running")
			s.on("fetchExecJobLogs", s.logs(always(early)), s.logs(always(later)))
			events := &seen{lines: map[string][]string{}}
			events.onEvent = func(ev event.Event) {
				if note, ok := ev.(event.Note); ok && note.Level == event.Info {
					s.runIs("status/killed", "KILLED", "SUCCEEDED")
					s.on("fetchExecJobLogs", s.logs(always(stored)))
				}
			}
			_, err := s.follower("9").Follow(t.Context(), events)
			must(t, err)
			notes := []string{"the server has rolled this long log over, so the rest comes when the run ends"}
			if !isKept {
				numbers = slices.Delete(numbers, 100, 500)
				notes = append(notes, "the server has not kept the first part of this long log")
			}
			checkEqual(t, "lines", events.lines["wait"], numbers)
			checkEqual(t, "notes", events.notes, notes)
		})
	}
}

func TestFailureInALogThatHasRolledOver(t *testing.T) {
	s := newStandIn(t)
	s.runIs("status/failed-finishing")
	_, end, _ := strings.Cut(s.rawLog("joblog/attempt-0"), "attempt 0\n")
	s.on("fetchExecJobLogs", s.logs(func(string) string {
		return strings.Repeat("01-01-2027 03:38:12 UTC once INFO - more\n", 500) + end
	}))
	follower, events := s.follower("14"), &seen{}
	follower.Once = true
	summary, err := follower.Follow(t.Context(), events)
	must(t, err)
	checkEqual(t, "the status", summary.Status, event.Running)
	checkEqual(t, "changes", events.changes, []string{"once RUNNING", "long RUNNING", "once FAILED exit status 1"})
}

func TestOutcomeOfAKilledRun(t *testing.T) {
	const prefix = "01-01-2027 03:37:43 UTC main INFO - "
	const isFalse = prefix + "Condition is evaluated to false\n"
	for name, c := range map[string]struct {
		log, reason string
		ok          bool
	}{
		"a branch": {prefix + "Resolved condition of last is '1' == 2\n" + isFalse, "nothing failed", true},
		"a missing value": {prefix + "Resolved condition of last is ${a:b} == 2\n" + isFalse,
			"condition of last", false},
		"a user":          {prefix + "Flow killed by dev\n", "cancelled on the server by dev", false},
		"the log is gone": {"", "gives no reason", false},
	} {
		t.Run(name, func(t *testing.T) {
			s := newStandIn(t)
			s.on("fetchexecflow", s.withStatuses(map[string]string{"main": "KILLED", "last": "CANCELLED"}))
			s.on("fetchExecFlowLogs", s.logs(always(c.log)))
			summary, _ := s.follow("1")
			checkEqual(t, "ok", summary.OK, c.ok)
			checkError(t, errors.New(summary.Reason), c.reason)
		})
	}
}

func TestFollowerAsksForUpdatesThroughFaults(t *testing.T) {
	s := newStandIn(t)
	s.play("status/just-submitted", "status/succeeded-embedded")
	running := s.recorded("update/all", `"flow":"main","status":"SUCCEEDED"`, `"flow":"main","status":"PAUSED"`)
	s.on("fetchexecflowupdate", s.thenEndSession(dropConnection), running, s.recorded("update/nothing-new"))
	summary, events := s.follow("1")
	checkEqual(t, "ok", summary.OK, true)
	checkEqual(t, "changes", len(events.changes), 10)
	checkEqual(t, "lines", events.lines["sub:y"], []string{"hello from sub:y"})
	checkEqual(t, "notes", events.notes,
		[]string{"the run is paused on the server, which shows no job's end until it is resumed"})
	checkEqual(t, "the last update", s.sent("fetchexecflowupdate")[2].Get("lastUpdateTime"), "1798774664124")
	s.checkCalls("fetchexecflow", 2)
	s.checkCalls("login", 2)
}

func TestFollowerGivesUpWithoutCancelling(t *testing.T) {
	s := newStandIn(t)
	s.play("status/running")
	s.on("fetchexecflowupdate", dropConnection)
	follower := s.follower("9")
	follower.Patience = time.Millisecond
	summary, err := follower.Follow(t.Context(), event.Observers{})
	checkError(t, err, "broke off")
	checkEqual(t, "the status", summary.Status, event.Unknown)
	s.checkCalls("cancelFlow", 0)
}
