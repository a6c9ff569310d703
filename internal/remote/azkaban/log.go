package azkaban

import (
	"context"
	"html"
	"iter"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"time"
	"unicode/utf16"
	"unicode/utf8"

	"flowrun/internal/remote"
	"flowrun/runner/event"
)

const (
	// An executor allocates all that is asked for, so a full page is asked for only after a small one was filled.
	smallPageSize, pageSize = 64 << 10, 1 << 20
	// headSize is enough to tell whether a log is at its beginning.
	headSize = 4 << 10
	// maxLineSize is where a line without an end is broken, to bound memory.
	maxLineSize = 1 << 20
)

// logName names the log of a job's attempt, which counts from 1, or with no job that of the flow.
type logName struct {
	id, job string
	attempt int
}

// logPage is a part of a log. Offset and Length count the bytes of the server's file.
type logPage struct {
	Data           string
	Offset, Length int
}

func (c *client) logPage(ctx context.Context, name logName, offset, size int) (logPage, error) {
	action := "fetchExecFlowLogs"
	form := url.Values{"execid": {name.id}, "offset": {strconv.Itoa(offset)}, "length": {strconv.Itoa(size)}}
	if name.job != "" {
		action = "fetchExecJobLogs"
		form.Set("jobId", name.job)
		form.Set("attempt", strconv.Itoa(name.attempt-1))
	}
	var reply remote.Reply
	for range remote.Tries(ctx, lingerLimit) {
		var err error
		reply, err = c.call(ctx, "/executor", action, form)
		title := titleOf(reply)
		if err != nil || strings.Contains(title, "log file doesn't exist") {
			return logPage{}, err
		}
		if !strings.Contains(title, "Running flow "+name.id+" not found") {
			break
		}
	}
	page, err := decode[logPage](reply)
	if page.Length <= 0 || page.Offset < offset {
		return logPage{}, err
	}
	// Releases before 2.6.3 do not escape. Escaping leaves only ASCII, and lengthens whatever it changes.
	if len(page.Data) != page.Length && utf8.RuneCountInString(page.Data) == len(page.Data) {
		page.Data = unescape(page.Data)
	}
	return page, err
}

// unescape undoes the server's escaping. A browser's rules would spoil surrogate halves and control characters.
func unescape(text string) string {
	var out strings.Builder
	var half rune
	for {
		before, rest, _ := strings.Cut(text, "&")
		entity, after, found := strings.Cut(rest, ";")
		if !found {
			return out.String() + text
		}
		out.WriteString(before)
		text = after
		number, err := strconv.ParseInt(strings.TrimPrefix(entity, "#"), 10, 32)
		switch char := rune(number); {
		case entity == "lang":
			out.WriteRune('\u2329')
		case entity == "rang":
			out.WriteRune('\u232a')
		case err != nil:
			out.WriteString(html.UnescapeString("&" + entity + ";"))
		case !utf16.IsSurrogate(char):
			out.WriteRune(char)
		case char < 0xdc00:
			half = char
		default:
			out.WriteRune(utf16.DecodeRune(half, char))
		}
	}
}

// lineReader joins the lines that are split across pages.
type lineReader struct {
	offset  int
	pending string
}

// add gives the lines that a page completes, without their ends.
func (r *lineReader) add(page logPage) iter.Seq[string] {
	text := r.pending + page.Data
	end := strings.LastIndexByte(text, '\n') + 1
	if len(text)-end > maxLineSize {
		end = len(text)
	}
	r.pending = text[end:]
	r.offset = max(r.offset, page.Offset+page.Length)
	return func(yield func(string) bool) {
		for line := range strings.Lines(text[:end]) {
			if !yield(strings.TrimSuffix(strings.TrimSuffix(line, "\n"), "\r")) {
				return
			}
		}
	}
}

