package cli

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strings"

	"flowrun/internal/diff"
	"flowrun/internal/output/jsonout"
	"flowrun/internal/output/markdown"
	"flowrun/internal/pack"
)

const (
	formatMarkdown = "markdown"
	serverOperand  = "server"
	gitPrefix      = "git:"
)

func diffCommand(c *invocation) *command {
	return &command{
		name:      "diff",
		summary:   "show what differs in meaning between two versions of a project",
		argsUsage: "OLD [NEW]",
		arguments: []argument{{aPath}, {aPath}},
		description: `Each side is a folder, a zip, git:REV, git:REV:PATH or server. NEW defaults to ".".
Order, comments, the clock and the place of a checkout do not count as changes.
Exits 0 if nothing differs, 1 if something does, and 2 if the two cannot be compared.

Examples:
  flowrun diff git:HEAD
  flowrun diff git:main etl/ --format markdown
  flowrun diff released.zip etl/
  flowrun diff server etl/`,
		flags: slices.Concat(c.projectFlags(), c.serverFlags(), c.outputFlags(formatMarkdown)),
		run:   c.diff,
	}
}

func (c *invocation) diff() error {
	operands := [2]string{c.arg(0), cmp.Or(c.arg(1), ".")}
	if operands[0] == "" {
		return errors.New("name what to compare with, as in: flowrun diff git:HEAD")
	}
	if operands[0] == serverOperand && operands[1] == serverOperand {
		return errors.New("only one side can be the server")
	}
	var sides [2]diff.Side
	for i, operand := range operands {
		if operand == serverOperand {
			continue
		}
		project, cleanUp, err := c.loadOperand(operand, operands[1-i])
		defer cleanUp()
		if err != nil {
			return err
		}
		if project != nil {
			sides[i] = diff.Side{Project: project, Schedules: project.Config.Remote.Schedules}
		}
	}
	if sides[0].Project == nil && sides[1].Project == nil {
		return errors.New("there is no project to compare")
	}
	changes, err := c.compareOperands(operands, sides)
	if err == nil {
		err = c.printChanges(changes)
	}
	if err == nil && len(changes) > 0 {
		return exitFailed
	}
	return err
}

// compareOperands takes a folder as pack would write it, if the other side may be what pack wrote.
func (c *invocation) compareOperands(operands [2]string, sides [2]diff.Side) (changes []diff.Change, err error) {
	if server := slices.Index(operands[:], serverOperand); server >= 0 {
		err := c.interruptible(func(ctx context.Context) (err error) {
			changes, err = c.compareWithServer(ctx, operands, sides, server)
			return err
		})
		return changes, err
	}
	zip := slices.IndexFunc(sides[:], func(s diff.Side) bool { return s.Project != nil && s.Project.Tree.Zip })
	if zip < 0 {
		return c.compareSides(operands, sides)
	}
	// A zip says nothing of schedules.
	sides[0].Schedules, sides[1].Schedules = nil, nil
	if other := sides[1-zip].Project; other != nil && !other.Tree.Zip {
		side, repaired, err := c.asPacked(sides[1-zip])
		if err != nil {
			return nil, err
		}
		packed := sides
		packed[1-zip] = side
		// A zip that was made by hand has the folder's faults.
		if repaired && (!other.Runnable() ||
			len(diff.Compare(packed[0], packed[1])) < len(diff.Compare(sides[0], sides[1]))) {
			sides = packed
		}
	}
	return c.compareSides(operands, sides)
}

// asPacked returns the side with the repairs of pack, and whether there were any.
func (c *invocation) asPacked(side diff.Side) (diff.Side, bool, error) {
	p := side.Project
	if !p.Features().ZipUpload {
		return side, false, nil
	}
	archive, err := pack.Prepare(p.Source, pack.Options{Settings: p.Config, Params: c.params, Secrets: c.secrets})
	if err != nil || len(archive.Repaired) == 0 {
		return side, false, err
	}
	side.Project = archive.Project
	return side, true, nil
}

func (c *invocation) compareSides(operands [2]string, sides [2]diff.Side) ([]diff.Change, error) {
	var refusal error
	for i, side := range sides {
		if side.Project != nil && !side.Project.Runnable() {
			if strings.HasPrefix(operands[i], gitPrefix) {
				// The temporary folder is gone by the time that its name is read.
				side.Project.Source.Root = operands[i]
			}
			refusal = c.refuse(side.Project)
			c.complain("%s does not load, so it cannot be compared", operands[i])
		}
	}
	if refusal != nil {
		return nil, refusal
	}
	return diff.Check(sides[0], sides[1])
}

// printChanges writes changes in the command's format.
func (c *invocation) printChanges(changes []diff.Change) error {
	switch {
	case c.json():
		return jsonout.Diff(c.jsonStdout(), changes)
	case c.format == formatMarkdown:
		return c.print(markdown.Diff(changes))
	}
	return c.print(c.style(c.Stdout).Diff(changes))
}
