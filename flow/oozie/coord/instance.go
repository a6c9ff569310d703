package coord

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"flowrun/flow/java"
	"flowrun/flow/oozie/el"
)

// maxInstances bounds a range, and the search of coord:latest and coord:future.
const maxInstances = 100_000

// instanceSeparator stands between the times that a function such as coord:currentRange gives.
const instanceSeparator = "#"

// selection works out which instances one event of one action stands for.
type selection struct {
	*actionBuilder
	dataset *dataset
	// fixed follow from the nominal time; found are what coord:latest and coord:future found.
	fixed, found []time.Time
	// notFound says in words what those two did not find.
	notFound []string
}

// bound is one end of a range: the call that was written there.
type bound struct {
	function string
	args     arguments
}

func (s *selection) addInstance(t text) *failure {
	value, failed := s.evaluate(t, inInstance, s.callInInstance)
	if failed != nil {
		return failed
	}
	for word := range strings.SplitSeq(value, instanceSeparator) {
		if strings.TrimSpace(word) == "" {
			continue
		}
		instance, err := s.clock.parse(word)
		if err != nil {
			return &failure{t.pos, t.source, err}
		}
		s.fixed = append(s.fixed, instance)
	}
	return nil
}

func (s *selection) callInInstance(function string, args arguments) (el.Value, error) {
	var times []time.Time
	var err error
	switch function {
	case "current":
		times, err = s.currentRange(args.number(0), args.number(0))
	case "currentRange":
		times, err = s.currentRange(args.number(0), args.number(1))
	case "offset":
		times, err = s.offset(args)
	case "latest":
		err = s.latest(args.number(0), args.number(0))
	case "latestRange":
		err = s.latest(args.number(0), args.number(1))
	case "future":
		err = s.future(args.number(0), args.number(0), args.number(1))
	case "futureRange":
		err = s.future(args.number(0), args.number(1), args.number(2))
	case "absolute", "endOfDays", "endOfWeeks", "endOfMonths", "dateOffset", "dateTzOffset":
		err = fmt.Errorf("coord:%s works in a <start-instance>, but not in an <instance>", function)
	default:
		return s.callHelper(function, args)
	}
	words := make([]string, len(times))
	for i, t := range times {
		words[i] = s.clock.format(t)
	}
	return el.String(strings.Join(words, instanceSeparator)), err
}

// callHelper runs the functions that help to compute an instance's number.
func (s *selection) callHelper(function string, args arguments) (el.Value, error) {
	d := s.dataset
	local := s.nominal.Time.In(d.first.Location())
	switch function {
	case "tzOffset":
		return el.Int((offsetOf(local) - offsetOf(local.In(s.Zone))) / 60), nil
	case "hoursInDay", "daysInMonth":
		t := d.step(local, args.number(0))
		switch {
		case local.Before(d.first):
			return el.Int(-1), nil
		case function == "hoursInDay":
			return el.Int(hoursInDay(t)), nil
		}
		return el.Int(java.DaysIn(t.Year(), t.Month())), nil
	}
	return s.call(function, args)
}

func (s *selection) bound(t text) (bound, *failure) {
	var b bound
	_, failed := s.evaluate(t, inInstance, func(function string, args arguments) (el.Value, error) {
		switch function {
		case "current", "offset", "latest", "future", "absolute", "endOfDays", "endOfWeeks", "endOfMonths":
			b = bound{function, args}
			return nil, nil
		}
		return s.callHelper(function, args)
	})
	if failed == nil && b.function == "" {
		failed = &failure{t.pos, t.source, errBoundNotACall}
	}
	return b, failed
}

func (s *selection) addRange(startText, endText text) *failure {
	start, failed := s.bound(startText)
	if failed != nil {
		return failed
	}
	end, failed := s.bound(endText)
	if failed != nil {
		return failed
	}
	var err error
	if s.fixed, err = s.between(start, end); err != nil {
		return &failure{startText.pos, startText.source + " to " + endText.source, err}
	}
	return nil
}

var (
	errBackwards     = errors.New("the start-instance is after the end-instance (E1010)")
	errBoundNotACall = errors.New("the ends of a range must be calls such as coord:current(0); " +
		"for a fixed start, use coord:absolute")
)

func (s *selection) between(start, end bound) ([]time.Time, error) {
	from, to := start.args.number(0), end.args.number(0)
	switch {
	case start.function == "absolute" || strings.HasPrefix(start.function, "endOf"):
		if end.function != "current" {
			const message = "a range that starts with coord:%s must end with coord:current (E1010)"
			return nil, fmt.Errorf(message, start.function)
		}
		return s.since(start, to)
	case start.function != end.function:
		return nil, errors.New("both ends of a range must use the same function (E1010)")
	case start.function == "offset":
		return s.offsetRange(start.args, end.args)
	case from > to:
		return nil, errBackwards
	case start.function == "latest":
		return nil, s.latest(from, to)
	case start.function == "future":
		return nil, s.future(from, to, end.args.number(1))
	}
	return s.currentRange(from, to)
}

func (s *selection) currentRange(from, to int) ([]time.Time, error) {
	current := s.dataset.current(s.nominal.Time)
	if current < 0 {
		return nil, nil
	}
	return s.dataset.span(current+from, current+to)
}

