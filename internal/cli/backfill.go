package cli

import (
	"errors"
	"fmt"
	"slices"

	"flowrun/flow"
	"flowrun/internal/engine"
	"flowrun/internal/plan"
)

type backfillOptions struct {
	*runOptions
	param, dateFormat, step string
}

func backfillCommand(c *invocation) *command {
	o := &backfillOptions{runOptions: newRunOptions(), param: "dt", dateFormat: "yyyy-MM-dd", step: "1d"}
	return &command{
		name:      "backfill",
		summary:   "run a flow once for each date of a range",
		argsUsage: "[PATH [FLOW]]",
		arguments: []argument{{aPath}, {aFlow}},
		description: "Each run has its date as the clock and as a parameter. " +
			`Both dates are required.
A coordinator runs its own actions between the dates.

Examples:
  flowrun backfill etl/ --from-date 2020-06-01 --to-date 2020-06-30
  flowrun backfill etl/ --from-date 2020-01-01 --to-date 2020-12-01 ` +
			"--step 1mo --date-param month --date-format yyyyMM -n",
		flags: slices.Concat(dateFlags(&o.Dates), []flag{
			textFlag(&o.param, "date-param", "NAME", "the NAME of the parameter that holds the date"),
			textFlag(&o.dateFormat, "date-format", "PATTERN", "the PATTERN of the date, as in Java"),
			textFlag(&o.step, "step", "TIME", "the TIME between runs: a number with h, d, w or mo"),
			switchFlag(&o.keepGoing, "keep-going", "go on after a date that fails"),
		}, c.projectFlags(), o.selectionFlags(), o.flowFlags(), o.executionFlags(c),
			c.remoteFlags("run the deployed flow on the server")),
		run: func() error { return c.backfill(o) },
	}
}

func (c *invocation) backfill(o *backfillOptions) error {
	switch {
	case o.Dates.From == nil || o.Dates.To == nil:
		return errors.New("backfill needs both --from-date and --to-date")
	case c.params.Lookup(o.param) != nil:
		return fmt.Errorf("backfill sets %s itself; leave out -p %[1]s, or choose another name with --date-param",
			o.param)
	}
	period, err := o.Dates.Period(c.zone())
	if err != nil {
		return err
	}
	dates, err := plan.StepDates(period, o.step, o.dateFormat)
	if err != nil {
		return err
	}
	o.Backfill = &plan.Backfill{Param: o.param, Dates: dates, Pattern: o.dateFormat}
	if c.server.remote {
		return c.runRemote(o.runOptions)
	}
	if err := c.server.checkLocal(); err != nil {
		return err
	}
	run := func(project *engine.Project, flows []*flow.Flow) error {
		return c.runFlows(project, flows, o.runOptions)
	}
	given := c.params
	// Loading with a date lets the checks see a job whose own value would hide it.
	c.params = o.Backfill.Params(given, dates[0])
	return c.withFlowsToRun(func(project *engine.Project, flows []*flow.Flow) error {
		if len(project.Coordinators(flows)) == 0 {
			return run(project, flows)
		}
		// A coordinator gives its actions their dates itself.
		c.params = given
		return c.withFlowsToRun(run)
	})
}
