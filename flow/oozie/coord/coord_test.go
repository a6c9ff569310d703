package coord

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"
	_ "time/tzdata"

	"flowrun/flow/diag"
	"flowrun/flow/oozie/conf"
	"flowrun/flow/oozie/xmltree"
	"flowrun/flow/props"
)

// app is a coordinator in which whatever is left out has a plain value.
type app struct {
	frequency, start, end, zone string
	// body stands before the action, and sla in it. value is that of the one property, "v".
	body, value, sla string
	props            string
	open             bool
	settings         Settings
}

func parse(t *testing.T, xml string) *xmltree.Element {
	t.Helper()
	document, err := xmltree.Parse("c.xml", xml)
	if err != nil {
		t.Fatal(err.Message)
	}
	return document.Root
}

func properties(text string) conf.Conf {
	return conf.Conf{}.WithOverrides(conf.Layer("test", props.Parse("job.properties", "user.name=ann\n"+text).Entries))
}

func (a app) load(t *testing.T) (*Coordinator, []diag.Finding) {
	t.Helper()
	const format = `<coordinator-app xmlns="uri:oozie:coordinator:0.5" name="c" ` +
		`frequency="%s" start="%s" end="%s" timezone="%s">
%s<action><workflow><app-path>/app</app-path><configuration><property><name>v</name>
<value>%s</value></property></configuration></workflow>%s</action></coordinator-app>`
	start, end := cmp.Or(a.start, "2020-03-09T07:00Z"), cmp.Or(a.end, "2099-01-01T00:00Z")
	frequency, zone := cmp.Or(a.frequency, "60"), cmp.Or(a.zone, "UTC")
	root := parse(t, fmt.Sprintf(format, frequency, start, end, zone, a.body, a.value, a.sla))
	given := properties(a.props)
	given.Incomplete = a.open
	var findings diag.Findings
	c := Load(root, given, a.settings, &findings)
	return c, findings.Sorted()
}

func (a app) accepted(t *testing.T) *Coordinator {
	t.Helper()
	c, findings := a.load(t)
	if len(findings) > 0 {
		t.Fatalf("findings: %v", findings)
	}
	return c
}

func at(t *testing.T, text string) time.Time {
	t.Helper()
	parsed, err := clock{time.UTC}.parse(text)
	if err != nil {
		t.Fatal(err)
	}
	return parsed
}

func datasetXML(name, frequency, initial, zone, uri string) string {
	const format = `<dataset name="%s" frequency="%s" initial-instance="%s" timezone="%s">` +
		`<uri-template>%s</uri-template></dataset>`
	return fmt.Sprintf(format, name, frequency, initial, zone, uri)
}

func hourly(name string) string {
	return datasetXML(name, "60", "2020-03-09T00:00Z", "UTC", name+"${HOUR}")
}

func input(datasets, instances string) string {
	return `<datasets>` + datasets + `</datasets>` +
		`<input-events><data-in name="in" dataset="d">` + instances + `</data-in></input-events>`
}

func one(call string) string { return "<instance>${coord:" + call + "}</instance>" }

func span(start, end string) string {
	return "<start-instance>${coord:" + start + "}</start-instance><end-instance>${coord:" + end + "}</end-instance>"
}

func including(t *testing.T, files map[string]string) Settings {
	t.Helper()
	return Settings{Include: func(path string, _ diag.Pos) *xmltree.Element {
		if body, ok := files[path]; ok {
			return parse(t, "<datasets>"+body+"</datasets>")
		}
		return nil
	}}
}

