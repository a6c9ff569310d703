package cli

import (
	"context"
	"errors"
	"slices"

	"flowrun/flow/diag"
	"flowrun/internal/engine"
	"flowrun/internal/output/jsonout"
	"flowrun/internal/pack"
)

func packCommand(c *invocation) *command {
	var output string
	return &command{
		name:      "pack",
		summary:   "write the project as a zip that is ready to upload",
		argsUsage: "[PATH] -o FILE",
		arguments: []argument{{aPath}},
		description: `Repairs mistakes that have only one fix, such as a byte order mark or a wrapping folder,
and leaves the project itself unchanged. Leaves out virtual environments, editor folders, caches and backups,
and holds back likely credentials, until include: or exclude: in flowrun.yaml decides.
If the server would refuse the zip, or a definition is unusable, exits 1 and writes nothing.
The same files always give the same zip.

Examples:
  flowrun pack etl/ -o etl.zip
  flowrun pack from-windows.zip -o etl.zip --format json`,
		flags: append(c.outputFlags(),
			textFlag(&output, "output", aFile, "write the zip to FILE", "o"),
			c.paramFlag(), c.configFlag(), c.versionFlag()),
		run: func() error { return c.pack(output) },
	}
}

func (c *invocation) pack(output string) error {
	if output == "" {
		return errors.New("name the zip to write with -o, as in: flowrun pack etl/ -o etl.zip")
	}
	project, settings, err := c.open(c.arg(0))
	if err != nil {
		return err
	}
	defer project.Close()
	archive, err := pack.Prepare(project, pack.Options{
		Output: output, Settings: settings, Params: c.params, Secrets: c.secrets,
	})
	if err != nil {
		return err
	}
	if !archive.Project.Features().ZipUpload {
		return errors.New("pack is for Azkaban projects; an Oozie application is copied to the cluster as a folder")
	}
	verdict, result := archive.Project.Verdict(engine.Request{}), pack.Result{Output: output}
	stopsPacking := func(f diag.Finding) bool { return f.Severity == diag.Error && !f.Packable }
	if !slices.ContainsFunc(verdict.Findings, stopsPacking) {
		// No signal may leave half a zip behind.
		err = c.interruptible(func(ctx context.Context) (err error) {
			result, err = archive.Write(ctx)
			return err
		})
		if err != nil {
			return err
		}
	}
	if style := c.style(c.Stdout); c.json() {
		err = jsonout.Packed(c.Stdout, archive, verdict, result)
	} else {
		err = c.print(style.Changes(archive) + style.Verdict(verdict) + style.Omissions(archive) + style.Packed(result))
	}
	if err == nil && !result.Written {
		return exitFailed
	}
	return err
}
