package cli

import (
	"strings"

	"flowrun/flow"
	"flowrun/internal/engine"
	"flowrun/internal/output/jsonout"
	"flowrun/internal/output/picture"
)

const (
	formatDOT     = "dot"
	formatMermaid = "mermaid"
)

func listCommand(c *invocation) *command {
	return &command{
		name:        "list",
		summary:     "list a project's flows, their sizes and the parameters that they need",
		argsUsage:   "[PATH]",
		arguments:   []argument{{aPath}},
		description: "Examples:\n  flowrun list etl/\n  flowrun list etl.zip --format json",
		flags:       append(c.projectFlags(), c.outputFlags()...),
		run:         c.list,
	}
}

func (c *invocation) list() error {
	show := func(project *engine.Project, flows []*flow.Flow) error {
		request, err := c.request(project)
		switch {
		case err != nil:
			return err
		case c.json():
			return jsonout.List(c.Stdout, project.Outlines(flows, request))
		case len(flows) == 0:
			return nil
		}
		return c.print(c.style(c.Stdout).List(project.Outlines(flows, request)))
	}
	return c.showProject(c.picking((*engine.Project).FlowsToList, show))
}

func graphCommand(c *invocation) *command {
	return &command{
		name:      "graph",
		summary:   "draw which job waits for which",
		argsUsage: "[PATH [FLOW]]",
		arguments: []argument{{aPath}, {aFlow}},
		description: `With no FLOW, every flow is shown.

Examples:
  flowrun graph etl/ nightly
  flowrun graph etl/ --format dot | dot -Tsvg > etl.svg
  flowrun graph etl/ --format mermaid`,
		flags: append(c.projectFlags(), c.outputFlags(formatDOT, formatMermaid)...),
		run:   c.graph,
	}
}

func (c *invocation) graph() error {
	return c.withFlows(func(_ *engine.Project, flows []*flow.Flow) error {
		switch c.format {
		case formatJSON:
			return jsonout.Graph(c.Stdout, flows)
		case formatDOT:
			return c.print(picture.DOT(flows, c.secrets.Text))
		case formatMermaid:
			return c.print(picture.Mermaid(flows, c.secrets.Text))
		}
		texts := make([]string, len(flows))
		for i, f := range flows {
			texts[i] = c.style(c.Stdout).Graph(f)
		}
		return c.print(strings.Join(texts, "\n"))
	})
}
