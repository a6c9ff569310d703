package coord

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"flowrun/flow/diag"
	"flowrun/flow/oozie/el"
	"flowrun/flow/oozie/xmltree"
	"flowrun/internal/phrase"
)

type dataset struct {
	name string
	pos  diag.Pos
	series
	// uri is the template after submission, with only the date's fields left to fill in.
	uri      text
	doneFlag string
	// failed is a setting that has no value.
	failed *failure
}

// catalog is the datasets that a coordinator can name.
type catalog struct {
	byName map[string]*dataset
	// read holds each included path. It is true if including it again is a mistake: the file defines a dataset,
	// or is still being read.
	read map[string]bool
	// absent is an included file that only the cluster has, and that may define anything.
	absent *setting
	// ignored is a dataset that the server overlooks in an included file.
	ignored *xmltree.Element
}

func (l *loader) datasets(parent *xmltree.Element) *catalog {
	all := &catalog{byName: map[string]*dataset{}, read: map[string]bool{}}
	for _, include := range parent.All("include") {
		l.include(all, l.resolve(content(include), inSetting))
	}
	included := maps.Clone(all.byName)
	for _, e := range parent.All("dataset") {
		d := l.dataset(e)
		if earlier := all.byName[d.name]; earlier != included[d.name] {
			l.findings.Warn(diag.RuleDuplicateName, d.pos,
				"dataset %q is defined twice, and only this definition is used", d.name).
				WithNote(earlier.pos, "first defined here").WithHelp("rename or remove one of them")
		}
		all.byName[d.name] = d
	}
	return all
}

func (l *loader) include(all *catalog, path setting) {
	if clashes, again := all.read[path.value]; again {
		if clashes {
			l.findings.Refuse(diag.RuleDuplicateName, path.pos, "%q is included twice (E0803)", path.value).
				WithHelp("include each file once")
		}
		return
	}
	var root *xmltree.Element
	if l.settings.Include != nil {
		root = l.settings.Include(path.value, path.pos)
	}
	if root == nil {
		all.absent = cmp.Or(all.absent, &path)
		return
	}
	all.read[path.value] = true
	before := len(all.byName)
	for _, e := range root.All("dataset") {
		if e.Space != "" {
			all.ignored = e
			continue
		}
		d := l.dataset(e)
		if earlier := all.byName[d.name]; earlier != nil {
			l.findings.Refuse(diag.RuleDuplicateName, d.pos,
				"dataset %q is defined twice in included files (E0803)", d.name).
				WithNote(earlier.pos, "first defined here").WithHelp("rename or remove one of them")
		}
		all.byName[d.name] = d
	}
	for _, nested := range root.All("include") {
		// The server evaluates no expression in the path of a nested file.
		l.include(all, setting{text: content(nested), value: nested.Text()})
	}
	all.read[path.value] = len(all.byName) > before
}

func (l *loader) dataset(e *xmltree.Element) *dataset {
	d := &dataset{name: e.Value("name"), pos: attribute(e, "name").pos, doneFlag: "_SUCCESS"}
	frequency, every, isNumber := l.frequency(e)
	if frequency.failed == nil && (!isNumber || every.count <= 0) {
		l.refuse(frequency.pos,
			"frequency %q of dataset %q is not a whole number above 0 (E1003)", frequency.value, d.name).
			WithHelp("write minutes, or a function such as ${coord:days(1)}; a dataset cannot use cron")
	}
	initial := l.resolve(attribute(e, "initial-instance"), inInitialInstance)
	first, ok := l.time("initial-instance", initial, "E1003")
	if ok && first.Unix() < 0 {
		l.refuse(initial.pos, "initial-instance %q is before 1970 (E1021)", initial.value).
			WithHelp("write %s or later", l.clock.format(time.Unix(0, 0)))
	}
	zone := l.resolve(attribute(e, "timezone"), inSetting)
	d.series = every.from(first.In(l.zone(zone)))
	d.failed = cmp.Or(frequency.failed, initial.failed, zone.failed)

	if template := e.Child("uri-template"); template == nil {
		l.refuse(e.Pos, "dataset %q has no <uri-template> (E0803)", d.name).WithHelp("add one")
	} else {
		uri := l.resolve(content(template), inSetting)
		d.uri = text{source: uri.value, pos: uri.pos}
		d.failed = cmp.Or(d.failed, uri.failed)
		var err error
		if d.uri.template, err = l.parse(uri.value); err != nil {
			d.failed = cmp.Or(d.failed, &failure{uri.pos, uri.value, err})
		}
	}
	if flag := e.Child("done-flag"); flag != nil {
		name := l.resolve(content(flag), inSetting)
		d.doneFlag = name.value
		d.failed = cmp.Or(d.failed, name.failed)
	}
	return d
}

