package cli

import (
	"cmp"
	"fmt"
	"slices"

	"flowrun/flow"
	"flowrun/flow/diag"
	"flowrun/internal/engine"
	"flowrun/internal/output/jsonout"
	"flowrun/internal/plan"
)

// How many times are listed if there is no end date.
const (
	listedActions  = 100
	listedTriggers = 10
)

func scheduleCommand(c *invocation) *command {
	var dates plan.Dates
	return &command{
		name:      "schedule",
		summary:   "list when a trigger, coordinator or bundle fires, and with which values",
		argsUsage: "[PATH [FLOW]]",
		arguments: []argument{{aPath}, {aFlow}},
		description: fmt.Sprintf(
			`With no --to-date, it lists a coordinator's first %d actions, or a trigger's next %d firings.

Examples:
  flowrun schedule daily-report/
  flowrun schedule daily-report/ --from-date 2020-03-07 --to-date 2020-03-09`, listedActions, listedTriggers),
		flags: slices.Concat(dateFlags(&dates), []flag{c.atFlag()}, c.projectFlags(), c.outputFlags()),
		run:   func() error { return c.schedule(dates) },
	}
}

func (c *invocation) schedule(dates plan.Dates) error {
	return c.withFlows(func(project *engine.Project, flows []*flow.Flow) error {
		if c.arg(1) != "" {
			project.Schedules = slices.DeleteFunc(project.Schedules, func(s *engine.Schedule) bool {
				return !slices.Contains(flows, s.Flow)
			})
		}
		request, err := c.request(project)
		if err != nil {
			return err
		}
		if len(project.Schedules) == 0 {
			c.complain("the project has no trigger or coordinator")
		}
		isWarning := func(f diag.Finding) bool { return f.Severity != diag.Error }
		if project.Runnable() {
			errs := slices.DeleteFunc(slices.Clone(project.Findings), isWarning)
			c.warn(c.style(c.Stderr).FindingLines(project, errs))
		}
		var failure error
		var timetables []engine.Timetable
		for _, s := range project.Schedules {
			limit := listedActions
			if !s.IsCoordinator() {
				limit = listedTriggers
			}
			firings, more, err := dates.Firings(project, s, request.Start, limit)
			if err != nil && s.TimesErr != nil && len(project.Schedules) > 1 {
				c.complain("%s: %v", s.Name, err)
				failure = exitUnusable
				continue
			}
			if err != nil {
				return err
			}
			timetables = append(timetables, engine.NewTimetable(s, firings, more, request.Start))
			project.LearnTimetable(timetables[len(timetables)-1])
		}
		if c.json() {
			return cmp.Or(jsonout.Timetables(c.Stdout, timetables), failure)
		}
		return cmp.Or(c.print(c.style(c.Stdout).Timetables(timetables)), failure)
	})
}
