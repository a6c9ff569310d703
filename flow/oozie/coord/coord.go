// Package coord reads Oozie coordinators and bundles, and works out each action's time, data and configuration.
package coord

import (
	"cmp"
	"slices"
	"strconv"
	"strings"
	"time"

	"flowrun/flow/diag"
	"flowrun/flow/oozie/behaviour"
	"flowrun/flow/oozie/conf"
	"flowrun/flow/oozie/xmltree"
	"flowrun/flow/release"
	"flowrun/internal/phrase"
)

// Settings are what a definition does not say itself.
type Settings struct {
	// Version is the server's, if the user stated one.
	Version release.Version
	// Zone is oozie.processing.timezone. Nil is UTC.
	Zone *time.Location
	// Include returns the <datasets> root at a cluster path, or nil if the project does not have it.
	Include func(path string, at diag.Pos) *xmltree.Element
}

func (s Settings) job(props conf.Conf) job { return job{props, s.clock(), behaviour.Of(s.Version)} }

// Coordinator is a submitted coordinator. It is not changed after Load.
type Coordinator struct {
	Name string
	Pos  diag.Pos
	// Props include the defaults of <parameters>.
	Props      conf.Conf
	Zone       *time.Location
	Start, End time.Time
	// Frequency is for display: "2 days", or the cron expression.
	Frequency string
	// Concurrency is negative if there is no limit.
	Concurrency int
	// Execution is FIFO, LIFO, LAST_ONLY or NONE.
	Execution string
	// AppPath is the workflow's, evaluated as far as possible.
	AppPath    string
	AppPathPos diag.Pos
	// Needs are the variables that have no value, if Props is incomplete.
	Needs []string
	// TimesErr is why the times cannot be listed, or nil. It is a *diag.Problem.
	TimesErr error

	job
	// writtenName is what coord:name() gives.
	writtenName     string
	period          period
	cron            crontab
	appPathFailed   *failure
	inputs, outputs []event
	// logic is nil without <input-logic>.
	logic  *condition
	config []property
}

// FormatTime writes a time as the server does: 2020-03-08T08:00Z, in the processing zone.
func (c *Coordinator) FormatTime(t time.Time) string { return c.clock.format(t) }

type loader struct {
	submission
	settings Settings
	c        *Coordinator
	// unknown is the first reason, other than a refusal, why the times cannot be listed.
	unknown *diag.Problem
}

// Load reads a <coordinator-app> that has passed the schema check.
// With the Props of a Member, it applies a bundle's rules.
func Load(root *xmltree.Element, props conf.Conf, settings Settings, findings *diag.Findings) *Coordinator {
	c := &Coordinator{Pos: root.Pos, Zone: time.UTC, Concurrency: 1, Execution: "FIFO", writtenName: root.Value("name")}
	l := &loader{submission: submission{job: settings.job(expandAll(props))}, settings: settings, c: c}
	props.Check(true, &l.findings)
	l.addParameters(root)
	c.job = l.job
	c.Props = l.props

	l.name(root)
	l.schedule(root)
	l.controls(root.Child("controls"))
	l.events(root, l.datasets(root.Child("datasets")))
	l.inputLogic(root.Child("input-logic"))
	workflow := root.Child("action").Child("workflow")
	if appPath := workflow.Child("app-path"); appPath != nil {
		path := l.resolve(content(appPath), inSetting)
		c.AppPath, c.AppPathPos = path.value, path.pos
		c.appPathFailed = path.failed
	}
	c.config = l.configuration(workflow, inConfig)
	l.sla(root.Child("action").Child("info"))
	c.Needs = l.needs()

	if problem := cmp.Or(l.flushFindings(findings), l.unknown); problem != nil {
		c.TimesErr = problem
	}
	c.reportFirstAction(findings)
	return c
}

