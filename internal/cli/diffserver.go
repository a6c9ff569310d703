package cli

import (
	"context"
	"errors"
	"slices"

	"flowrun/flow"
	"flowrun/internal/config"
	"flowrun/internal/diff"
	"flowrun/internal/engine"
	"flowrun/internal/remote"
)

// serverCopy is the server's copy of a project, loaded with the local one's settings.
// It is the zero value if the server does not have the project.
type serverCopy struct {
	*remote.Copy
	side diff.Side
}

// download may be called once for a connection, which then holds the copy until it is closed.
func (c *invocation) download(ctx context.Context, server *connection) (s serverCopy, err error) {
	server.tempDir, err = remote.TempDir()
	if err != nil {
		return s, err
	}
	local := server.local
	s.Copy, err = server.Download(ctx, local, server.tempDir)
	if errors.Is(err, remote.ErrNotDeployed) {
		return serverCopy{}, nil
	} else if err != nil {
		return s, err
	}
	opened, err := s.Open(nil, nil)
	if err != nil {
		return s, err
	}
	server.deployed = engine.Load(opened, c.engineOptions(local.Config))
	s.side.Project = server.deployed
	// deploy leaves alone a schedule that the settings do not name, as long as its flow stays.
	flows := flow.Names(local.Project.Flows)
	s.side.Schedules = slices.DeleteFunc(slices.Clone(s.Schedules), func(theirs config.Schedule) bool {
		named := func(ours config.Schedule) bool { return ours.Flow == theirs.Flow }
		return slices.Contains(flows, theirs.Flow) && !slices.ContainsFunc(server.Schedules, named)
	})
	return s, nil
}

// editChanges lists the edits made in the browser, as what the server has before an upload and after it.
func (c *invocation) editChanges(s serverCopy) (changes []diff.Change) {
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
			Flow: edit.Flow, Job: edit.Job, What: "property " + edit.Key + " (edited in the browser)",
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
	defer server.close()
	if sides[1-index], _, err = c.asPacked(sides[1-index]); err != nil {
		return nil, err
	}
	theirs, err := c.download(ctx, server)
	if err != nil {
		return nil, err
	}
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
