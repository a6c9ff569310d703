package oozie

import (
	"cmp"
	"context"
	"net/http"
	"net/url"
	"strings"
	"time"

	"flowrun/internal/lazyregexp"
	"flowrun/internal/remote"
	"flowrun/runner/event"
)

// logEntry matches the start of an entry in the server's log, and captures the action that it is about.
var logEntry = lazyregexp.New(`^\d{4}-\d\d-\d\d .*? ACTION\[([^\]]*)\] ?`)

// ReadLog implements remote.Watch. The server searches all its log files for each request, so that waits for the
// attempt's end.
func (w *watch) ReadLog(ctx context.Context, log remote.Log, events event.Observer) (remote.LogState, error) {
	a, started := w.actions[log.Job]
	if !log.AttemptEnded || !started {
		return remote.LogState{Complete: log.AttemptEnded}, nil
	}
	note := func(level event.Level, text string) error {
		at := cmp.Or(a.EndTime.Time, time.Now())
		return events.Observe(event.Note{Time: at, Job: log.Job, Level: level, Text: text})
	}
	text, err := w.log(ctx, a)
	if remote.IsTemporary(err) {
		return remote.LogState{}, err
	} else if err != nil {
		err = note(event.Warning, "cannot read the server's log: "+err.Error())
	}
	lines := linesOf(a.ID, text)
	for _, line := range lines[min(w.told[log.Job], len(lines)):] {
		err = cmp.Or(err, note(event.Detail, line))
	}
	w.told[log.Job] = len(lines)
	if where := outputOf(a); where != "" && log.Attempt >= a.UserRetryCount {
		err = cmp.Or(err, note(event.Info, where))
	}
	return remote.LogState{Complete: true, Failure: a.failure()}, err
}

func (w *watch) log(ctx context.Context, a action) (string, error) {
	workflow, _, _ := strings.Cut(a.ID, "@")
	if _, read := w.logs[workflow]; !read && kindOf(workflow) == kindWorkflow {
		text, err := w.call(ctx, http.MethodGet, "job/"+workflow, url.Values{"show": {"log"}}, nil)
		if err != nil {
			return "", err
		}
		w.logs[workflow] = strings.ToValidUTF8(string(text), "\uFFFD")
	}
	return w.logs[workflow], nil
}

// linesOf picks the entries about one action, with the lines that continue them, such as a stack trace.
func linesOf(id, log string) (lines []string) {
	wanted := false
	for line := range strings.Lines(log) {
		if match := logEntry().FindStringSubmatch(line); match != nil {
			wanted = match[1] == id
			line = line[len(match[0]):]
		}
		line = strings.TrimRight(line, " \r\n")
		if wanted && line != "" {
			lines = append(lines, line)
		}
	}
	return lines
}

// outputOf says where to find what an action's launcher printed, or returns "".
func outputOf(a action) string {
	// Oozie 4 names the launcher as a MapReduce job.
	application := strings.Replace(a.ExternalID, "job_", "application_", 1)
	if !strings.HasPrefix(application, "application_") {
		return ""
	}
	text := "what it printed is in YARN: yarn logs -applicationId " + application
	if strings.HasPrefix(a.ConsoleURL, "http") {
		text += ", or " + a.ConsoleURL
	}
	return text
}
