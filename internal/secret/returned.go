package secret

import (
	"slices"

	"flowrun/internal/lazyregexp"
	"flowrun/runner/event"
)

// This file holds back what a job prints if it may return a secret, which is known only once the job has ended.

// writtenKey matches a key as code writes it into JSON or properties, such as "key": or ["key"] = or echo key=.
var writtenKey = lazyregexp.New(`(?m)["']([\w.-]+)\\?["']\s*(?::|\]\s*=[^=])|[{,]\s*([\w.-]+):|` +
	`(?:["']|\\n|\becho +(?:-\w+ +)?)(\w[\w.-]*)=`)

// keywords matches the arguments with which Python fills a dictionary, and keyword the name of each.
var keywords, keyword = lazyregexp.New(`\b(?:dict|update)\(.*`), lazyregexp.New(`(\w+)=`)

// WritesSecretKey reports whether code, or an argument of a command, can be seen to write a property that is a secret.
func WritesSecretKey(code string) bool {
	matches := writtenKey().FindAllStringSubmatch(code, -1)
	for _, arguments := range keywords().FindAllString(code, -1) {
		matches = append(matches, keyword().FindAllStringSubmatch(arguments, -1)...)
	}
	hasSecretKey := func(match []string) bool { return slices.ContainsFunc(match[1:], isSecretKey) }
	return slices.ContainsFunc(matches, hasSecretKey)
}

// ExpectSecretFrom makes observers hold back the job's output, whenever it runs on this machine.
func (m *Masker) ExpectSecretFrom(job string) {
	m.mutex.Lock()
	defer m.mutex.Unlock()
	if _, expected := m.returning[job]; !expected {
		m.returning = put(m.returning, job, false)
	}
}

// startHolding is called as a job starts, and reports whether its output is held back.
func (m *Masker) startHolding(job string) bool {
	m.mutex.Lock()
	defer m.mutex.Unlock()
	_, expected := m.returning[job]
	if expected {
		m.returning[job] = true
	}
	return expected
}

func (m *Masker) holds(job string) bool {
	m.mutex.RLock()
	defer m.mutex.RUnlock()
	return m.returning[job]
}

// maxHeld bounds the memory for one job's output. A job that prints more is shown in parts of that size.
const maxHeld = 16 << 20

// heldEvents are those of one attempt, in order and not yet masked.
type heldEvents struct {
	events []event.Event
	size   int
}

// hold keeps an event, of which size bytes count towards maxHeld.
func (o *observer) hold(job string, ev event.Event, size int) error {
	held := o.held[job]
	o.held[job] = heldEvents{append(held.events, ev), held.size + size}
	if held.size+size > maxHeld {
		return o.release(job)
	}
	return nil
}

func (o *observer) release(job string) error {
	held := o.held[job]
	delete(o.held, job)
	for _, ev := range held.events {
		if err := o.mask(ev); err != nil {
			return err
		}
	}
	return nil
}
