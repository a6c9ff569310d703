package coord

import (
	"slices"
	"strings"
	"testing"

	"flowrun/flow/diag"
)

// act works out the first action at 10:20, when only the named instances are ready, or all if none is named.
func act(t *testing.T, a app, ready string) (Action, *diag.Problem) {
	t.Helper()
	c := a.accepted(t)
	env := Environment{Now: at(t, "2020-03-09T10:20Z")}
	if ready != "" {
		env.Exists = func(uri string) bool {
			return slices.Contains(strings.Fields(ready), strings.TrimSuffix(uri, "/_SUCCESS"))
		}
	}
	return c.Action(Nominal{1, c.Start}, env)
}

func TestInstances(t *testing.T) {
	d := hourly("d")
	pacific := datasetXML("d", "${coord:days(1)}", "2020-02-01T08:00Z", "America/Los_Angeles",
		"${MONTH}-${DAY}T${HOUR}")
	for _, test := range []struct{ dataset, instances, ready, want, waiting string }{
		{d, one("current(-1)") + one("current(-8)") + one("current(1)"), "d08", "d06,d08", "d06/_SUCCESS"},
		{d, span("current(-2000000000)", "current(-6)"), "", "d01,d00", ""},
		{d, "<instance>2020-03-09T03:00Z</instance>", "", "d03", ""},
		{d, one("offset(-90, 'MINUTE')"), "", "d05", ""},
		{d, span("offset(-150, 'MINUTE')", "offset(-30, 'MINUTE')"), "", "d06,d05", ""},
		{d, span("absolute('2020-03-09T05:00Z')", "current(-1)"), "", "d06,d05", ""},
		{d, span("endOfDays(-1)", "current(-5)"), "", "d02,d01,d00", ""},
		{d, one("latest(0)"), "", "d10", ""},
		{d, span("latest(-2)", "latest(-1)"), "d01 d04 d09", "d04,d01", ""},
		{d, one("latest(-1)"), "d04", "${coord:dataIn('in')}",
			`ready instances of dataset "d" up to 2020-03-09T10:20Z: 2 needed, 1 found`},
		{d, span("future(0, 3)", "future(1, 3)"), "d08 d10", "d08,d10", ""},
		{d, one("future(0, 2)"), "d10", "${coord:dataIn('in')}",
			`ready instances of dataset "d" from 2020-03-09T07:00Z: 1 needed, 0 found`},
		{strings.Replace(d, "</dataset>", "<done-flag/></dataset>", 1), one("current(0)"), "none", "d07", "d07"},
		{pacific, span("current(-1)", "current(0)"), "", "03-09T07,03-08T08", ""},
		{pacific, one("current(coord:hoursInDay(-1) - 24)"), "", "03-08T08", ""},
		{pacific, one("current(-coord:daysInMonth(-10))"), "", "02-09T08", ""},
		{pacific, one("current(coord:tzOffset() / 60)"), "", "03-02T08", ""},
		{pacific, span("endOfMonths(-1)", "current(-7)"), "", "03-02T08,03-01T08", ""},
	} {
		a := app{body: input(test.dataset, test.instances), value: "${coord:dataIn('in')}"}
		action, problem := act(t, a, test.ready)
		if problem != nil || action.Config[0].Value != test.want || strings.Join(action.Waiting, ",") != test.waiting {
			t.Errorf("%s: got %+v, %v", test.instances, action, problem)
		}
	}
}

func TestLatestDoesNotSearchAFolderThatIsAbsent(t *testing.T) {
	dataset := datasetXML("d", "60", "2010-01-01T00:00Z", "UTC", "hdfs://nn/data/d-${YEAR}/${MONTH}${DAY}${HOUR}")
	c := app{body: input(dataset, one("latest(0)")), value: "${coord:dataIn('in')}"}.accepted(t)
	asked := 0
	action, problem := c.Action(Nominal{1, c.Start}, Environment{
		Exists: func(string) bool { asked++; return false },
		Lacks:  func(folder string) bool { return folder == "hdfs://nn/data/" },
	})
	if problem != nil || len(action.Waiting) != 1 || asked > 1 {
		t.Errorf("got %+v, %v after looking for %d instances", action, problem, asked)
	}
}

func TestInputLogic(t *testing.T) {
	events := "<datasets>" + hourly("a") + hourly("b") + `</datasets><input-events>
<data-in name="A" dataset="a">` + span("current(-1)", "current(0)") + `</data-in>
<data-in name="B" dataset="b">` + span("current(-1)", "current(0)") + `</data-in></input-events>`
	const both, later = `<data-in dataset="A"/><data-in dataset="B"/>`, "${coord:dataIn('x')}"
	for _, test := range []struct{ logic, ready, want, waiting string }{
		{`<or name="x">` + both + `</or>`, "a07 b06 b07", "b07,b06", ""},
		{`<or name="x">` + both + `</or>`, "a07 b06", later, "a06/_SUCCESS,b07/_SUCCESS"},
		{`<and name="x" min="1">` + both + `</and>`, "a07 b06", "a07,b06", ""},
		{`<combine name="x">` + both + `</combine>`, "a07 b06 b07", "a07,b06", ""},
		{`<data-in name="x" dataset="A" min="0" wait="10"/>`, "none", "", ""},
	} {
		a := app{body: events + "<input-logic>" + test.logic + "</input-logic>", value: later}
		action, problem := act(t, a, test.ready)
		if problem != nil || action.Config[0].Value != test.want || strings.Join(action.Waiting, ",") != test.waiting {
			t.Errorf("%s: got %+v, %v", test.logic, action, problem)
		}
	}
}

func TestConfigurationFunctions(t *testing.T) {
	orders := datasetXML("d", "60", "2020-01-01T00:00Z", "UTC", "hcat://meta:9083/shop/orders/h=${HOUR};r=eu")
	body := input(orders, span("current(-1)", "current(0)")) +
		`<output-events><data-out name="out" dataset="d">` + one("current(1)") + `</data-out></output-events>`
	for call, want := range map[string]string{
		"actualTime()":                           "2020-03-09T10:20Z",
		"actionId()":                             "0000001-200309070000000-oozie-oozi-C@1",
		"conf('user.name')":                      "ann",
		"conf('nothing')":                        "",
		"epochTime(coord:nominalTime(), 'true')": "1583737200000",
		"databaseIn('in')":                       "shop",
		"tableOut('out')":                        "orders",
		"dataInPartitionFilter('in', 'pig')":     "(h=='07' AND r=='eu') OR (h=='06' AND r=='eu')",
		"dataInPartitionMin('in', 'h')":          "06",
		"dataInPartitionMax('in', 'h')":          "07",
		"dataOutPartitions('out')":               "'h=08,r=eu'",
		"dataOutPartitionValue('out', 'r')":      "eu",
	} {
		action, problem := act(t, app{body: body, value: "${coord:" + call + "}"}, "")
		if problem != nil || action.Config[0].Value != want {
			t.Errorf("%s: got %+v, %v", call, action.Config, problem)
		}
	}
}

func TestWhatOnlyFlowrunCannotDoIsNoFinding(t *testing.T) {
	for want, a := range map[string]app{
		"needs a cluster":      {value: "${hadoop:conf('host', 'key')}"},
		"at most 100000":       {body: input(hourly("d"), span("current(0)", "current(100000)"))},
		`"day" is not defined`: {value: "${day}", open: true},
	} {
		if _, problem := act(t, a, ""); problem == nil || !strings.Contains(problem.Message, want) {
			t.Errorf("got %v, want %q", problem, want)
		}
	}
}
