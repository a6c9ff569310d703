package jexl_test

import (
	"errors"
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"testing"
	"time"
	_ "time/tzdata"

	"flowrun/flow/azkaban/jexl"
)

// recording is a file of expressions, each with what JEXL 2.1.1 and Joda 2.10 made of it at the time of clock.
type recording struct {
	name, zone string
	rows       [][2]string
}

func recordings(t testing.TB) []recording {
	t.Helper()
	paths, err := filepath.Glob("testdata/*.tsv")
	if err != nil || len(paths) == 0 {
		t.Fatalf("no recordings: %v", err)
	}
	var all []recording
	for _, path := range paths {
		data, err := os.ReadFile(path)
		if err != nil {
			t.Fatal(err)
		}
		file := recording{name: filepath.Base(path)}
		for line := range strings.Lines(string(data)) {
			line = strings.TrimRight(line, "\r\n")
			if zone, ok := strings.CutPrefix(line, "# zone: "); ok {
				file.zone = zone
			} else if !strings.HasPrefix(line, "#") {
				expression, want, _ := strings.Cut(line, "\t")
				file.rows = append(file.rows, [2]string{expression, want})
			}
		}
		all = append(all, file)
	}
	return all
}

func clock(t testing.TB, zone string) time.Time {
	t.Helper()
	location, err := time.LoadLocation(zone)
	if err != nil {
		t.Fatal(err)
	}
	return time.Date(2020, time.June, 26, 1, 2, 3, 4e6, time.UTC).In(location)
}

// outcome puts a result in the words of the recordings.
func outcome(expression string, now time.Time) string {
	result, ok, err := jexl.Eval(expression, now)
	switch {
	case errors.As(err, new(*jexl.UnsupportedError)):
		return err.Error()
	case err != nil && jexl.Names(expression) == nil:
		return "syntax error"
	case err != nil:
		return "error"
	case !ok:
		return "null"
	case result == "":
		return "empty"
	}
	return "= " + result
}

func TestEvalAgreesWithTheServer(t *testing.T) {
	for _, file := range recordings(t) {
		t.Run(file.name, func(t *testing.T) {
			now := clock(t, file.zone)
			for _, row := range file.rows {
				if got := outcome(row[0], now); got != row[1] {
					t.Errorf("%s\n got %s\nwant %s", row[0], got, row[1])
				}
			}
		})
	}
}

func TestEvalSaysWhatFlowrunLacks(t *testing.T) {
	for expression, feature := range map[string]string{
		`new("java.util.UUID", 1, 2)`:                     "the class java.util.UUID",
		`new("javax.naming.InitialContext")`:              "the class javax.naming.InitialContext",
		`new("org.joda.time.Period")`:                     "the class org.joda.time.Period",
		`new("org.joda.time.DateTime").toLocalTime()`:     "the method DateTime.toLocalTime()",
		`new("org.joda.time.DateTime").era`:               "the method DateTime.getEra()",
		`new("org.joda.time.DateTime", "2020-W10-1")`:     `the form of the date "2020-W10-1"`,
		`new("java.util.Date", 120, 1, 1)`:                "the constructor java.util.Date(int,int,int)",
		`"a".getClass()`:                                  "the method String.getClass()",
		`"ß".toUpperCase()`:                               "changing the case of letters such as ß",
		`"😀".substring(1)`:                                "cutting an emoji or the like in half",
		`"".format("%,d", 1000)`:                          `the format "%,d"`,
		`1.5b + 1`:                                        "BigDecimal numbers",
		`while (true) {}`:                                 "loops in an expression",
		`new("org.joda.time.DateTime").zone.forID("PRC")`: `the id of the time zone "PRC"`,

		`"aa".replaceAll("(a)\\1", "")`: "a back-reference or an octal escape in a regular expression",
		`"ab" =~ "a(?=b)b"`:             "look-around, an atomic group or an inline flag in a regular expression",

		`"a-b".split("-")`: "an array as text, which on the server is a memory address; pick an element with get(0)",
	} {
		_, _, err := jexl.Eval(expression, clock(t, "UTC"))
		var unsupported *jexl.UnsupportedError
		if !errors.As(err, &unsupported) || unsupported.Feature != feature {
			t.Errorf("%s: got %v, want an UnsupportedError for %s", expression, err, feature)
		}
	}
}

