package gnudate

import (
	"context"
	"errors"
	"strings"
	"time"

	"flowrun/internal/lazyregexp"
)

var (
	errUnsure = errors.New("flowrun cannot be sure what this means at the run's time; start it with a full date")

	zonePrefix = lazyregexp.New(`^\s*TZ="([^"\\]*)"`)
)

// pin returns a string that means on any day what the given one means at now.
func (p program) pin(ctx context.Context, given string, now time.Time) (string, error) {
	text := strings.ReplaceAll(given, "\n", " ")
	prefix := ""
	if match := zonePrefix().FindStringSubmatch(text); match != nil {
		prefix, text = match[0], text[len(match[0]):]
		p.tz = &match[1]
	}
	s, err := p.shapeOf(ctx, text)
	if err != nil || s.kind == needsNothing {
		return given, err
	}
	if s.kind == unclear || strings.Contains(text, "TZ=") {
		r, err := p.read(ctx, prefix+text)
		if r.valid(prefix + text) {
			return "", errUnsure
		}
		return given, err // for GNU date to refuse
	}
	r, err := p.read(ctx, timestamp(now))
	if err != nil {
		return "", err
	}
	now = r[timestamp(now)] // in the script's zone
	switch s.kind {
	case needsYear:
		return prefix + s.year.fill(now.Year()), nil
	case needsDay:
		return prefix + onDay(text, now), nil
	case needsWeek:
		// GNU date checks the time of day on the day that it starts from, and not on the one where it ends.
		start, end := onDay(text, now), onDay(text, s.dayFrom(now))
		r, err := p.read(ctx, start, end)
		if err == nil && (!r.valid(start) || !r.valid(end)) {
			err = errUnsure
		}
		return prefix + end, err
	}
	t, err := p.relative(ctx, text, now)
	return timestamp(t), err
}

// relative reads a string that only moves the clock. GNU date then keeps to summer or to winter time, whichever holds
// at now, so "yesterday" is 24 hours ago even where a day had 23. It does follow a zone that changes for good.
func (p program) relative(ctx context.Context, text string, now time.Time) (time.Time, error) {
	local := with(text, now.Format("2006-01-02 15:04:05.000000000"))
	pinned := local + now.Format(" -0700")
	inUTC, err := program{path: p.path, tz: new("UTC0")}.read(ctx, pinned)
	if err != nil {
		return time.Time{}, err
	}
	instant := timestamp(inUTC[pinned])
	r, err := p.read(ctx, local, instant)
	then := r[instant]
	switch {
	case err != nil:
		return time.Time{}, err
	case !inUTC.valid(pinned): // the string names a zone of its own
		if !r.valid(local) || offset(r[local]) != offset(now) {
			return time.Time{}, errUnsure
		}
		return r[local], nil
	case r.same(local, instant) || offset(then) == offset(now):
		return then, nil
	}
	// GNU date does not print whether it is summer time.
	name := "Local"
	if p.tz != nil {
		name = strings.TrimPrefix(*p.tz, ":")
	}
	zone, err := time.LoadLocation(name)
	switch {
	case err != nil || offset(now.In(zone)) != offset(now) || offset(then.In(zone)) != offset(then):
		return time.Time{}, errUnsure
	case now.In(zone).IsDST() == then.In(zone).IsDST():
		return r[local], nil
	}
	return then, nil
}

func offset(t time.Time) int {
	_, seconds := t.Zone()
	return seconds
}
