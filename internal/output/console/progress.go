package console

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/mattn/go-runewidth"

	"flowrun/runner/event"
)

// progress is the live last line on a terminal. A nil progress draws nothing.
type progress struct {
	style        Style
	columns      func() int
	start        time.Time
	ended, total int
	failed       int
	running      []string
	// waiting are the jobs that wait for a retry, the soonest first.
	waiting []retryWait
	shown   bool
	done    chan struct{}
}

type retryWait struct {
	job string
	due time.Time
}

func startProgress(style Style, total int, columns func() int, redraw func()) *progress {
	p := &progress{style: style, columns: columns, start: time.Now(), total: total, done: make(chan struct{})}
	go func() {
		ticker := time.NewTicker(250 * time.Millisecond)
		defer ticker.Stop()
		for {
			select {
			case <-ticker.C:
				redraw()
			case <-p.done:
				return
			}
		}
	}()
	return p
}

func (p *progress) stop() {
	if p != nil {
		close(p.done)
	}
}

func (p *progress) add(nodes int) {
	if p != nil {
		p.total += nodes
	}
}

func (p *progress) count(job event.JobResult, due time.Time) {
	if p == nil {
		return
	}
	p.running = slices.DeleteFunc(p.running, func(id string) bool { return id == job.ID })
	p.waiting = slices.DeleteFunc(p.waiting, func(w retryWait) bool { return w.job == job.ID })
	switch {
	case !due.IsZero():
		p.waiting = append(p.waiting, retryWait{job.ID, due})
		slices.SortFunc(p.waiting, func(a, b retryWait) int { return a.due.Compare(b.due) })
	case job.Status == event.Running && !job.Embeds:
		p.running = append(p.running, job.ID)
	case job.Status.Ended():
		p.ended++
		p.total = max(p.total, p.ended)
		if job.Status == event.Failed && !job.Embeds {
			p.failed++
		}
	}
}

func (p *progress) erase(out []byte) []byte {
	if p == nil || !p.shown {
		return out
	}
	p.shown = false
	return append(out, "\r\x1b[K"...)
}

func (p *progress) draw(out []byte) []byte {
	if p == nil {
		return out
	}
	text := fmt.Sprintf("[%d/%d] %s", p.ended, p.total, time.Since(p.start).Truncate(time.Second))
	if p.failed > 0 {
		text += fmt.Sprintf(", %d failed", p.failed)
	}
	if len(p.waiting) > 0 {
		next := p.waiting[0]
		left := max(time.Until(next.due), 0).Round(time.Second)
		text += fmt.Sprintf(", %s retries in %s, at %s", EscapeControls(next.job), left, clock(next.due))
	}
	if len(p.waiting) > 1 {
		text += fmt.Sprintf(", %d more later", len(p.waiting)-1)
	}
	if len(p.running) > 0 {
		const maxShown = 50
		text += ", running " + EscapeControls(strings.Join(p.running[:min(len(p.running), maxShown)], ", "))
	}
	p.shown = true
	// A line that wraps could not be erased, and the terminal's own "^C" needs room too.
	return append(out, p.style.bold(runewidth.Truncate(text, max(p.columns()-3, 10), "..."))...)
}
