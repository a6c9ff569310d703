package azkaban

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"net/url"
	"slices"
	"strings"
	"time"

	"flowrun/flow/cron"
	"flowrun/internal/config"
	"flowrun/internal/engine"
	"flowrun/internal/lazyregexp"
	"flowrun/internal/phrase"
	"flowrun/internal/remote"
)

// schedule is one on the server.
type schedule struct {
	ID                   json.Number `json:"scheduleId"`
	Cron                 string      `json:"cronExpression"`
	Period, NextExecTime string
	// TimeZone is "" on the releases that know only their own.
	TimeZone string
	Options  struct {
		FlowParameters                                   map[string]string
		DisabledJobs                                     []disabledJob
		SLAOptions                                       []json.RawMessage
		FailureAction, ConcurrentOption                  string
		FailureEmailsOverridden, SuccessEmailsOverridden bool
		NotifyOnLastFailure                              bool
	} `json:"executionOptions"`

	// serverZone is "" if the server does not tell.
	flow, serverZone string
}

var zoneInPage = lazyregexp.New(`var timezone = "([^"]+)"`)

// zone returns the name of the server's time zone, which only its pages give, or "".
func (c *client) zone(ctx context.Context) string {
	c.zoneOnce.Do(func() {
		if match := zoneInPage().FindSubmatch(c.page(ctx, "/index")); match != nil {
			c.zoneName = plain(string(match[1]))
		}
	})
	return c.zoneName
}

// sameZone takes UTC and Etc/UTC for one, as it does all names whose clocks agree for the coming year.
func sameZone(a, b string) bool {
	first, firstErr := time.LoadLocation(a)
	second, secondErr := time.LoadLocation(b)
	if a == "" || b == "" || firstErr != nil || secondErr != nil {
		return strings.TrimPrefix(a, "GMT") == strings.TrimPrefix(b, "GMT")
	}
	for day := range 366 {
		at := time.Now().AddDate(0, 0, day)
		if at.In(first).Format(time.DateTime) != at.In(second).Format(time.DateTime) {
			return false
		}
	}
	return true
}

// isIn reports whether the schedule follows a zone, which is "" for the server's own.
func (s schedule) isIn(zone string) bool {
	switch {
	case zone == "" && s.TimeZone == "":
		return true
	case zone != "" || s.serverZone != "":
		return sameZone(cmp.Or(zone, s.serverZone), cmp.Or(s.TimeZone, s.serverZone))
	}
	// The next start is written in the server's zone, so it fits the expression if that is the schedule's too.
	next, timeErr := time.Parse(time.DateTime, s.NextExecTime)
	expression, cronErr := cron.Parse(s.Cron)
	if timeErr != nil || cronErr != nil {
		return true
	}
	fires, _ := expression.Next(next.Add(-time.Second))
	return fires.Equal(next)
}

func (s schedule) is(want config.Schedule) bool {
	return s.Cron == want.Cron && s.isIn(want.Zone) && maps.Equal(s.Options.FlowParameters, paramMap(want.Params))
}

// asWrittenIn spells the zone and orders the parameters as the local settings do, where they mean the same.
func (s schedule) asWrittenIn(local *engine.Project) config.Schedule {
	written := config.Schedule{
		Flow: s.flow, Cron: cmp.Or(s.Cron, "every "+s.Period), Params: paramList(s.Options.FlowParameters),
	}
	if !s.isIn("") {
		written.Zone = s.TimeZone
	}
	if local == nil {
		return written
	}
	want, isGiven := scheduleOf(local.Config.Remote.Schedules, s.flow)
	if isGiven && s.is(want) {
		return want
	}
	if isGiven && s.isIn(want.Zone) {
		written.Zone = want.Zone
	}
	return written
}

func scheduleOf(schedules []config.Schedule, flow string) (config.Schedule, bool) {
	i := slices.IndexFunc(schedules, func(s config.Schedule) bool { return s.Flow == flow })
	if i < 0 {
		return config.Schedule{}, false
	}
	return schedules[i], true
}

// schedule returns nil if the flow has none.
func (c *client) schedule(ctx context.Context, p project, flow string) (*schedule, error) {
	answer, err := ask[struct{ Schedule *schedule }](ctx, c, "/schedule", "fetchSchedule",
		url.Values{"projectId": {p.id}, "flowId": {flow}})
	if err != nil {
		return nil, fmt.Errorf("cannot read the schedule of %s: %w", flow, err)
	}
	if s := answer.Schedule; s != nil {
		s.flow = flow
		s.Cron = plain(s.Cron)
		s.serverZone = c.zone(ctx)
	}
	return answer.Schedule, nil
}

// schedules are sorted by flow.
func (c *client) schedules(ctx context.Context, p project) (found []schedule, err error) {
	all, _ := ask[struct {
		Items []struct{ ProjectName, FlowName string }
	}](ctx, c, "/schedule", "fetchSchedules", url.Values{})
	var flows []string
	for _, item := range all.Items {
		if strings.EqualFold(item.ProjectName, c.Project) && p.id != "" {
			flows = append(flows, item.FlowName)
		}
	}
	if len(all.Items) == 0 {
		// A release that lacks the list gives the same answer as one without schedules.
		flows = p.flows
	}
	for _, flow := range slices.Sorted(slices.Values(flows)) {
		s, err := c.schedule(ctx, p, flow)
		if err != nil {
			return nil, err
		}
		if s != nil {
			found = append(found, *s)
		}
	}
	return found, nil
}

