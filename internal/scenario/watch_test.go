package scenario

import (
	"strings"
	"testing"

	"flowrun/internal/config"
	"flowrun/internal/secret"
	"flowrun/runner/event"
	"flowrun/runner/stub"
)

// differences returns the mismatches of the job load, one after the other.
func differences(t *testing.T, expected string, events ...event.Event) string {
	t.Helper()
	file, err := config.Parse("f", "scenarios: [{name: n, expect: {jobs: {load: {"+expected+"}}}}]")
	if err != nil {
		t.Fatal(err)
	}
	w := watcherOf(&secret.Masker{}, []expectation{{file.Scenarios[0].Jobs[0], stub.NewPattern("load")}})
	for _, ev := range events {
		_ = w.Observe(ev)
	}
	var parts []string
	for _, m := range w.mismatches(0, event.JobResult{Node: event.Node{ID: "load"}}) {
		parts = append(parts, m.Expected, m.Actual, m.Nearest, m.Reason)
	}
	return strings.TrimRight(strings.Join(parts, "|"), "|")
}

func TestCalls(t *testing.T) {
	events := []event.Event{
		event.Call{Job: "load", Program: "sqoop", Args: []string{"import", "--password", "hunter2"}},
		event.Call{Job: "other", Program: "mysql"},
		event.Call{Job: "load", Program: "hive", Args: []string{"-f", "a"}, SQL: "load\n dt='06-25'"},
	}
	const actual = "|sqoop import --password ****\nhive -f a: load dt='06-25'"
	for _, test := range [][2]string{
		{`{program: sqoop, contains: "--password hunter2"}, {program: /opt/hive}`, ""},
		{`{program: "h*", contains: [load, "-f a"]}`, ""},
		{`{contains: import}`, ""},
		{``, "none" + actual},
		{`{program: mysql}`, "mysql" + actual},
		{`{program: hive}, {program: hive}`, "hive, after hive" + actual},
		{`{program: hive}, {program: sqoop}`,
			"sqoop, after hive" + actual + "||there was such a call, but it came earlier"},
		{`{program: hive, contains: [load, "dt='06-26'"]}`,
			"hive with load and dt='06-26'" + actual + "|... hive -f a: load dt='06-25' ..."},
		{`{contains: "--password hunter3"}`,
			"a call with --password ****" + actual + "|... sqoop import --password **** ..."},
	} {
		if got := differences(t, "calls: ["+test[0]+"]", events...); got != test[1] {
			t.Errorf("%s:\n got %q\nwant %q", test[0], got, test[1])
		}
	}
	for expected, want := range map[string]string{"calls: []": "", "calls: [{program: hive}]": "hive|none"} {
		if got := differences(t, expected, events[1]); got != want {
			t.Errorf("%s without calls: got %q, want %q", expected, got, want)
		}
	}
}

func TestPrints(t *testing.T) {
	events := []event.Event{
		event.Output{Job: "load", Lines: []byte("+ mysql -phunter2\n")},
		event.Output{Job: "other", Lines: []byte("exported\n")},
		event.Output{Job: "load", Lines: []byte("loaded\n")},
	}
	for expected, want := range map[string]string{
		"loaded": "", `[loaded, "hunter2\nload"]`: "", "[loaded, exported]": "exported|+ mysql -p****\nloaded",
	} {
		if got := differences(t, "prints: "+expected, events...); got != want {
			t.Errorf("%s: got %q, want %q", expected, got, want)
		}
	}
	if got := differences(t, "prints: a"); got != "a|nothing" {
		t.Errorf("got %q", got)
	}
}

func TestAFloodIsSearchedWholeAndShownInPart(t *testing.T) {
	var events []event.Event
	for i := range 100 {
		text := strings.Repeat("x", 5000)
		if i == 50 {
			text += " dt=2020-06-25"
		}
		events = append(events,
			event.Call{Job: "load", Program: "hive", SQL: text}, event.Output{Job: "load", Lines: []byte(text + "\n")})
	}
	if got := differences(t, "calls: [{contains: 06-25}], prints: 06-25", events...); got != "" {
		t.Errorf("got %q", got)
	}
	got := differences(t, "calls: [{contains: dt=2020-06-26}], prints: 06-26", events...)
	if len(got) > 4000 || !strings.Contains(got, "\nand 90 more|... xx") || !strings.Contains(got, "dt=2020-06-25") {
		t.Errorf("got %q", got)
	}
}