// span lists the instances with these numbers, newest first, without those before the initial one.
// As on the server, each is one period after the one before, so a short month shortens the rest.
func (d *dataset) span(from, to int) ([]time.Time, error) {
	if count := to - max(from, 0) + 1; count > maxInstances {
		message := fmt.Sprintf("the range has %d instances, and flowrun lists at most %d", count, maxInstances)
		return nil, unsupportedError(message)
	}
	if from < -maxInstances {
		from = 0
	}
	var times []time.Time
	for i, t := from, d.at(from); i <= to; i, t = i+1, d.step(t, 1) {
		if i >= 0 && !t.Before(d.first) {
			times = append(times, t)
		}
	}
	slices.Reverse(times)
	return times, nil
}

// since lists the instances from a fixed time up to coord:current(to).
func (s *selection) since(start bound, to int) ([]time.Time, error) {
	d := s.dataset
	var t time.Time
	if u, ok := map[string]unit{"endOfDays": days, "endOfWeeks": weeks, "endOfMonths": months}[start.function]; ok {
		t = u.add(u.floor(s.nominal.Time.In(d.first.Location())), start.args.number(0)+1)
	} else {
		var err error
		if t, err = s.clock.parse(start.args.text(0)); err != nil {
			return nil, err
		}
	}
	from, current := d.last(t), d.current(s.nominal.Time)
	switch {
	case from < 0 || current < 0:
		return nil, fmt.Errorf("the range or the action is earlier than the initial-instance of %q, %s (E1010)",
			d.name, s.clock.format(d.first))
	case !d.at(from).Equal(t):
		return nil, fmt.Errorf("%s is not an instance of %q; the one before it is %s (E1010)",
			s.clock.format(t), d.name, s.clock.format(d.at(from)))
	case from > current+to:
		return nil, errBackwards
	}
	return d.span(from, current+to)
}

// shifted is coord:current(0) moved by the arguments of coord:offset.
func (s *selection) shifted(args arguments) (time.Time, unit, error) {
	u, err := parseUnit(args.text(1))
	if err != nil {
		return time.Time{}, 0, err
	}
	return u.add(s.dataset.at(s.dataset.current(s.nominal.Time)), args.number(0)), u, nil
}

func (s *selection) offset(args arguments) ([]time.Time, error) {
	t, _, err := s.shifted(args)
	if err != nil || s.nominal.Time.Before(s.dataset.first) {
		return nil, err
	}
	i := s.dataset.last(t)
	return s.dataset.span(i, i)
}

func (s *selection) offsetRange(start, end arguments) ([]time.Time, error) {
	from, fromUnit, err := s.shifted(start)
	if err != nil {
		return nil, err
	}
	to, toUnit, err := s.shifted(end)
	switch {
	case err != nil:
		return nil, err
	case int(fromUnit)*start.number(0) > int(toUnit)*end.number(0):
		if from.After(to) {
			return nil, errBackwards
		}
		return nil, errors.New("the server compares these offsets incorrectly; write both in the same unit (E1010)")
	case s.nominal.Time.Before(s.dataset.first):
		return nil, nil
	}
	return s.dataset.span(s.dataset.next(from), s.dataset.last(to))
}

// latest counts ready instances back from the wall clock.
func (s *selection) latest(from, to int) error {
	if max(from, to) > 0 {
		return fmt.Errorf("coord:latest takes 0 or less, not %d", max(from, to))
	}
	newest := s.dataset.current(s.environment.Now)
	return s.search(newest, -1, newest+1, -to, -from, "up to "+s.clock.format(s.environment.Now))
}

// future counts ready instances on from the nominal time, at most limit instances ahead.
func (s *selection) future(from, to, limit int) error {
	if min(from, to) < 0 || limit <= 0 {
		return errors.New("coord:future takes 0 or more, and a limit above 0")
	}
	return s.search(s.dataset.current(s.nominal.Time), 1, limit+1, from, to, "from "+s.clock.format(s.nominal.Time))
}

// search looks at count instances from a number on, and keeps the ready ones from rank first to rank last.
func (s *selection) search(number, direction, count, first, last int, where string) error {
	if last >= maxInstances {
		return unsupportedError(fmt.Sprintf("flowrun looks at no more than %d instances", maxInstances))
	}
	if folder := s.dataset.folder(); folder != "" && s.environment.Lacks != nil && s.environment.Lacks(folder) {
		// One instance is enough to show a mistake in the template.
		count = min(count, 1)
	}
	var kept []time.Time
	ready := 0
	for range min(count, maxInstances) {
		if number < 0 {
			break
		}
		t := s.dataset.at(number)
		uri, failed := s.dataset.uriAt(t.In(s.clock.zone))
		if failed != nil {
			return failed.err
		}
		number += direction
		if !s.environment.has(s.dataset.marker(uri)) {
			continue
		}
		if ready >= first {
			kept = append(kept, t)
		}
		ready++
		if ready > last {
			s.found = append(s.found, kept...)
			return nil
		}
	}
	s.notFound = append(s.notFound, fmt.Sprintf("ready instances of dataset %q %s: %d needed, %d found",
		s.dataset.name, where, last+1, ready))
	return nil
}
