// Package secret learns the passwords that a project and a run hold, and masks them in what is shown or recorded.
package secret

import (
	"bytes"
	"slices"
	"sync"
	"unicode/utf8"
)

// Mask stands for a secret of any length.
const Mask = "****"

// Masker masks the values that it has learnt. It is safe for concurrent use, and the zero value knows none.
type Masker struct {
	mutex sync.RWMutex
	known index
	// learnt holds values as they were given, so that meeting one again costs a look-up.
	learnt map[string]bool
	public nameSet
	// captured holds the jobs whose stdout is their output properties.
	captured map[string]bool
	// returning holds the jobs that may return a secret as an output property, and whether each has started here.
	returning map[string]bool
}

type span struct{ start, end int }

// Lines masks a job's output, in which a secret that was never learnt is known by its form.
// It returns lines itself, not a copy, if they hold no secret.
func (m *Masker) Lines(lines []byte) []byte {
	m.mutex.RLock()
	defer m.mutex.RUnlock()
	return replace(lines, append(m.find(lines, 0, nil), m.unlearnt(lines)...))
}

// BreakAt returns a place near the end of a long, unfinished line at which a break hides no secret from Lines.
func (m *Masker) BreakAt(line []byte) int {
	// The margin leaves a secret whose end is still to come whole for the next line.
	const margin, step = 16 << 10, 512
	start := max(len(line)-3*margin, 0)
	tail := line[start:]
	m.mutex.RLock()
	spans := append(m.find(tail, 0, nil), m.unlearnt(tail)...)
	m.mutex.RUnlock()
	whole := replace(tail, slices.Clone(spans))
	for at := max(len(tail)-margin, 0); ; at -= step {
		if i := slices.IndexFunc(spans, func(s span) bool { return s.start < at && at < s.end }); i >= 0 {
			at = spans[i].start
		}
		// A password may also be known only by the words before it.
		if at <= margin || bytes.Equal(slices.Concat(m.Lines(tail[:at]), m.Lines(tail[at:])), whole) {
			return start + at
		}
	}
}

// Text masks a message, in which a secret may also have been cut short with "...".
func (m *Masker) Text(text string) string { return m.textAfter("", text) }

// Value masks the value of a property, whose key may show a short value to be a password.
func (m *Masker) Value(key, value string) string { return m.textAfter(key+"=", value) }

// Line masks a line of a file, and moves a column, which counts characters from 1, along with the text.
func (m *Masker) Line(line string, column int) (string, int) {
	text, moved := []byte(line), column
	spans := merge(append(m.findInMessage(text, 0), m.unlearnt(text)...))
	for _, s := range spans {
		if inside := column - 1 - utf8.RuneCount(text[:s.start]); inside >= utf8.RuneCount(text[s.start:s.end]) {
			moved += len(Mask) - utf8.RuneCount(text[s.start:s.end])
		} else if inside > 0 {
			moved -= inside
		}
	}
	return string(replace(text, spans)), moved
}

func (m *Masker) textAfter(before, text string) string {
	if text == "" || m.empty() {
		return text
	}
	joined := []byte(before + text)
	return string(replace(joined, m.findInMessage(joined, len(before)))[len(before):])
}

func (m *Masker) empty() bool {
	m.mutex.RLock()
	defer m.mutex.RUnlock()
	return len(m.known.needles) == 0
}

func (m *Masker) findInMessage(text []byte, from int) []span {
	m.mutex.RLock()
	defer m.mutex.RUnlock()
	// Forms alone mask nothing here, as flowrun's own advice has them too: -p db.password=VALUE.
	forms := sync.OnceValue(func() []span { return merge(findForms(text)) })
	hasForm := func(s span) bool {
		_, found := slices.BinarySearchFunc(forms(), s, func(a, b span) int { return a.start - b.start })
		return found
	}
	return append(m.find(text, from, hasForm), m.findTruncated(text, from)...)
}

// unlearnt returns the secrets that only their form shows.
func (m *Masker) unlearnt(text []byte) []span { return m.outsideNames(text, findForms(text)) }

// outsideNames drops the spans that are a part of a public name.
func (m *Masker) outsideNames(text []byte, spans []span) []span {
	return slices.DeleteFunc(spans, func(s span) bool {
		_, isPart := m.public.around(text, s.start, s.end)
		return isPart
	})
}

// find returns the secrets in text[from:], in any order. What comes before is only context.
// hasForm says whether one stands where a command takes a password. It may be nil.
func (m *Masker) find(text []byte, from int, hasForm func(span) bool) (spans []span) {
	m.known.search(text, from, func(n *needle, start int) {
		end := start + len(n.text)
		inScope := n.scope == anywhere || n.scope == wholeWord && startsWord(text, start) && endsWord(text, end) ||
			n.scope == alone && startsName(text, start) && endsName(text, end)
		isMarked := func() bool {
			return endsName(text, end) && (isLabelled(text, start, end) || hasForm != nil && hasForm(span{start, end}))
		}
		if !inScope && !isMarked() {
			return
		}
		if isWhole, isPart := m.public.around(text, start, end); !isPart && (!isWhole || isMarked()) {
			spans = append(spans, span{start, end})
		}
	})
	return spans
}

// findTruncated returns the start of a secret that stands before "...", and the end of one that stands after it.
func (m *Masker) findTruncated(text []byte, from int) (spans []span) {
	const ellipsis = "..."
	// Fewer bytes than this match by chance, and give little away.
	const minSize = 4
	isHidden := func(n *needle, start, end int) bool {
		isName, _ := m.public.around(n.text, 0, len(n.text))
		isWhole, isPart := m.public.around(text, start, end)
		return !isName && !isWhole && !isPart && (n.scope != alone || startsName(text, start) && endsName(text, end))
	}
	for at := from; ; at += len(ellipsis) {
		offset := bytes.Index(text[at:], []byte(ellipsis))
		if offset < 0 {
			return spans
		}
		at += offset
		left, after := text[from:at], at+len(ellipsis)
		for _, n := range m.known.needles {
			if n.scope == labelled {
				continue
			}
			for size := min(len(n.text)-1, len(left)); size > 0; size-- {
				if bytes.HasSuffix(left, n.text[:size]) &&
					(size >= minSize && startsWord(text, at-size) && isHidden(n, at-size, at) ||
						isLabelled(text, at-size, at)) {
					spans = append(spans, span{at - size, at})
					break
				}
			}
			for size := min(len(n.text)-1, len(text)-after); size >= minSize; size-- {
				if bytes.HasPrefix(text[after:], n.text[len(n.text)-size:]) && isHidden(n, after, after+size) {
					spans = append(spans, span{after, after + size})
					break
				}
			}
		}
	}
}

// merge sorts spans and joins those that overlap, so that no part of either secret is left.
func merge(spans []span) []span {
	slices.SortFunc(spans, func(a, b span) int { return a.start - b.start })
	merged := spans[:0]
	for _, s := range spans {
		if last := len(merged) - 1; last >= 0 && s.start <= merged[last].end {
			merged[last].end = max(merged[last].end, s.end)
		} else {
			merged = append(merged, s)
		}
	}
	return merged
}

func replace(text []byte, spans []span) []byte {
	if len(spans) == 0 {
		return text
	}
	out, done := make([]byte, 0, len(text)+len(Mask)), 0
	for _, s := range merge(spans) {
		out = append(append(out, text[done:s.start]...), Mask...)
		done = s.end
	}
	return append(out, text[done:]...)
}