// jobLog is how far the log of one attempt has been read.
type jobLog struct {
	lineReader
	logParser
	name logName
	// rolled means that the executor has begun a new file, in which the offsets mean something else.
	// checked means that the beginning of the stored log has been looked at.
	rolled, checked bool
}

// ReadLog implements remote.Watch.
func (w *watch) ReadLog(ctx context.Context, log remote.Log, events event.Observer) (remote.LogState, error) {
	name := logName{w.id, log.Job, log.Attempt}
	l := w.logs[name]
	if l == nil {
		l = &jobLog{name: name, logParser: logParser{job: log.Job, attempt: log.Attempt, now: time.Now()}}
		w.logs[name] = l
	}
	l.events = events
	err := w.readNew(ctx, l, log.AttemptEnded)
	switch {
	case err != nil || l.finished:
	case log.RunEnded:
		err = w.readStored(ctx, l)
	case log.AttemptEnded && l.rolled && w.run.byPath[log.Job].Status != event.Succeeded:
		l.failure, err = w.failureInLastFile(ctx, name)
	}
	complete := err == nil && (log.RunEnded || log.AttemptEnded && l.finished)
	if complete {
		delete(w.logs, name)
	}
	return remote.LogState{Complete: complete, Failure: l.failure}, err
}

// readNew reads to the log's present end. The file may roll over at any time, so each page counts only if the
// file still has its beginning afterwards.
func (w *watch) readNew(ctx context.Context, l *jobLog, hasEnded bool) error {
	for size := smallPageSize; !l.rolled || w.stored; size = pageSize {
		page, err := w.client.logPage(ctx, l.name, l.offset, size)
		if err != nil || page.Length == 0 && (l.finished || l.checked || !hasEnded) {
			return err
		}
		head := page
		if l.offset > 0 && !l.checked {
			head, err = w.client.logPage(ctx, l.name, 0, headSize)
			if err != nil {
				return err
			}
		}
		switch isWhole := l.checked || isBeginning(head.Data); {
		case !isWhole && !w.stored && head.Length < headSize && l.offset == 0:
			// The job is still being held back, or the new file is short so far.
			return nil
		case !isWhole && !w.stored:
			l.rolled = true
			if w.run.hasEnded() {
				return nil
			}
			return l.note(event.Info, "the server has rolled this long log over, so the rest comes when the run ends")
		case !isWhole && (l.offset > 0 || head.Length >= headSize):
			l.checked = true
			l.lineReader = lineReader{}
			l.place = inProcess
			if err := l.note(event.Warning, "the server has not kept the first part of this long log"); err != nil {
				return err
			}
			continue
		}
		l.checked = w.stored
		if err := l.parse(l.add(page)); err != nil || l.finished || page.Length == 0 {
			return err
		}
		if page.Length < size-utf8.UTFMax && !hasEnded {
			return nil
		}
	}
	return nil
}

// failureInLastFile looks ahead in a log that has rolled over, as the job's end is shown before its last lines.
func (w *watch) failureInLastFile(ctx context.Context, name logName) (string, error) {
	last := jobLog{logParser: logParser{events: event.Observers{}, place: inProcess}}
	for {
		page, err := w.client.logPage(ctx, name, last.offset, pageSize)
		if err != nil || page.Length == 0 {
			return last.failure, err
		}
		// With no observer, nothing can fail.
		_ = last.parse(last.add(page))
	}
}

// readStored reads the rest once the executor has let go of the run.
func (w *watch) readStored(ctx context.Context, l *jobLog) error {
	for range remote.Tries(ctx, lingerLimit) {
		if w.stored {
			break
		}
		ids, err := w.client.running(ctx, w.run)
		if err != nil {
			return err
		}
		if !slices.Contains(ids, w.run.ExecID) {
			break
		}
	}
	w.stored = true
	if err := w.readNew(ctx, l, true); err != nil {
		return err
	}
	if l.offset == 0 {
		return l.note(event.Warning, "the server has no log of this attempt")
	}
	return l.parse(strings.Lines(l.pending))
}