func (l *loader) name(root *xmltree.Element) {
	name := attribute(root, "name")
	if l.props.Stack.Lookup(bundleIDKey) == nil {
		l.c.Name = l.resolve(name, inName).value
		conf.CheckStored("the coordinator's name", l.c.Name, name.pos, &l.findings)
		return
	}
	// The bundle names the job, so nothing in this name can be a mistake.
	name.template, _ = l.parse(name.source)
	l.c.Name, _ = l.evaluate(name, inName, l.call)
	if root.Space == "uri:oozie:coordinator:0.1" {
		l.refuse(root.Pos, "a bundle cannot start a coordinator of schema %q (E1319)", root.Space).
			WithHelp("use uri:oozie:coordinator:0.2 or later")
	}
}

func (s *submission) refuse(pos diag.Pos, format string, args ...any) *diag.Finding {
	return s.findings.Refuse(diag.RuleBadCoordinator, pos, format, args...)
}

func (l *loader) schedule(root *xmltree.Element) {
	c := l.c
	frequency, every, isNumber := l.frequency(root)
	start, end := l.resolve(attribute(root, "start"), inSetting), l.resolve(attribute(root, "end"), inSetting)
	zone := l.resolve(attribute(root, "timezone"), inSetting)
	if failed := cmp.Or(frequency.failed, start.failed, end.failed, zone.failed); failed != nil {
		l.unknown = failed.problem()
	}
	c.Zone = l.zone(zone)
	c.Frequency = frequency.value
	var hasStart, hasEnd bool
	c.Start, hasStart = l.time("start", start, "E1003")
	c.End, hasEnd = l.time("end", end, "E1003")
	if hasStart && hasEnd && !c.Start.Before(c.End) {
		l.refuse(end.pos, "start %q is not earlier than end %q (E1003)", start.value, end.value).
			WithHelp("the end is not included; move it past the last action")
	}
	switch {
	case frequency.failed != nil:
	case isNumber:
		c.period = every
		c.Frequency = every.String()
		if every.count <= 0 || every.unit == minutes && every.count < 5 {
			l.refuse(frequency.pos,
				"frequency %q is under the server's minimum of 5 minutes (E1003)", frequency.source).
				WithHelp(`run it less often, or write it as cron, which has no minimum: "* * * * *"`)
		}
	default:
		l.crontab(frequency, hasStart && hasEnd && c.Start.Before(c.End))
	}
}

// frequency also returns the period, if the value is a number.
func (l *loader) frequency(e *xmltree.Element) (setting, period, bool) {
	l.period = period{unit: minutes}
	frequency := l.resolve(attribute(e, "frequency"), inFrequency)
	every := l.period
	count, err := strconv.ParseInt(frequency.value, 10, 32)
	every.count = int(count)
	return frequency, every, err == nil
}

func (p period) String() string {
	noun := map[unit]string{minutes: "minute", days: "day", weeks: "week", months: "month"}[p.unit]
	count := p.count
	if p.unit == minutes && count%60 == 0 {
		noun, count = "hour", count/60
	}
	if p.atEnd {
		return phrase.Count(count, noun) + ", at the end of the " + noun
	}
	return phrase.Count(count, noun)
}

func (l *loader) crontab(frequency setting, hasWindow bool) {
	c := l.c
	var err error
	if c.cron, err = parseCrontab(frequency.value); err != nil {
		help := "write minutes, a function such as ${coord:days(1)}, or cron: " +
			"minute hour day month weekday, with weekdays from 1 (Sunday) to 7"
		if strings.Contains(frequency.value, "${") {
			help = "a property's value is not evaluated again; call the function in the attribute: ${coord:days(n)}"
		}
		l.refuse(frequency.pos, "frequency %q is neither a whole number nor cron: %v (E1003)", frequency.value, err).
			WithHelp("%s", help)
		return
	}
	l.require(frequency.pos, "a cron frequency", behaviour.Cron)
	if !hasWindow {
		return
	}
	if first, ok := c.cron.next(c.Start); !ok || !first.Before(c.End) {
		l.refuse(frequency.pos, "frequency %q never fires between start and end (E1003)", frequency.value).
			WithHelp("cron is read in %s, whatever the timezone attribute says", l.clock.zone)
	}
}

