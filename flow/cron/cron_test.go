package cron

import (
	"strings"
	"testing"
	"time"
)

// The verdicts in these two tables are those of Quartz 2.3.2.
var accepted = []string{
	"0 0 1 * * ?",
	"0 0/15 9-17 ? JAN-mar mon-FRI 2030",
	"0\t0  22-2 * * ?",
	"0 0 0 30 2 ?",
	"0 0 0 * * ? 2030 eighth",
	"0 1x 0 ? * MONDAY",
	"0 /5 * * * ?",
	"0 */0 * * * ?",
	"0 */-5 * * * ?",
	"0 0/59 * * * ?",
	"0 0-5/70 * * * ?",
	"0 0/15x * * * ?",
	"0 0/５ * * * ?",
	"0 1,,2, * * * ?",
	"0 99 * * * ?",
	"0 0 0 98 * 2",
	"0 0 0 1,? * 2",
	"0 0 0 ?x * 2",
	"0 L 0 * * ?",
	"0 0 0 L-30 * ?",
	"0 0 0 L-W * ?",
	"0 0 0 0W * ?",
	"0 0 0 ? * 8#1",
	"0 0 0 ? * 5-0",
	"0 0 0 * * ? 1900",
}

var refused = []struct{ expression, says string }{
	{"", `the expression is empty`},
	{"0 0 1", `only 3 of the 6 fields`},
	{"30 2 * * *", `write "0 30 2 * * ?"`},
	{"0 9 * * 1-5", `write "0 0 9 ? * 2-6"`},
	{"0 9 * * 0,7", `write "0 0 9 ? * 1,1"`},
	{"0 9 * * 0-7/2", `write "0 0 9 ? * 1-7/2"`},
	{"0 9 1 * 1", `only 5 of the 6 fields`},
	{"@daily", `write "0 0 0 * * ?"`},
	{"@reboot", `is not a Quartz expression`},
	{"0 0 1 * * *", `write "?" for the day-of-week`},
	{"0 0 1 * * MON", `write "?" for the day-of-month`},
	{"0 0 1 1 * MON", `cannot fire on both`},
	{"0 0 1 ? * ?", `are both "?"`},
	{"0 0 1 , * ?", `names no day`},
	{"60 0 0 * * ?", `second field "60": 60 is not from 0 to 59`},
	{"0 0 1-24 * * ?", `hour field "1-24": 24 is not`},
	{"0 0 0 0 * ?", `0 is not from 1 to 31`},
	{"0 0 0 * 13 ?", `month field`},
	{"0 0 0 ? * 0", `1 (Sunday) to 7`},
	{"0 ? 0 * * ?", `only for day-of-month and day-of-week`},
	{"0 0 0 ?xy * 2", `must stand alone`},
	{"0 */60 * * * ?", `the step 60 is above 59`},
	{"0 0/5x * * * ?", `followed by a whole number`},
	{"0 */15x * * * ?", `followed by a whole number`},
	{"0 0/ * * * ?", `followed by a whole number`},
	{"0 1-5/ * * * ?", `followed by a whole number`},
	{"0 -1 * * * ?", `is not a number from 0 to 59`},
	{"0 99999999999 * * * ?", `not a usable number`},
	{"0 0 0 * 1-MAR ?", `must end with one`},
	{"0 0 0 * JAN-3 ?", `not a name from JAN to DEC`},
	{"0 0 0 ? * MO", `not a name from SUN to SAT`},
	{"0 0 0 1,L * ?", `"L" cannot be part of a list`},
	{"0 0 0 L-31 * ?", `up to 30`},
	{"0 0 0 L- * ?", `up to 30`},
	{"0 0 0 32W * ?", `32 is not`},
	{"0 0 0 5L * ?", `only for day-of-week`},
	{"0 0 0 ? * 2W", `only for day-of-month`},
	{"0 0 0 ? * 8L", `8 is not`},
	{"0 0 0 ? * 6#6", `from 1 to 5`},
	{"0 0 0 ? * 2#1,6#3", `only one #`},
	{"0 0 0 * * ? 2031-2030", `run backwards`},
}

func TestParseAccepts(t *testing.T) {
	for _, expression := range accepted {
		if _, err := Parse(expression); err != nil {
			t.Errorf("Parse(%q): %v", expression, err)
		}
	}
}

func TestParseRefuses(t *testing.T) {
	for _, test := range refused {
		if _, err := Parse(test.expression); err == nil || !strings.Contains(err.Error(), test.says) {
			t.Errorf("Parse(%q) = %v, want an error that says %s", test.expression, err, test.says)
		}
	}
}

func FuzzParse(f *testing.F) {
	for _, expression := range accepted {
		f.Add(expression)
	}
	for _, test := range refused {
		f.Add(test.expression)
	}
	start := time.Date(2024, time.January, 31, 12, 0, 0, 0, time.UTC)
	f.Fuzz(func(t *testing.T, expression string) {
		schedule, err := Parse(expression)
		if err != nil {
			return
		}
		firing, ok := schedule.Next(start)
		if !ok {
			return
		}
		if !firing.After(start) {
			t.Fatalf("%q fires at %v, which is not after %v", expression, firing, start)
		}
		if again, _ := schedule.Next(firing.Add(-time.Nanosecond)); !again.Equal(firing) {
			t.Fatalf("%q fires at %v, but from just before then at %v", expression, firing, again)
		}
	})
}
