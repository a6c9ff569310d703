package load

import (
	"fmt"
	"strconv"
	"strings"

	"gopkg.in/yaml.v3"

	"flowrun/flow/azkaban"
	"flowrun/flow/cron"
	"flowrun/flow/diag"
	"flowrun/flow/props"
	"flowrun/flow/yamldoc"
)

// triggerFields is a trigger as parsed, before the server validates it.
type triggerFields struct {
	pos          diag.Pos
	schedule     *props.Layer
	maxWait      *yaml.Node
	dependencies []triggerDependency
}

type triggerDependency struct {
	pos        diag.Pos
	name, kind azkaban.Word
	params     map[string]string
}

// readTrigger returns nil unless there is a valid trigger. On a job the server only parses it.
func (r *flowReader) readTrigger(entry yamldoc.Pair, validate bool) *azkaban.Trigger {
	if entry.Value == nil {
		return nil
	}
	var trigger *azkaban.Trigger
	found := r.Capture(func() {
		parsed := r.parseTrigger(entry)
		if !validate {
			r.Warn(diag.RuleMisplacedKey, entry.Key.Pos, "the server ignores a trigger on a job").
				WithHelp("move it to the top of the file")
		} else if !r.Fatal() {
			trigger = r.checkSchedule(parsed)
			r.checkTriggerDependencies(parsed)
		}
	})
	for _, finding := range found.Sorted() {
		if finding.Refused && finding.Rule != diag.RuleLimit {
			finding.Rule = diag.RuleBadTrigger
			finding.Fatal = false
		}
		r.Add(finding)
	}
	return trigger
}

func (r *flowReader) parseTrigger(entry yamldoc.Pair) triggerFields {
	found := r.fields(entry.Value, "the trigger", []string{"schedule", "maxWaitMins", "triggerDependencies"}, nil)
	parsed := triggerFields{pos: entry.Key.Pos, maxWait: found.get("maxWaitMins").Value}
	parsed.schedule = props.NewLayer("", r.properties(found.get("schedule").Value, "schedule"))
	items := r.list(found.get("triggerDependencies").Value, "triggerDependencies", `start each with "- name: ..."`)
	keys := []string{azkaban.KeyName, azkaban.KeyType, "params"}
	for _, item := range items {
		fields := r.fields(r.resolve(item), "a trigger dependency", keys, nil)
		dependency := triggerDependency{pos: r.Pos(item), params: map[string]string{}}
		dependency.name, _ = r.text(fields.get(azkaban.KeyName).Value, azkaban.KeyName)
		dependency.kind, _ = r.text(fields.get(azkaban.KeyType).Value, azkaban.KeyType)
		for _, param := range r.properties(fields.get("params").Value, "params") {
			dependency.params[param.Key] = param.Value
		}
		parsed.dependencies = append(parsed.dependencies, dependency)
	}
	return parsed
}

func (r *flowReader) checkSchedule(t triggerFields) *azkaban.Trigger {
	kind, value := t.schedule.Lookup(azkaban.KeyType), t.schedule.Lookup("value")
	if kind == nil || kind.Value != "cron" || value == nil {
		r.Refuse(diag.RuleBadTrigger, t.pos, "the trigger needs a cron schedule").
			WithHelp(`write schedule: {type: cron, value: "0 0 2 * * ?"}`)
		return nil
	}
	for _, entry := range t.schedule.Entries() {
		if entry.Key != azkaban.KeyType && entry.Key != "value" {
			r.Refuse(diag.RuleBadTrigger, entry.KeyPos, "a schedule takes only type and value, not %q", entry.Key).
				WithHelp("remove it; the server's own time zone applies")
		}
	}
	schedule, err := cron.Parse(value.Value)
	if err != nil {
		r.Refuse(diag.RuleBadTrigger, value.ValuePos, "bad cron schedule: %v", err)
		return nil
	}
	if !strings.HasPrefix(value.Value, "0 ") && !strings.HasPrefix(value.Value, "0\t") {
		r.Refuse(diag.RuleBadTrigger, value.ValuePos, "a schedule cannot have seconds").
			WithHelp("make its first field 0")
	}
	return &azkaban.Trigger{Cron: value.Value, Pos: value.ValuePos, Schedule: schedule, Waits: t.waits()}
}

func (t triggerFields) waits() map[string]string {
	waits := map[string]string{}
	if t.maxWait != nil {
		waits["maxWaitMins"] = t.maxWait.Value
	}
	for _, d := range t.dependencies {
		waits["dependency "+d.name.Text] = d.kind.Text
		for key, value := range d.params {
			waits["dependency "+d.name.Text+" parameter "+key] = value
		}
	}
	return waits
}

func (r *flowReader) checkTriggerDependencies(t triggerFields) {
	if t.maxWait != nil {
		if minutes, err := strconv.ParseInt(t.maxWait.Value, 0, 64); err != nil || minutes < 1 {
			r.Refuse(diag.RuleBadTrigger, r.Pos(t.maxWait), "maxWaitMins must be a whole number of at least 1")
		}
	} else if len(t.dependencies) > 0 {
		r.Refuse(diag.RuleBadTrigger, t.pos, "a trigger with dependencies needs maxWaitMins").
			WithHelp("add how many minutes it may wait for them")
	}
	names, events := map[string]diag.Pos{}, map[string]diag.Pos{}
	for _, d := range t.dependencies {
		// Printing sorts the keys, so equal settings give equal text.
		event := fmt.Sprintf("%q %q", d.kind.Text, d.params)
		if d.name.Pos.Line == 0 || d.kind.Pos.Line == 0 {
			r.Refuse(diag.RuleBadTrigger, d.pos, "a trigger dependency needs a name and a type")
		} else if first, repeated := names[d.name.Text]; repeated {
			r.Refuse(diag.RuleBadTrigger, d.pos, "there are two trigger dependencies named %q", d.name.Text).
				WithNote(first, "first defined here")
		} else if first, repeated := events[event]; repeated {
			r.Refuse(diag.RuleBadTrigger, d.pos, "two trigger dependencies have the same type and params").
				WithNote(first, "first defined here")
		}
		names[d.name.Text] = d.pos
		events[event] = d.pos
	}
}