// scheduleLosses also fails on what is known beforehand to keep a schedule from being set.
func (c *client) scheduleLosses(ctx context.Context, p project, release remote.Release) (losses []string, err error) {
	existing, err := c.schedules(ctx, p)
	if err != nil {
		return nil, err
	}
	unchanged := map[string]bool{}
	for _, s := range existing {
		want, isGiven := scheduleOf(release.Schedules, s.flow)
		switch {
		case !release.Project.HasFlow(s.flow):
			losses = append(losses, plain(fmt.Sprintf("the schedule of flow %s (%s), as the new zip lacks that flow",
				s.flow, s.asWrittenIn(nil).Cron)))
		case !isGiven || s.is(want):
			unchanged[s.flow] = true
		case s.TimeZone == "" && !s.isIn(want.Zone):
			return nil, zoneIgnored(want, s)
		default:
			for _, part := range s.lostBySetting(want) {
				losses = append(losses, plain(part+" of the schedule of flow "+s.flow))
			}
		}
	}
	for _, want := range release.Schedules {
		if unchanged[want.Flow] {
			continue
		}
		if err := c.checkParams(ctx, paramMap(want.Params)); err != nil {
			return nil, fmt.Errorf("cannot schedule %s: %w", want.Flow, err)
		}
	}
	return losses, nil
}

// lostBySetting names the parts of the schedule that setting another does not give again.
func (s schedule) lostBySetting(want config.Schedule) (parts []string) {
	o, given := s.Options, paramMap(want.Params)
	add := func(isSet bool, part string) {
		if isSet {
			parts = append(parts, part)
		}
	}
	for _, param := range paramList(o.FlowParameters) {
		_, isGiven := given[param.Key]
		add(!isGiven, "the parameter "+param.Key)
	}
	add(len(o.DisabledJobs) > 0, "the disabled jobs ("+phrase.List(disabledIDs(o.DisabledJobs, ""), 20)+")")
	add(want.Zone == "" && !s.isIn(""), "the time zone "+s.TimeZone)
	add(len(o.SLAOptions) > 0, "the SLA rules")
	add(o.FailureAction != "" && o.FailureAction != "FINISH_CURRENTLY_RUNNING", "the failure action "+o.FailureAction)
	add(o.ConcurrentOption != "" && o.ConcurrentOption != "skip", "the concurrent option "+o.ConcurrentOption)
	add(o.FailureEmailsOverridden, "the failure emails")
	add(o.SuccessEmailsOverridden, "the success emails")
	add(o.NotifyOnLastFailure, "the choice to notify when the flow has finished")
	return parts
}

func zoneIgnored(want config.Schedule, got schedule) error {
	return fmt.Errorf("the server ignores the time zone %s of the schedule of %s, and uses its own (%s); "+
		"leave timezone out, and write the time in the server's zone",
		want.Zone, want.Flow, cmp.Or(got.serverZone, "which it does not name"))
}

func (c *client) setSchedules(ctx context.Context, p project, wanted []config.Schedule, done func(string)) error {
	for _, want := range wanted {
		before, err := c.schedule(ctx, p, want.Flow)
		if err != nil {
			return err
		}
		if before != nil && before.is(want) {
			continue
		}
		if err := c.setSchedule(ctx, p, want, before == nil); err != nil {
			return fmt.Errorf("cannot schedule %s: %w", want.Flow, err)
		}
		done(strings.TrimSpace(fmt.Sprintf("scheduled %s at %s %s", want.Flow, want.Cron, want.Zone)))
	}
	return nil
}

// setSchedule takes a new schedule away again if it is not the one that was asked for.
func (c *client) setSchedule(ctx context.Context, p project, want config.Schedule, isNew bool) error {
	form := paramForm(paramMap(want.Params))
	form.Set("projectName", c.Project)
	form.Set("flow", want.Flow)
	form.Set("cronExpression", want.Cron)
	form.Set("concurrentOption", "skip")
	if want.Zone != "" {
		form.Set("timezone", want.Zone)
	}
	// The server may report an error and make the schedule all the same.
	answer, problem := ask[replyStatus](ctx, c, "/schedule", "scheduleCronFlow", form)
	got, err := c.schedule(ctx, p, want.Flow)
	switch {
	case err != nil:
		return cmp.Or(problem, err)
	case problem == nil && (got == nil || answer.Status != "success"):
		return refusef("the server has not made the schedule; releases before 3.2.0 take no cron expression")
	case got == nil || problem != nil && !isNew && got.Cron != want.Cron:
		return problem
	case got.is(want) && !isRefusal(problem):
		return nil
	case problem == nil && !got.isIn(want.Zone):
		problem = zoneIgnored(want, *got)
	case problem == nil:
		problem = cmp.Or(sameParams(paramMap(want.Params), got.Options.FlowParameters),
			refusef("the server has set it to %s", got.Cron))
	}
	if isNew {
		form = url.Values{"action": {"removeSched"}, "scheduleId": {got.ID.String()}}
		_, err = ask[replyStatus](ctx, c, "/schedule", "", form)
		if err == nil {
			return fmt.Errorf("%w; the flow is left without a schedule", problem)
		}
	}
	return fmt.Errorf("%w; check the flow's schedule on the server, which is now %s", problem, got.Cron)
}
