package azkaban

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"flowrun/internal/phrase"
	"flowrun/internal/remote"
	"flowrun/runner/event"
)

// outcome judges a run that has ended. Where no job explains a bad end, the flow's log does.
func (c *client) outcome(ctx context.Context, t *tree) (event.Outcome, error) {
	outcome := event.Outcome{Status: t.Status, OK: t.Status.Good()}
	stopped := t.stoppedJobs()
	hasFailed := func(id string) bool { return t.byPath[id].Status == event.Failed }
	switch {
	case t.Status == executionStopped:
		return event.Outcome{Status: event.Failed, Reason: "the server stopped it (EXECUTION_STOPPED)"}, nil
	case outcome.OK && stopped != nil:
		outcome.Reason = phrase.List(stopped, 3) + " failed, but the server does not count a failure " +
			"when every child of the job has a macro such as all_done or one_failed"
		return outcome, nil
	case outcome.OK || slices.ContainsFunc(stopped, hasFailed):
		return outcome, nil
	}
	log := flowLog{run: t}
	var lines lineReader
	isRead := true
	name := logName{id: fmt.Sprint(t.ExecID)}
	for more := true; more; {
		page, err := c.logPage(ctx, name, lines.offset, pageSize)
		if remote.IsTemporary(err) {
			return outcome, err
		}
		if err != nil {
			isRead = false
			log.failure = "its log cannot be read: " + err.Error()
		}
		more = page.Length > 0
		for line := range lines.add(page) {
			log.read(line)
		}
	}
	switch {
	case log.killed != "":
		outcome.Reason = log.killed
	case t.Status == event.Failed || stopped != nil || lines.offset == 0 || !isRead:
		outcome.Reason = cmp.Or(log.failure, "the server gives no reason")
	case log.faulty != "":
		outcome.Reason = "the condition of " + log.faulty + " was malformed or read a value that was never output"
	default:
		outcome.OK = true
		outcome.Reason = "a branch was not taken, " +
			"and the server calls a flow with a cancelled end job KILLED; nothing failed"
	}
	return outcome, nil
}

// flowLog is what a flow's log says about its end.
type flowLog struct {
	run                     *tree
	killed, failure, faulty string
	// job is the one whose condition is being worked out. isFaulty and afterError are about the lines so far.
	job                  string
	isFaulty, afterError bool
}

func (s *flowLog) read(line string) {
	level, text := splitLine(line)
	if level == "" && s.afterError {
		s.failure = plain(withoutClasses(text))
	}
	s.afterError = level == "ERROR"
	resolved, isResolved := strings.CutPrefix(text, "Resolved condition of ")
	switch {
	case level == "":
	case strings.HasPrefix(text, "Flow killed by "):
		s.killed = "cancelled on the server by " + plain(strings.TrimPrefix(text, "Flow killed by "))
	case strings.HasPrefix(text, "Kill has been called"):
		s.killed = cmp.Or(s.killed, "cancelled on the server")
	case isResolved:
		s.job, resolved, _ = strings.Cut(resolved, " is ")
		s.isFaulty = strings.Contains(resolved, "${") || strings.Contains(resolved, "'null'")
	case strings.HasPrefix(text, "Failed to evaluate the condition"):
		s.isFaulty = true
	case strings.HasPrefix(text, "Condition is evaluated to "):
		// The server also works out the conditions of jobs that it skips.
		isCancelled := func(n *node) bool { return n.Status == event.Cancelled && (n.Name == s.job || s.job == "") }
		if s.isFaulty && strings.HasSuffix(text, "false") && slices.ContainsFunc(s.run.nodes, isCancelled) {
			s.faulty = cmp.Or(s.faulty, plain(s.job), "a job")
		}
		s.job = ""
		s.isFaulty = false
	case level == "ERROR":
		s.failure = plain(text)
	}
}
