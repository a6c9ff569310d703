package azkaban

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"os"
	"path/filepath"
	"slices"

	"flowrun/internal/engine"
	"flowrun/internal/remote"
	"flowrun/internal/source"
)

const maxZipSize = 8 << 30

// project is the project as the server has it now.
type project struct {
	id    string
	flows []string
}

func (c *client) project(ctx context.Context) (project, error) {
	if c.Project == "" {
		return project{}, errors.New("this folder is not a project; go to one, or give its name with --project")
	}
	reply, err := c.call(ctx, "/manager", "fetchprojectflows", url.Values{"project": {c.Project}})
	if err != nil {
		return project{}, err
	}
	var answer struct {
		Project   string
		ProjectID json.Number
		Flows     []struct{ FlowID string }
	}
	_ = json.Unmarshal(reply.Body, &answer)
	// A project that the user may not read comes with its id.
	if isEmpty(reply) || answer.Project != "" && answer.ProjectID == "" {
		return project{}, fmt.Errorf("%w %s", remote.ErrNotDeployed, c.Project)
	}
	if _, err := decode[struct{}](reply); err != nil {
		return project{}, fmt.Errorf("cannot read project %s: %w", c.Project, err)
	}
	p := project{id: answer.ProjectID.String()}
	for _, f := range answer.Flows {
		p.flows = append(p.flows, f.FlowID)
	}
	slices.Sort(p.flows)
	return p, nil
}

// Download implements remote.Server.
func (c *client) Download(ctx context.Context, local *engine.Project, dir string) (*remote.Copy, error) {
	p, err := c.project(ctx)
	if err != nil {
		return nil, err
	}
	found := &remote.Copy{Location: source.Location{Root: filepath.Join(dir, "server.zip"), Zip: true}}
	reply, err := c.download(ctx, found.Root)
	version := reply.Header.Get("version")
	switch {
	case err != nil:
		return nil, fmt.Errorf("cannot download project %s: %w", c.Project, err)
	case reply.Status == http.StatusFound && len(p.flows) == 0:
		return nil, fmt.Errorf("%w %s: nothing has been uploaded to it", remote.ErrNotDeployed, c.Project)
	case !isZip(reply):
		return nil, fmt.Errorf("%w: %w", remote.ErrNoCopy, downloadFailure(reply))
	}
	found.Name = fmt.Sprintf("version %s of project %s", cmp.Or(plain(version), "?"), c.Project)
	found.Edits, err = c.edits(ctx, p)
	if err != nil {
		return nil, err
	}
	schedules, err := c.schedules(ctx, p)
	for _, s := range schedules {
		found.Schedules = append(found.Schedules, s.asWrittenIn(local))
	}
	return found, err
}

func isZip(head remote.Reply) bool {
	return head.Status == http.StatusOK &&
		(head.Header.Get("version") != "" || head.Header.Get("Content-Type") == "application/zip")
}

func (c *client) download(ctx context.Context, path string) (remote.Reply, error) {
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_TRUNC, 0o600)
	if err != nil {
		return remote.Reply{}, err
	}
	sink := func(head remote.Reply) (io.Writer, int64) {
		if isZip(head) {
			return file, maxZipSize
		}
		return nil, 0
	}
	query := url.Values{"project": {c.Project}, "download": {"true"}}
	reply, err := c.withSession(ctx, func(session string) (remote.Reply, error) {
		return c.get(ctx, "/manager?"+query.Encode(), session, sink)
	})
	if asksForLogin(reply) {
		err = fmt.Errorf("%w: it gives a page in place of the zip, as releases before 2.6.4 do", remote.ErrNoCopy)
	}
	return reply, cmp.Or(err, file.Close())
}

// downloadFailure finds the reason in the cookie of a redirect.
func downloadFailure(reply remote.Reply) error {
	for _, cookie := range (&http.Response{Header: reply.Header}).Cookies() {
		if cookie.Name == "azkaban.failure.message" && cookie.Value != "" {
			return refusef("the server says: %s", plain(cookie.Value))
		}
	}
	return unexpected(reply)
}
