package cli

import (
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/urfave/cli/v2"

	"flowrun/flow"
	"flowrun/internal/console"
	"flowrun/internal/engine"
	"flowrun/internal/jsonout"
)

// How many times are listed or run.
const (
	listedActions  = 100
	listedTriggers = 10
	// actionsWithoutDates is how many actions a coordinator may have for "run" to take them all unasked.
	actionsWithoutDates = 10
	mostActions         = 10_000
)

func scheduleCommand(system System) *cli.Command {
	return &cli.Command{
		Name:      "schedule",
		Usage:     "list when a trigger, coordinator or bundle fires, and with which values",
		ArgsUsage: "[PATH]",
		Description: fmt.Sprintf(`With no --to-date, it lists a coordinator's first %d actions, or a trigger's next %d firings.

Examples:
  flowrun schedule daily-report/
  flowrun schedule daily-report/ --from-date 2020-03-07 --to-date 2020-03-09`, listedActions, listedTriggers),
		Flags:  slices.Concat(dateFlags(), []cli.Flag{atFlag()}, projectFlags(), outputFlags()),
		Action: action(system, 1, call.schedule),
	}
}

func dateFlags() []cli.Flag {
	return []cli.Flag{
		&cli.StringFlag{Name: "from-date", Usage: "start at `DATE`, such as 2020-06-26 or 2020-06-26T08:00Z"},
		&cli.StringFlag{Name: "to-date", Usage: "end with `DATE`, which is included"},
	}
}

// timeFlag reads a flag's time or date, and also returns true for a date.
func (c call) timeFlag(name string, zone *time.Location) (at time.Time, isDate bool, err error) {
	if at, isDate, err = engine.ParseTime(c.flags.String(name), zone); err != nil {
		err = fmt.Errorf("--%s: %w", name, err)
	}
	return at, isDate, err
}

func (c call) period(zone *time.Location) (period engine.Period, err error) {
	if c.flags.IsSet("from-date") {
		if period.From, _, err = c.timeFlag("from-date", zone); err != nil {
			return period, err
		}
	}
	if c.flags.IsSet("to-date") {
		last, isDate, err := c.timeFlag("to-date", zone)
		if period.To = last.Add(time.Second); isDate {
			period.To = last.AddDate(0, 0, 1)
		}
		if err == nil && !period.To.After(period.From) {
			err = errors.New("--to-date is before --from-date")
		}
		return period, err
	}
	return period, nil
}

// firings returns a schedule's times between the dates. Without an end date it stops at limit.
func (c call) firings(project *engine.Project, s *engine.Schedule, now time.Time, limit int) (firings []engine.Firing, more bool, err error) {
	// A coordinator's dates are those that its files use.
	zone := s.Zone
	if s.Coordinator != nil {
		zone = project.CoordinatorZone()
	}
	period, err := c.period(zone)
	if err != nil {
		return nil, false, err
	}
	if period.To.IsZero() {
		return s.Firings(period, now, limit)
	}
	if firings, more, err = s.Firings(period, now, mostActions); more {
		err = fmt.Errorf("%s fires more than %d times between those dates, which is the limit", s.Name, mostActions)
	}
	return firings, false, err
}

func (c call) schedule() error {
	return c.withProject(func(project *engine.Project) error {
		request, err := c.request(project)
		if err != nil {
			return err
		}
		if len(project.Schedules) == 0 {
			c.warn("flowrun: the project has no trigger or coordinator\n")
		}
		c.warn(c.style(c.Stderr).Brief(project, slices.DeleteFunc(slices.Clone(project.Findings), func(f flow.Finding) bool { return f.Severity != flow.Error })))
		var timetables []engine.Timetable
		for _, s := range project.Schedules {
			limit := listedActions
			if s.Coordinator == nil {
				limit = listedTriggers
			}
			firings, more, err := c.firings(project, s, request.Start, limit)
			if err != nil {
				return err
			}
			timetables = append(timetables, engine.NewTimetable(s, firings, more, request.Start))
			project.LearnTimetable(timetables[len(timetables)-1])
		}
		if c.json() {
			return jsonout.Timetables(c.Stdout, timetables)
		}
		return c.print(c.style(c.Stdout).Timetables(timetables))
	})
}

// planActions turns the coordinators that start flows into runs. sample is for a dry run, which without dates shows the first.
func (c call) planActions(project *engine.Project, schedules []*engine.Schedule, request engine.Request, sample bool) ([]plannedRun, error) {
	var firings []engine.Firing
	lanes := map[*engine.Schedule]*lane{}
	for _, s := range schedules {
		limit := actionsWithoutDates
		if sample {
			limit = 1
		}
		own, more, err := c.firings(project, s, request.Start, limit)
		switch {
		case err != nil:
			return nil, err
		case more && !sample:
			return nil, fmt.Errorf("coordinator %q has more than %d actions, from %s to %s; choose some with --from-date and --to-date, or list them with: flowrun schedule %s",
				s.Name, limit, own[0].UTC(), s.Coordinator.FormatTime(s.Coordinator.End), flow.ShellWord(project.Source.Root))
		case !sample:
			own = c.dueActions(s, own, request.Start)
		}
		firings, lanes[s] = append(firings, own...), &lane{width: max(s.Coordinator.Concurrency, 1)}
		if s.Coordinator.Concurrency < 0 {
			lanes[s].width = c.flags.Int("jobs")
		}
	}
	engine.SortFirings(firings)
	var runs []plannedRun
	for _, firing := range engine.InExecutionOrder(firings) {
		request.Firing, request.Label = &firing, firing.UTC()
		if len(schedules) > 1 {
			request.Label = firing.Schedule.Name + " " + request.Label
		}
		runs = append(runs, plannedRun{firing.Schedule.Flow, request, lanes[firing.Schedule]})
	}
	if len(runs) == 0 {
		first := schedules[0].Coordinator
		return nil, fmt.Errorf("there is no action to run between those dates; coordinator %q runs from %s to %s", schedules[0].Name, first.FormatTime(first.Start), first.FormatTime(first.End))
	}
	return runs, nil
}

// dueActions leaves out what the server skips when it finds these actions waiting, as it does after an outage.
func (c call) dueActions(s *engine.Schedule, firings []engine.Firing, now time.Time) []engine.Firing {
	due := firings
	switch s.Coordinator.Execution {
	case "LAST_ONLY":
		due = firings[max(len(firings)-1, 0):]
	case "NONE":
		due = slices.DeleteFunc(slices.Clone(firings), func(f engine.Firing) bool { return now.Sub(f.Time) > time.Minute })
	}
	if skipped := len(firings) - len(due); skipped > 0 {
		c.warn(fmt.Sprintf("coordinator %s skips %s as too late, because its execution is %s\n", console.Clean(s.Name), flow.Count(skipped, "action"), s.Coordinator.Execution))
	}
	return due
}
