package console

import (
	"bytes"
	"slices"
	"strings"

	"flowrun/runner/event"
)

// Excerpts is the observer that keeps the lines that explain why a job did not succeed.
type Excerpts map[string]*excerpt

// Observe implements event.Observer.
func (all Excerpts) Observe(ev event.Event) error {
	switch ev := ev.(type) {
	case event.Output:
		if all[ev.Job] == nil {
			all[ev.Job] = &excerpt{}
		}
		all[ev.Job].add(ev.Lines)
	case event.Change:
		if ev.Status == event.Running || ev.Status == event.Succeeded {
			delete(all, ev.Job)
		}
	}
	return nil
}

// Of returns the excerpt of a job's last attempt.
func (all Excerpts) Of(job string) []string {
	e := all[job]
	if e == nil {
		return nil
	}
	var chosen []numberedLine
	for _, line := range []numberedLine{e.exception, e.failed, e.cause, e.place, e.raised} {
		if line.number > 0 {
			chosen = append(chosen, line)
		}
	}
	last := excerptLines
	if len(chosen) > 0 && e.count > excerptLines {
		last = excerptLines / 2
	}
	for i := range min(e.kept, last) {
		chosen = append(chosen, e.last[(e.kept-1-i)%excerptLines])
	}
	slices.SortFunc(chosen, func(a, b numberedLine) int { return a.number - b.number })
	var lines []string
	for i, line := range chosen {
		if i == 0 || line.number != chosen[i-1].number {
			lines = append(lines, line.String())
		}
	}
	return lines
}

// isWhole reports whether a job's excerpt is all that it printed.
func (all Excerpts) isWhole(job string) bool {
	return all[job] == nil || all[job].count == len(all.Of(job))
}

const (
	excerptLines     = 10
	excerptLineBytes = 400
	// Past searchedSize, a flood of output is spared the search, except for the end of each piece.
	searchedSize, searchedEndSize = 8 << 20, 4 << 10
)

// excerpt holds the last lines of a log without its stack frames, and the earlier lines that name an error.
type excerpt struct {
	// size and count are the bytes and lines so far. kept counts the lines that went into last, which is a ring.
	size, count, kept int
	last              [excerptLines]numberedLine
	// failed is Hive's last "FAILED:". exception is the line above the last Java stack that is no cause,
	// and cause the first "Caused by".
	failed, exception, cause numberedLine
	// place and raised are the innermost frame and the last line of the last Python traceback.
	place, raised numberedLine
	inTraceback   bool
}

type numberedLine struct {
	number int
	// text is cut one byte past excerptLineBytes.
	text []byte
}

func (l *numberedLine) set(number int, text []byte) {
	l.number = number
	l.text = append(l.text[:0], text[:min(len(text), excerptLineBytes+1)]...)
}

func (l numberedLine) String() string {
	if len(l.text) > excerptLineBytes {
		return strings.ToValidUTF8(string(l.text[:excerptLineBytes]), "") + "..."
	}
	return string(l.text)
}

func (e *excerpt) add(lines []byte) {
	e.size += len(lines)
	if skipped := len(lines) - searchedEndSize; e.size > searchedSize && skipped > 0 {
		if start := skipped + bytes.IndexByte(lines[skipped:], '\n') + 1; start < len(lines) {
			lines = lines[start:]
		}
	}
	for line := range bytes.Lines(lines) {
		e.count++
		e.addLine(line[:min(len(line)-1, excerptLineBytes+1)])
	}
}

func (e *excerpt) addLine(line []byte) {
	text := bytes.TrimLeft(line, " \t")
	starts := func(prefix string) bool { return bytes.HasPrefix(text, []byte(prefix)) }
	indented := len(text) < len(line)
	switch {
	case len(text) == 0:
		return
	case indented && (starts("at ") && bytes.ContainsRune(text, '(') || starts("... ")):
		e.noteException()
		return
	case indented && e.inTraceback:
		if starts("File ") {
			e.place.set(e.count, line)
		}
		return
	case e.inTraceback:
		e.raised.set(e.count, line)
	case starts("Caused by") && e.cause.number == 0:
		e.cause.set(e.count, line)
	case bytes.Contains(text, []byte("FAILED: ")):
		e.failed.set(e.count, line)
	}
	e.inTraceback = bytes.HasSuffix(text, []byte("Traceback (most recent call last):"))
	e.last[e.kept%excerptLines].set(e.count, line)
	e.kept++
}

// noteException is called for each frame of a Java stack.
func (e *excerpt) noteException() {
	if e.kept == 0 {
		return
	}
	above := e.last[(e.kept-1)%excerptLines]
	if above.number == e.count-1 && !bytes.HasPrefix(above.text, []byte("Caused by")) {
		e.exception.set(above.number, above.text)
	}
}
