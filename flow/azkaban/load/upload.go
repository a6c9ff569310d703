package load

import (
	"fmt"
	"strconv"
	"strings"
	"unicode/utf8"

	"flowrun/condition"
	"flowrun/flow/azkaban"
	"flowrun/flow/azkaban/behaviour"
	"flowrun/flow/diag"
	"flowrun/flow/props"
)

// This file has the checks of a single node that the server makes at upload, in both formats.

func (l *loader) checkReservedName(d *azkaban.Definition) {
	if d.Name == "ROOT" && l.project.Release.Has(behaviour.RootIsReserved) {
		l.Refuse(diag.RuleReservedName, d.Pos, `the name "ROOT" is reserved by the server`).WithHelp("rename the job")
	}
}

func (l *loader) reportDuplicateKey(key azkaban.Word, first diag.Pos) {
	l.Warn(diag.RuleDuplicateKey, key.Pos, "%q is set twice, and this value replaces the first", key.Text).
		WithNote(first, "first set here").
		WithHelp("keep one of them")
}

// referenceCheck says why a condition may not read a job that exists, or returns nil.
type referenceCheck func(other *azkaban.Definition) *diag.Problem

// checkCondition refuses the conditions that the server refuses.
func (l *loader) checkCondition(d *azkaban.Definition, byName siblings, forbidden referenceCheck) {
	if d.Condition == nil {
		return
	}
	text := d.Condition.Text
	upload := condition.Check(text)
	for _, refusal := range upload.Refusals {
		pos := l.project.ConditionPos(d, refusal.Excerpt)
		finding := l.Refuse(diag.RuleBadCondition, pos, "condition of job %q: %s", d.Name, refusal.Message)
		finding.Help = refusal.Help
		finding.Fatal = !refusal.Runnable
		if finding.Fatal {
			// Later refusals are mostly effects of this one.
			break
		}
	}
	for _, ref := range upload.Refs {
		other := byName[ref.Job]
		if other == nil {
			l.Refuse(diag.RuleBadCondition, l.project.ConditionPos(d, ref.String()),
				"condition of job %q reads unknown job %q%s", d.Name, ref.Job, l.didYouMean(ref.Job, byName)).
				WithHelp("a condition can read only jobs of the same flow, not jobs of an outer or embedded flow")
		} else if problem := forbidden(other); problem != nil {
			l.Refuse(diag.RuleBadCondition, l.project.ConditionPos(d, ref.String()),
				"condition of job %q reads job %q, %s", d.Name, ref.Job, problem.Message).
				WithNote(problem.Pos, "defined here").WithHelp("%s", problem.Help)
		}
	}
}

func (l *loader) checkSettings(d *azkaban.Definition) {
	written := d.Written()
	for _, key := range []string{azkaban.KeyXms, azkaban.KeyXmx} {
		entry := written.Lookup(key)
		if entry == nil || entry.Null || azkaban.IsOneReference(entry.Value) {
			continue
		}
		if problem := l.project.Server.CheckMemory(key, entry.Value); problem != nil {
			finding := l.Refuse(diag.RuleBadMemory, entry.ValuePos, "job %q: %s", d.Name, problem.Message).
				WithHelp("%s", problem.Help)
			if _, err := azkaban.ParseMemory(strings.TrimSpace(entry.Value)); err == nil {
				finding.MarkRunnable()
			}
		}
	}
	for first := range written.WithPrefix(callbackPrefix) {
		if !l.heedsCallbacks(first) {
			break
		}
		for _, event := range []string{"started", "success", "failure", "completed"} {
			l.checkCallbacks(d, written, event)
		}
		break
	}
}

const callbackPrefix = "job.notification."

func (l *loader) checkCallbacks(d *azkaban.Definition, written props.Stack, event string) {
	const maxCallbacks, maxBodyLength = 3, 4096
	key := func(n int, part string) string { return callbackPrefix + event + "." + strconv.Itoa(n) + "." + part }
	refuse := func(entry *props.Entry, message, help string) {
		l.Refuse(diag.RuleBadCallback, entry.KeyPos, "job %q: %s", d.Name, message).WithHelp("%s", help).MarkRunnable()
	}
	if entry := written.Lookup(key(0, "url")); entry != nil {
		refuse(entry, "callbacks are numbered from 1, not 0", "write "+key(1, "url"))
	}
	for n := 1; n <= maxCallbacks && written.Get(key(n, "url")) != ""; n++ {
		method := written.Lookup(key(n, "method"))
		body := utf8.RuneCountInString(written.Get(key(n, "body")))
		switch {
		case method == nil || method.Value == "GET":
		case method.Value != "POST":
			refuse(method, fmt.Sprintf("the callback method %q is unknown", method.Value), "write GET or POST")
		case body == 0 || body > maxBodyLength:
			message := fmt.Sprintf("a POST callback needs a body of 1 to %d characters", maxBodyLength)
			refuse(method, message, "set "+key(n, "body"))
		}
	}
}
