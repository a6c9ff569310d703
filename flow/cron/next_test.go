package cron

import (
	"strings"
	"testing"
	"time"
	_ "time/tzdata"
)

// The firings are those of Quartz 2.3.2.
var firingTests = []struct{ name, expression, zone, after, want string }{
	{"the start itself is not a firing", "0 0 12 * * ?", "UTC", "2024-01-31T12:00:00Z",
		"2024-02-01T12:00:00Z 2024-02-02T12:00:00Z 2024-02-03T12:00:00Z"},
	{"seconds step from their start", "10/20 * * * * ?", "UTC", "2024-01-31T12:00:00Z",
		"2024-01-31T12:00:10Z 2024-01-31T12:00:30Z 2024-01-31T12:00:50Z"},
	{"a range wraps round midnight", "0 0 22-2/2 * * ?", "UTC", "2024-01-31T12:00:00Z",
		"2024-01-31T22:00:00Z 2024-02-01T00:00:00Z 2024-02-01T02:00:00Z"},
	{"a step after a name is ignored", "0 0 0 ? * THU-SAT/2", "UTC", "2024-01-31T12:00:00Z",
		"2024-02-01T00:00:00Z 2024-02-02T00:00:00Z 2024-02-03T00:00:00Z"},
	{"short months have no 31st", "0 0 0 31 * ?", "UTC", "2024-01-31T12:00:00Z",
		"2024-03-31T00:00:00Z 2024-05-31T00:00:00Z 2024-07-31T00:00:00Z"},
	{"leap days", "0 0 0 29 2 ?", "UTC", "2024-01-31T12:00:00Z",
		"2024-02-29T00:00:00Z 2028-02-29T00:00:00Z 2032-02-29T00:00:00Z"},
	{"the last day", "0 0 0 L * ?", "UTC", "2024-01-31T12:00:00Z",
		"2024-02-29T00:00:00Z 2024-03-31T00:00:00Z 2024-04-30T00:00:00Z"},
	{"days before the last", "0 0 0 L-30 * ?", "UTC", "2024-01-31T12:00:00Z",
		"2024-03-01T00:00:00Z 2024-05-01T00:00:00Z 2024-07-01T00:00:00Z"},
	{"the last weekday", "0 0 0 LW * ?", "UTC", "2024-01-31T12:00:00Z",
		"2024-02-29T00:00:00Z 2024-03-29T00:00:00Z 2024-04-30T00:00:00Z"},
	{"the nearest weekday", "0 0 0 15W 6,9,10 ?", "UTC", "2024-01-31T12:00:00Z",
		"2024-06-14T00:00:00Z 2024-09-16T00:00:00Z 2024-10-15T00:00:00Z"},
	{"the nearest weekday stays in its month", "0 0 0 1W 6,9,10 ?", "UTC", "2024-01-31T12:00:00Z",
		"2024-06-03T00:00:00Z 2024-09-02T00:00:00Z 2024-10-01T00:00:00Z"},
	{"the last Friday", "0 0 0 ? * 6L", "UTC", "2024-01-31T12:00:00Z",
		"2024-02-23T00:00:00Z 2024-03-29T00:00:00Z 2024-04-26T00:00:00Z"},
	{"L alone is Saturday", "0 0 0 ? * L", "UTC", "2024-01-31T12:00:00Z",
		"2024-02-03T00:00:00Z 2024-02-10T00:00:00Z 2024-02-17T00:00:00Z"},
	{"the fifth Monday", "0 0 0 ? * MON#5", "UTC", "2024-01-31T12:00:00Z",
		"2024-04-29T00:00:00Z 2024-07-29T00:00:00Z 2024-09-30T00:00:00Z"},
	{"the years run out", "0 0 0 1 1 ? 2025-2026", "UTC", "2024-01-31T12:00:00Z",
		"2025-01-01T00:00:00Z 2026-01-01T00:00:00Z none"},
	{"a date that never comes", "* * * 30 2 ?", "UTC", "2024-01-31T12:00:00Z",
		"none"},
	{"a weekday that does not exist", "0 0 0 ? * 8#1", "UTC", "2024-01-31T12:00:00Z",
		"none"},
	{"a skipped time does not fire", "0 30 2 * * ?", "America/Los_Angeles", "2024-03-09T00:00:00-08:00",
		"2024-03-09T02:30:00-08:00 2024-03-11T02:30:00-07:00 2024-03-12T02:30:00-07:00"},
	{"a repeated time fires the second time", "0 30 1 * * ?", "America/Los_Angeles", "2024-11-02T00:00:00-07:00",
		"2024-11-02T01:30:00-07:00 2024-11-03T01:30:00-08:00 2024-11-04T01:30:00-08:00"},
	{"the first of two equal hours is silent", "0 0/30 * * * ?", "America/Los_Angeles", "2024-11-03T00:15:00-07:00",
		"2024-11-03T00:30:00-07:00 2024-11-03T01:00:00-08:00 2024-11-03T01:30:00-08:00"},
	{"a start in the first of two equal hours", "0 0/30 * * * ?", "America/Los_Angeles", "2024-11-03T01:10:00-07:00",
		"2024-11-03T01:30:00-08:00 2024-11-03T02:00:00-08:00 2024-11-03T02:30:00-08:00"},
	{"a skipped midnight", "0 0 0 * * ?", "America/Sao_Paulo", "2018-11-02T12:00:00-03:00",
		"2018-11-03T00:00:00-03:00 2018-11-05T00:00:00-02:00 2018-11-06T00:00:00-02:00"},
	{"a shift of half an hour", "0 15,45 2 * * ?", "Australia/Lord_Howe", "2024-10-05T12:00:00+10:30",
		"2024-10-06T02:45:00+11:00 2024-10-07T02:15:00+11:00 2024-10-07T02:45:00+11:00"},
}

func TestNext(t *testing.T) {
	for _, test := range firingTests {
		t.Run(test.name, func(t *testing.T) {
			schedule, err := Parse(test.expression)
			if err != nil {
				t.Fatal(err)
			}
			location, err := time.LoadLocation(test.zone)
			if err != nil {
				t.Fatal(err)
			}
			after, err := time.Parse(time.RFC3339, test.after)
			if err != nil {
				t.Fatal(err)
			}
			if got := threeFirings(schedule, after.In(location)); got != test.want {
				t.Errorf("%q fires at\n%s, want\n%s", test.expression, got, test.want)
			}
		})
	}
}

// Quartz accepts these, and then throws or searches for ever.
func TestNextGivesUpOnFieldsThatAllowNothing(t *testing.T) {
	for _, expression := range []string{"L * * * * ?", "* , * * * ?", "* * L * * ?", "0 0 0 0W * ?"} {
		schedule, err := Parse(expression)
		if err != nil {
			t.Fatal(err)
		}
		if firing, ok := schedule.Next(time.Unix(0, 0)); ok {
			t.Errorf("%q fires at %v, want never", expression, firing)
		}
	}
}

func threeFirings(schedule *Schedule, after time.Time) string {
	var firings []string
	for range 3 {
		var ok bool
		if after, ok = schedule.Next(after); !ok {
			firings = append(firings, "none")
			break
		}
		firings = append(firings, after.Format(time.RFC3339))
	}
	return strings.Join(firings, " ")
}