func TestOneMistakeGivesOneFinding(t *testing.T) {
	current := one("current(0)")
	sla := `<info><should-end>${%s}</should-end></info>`
	includesItself := including(t, map[string]string{"/a": hourly("d") + "<include>/a</include>"})
	for _, test := range []struct {
		app     app
		rule    diag.Rule
		refused bool
		want    string
	}{
		{app{start: "2020-01-01T24:00Z"},
			diag.RuleBadCoordinator, true, `"2020-01-01T24:00Z" is not a date and time that exists (E1003)`},
		{app{start: "2099-01-01T00:00Z"}, diag.RuleBadCoordinator, true, "not earlier than end"},
		{app{zone: "GMT+8"}, diag.RuleBadCoordinator, true, `"GMT+8"`},
		{app{zone: "Local"}, diag.RuleBadCoordinator, true, `"Local"`},
		{app{frequency: "0 0 * * 0"}, diag.RuleBadCoordinator, true, "nor cron"},
		{app{frequency: "0 0 0 * * ?"}, diag.RuleBadCoordinator, true, "not 6"},
		{app{frequency: "0 0 30 2 *"}, diag.RuleBadCoordinator, true, "never fires"},
		{app{frequency: "${coord:days(0)}"}, diag.RuleBadCoordinator, true, "above 0, not 0 (E1004)"},
		{app{frequency: "${f}", props: "f=${coord:days(1)}"}, diag.RuleBadCoordinator, true, "neither a whole number"},
		{app{start: "${statr}", value: "${statr}", props: "start=x"},
			diag.RuleMissingParameter, true, `did you mean "start"?`},
		{app{body: "<parameters><property><name>p</name></property></parameters>", value: "${p}"},
			diag.RuleMissingParameter, true, "E0738"},
		{app{value: "${YEAR}", open: true}, diag.RuleMissingParameter, true, "only in a uri-template"},
		{app{value: "${user.name}", open: true}, diag.RuleELDottedName, true, `"user.name"`},
		{app{value: "${a-b}", props: "a-b=1"}, diag.RuleELDottedName, true, `"a-b"`},
		{app{value: "${1 +}"}, diag.RuleELSyntax, true, "E1004"},
		{app{value: "${concat('a', 'b')}"}, diag.RuleELFunction, true, "only in workflows"},
		{app{value: "${coord:current(0)}"}, diag.RuleELFunction, true, "cannot be used in the action's configuration"},
		{app{value: "${coord:nominaltime()}"}, diag.RuleELFunction, true, `did you mean "coord:nominalTime"?`},
		{app{value: "${coord:user(1)}"}, diag.RuleELFunction, true, "coord:user"},
		{app{value: "${coord:dataIn('x')}"}, diag.RuleBadCoordinator, true, `no data-in is named "x"`},
		{app{value: "${coord:epochTime(coord:nominalTime(), 'false') * 2}"}, diag.RuleBadCoordinator, true, "E1004"},
		{app{value: "${coord:dateOffset(coord:nominalTime(), 1, 'DAYS')}"},
			diag.RuleBadCoordinator, false, `did you mean "DAY"?`},
		{app{body: "<controls><execution>fifo</execution></controls>"},
			diag.RuleBadCoordinator, true, `did you mean "FIFO"?`},
		{app{body: "<controls><timeout>1h</timeout></controls>"}, diag.RuleBadCoordinator, true, `timeout "1h"`},
		{app{body: input(datasetXML("d", "0 * * * *", "2020-01-01T00:00Z", "UTC", "/d"), current)},
			diag.RuleBadCoordinator, true, `of dataset "d"`},
		{app{body: input(datasetXML("d", "60", "1969-01-01T00:00Z", "UTC", "/d"), current)},
			diag.RuleBadCoordinator, true, "E1021"},
		{app{body: input(datasetXML("d", "60", "2020-01-01T00:00Z", "UTC", "/a b"), current)},
			diag.RuleBadCoordinator, false, "E0902"},
		{app{body: input(hourly("d")+hourly("d"), current)}, diag.RuleDuplicateName, false, "defined twice"},
		{app{body: input(hourly("d"), "<instance>${coord:current(0)},${coord:current(1)}</instance>")},
			diag.RuleBadCoordinator, true, "E1021"},
		{app{body: input(hourly("d"), span("current(0)", "current(-1)"))},
			diag.RuleBadCoordinator, false, "after the end-instance"},
		{app{body: input(hourly("d"), span("latest(-1)", "current(0)"))},
			diag.RuleBadCoordinator, false, "same function"},
		{app{body: input(hourly("d"), span("offset(-1, 'DAY')", "offset(-1, 'HOUR')"))},
			diag.RuleBadCoordinator, false, "the same unit"},
		{app{body: input(hourly("d"), span("absolute('2020-03-09T01:30Z')", "current(0)"))},
			diag.RuleBadCoordinator, false, "not an instance"},
		{app{body: input(hourly("d"), current) + `<input-logic><data-in dataset="d"/></input-logic>`},
			diag.RuleBadCoordinator, false, "not a data-in"},
		{app{body: input("<include>/a</include>", current), settings: includesItself},
			diag.RuleDuplicateName, true, "included twice"},
		{app{sla: fmt.Sprintf(sla, "late"), props: "late=${5 * MINUTS}"}, diag.RuleMissingParameter, true, `"MINUTS"`},
	} {
		t.Run(test.want, func(t *testing.T) {
			c, findings := test.app.load(t)
			if len(findings) != 1 || findings[0].Rule != test.rule || findings[0].Refused != test.refused ||
				!strings.Contains(findings[0].Message, test.want) {
				t.Errorf("got %v", findings)
			}
			if (c.TimesErr != nil) != test.refused {
				t.Errorf("Unknown is %v", c.TimesErr)
			}
		})
	}
}