// find returns the dataset that an event names, or why it cannot.
func (l *loader) find(all *catalog, name setting) (*dataset, *failure) {
	d := all.byName[name.value]
	switch {
	case name.failed != nil:
		return nil, name.failed
	case d != nil:
		return d, d.failed
	case all.absent != nil:
		const message = "dataset %q must come from %q, which is not in the project"
		problem := diag.Problemf(all.absent.pos, message, name.value, all.absent.value).
			WithHelp("copy that file into the project, or map its path to a local one")
		l.unknown = cmp.Or(l.unknown, problem)
	default:
		suggestion := phrase.DidYouMean(name.value, slices.Sorted(maps.Keys(all.byName)))
		finding := l.refuse(name.pos, "unknown dataset %q%s (E0803)", name.value, suggestion).
			WithHelp("define it in <datasets>")
		if all.ignored != nil {
			finding.WithNote(all.ignored.Pos,
				"the server skips an included dataset that has a namespace; remove xmlns from this file")
		}
	}
	return nil, &failure{name.pos, name.value, unsupportedError("the dataset is not known")}
}

// uriAt fills the template in with the fields of t, in t's zone.
func (d *dataset) uriAt(t time.Time) (string, *failure) {
	uri, err := d.uri.template.Eval(el.Env{Variable: func(name string) (el.Value, bool) {
		layout, ok := map[string]string{"YEAR": "2006", "MONTH": "01", "DAY": "02", "HOUR": "15", "MINUTE": "04"}[name]
		return el.String(t.Format(layout)), ok
	}})
	if err != nil {
		// Not wrapped, so that nobody is told to pass the variable with -D: it comes from a property's value,
		// and defining it would not be enough.
		return "", &failure{d.uri.pos, d.uri.source, fmt.Errorf("%s (E1004)", err.Error())}
	}
	if i := strings.IndexAny(uri, " \t\n\"<>\\^`{|}"); i >= 0 {
		return "", &failure{d.uri.pos, uri, fmt.Errorf("a URI cannot contain %q (E0902)", uri[i:i+1])}
	}
	return uri, nil
}

// folder is one that holds all instances, or "".
func (d *dataset) folder() string {
	fixed, _, _ := strings.Cut(d.uri.source, "${")
	return fixed[:strings.LastIndexByte(fixed, '/')+1]
}

// marker is what must exist for an instance to be ready. A partition has no flag.
func (d *dataset) marker(uri string) string {
	if d.doneFlag == "" || strings.HasPrefix(uri, "hcat://") {
		return uri
	}
	return uri + "/" + d.doneFlag
}

// current is the number of the instance that t belongs to, or -1.
// The server steps there from an estimate, one period at a time, so after a short month it can differ from series.last.
func (d *dataset) current(t time.Time) int {
	if t.Before(d.first) {
		return -1
	}
	i := 0
	if units := d.unitsTo(t); units > 2 {
		i = units / d.count
	}
	for reached := d.at(i); !reached.After(t); reached = d.step(reached, 1) {
		i++
	}
	return i - 1
}
