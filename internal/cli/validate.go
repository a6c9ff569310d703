package cli

import (
	"github.com/urfave/cli/v2"

	"flowrun/flow"
	"flowrun/internal/engine"
	"flowrun/internal/jsonout"
)

func validateCommand(system System) *cli.Command {
	return &cli.Command{
		Name:      "validate",
		Usage:     "give the server's verdict on a project, and what would go wrong when it runs",
		ArgsUsage: "[PATH...]",
		Description: `Exits 1 if there is an error: something that the server refuses, or that is certain to fail there.

Examples:
  flowrun validate etl/
  flowrun validate etl.zip --format json`,
		Flags:  append(outputFlags(), paramFlag(), switchFlag("strict", "fail on warnings too")),
		Action: action(system, -1, call.validate),
	}
}

func (c call) validate() error {
	paths := c.flags.Args().Slice()
	if len(paths) == 0 {
		paths = []string{"."}
	}
	var verdicts []engine.Verdict
	failed := false
	for _, path := range paths {
		verdict, err := c.judge(path)
		if err == nil && !c.json() {
			err = c.print(c.style(c.Stdout).Verdict(verdict))
		}
		if err != nil {
			return err
		}
		verdicts = append(verdicts, verdict)
		failed = failed || verdict.Count(flow.Error) > 0 || c.flags.Bool("strict") && len(verdict.Findings) > 0
	}
	if c.json() {
		if err := jsonout.Verdicts(c.Stdout, verdicts); err != nil {
			return err
		}
	}
	if failed {
		return exitFailed
	}
	return nil
}

func (c call) judge(path string) (engine.Verdict, error) {
	project, err := c.load(path)
	if err != nil {
		return engine.Verdict{}, err
	}
	defer project.Source.Close()
	request, err := c.request(project)
	return project.Verdict(request), err
}
