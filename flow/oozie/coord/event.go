package coord

import (
	"slices"
	"strings"

	"flowrun/flow/diag"
	"flowrun/flow/oozie/el"
	"flowrun/flow/oozie/xmltree"
)

// event is a <data-in> or a <data-out>.
type event struct {
	name    string
	pos     diag.Pos
	dataset *dataset
	// failed is why there is no dataset that can be used.
	failed *failure
	// instances are the start and the end, if isRange.
	instances []text
	isRange   bool
}

func (l *loader) events(root *xmltree.Element, all *catalog) {
	c := l.c
	c.inputs = l.eventList(root.Child("input-events").All("data-in"), all)
	c.outputs = l.eventList(root.Child("output-events").All("data-out"), all)
	for _, e := range c.outputs {
		l.outputs = append(l.outputs, e.name)
	}
	// The server has one table of names, in which the outputs come last.
	for _, e := range c.inputs {
		if !slices.Contains(l.outputs, e.name) {
			l.inputs = append(l.inputs, e.name)
		}
	}
}

func (l *loader) eventList(elements []*xmltree.Element, all *catalog) []event {
	var events []event
	earlier := map[string]diag.Pos{}
	for i, element := range elements {
		isRange := element.Child("start-instance") != nil
		e := event{name: element.Value("name"), pos: attribute(element, "name").pos, isRange: isRange}
		if first, ok := earlier[e.name]; ok {
			l.findings.Refuse(diag.RuleDuplicateName, e.pos,
				"two %s events are named %q (E0803)", element.Name, e.name).
				WithNote(first, "first defined here").WithHelp("rename one of them")
		}
		earlier[e.name] = e.pos
		e.dataset, e.failed = l.find(all, l.resolve(attribute(element, "dataset"), inInstance))
		for _, child := range element.Children {
			instance := l.resolve(content(child), inInstance).text
			e.instances = append(e.instances, instance)
			// At submission the server looks at the first event only.
			if i == 0 {
				l.checkSingle(child, instance)
			}
		}
		events = append(events, e)
	}
	return events
}

func (l *loader) checkSingle(e *xmltree.Element, instance text) {
	hasComma := func(part el.Part) bool { return strings.Contains(part.Literal, ",") }
	switch {
	case len(e.Segments) == 0:
		l.refuse(e.Pos, "<%s> is empty (E1021)", e.Name).WithHelp("write an instance, such as ${coord:current(0)}")
	case instance.template != nil && slices.ContainsFunc(instance.template.Parts, hasComma):
		l.refuse(instance.pos, "<%s> contains more than one instance: %q (E1021)", e.Name, instance.source).
			WithHelp("write one in each element; a data-in may have several <instance> elements")
	}
}
