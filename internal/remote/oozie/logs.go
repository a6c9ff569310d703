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

// logEntry matches the start of an entry in the server's log, and captures its level and the action that it is about.
var logEntry = lazyregexp.New(`^\d{4}-\d\d-\d\d \S+ +(\w*).*? ACTION\[([^\]]*)\] ?`)

// workflowLog holds the lines of a workflow's log by the id of their action.
type workflowLog map[string][]logLine

type logLine struct {
	text string
	// isProblem means that it is of a warning or an error, and no frame of a stack trace.
	isProblem bool
}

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
	lines, err := w.linesOf(ctx, a)
	if remote.IsTemporary(err) {
		return remote.LogState{}, err
	} else if err != nil {
		err = note(event.Warning, "cannot read the server's log: "+err.Error())
	}
	failed := a.Status == "ERROR" || a.Status == "FAILED" || a.Status == "USER_RETRY"
	for _, line := range lines[min(w.shown[log.Job], len(lines)):] {
		level := event.Detail
		if failed && line.isProblem {
			level = event.Warning
		}
		err = cmp.Or(err, note(level, line.text))
	}
	w.shown[log.Job] = len(lines)
	if where := outputOf(a); where != "" && log.Attempt >= a.UserRetryCount {
		err = cmp.Or(err, note(event.Info, where))
	}
	return remote.LogState{Complete: true, Failure: a.failure()}, err
}

func (w *watch) linesOf(ctx context.Context, a action) ([]logLine, error) {
	workflow, _, _ := strings.Cut(a.ID, "@")
	if _, read := w.logs[workflow]; !read && kindOf(workflow) == kindWorkflow {
		text, err := w.call(ctx, http.MethodGet, "job/"+workflow, url.Values{"show": {"log"}}, nil)
		if err != nil {
			return nil, err
		}
		w.logs[workflow] = splitLog(strings.ToValidUTF8(string(text), "\uFFFD"))
	}
	return w.logs[workflow][a.ID], nil
}

// splitLog keeps each entry with the lines that continue it, such as a stack trace.
func splitLog(text string) workflowLog {
	log := workflowLog{}
	var level, id string
	for line := range strings.Lines(text) {
		if match := logEntry().FindStringSubmatch(line); match != nil {
			level, id = match[1], match[2]
			line = line[len(match[0]):]
		}
		line = strings.TrimRight(line, " \r\n")
		isProblem := level == "WARN" || level == "ERROR" || level == "FATAL"
		if line != "" {
			log[id] = append(log[id], logLine{line, isProblem && !strings.HasPrefix(line, "\t")})
		}
	}
	return log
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