func TestFindingPointsAtTheVariable(t *testing.T) {
	_, findings := app{value: "a\n  b${1 + x}"}.load(t)
	if len(findings) != 1 || findings[0].Pos.String() != "c.xml:4:10" {
		t.Errorf("got %v", findings)
	}
}

func TestArithmeticOnAPlaceholderIsExplained(t *testing.T) {
	for value, want := range map[string]bool{
		"${coord:nominalTime() + 1}":                           true,
		"${coord:epochTime(coord:nominalTime(), 'false') / 2}": true,
		"${coord:user() + 1}":                                  false,
	} {
		_, findings := app{value: value}.load(t)
		if len(findings) != 1 || strings.Contains(findings[0].Help, "placeholder") != want {
			t.Errorf("%s: got %v", value, findings)
		}
	}
}

func TestOpenPropertiesAreNeeds(t *testing.T) {
	c := app{start: "${start}", value: "${coord:user()}/${a + b}/${coord:nominalTime()}", open: true}.accepted(t)
	if !slices.Equal(c.Needs, []string{"start", "a", "b"}) || c.TimesErr == nil {
		t.Errorf("needs %v, unknown %v", c.Needs, c.TimesErr)
	}
	if got := c.SampleConfig()[0].Value; got != "ann/${a + b}/${coord:nominalTime()}" {
		t.Errorf("sample is %q", got)
	}
}

func TestIncludes(t *testing.T) {
	settings := including(t, map[string]string{
		"/a": "<include>/b</include>",
		"/b": datasetXML("d", "60", "2020-01-01T00:00Z", "UTC", "/included"),
	})
	for datasets, want := range map[string]string{
		"<include>/a</include>":                     "/included",
		"<include>/a</include>" + hourly("d"):       "d07",
		"<include>/cluster</include>" + hourly("d"): "d07",
		"<include>/cluster</include>":               "${coord:dataIn('in')}",
	} {
		a := app{body: input(datasets, one("current(0)")), value: "${coord:dataIn('in')}", settings: settings}
		c := a.accepted(t)
		if got := c.SampleConfig()[0].Value; got != want || (c.TimesErr != nil) != strings.HasPrefix(want, "$") {
			t.Errorf("%s: got %q, unknown %v", datasets, got, c.TimesErr)
		}
	}
}

func TestControls(t *testing.T) {
	c := app{
		body: "<controls><timeout>${coord:hours(2)}</timeout><concurrency>${n}</concurrency>" +
			"<execution>LIFO</execution><throttle/></controls>",
		props: "n=3\nlate=${5 * MINUTES}",
		sla:   "<info><nominal-time>${coord:nominalTime()}</nominal-time><should-end>${late}</should-end></info>",
	}.accepted(t)
	if c.Concurrency != 3 || c.Execution != "LIFO" || c.Frequency != "1 hour" {
		t.Errorf("got %d, %s, %s", c.Concurrency, c.Execution, c.Frequency)
	}
}

func TestBundle(t *testing.T) {
	root := parse(t, `<bundle-app name="${bundle:conf('b.name')}">
<coordinator name="on" enabled="TRUE"><app-path>${base}/c</app-path>
<configuration><property><name>base</name><value>/other</value></property></configuration></coordinator>
<coordinator name="off" enabled="yes"><app-path>/c</app-path></coordinator></bundle-app>`)
	var findings diag.Findings
	b := LoadBundle(root, properties("b.name=all\nbase=/apps\nout=${base}/out"), Settings{}, &findings)
	if findings.Len() > 0 || b.Name != "all" || len(b.Members) != 1 {
		t.Fatalf("got %+v, %v", b, findings.Sorted())
	}
	m := b.Members[0]
	if m.AppPath != "/apps/c" || m.Props.Value("base") != "/other" || m.Props.Value("out") != "/apps/out" {
		t.Errorf("got %s, %s, %s", m.AppPath, m.Props.Value("base"), m.Props.Value("out"))
	}
	Load(parse(t, `<coordinator-app xmlns="uri:oozie:coordinator:0.1" name="${unused}" frequency="5"
start="2020-01-01T00:00Z" end="2021-01-01T00:00Z" timezone="UTC">
<action><workflow><app-path>/w</app-path></workflow></action></coordinator-app>`), m.Props, Settings{}, &findings)
	if got := findings.Sorted(); len(got) != 1 || !strings.Contains(got[0].Message, "E1319") {
		t.Errorf("got %v", got)
	}
}
