package plan

import (
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"flowrun/flow"
	"flowrun/flow/java"
	"flowrun/flow/props"
	"flowrun/internal/engine"
	"flowrun/internal/lazyregexp"
)

// Backfill is the dates for which a flow is run, and the parameter that tells it which.
type Backfill struct {
	Param string
	Dates []Date
	// Pattern is the form of the dates' values.
	Pattern string
}

// ErrDateUnseen means that all runs of a backfill would do the same.
var ErrDateUnseen = errors.New("no job can see the date")

// Date is the clock of one run, and the value of its parameter.
type Date struct {
	At    time.Time
	Value string
}

var stepForm = lazyregexp.New(`^([1-9]\d{0,3})(h|d|w|mo|)$`)

// StepDates goes through a period by a step such as 7d, and writes each date by one of Java's patterns.
func StepDates(period engine.Period, step, pattern string) ([]Date, error) {
	parts := stepForm().FindStringSubmatch(step)
	if parts == nil {
		return nil, fmt.Errorf("--step takes a number with h, d, w or mo, such as 7d, not %q", step)
	}
	size, _ := strconv.Atoi(parts[1])
	minutesForMonths := strings.Contains(pattern, "mm") && !strings.Contains(pattern, "H")
	if strings.ContainsAny(pattern, "%YD") || strings.Contains(pattern, "2006") || minutesForMonths {
		return nil, fmt.Errorf("--date-format %q would not give the date; "+
			"write it as Java does, with yyyy, MM, dd and HH", pattern)
	}
	var dates []Date
	for at := period.From; at.Before(period.To); at = advance(period.From, size*len(dates), parts[2]) {
		value, err := java.FormatDate(at, pattern)
		switch {
		case err != nil:
			return nil, fmt.Errorf("--date-format: %w", err)
		case len(dates) == maxRuns:
			return nil, fmt.Errorf("that is more than %d runs, which is the limit", maxRuns)
		}
		dates = append(dates, Date{at, value})
	}
	return dates, nil
}

// advance always counts from the start, so that the 31st comes back after a shorter month.
func advance(start time.Time, steps int, unit string) time.Time {
	switch unit {
	case "h":
		return start.Add(time.Duration(steps) * time.Hour)
	case "w":
		return start.AddDate(0, 0, 7*steps)
	case "mo":
		at := start.AddDate(0, steps, 0)
		if at.Day() != start.Day() {
			return at.AddDate(0, 0, -at.Day())
		}
		return at
	}
	return start.AddDate(0, 0, steps)
}

// Params returns params with the date's own.
func (f Backfill) Params(params *props.Layer, date Date) *props.Layer {
	others := slices.DeleteFunc(slices.Clone(params.Entries()), func(e props.Entry) bool { return e.Key == f.Param })
	return props.RunParams(append(others, props.Entry{Key: f.Param, Value: date.Value}))
}

func (b *Batch) addDates(backfill Backfill) error {
	if len(b.Flows) > 1 {
		return b.severalFlows()
	}
	inTurn := &Lane{Width: 1}
	for _, f := range b.Flows {
		if err := b.checkDateSeen(f, backfill); err != nil {
			return err
		}
		for _, date := range backfill.Dates {
			b.Add(f, backfill.request(b.Request, date), inTurn)
		}
	}
	return nil
}

func (f Backfill) request(common engine.Request, date Date) engine.Request {
	if !common.OnServer {
		common.PinClock(date.At)
	}
	common.Params = f.Params(common.Params, date)
	common.Label = date.Value
	return common
}

func (b *Batch) checkDateSeen(f *flow.Flow, backfill Backfill) error {
	// A date that differs in every part keeps the verdict from depending on how long the range is.
	distant := Date{At: backfill.Dates[0].At.AddDate(1, 1, 1).Add(time.Hour)}
	// StepDates has checked the pattern.
	distant.Value, _ = java.FormatDate(distant.At, backfill.Pattern)
	// The real clock must not count as a difference between the dates.
	common := b.Request
	common.PinClock(common.Start)
	var requests []engine.Request
	for _, date := range slices.Insert(slices.Clone(backfill.Dates), 1, distant) {
		requests = append(requests, backfill.request(common, date))
	}
	if f.Broken != nil || b.Project.TellsApart(f, requests) {
		return nil
	}
	advice := fmt.Sprintf("pass ${%s} to a job, or name the flow's own parameter with --date-param", backfill.Param)
	if needed := b.Project.Parameters(f, requests[0]); len(needed) == 1 {
		advice = fmt.Sprintf("did you mean --date-param %s?", needed[0])
	}
	clock := " or the run's clock"
	if common.OnServer {
		clock = ", and the server's clock cannot be set"
	}
	return fmt.Errorf("%w, so every run of flow %q would do the same: none gets the parameter %s%s; %s",
		ErrDateUnseen, f.Name, backfill.Param, clock, advice)
}
