package cli

import (
	"context"
	"errors"
	"fmt"
	"os"
	"slices"

	"flowrun/flow"
	"flowrun/internal/config"
	"flowrun/internal/diff"
	"flowrun/internal/engine"
	"flowrun/internal/localfs"
	"flowrun/internal/remote"
	"flowrun/internal/source"
)

// serverCopy is the server's copy of a project, loaded with the local one's settings. It must be closed.
type serverCopy struct {
	// Copy and the side's Project are nil if the server does not have the project.
	*remote.Copy
	side diff.Side
	// dir is private and temporary.
	dir string
}

func (s *serverCopy) close() {
	if s.side.Project != nil {
		s.side.Project.Source.Close()
	}
	_ = os.RemoveAll(s.dir)
}

func (c *invocation) download(ctx context.Context, server *connection) (_ *serverCopy, err error) {
	local, s := server.local, &serverCopy{side: diff.Side{Bare: !server.local.IsOozie()}}
	if s.dir, err = os.MkdirTemp("", "flowrun-"); err != nil {
		return nil, fmt.Errorf("cannot make a folder in %s: %w", os.TempDir(), localfs.Cause(err))
	}
	s.Copy, err = server.Download(ctx, local, s.dir)
	if errors.Is(err, remote.ErrNotDeployed) {
		s.Copy = nil
		return s, nil
	}
	var opened *source.Source
	if err == nil && local.IsOozie() {
		// The same file, if any, picks among its submissions.
		at := source.Location{Root: s.Path, File: local.Source.File, Submission: local.Source.Submission}
		opened, err = at.Open(nil, nil)
	} else if err == nil {
		opened, err = source.Open(s.Path)
	}
	if err != nil {
		s.close()
		return nil, err
	}
	s.side.Project = engine.Load(opened, c.engineOptions(local.Config))
	// deploy leaves alone a schedule that the settings do not name, as long as its flow stays.
	flows := flow.Names(local.Project.Flows)
	s.side.Schedules = slices.DeleteFunc(slices.Clone(s.Schedules), func(theirs config.Schedule) bool {
		named := func(ours config.Schedule) bool { return ours.Flow == theirs.Flow }
		return slices.Contains(flows, theirs.Flow) && !slices.ContainsFunc(server.Schedules, named)
	})
	return s, nil
}

// editChanges tells of the edits made in the browser, as what the server has before an upload and after it.
func (c *invocation) editChanges(s *serverCopy) (changes []diff.Change) {
	if s.Copy == nil {
		return nil
	}
	for _, edit := range s.Edits {
		masked := func(value *string) *string {
			if value == nil {
				return nil
			}
			c.secrets.Learn(edit.Key, *value)
			return new(c.secrets.Value(edit.Key, *value))
		}
		changes = append(changes, diff.Change{
			Flow: edit.Flow, Job: edit.Job, What: "property " + edit.Key + ", edited in the browser",
			Before: masked(edit.Edited), After: masked(edit.Uploaded),
		})
	}
	return changes
}

// compareWithServer fills in the side at that index with the server's copy of the other.
func (c *invocation) compareWithServer(
	ctx context.Context, operands [2]string, sides [2]diff.Side, index int,
) ([]diff.Change, error) {
	local := sides[1-index].Project
	server, err := c.connect(local.Config, local)
	if err != nil {
		return nil, err
	}
	if sides[1-index], _, err = c.asPacked(sides[1-index]); err != nil {
		return nil, err
	}
	theirs, err := c.download(ctx, server)
	if err != nil {
		return nil, err
	}
	defer theirs.close()
	sides[index] = theirs.side
	changes, err := c.compareSides(operands, sides)
	for _, edit := range c.editChanges(theirs) {
		if index == 1 {
			edit.Before, edit.After = edit.After, edit.Before
		}
		changes = append(changes, edit)
	}
	return changes, err
}
