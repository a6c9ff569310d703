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
	local, s := server.local, &serverCopy{}
	if s.dir, err = os.MkdirTemp("", "flowrun-"); err != nil {
		return nil, fmt.Errorf("cannot make a folder in %s: %w", os.TempDir(), localfs.Cause(err))
	}
	s.Copy, err = server.Download(ctx, local, s.dir)
	if errors.Is(err, remote.ErrNotDeployed) {
		s.Copy = nil
		return s, nil
	}
	var opened *source.Source
	if err == nil {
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

// serverSide returns the server's copy of a local project, and a function that cleans up.
func (c *invocation) serverSide(local *engine.Project) (diff.Side, func(), error) {
	server, err := c.connect(local.Config, local)
	if err != nil {
		return diff.Side{}, nil, err
	}
	var theirs *serverCopy
	err = c.interruptible(func(ctx context.Context) error {
		theirs, err = c.download(ctx, server)
		return err
	})
	if err != nil {
		return diff.Side{}, nil, err
	}
	return theirs.side, theirs.close, nil
}