func TestEvalNamesTheCauseOfAFailure(t *testing.T) {
	for expression, want := range map[string]string{
		` `:                  "the expression is empty",
		`date +%F`:           `unexpected "%"`,
		`cat a.txt`:          `an operator is missing before "a"`,
		`1 +`:                "the expression ends too soon",
		`(1`:                 `")" is missing at the end`,
		`"a`:                 "a quote is not closed",
		`08 - 1`:             "08 is not a number: a leading 0 means octal, so put it in quotes",
		`"a" * 2`:            `cannot use "a" as a number`,
		`Math.max(1, 2)`:     `max() is called on null: "Math" is not defined`,
		`"a".nope(1).trim()`: "trim() is called on null: String has no method nope(int)",
		`new("org.joda.time.DateTime", "2020-03-01 10:00").plusDays(1)`: `plusDays() is called on null: ` +
			`"2020-03-01 10:00" is not an ISO DateTime`,
	} {
		if _, _, err := jexl.Eval(expression, clock(t, "UTC")); err == nil || err.Error() != want {
			t.Errorf("%s: got %v, want %s", expression, err, want)
		}
	}
}

func TestEvalIsBounded(t *testing.T) {
	nest := func(opening, closing string, depth int) string {
		return strings.Repeat(opening, depth) + "1" + strings.Repeat(closing, depth)
	}
	const tenfold = `.replace("a", "aaaaaaaaaa")`
	megabyte := `"a"` + strings.Repeat(tenfold, 6)
	for name, c := range map[string]struct{ expression, want string }{
		"parentheses at the limit": {nest("(", ")", jexl.MaxDepth), "1"},
		"a long sum is not deep":   {nest("1+", "", 20_000), "20001"},
		"parentheses":              {nest("(", ")", jexl.MaxDepth+1), "nests deeper than 200"},
		"prefixes":                 {nest("-", "", 1000), "nests deeper"},
		"blocks":                   {nest("{", "}", 1000), "nests deeper"},
		"branches":                 {nest("if (1) ", "", 1000), "nests deeper"},
		"assignments":              {nest("a=", "", 1000), "nests deeper"},
		"source":                   {nest("1+", "", jexl.MaxSize), "is over 1 MiB"},
		"replace":                  {`"a"` + strings.Repeat(tenfold, 12), "over 1 MiB"},
		"doubling":                 {`{a="x";` + strings.Repeat("a=a+a;", 60) + "}", "over 1 MiB"},
		"shared arrays":            {`{a=1;` + strings.Repeat("a=[a,a];", 60) + "}", "over 1 MiB"},
		"squaring":                 {`{a=9;` + strings.Repeat("a=a*a;", 60) + "}", "over 10000 digits"},
		"many large steps":         {megabyte + strings.Repeat(".trim()", 100), "too many steps"},
	} {
		got, _, err := jexl.Eval(c.expression, clock(t, "UTC"))
		if err != nil && !strings.Contains(err.Error(), c.want) || err == nil && got != c.want {
			t.Errorf("%s: got %.40q, %v; want %s", name, got, err, c.want)
		}
	}
}

func TestNames(t *testing.T) {
	for expression, want := range map[string][]string{
		`hostname -f`:               {"hostname", "f"},
		`(i + 1) * i`:               {"i"},
		`azkaban.flow.execid + 1`:   {"azkaban.flow.execid"},
		`dt.substring(from).length`: {"dt", "from"},
		`a = b`:                     {"b"},
		`"a".trim() + f(null)`:      {},
		`date +%F`:                  nil,
	} {
		if got := jexl.Names(expression); !reflect.DeepEqual(got, want) {
			t.Errorf("%s: got %#v, want %#v", expression, got, want)
		}
	}
}

func FuzzEval(f *testing.F) {
	for _, file := range recordings(f) {
		for i := 0; i < len(file.rows); i += 5 {
			f.Add(file.rows[i][0])
		}
	}
	now := clock(f, "America/New_York")
	f.Fuzz(func(t *testing.T, expression string) {
		result, ok, err := jexl.Eval(expression, now)
		if len(result) > jexl.MaxSize || ok && err != nil || !ok && result != "" {
			t.Errorf("got %.40q, %v, %v", result, ok, err)
		}
		if jexl.Names(expression) == nil && err == nil {
			t.Error("it evaluates but does not parse")
		}
	})
}
