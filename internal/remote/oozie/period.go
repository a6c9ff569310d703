package oozie

import (
	"fmt"
	"slices"
	"time"

	"flowrun/flow/oozie"
	"flowrun/flow/oozie/coord"
	"flowrun/flow/props"
	"flowrun/internal/engine"
)

// This file makes coordinators run only the actions of a period, by the properties that give their start and end.

// comparedTimes bounds the work for a coordinator that has no end in sight.
const comparedTimes = 10_000

func firstTimes(s *oozie.Schedule, period engine.Period, limit int) (times []time.Time) {
	for nominal := range s.Times(period.From, period.To) {
		if len(times) == limit {
			break
		}
		times = append(times, nominal.Time)
	}
	return times
}

// boundsFor returns the properties with which each coordinator makes its actions of a period, and no others.
// load returns the coordinators as they are with more properties.
func boundsFor(period engine.Period, load func([]props.Entry) []*oozie.Schedule) (bounds []props.Entry, err error) {
	if period.From.IsZero() && period.To.IsZero() {
		return nil, nil
	}
	original := load(nil)
	// move finds the property that holds a time by trying each that has that value, as a bundle may pass it on.
	move := func(i int, from time.Time, to []time.Time, works func(*oozie.Schedule) bool) {
		if now := load(bounds); len(now) != len(original) || works(now[i]) {
			return
		}
		s := original[i]
		for _, key := range s.Props.Keys() {
			if s.Props.Value(key) != s.FormatTime(from) {
				continue
			}
			for _, at := range to {
				more := append(slices.Clip(bounds), props.Entry{Key: key, Value: s.FormatTime(at)})
				if moved := load(more); len(moved) == len(original) && works(moved[i]) {
					bounds = more
					return
				}
			}
		}
	}
	for i, s := range original {
		first := firstTimes(s, period, 1)
		if len(first) == 0 {
			return nil, fmt.Errorf("coordinator %q has no action on those dates, and would be submitted too", s.Name)
		}
		// Under a frequency such as endOfDays, the first action comes after the start.
		starts := []time.Time{first[0], first[0].Add(-time.Minute)}
		move(i, s.Start, starts, func(moved *oozie.Schedule) bool {
			return slices.EqualFunc(firstTimes(moved, engine.Period{}, 1), first, time.Time.Equal)
		})
		end := period.To.Add(time.Minute - 1).Truncate(time.Minute)
		move(i, s.End, []time.Time{end}, func(moved *oozie.Schedule) bool {
			return period.To.IsZero() || moved.TimesErr == nil && firstTimes(moved, engine.Period{From: end}, 1) == nil
		})
	}
	moved := load(bounds)
	for i, s := range original {
		wanted := firstTimes(s, period, comparedTimes)
		if len(moved) != len(original) ||
			!slices.EqualFunc(firstTimes(moved[i], engine.Period{}, comparedTimes), wanted, time.Time.Equal) {
			return nil, fmt.Errorf("the server cannot be told to run only those dates of coordinator %q; "+
				`write its start and end as properties of their own, as in start="${start}" end="${end}"`, s.Name)
		}
		if !slices.Equal(givenTo(s, wanted[0]), givenTo(moved[i], wanted[0])) {
			return nil, fmt.Errorf("moving the start and end of coordinator %q to those dates would also change "+
				"its datasets or its workflow's properties; if that is meant, set them with -D instead", s.Name)
		}
	}
	return bounds, nil
}

// givenTo lists what the action at a time waits for and hands to its workflow.
func givenTo(s *oozie.Schedule, at time.Time) []string {
	action, _ := s.Action(coord.Nominal{Number: 1, Time: at}, coord.Environment{Now: at})
	given := []string{action.AppPath}
	for _, data := range slices.Concat(action.Inputs, action.Outputs) {
		given = append(given, data.URIs...)
	}
	for _, entry := range action.Config {
		given = append(given, entry.Value)
	}
	return given
}
