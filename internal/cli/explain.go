package cli

import (
	"errors"
	"slices"

	"flowrun/internal/engine"
	"flowrun/internal/output/jsonout"
)

func explainCommand(c *invocation) *command {
	return &command{
		name:      "explain",
		summary:   "show where each property of a job comes from, and what it overrides",
		argsUsage: "PATH [FLOW] JOB",
		arguments: []argument{{aPath}, {aFlow, aJob}, {aJob}},
		description: `Examples:
  flowrun explain etl/ load
  flowrun explain etl/ nightly sub:load -p dt=2020-06-26`,
		flags: slices.Concat(c.projectFlags(), []flag{
			c.atFlag(), switchFlag(&c.verbose, "verbose", "show every built-in too", "v"),
		}, c.outputFlags()),
		run: c.explain,
	}
}

func (c *invocation) explain() error {
	args := c.args
	if len(args) < 2 {
		return errors.New("name a project and a job, as in: flowrun explain . load")
	}
	return c.withProject(func(project *engine.Project) error {
		name := ""
		if len(args) == 3 {
			name = args[1]
		}
		name, err := project.Choose(name)
		if err != nil {
			return err
		}
		flows, err := project.Flows(name)
		if err != nil {
			return err
		}
		request, err := c.request(project)
		if err != nil {
			return err
		}
		if c.at != nil {
			// request has checked it.
			at, _ := project.ParseClock(*c.at, flows, c.zone())
			request.PinClock(at)
		}
		explanation, err := project.Explain(flows, args[len(args)-1], request)
		switch {
		case err != nil:
			return err
		case c.json():
			return jsonout.Explanation(c.Stdout, explanation)
		}
		return c.print(c.style(c.Stdout).Explanation(project, explanation, c.verbose))
	})
}