func (s *submission) time(what string, value setting, code string) (time.Time, bool) {
	if value.failed != nil {
		return time.Time{}, false
	}
	t, err := s.clock.parse(value.value)
	if err != nil && !slices.Contains(s.badTimes, value.source) {
		if value.source != value.value {
			s.badTimes = append(s.badTimes, value.source)
		}
		// A property that many datasets use is one mistake, on the line that sets it.
		name, isReference := strings.CutPrefix(strings.TrimSuffix(value.source, "}"), "${")
		if entry := s.props.Stack.Lookup(name); isReference && entry != nil && entry.ValuePos.Line > 0 {
			what = name
			value.pos = entry.ValuePos
		}
		finding := s.refuse(value.pos, "%s %v (%s)", what, err, code).
			WithHelp("write it like 2020-01-31T16:00%s", s.clock.suffix())
		if meant, err := time.Parse("2006-01-02T15:04Z0700", value.value); err == nil {
			const help = "write %s, or set oozie.processing.timezone if the server does not work in %s"
			finding.WithHelp(help, s.clock.format(meant), s.clock.zone)
		}
	}
	return t, err == nil
}

// zone returns the time zone of an id, or UTC if it is not known.
func (l *loader) zone(id setting) *time.Location {
	if id.failed != nil {
		return time.UTC
	}
	zone, err := parseZone(id.value)
	if err != nil {
		l.refuse(id.pos, "timezone %v (E1003)", err).
			WithHelp("write an exact id, such as UTC, Asia/Shanghai or GMT+08:00")
		return time.UTC
	}
	return zone
}

func (l *loader) controls(controls *xmltree.Element) {
	l.control(controls.Child("timeout"), inTimeout)
	l.control(controls.Child("throttle"), inSetting)
	if n, ok := l.control(controls.Child("concurrency"), inSetting); ok {
		l.c.Concurrency = n
		if n == 0 {
			pos := controls.Child("concurrency").TextPos()
			l.findings.Error(diag.RuleBadCoordinator, pos, "with a concurrency of 0, no action ever starts").
				WithHelp("write 1 or more, or -1 for no limit")
		}
	}
	if e := controls.Child("execution"); e != nil {
		orders := []string{"FIFO", "LIFO", "LAST_ONLY", "NONE"}
		switch order := l.resolve(content(e), inSetting); {
		case slices.Contains(orders, order.value):
			l.c.Execution = order.value
			if order.value == "NONE" {
				l.require(order.pos, "the execution order NONE", behaviour.ExecutionNone)
			}
		case order.failed == nil:
			suggestion := phrase.DidYouMean(order.value, orders)
			l.refuse(order.pos, "unknown execution order %q%s (E1003)", order.value, suggestion).
				WithHelp("write one of %s", strings.Join(orders, ", "))
		}
	}
}

// control reads a number, if one is there.
func (l *loader) control(e *xmltree.Element, p scope) (int, bool) {
	if e == nil {
		return 0, false
	}
	value := l.resolve(content(e), p)
	if value.failed != nil || value.value == "" && p != inTimeout {
		return 0, false
	}
	n, err := strconv.ParseInt(value.value, 10, 32)
	if err != nil {
		l.refuse(value.pos, "%s %q is not a whole number (E1003)", e.Name, value.value).
			WithHelp("write a number, or remove <%s>", e.Name)
	}
	return int(n), err == nil
}

// sla checks an <sla:info>.
// The server evaluates it twice, so a property's value may be an expression such as ${10 * MINUTES}.
func (l *loader) sla(info *xmltree.Element) {
	if info == nil {
		return
	}
	for _, e := range info.Children {
		t := content(e)
		t.template, _ = l.parse(t.source)
		if once, failed := l.evaluate(t, inSetting, l.call); failed == nil {
			t.source = once
		}
		l.resolve(t, inSLA)
	}
}
