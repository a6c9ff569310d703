package azkaban

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"mime/multipart"
	"net/http"
	"net/url"
	"os"
	"path/filepath"
	"slices"

	"flowrun/flow"
	"flowrun/internal/engine"
	"flowrun/internal/phrase"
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

// Losses implements remote.Server.
func (c *client) Losses(ctx context.Context, release remote.Release) ([]string, error) {
	flows := flow.Names(release.Project.Project.Flows)
	for _, s := range release.Schedules {
		if !slices.Contains(flows, s.Flow) {
			return nil, fmt.Errorf("%s: the project has no flow %q to schedule%s",
				s.Pos, s.Flow, phrase.DidYouMean(s.Flow, flows))
		}
	}
	p, err := c.project(ctx)
	if err != nil && !errors.Is(err, remote.ErrNotDeployed) {
		return nil, err
	}
	losses, err := c.scheduleLosses(ctx, p, release)
	if release.Replaces != nil {
		losses = append(losses, editLosses(release.Replaces.Edits, release.Project)...)
	}
	return losses, err
}

// Deploy implements remote.Server.
func (c *client) Deploy(ctx context.Context, release remote.Release, done func(step string)) error {
	_, err := c.project(ctx)
	if errors.Is(err, remote.ErrNotDeployed) {
		form := url.Values{"action": {"create"}, "name": {c.Project}, "description": {"Deployed with flowrun"}}
		_, err = ask[struct{}](ctx, c, "/manager", "", form)
		if err != nil {
			return fmt.Errorf("cannot create project %s: %w", c.Project, err)
		}
		done("created project " + c.Project)
	}
	if err != nil {
		return err
	}
	// The server keeps only a few versions, and a needless upload would push out one to go back to.
	if old := release.Replaces; old != nil && len(old.Edits) == 0 && sameBytes(old.Root, release.Zip) {
		done("the server has this zip already, as " + old.Name)
	} else {
		version, err := c.upload(ctx, release.Zip)
		if err != nil {
			return err
		}
		done(fmt.Sprintf("uploaded version %s of project %s", version, c.Project))
	}
	p, err := c.project(ctx)
	if err != nil {
		return err
	}
	if len(p.flows) == 0 {
		return fmt.Errorf("the server accepted the zip but found no flow in it, so project %s now has none; "+
			"check that its release reads this format", c.Project)
	}
	return c.setSchedules(ctx, p, release.Schedules, done)
}

// sameBytes is false if either file cannot be read.
func sameBytes(a, b string) bool {
	first, firstErr := remote.DigestOf(os.Open(a))
	second, secondErr := remote.DigestOf(os.Open(b))
	return firstErr == nil && secondErr == nil && first == second
}

type uploaded struct {
	Version json.Number
	Warn    string
}

func (c *client) upload(ctx context.Context, zip string) (version string, err error) {
	reply, err := c.withSession(ctx, func(session string) (remote.Reply, error) { return c.sendZip(ctx, session, zip) })
	var answer uploaded
	if err == nil {
		answer, err = decode[uploaded](reply)
	}
	switch {
	case remote.MayHaveArrived(err):
		return "", fmt.Errorf("the upload may or may not have arrived, and no schedule was set; "+
			"deploy again: %w", err)
	case err != nil:
		return "", fmt.Errorf("cannot upload project %s: %w", c.Project, err)
	case answer.Version == "":
		return "", errors.New("the server's answer to the upload names no version, so the upload may have failed")
	case answer.Warn != "":
		c.Warn("the server says: " + plain(answer.Warn))
	}
	return answer.Version.String(), nil
}

// sendZip streams the file, and gives its length beforehand, which some proxies insist on.
func (c *client) sendZip(ctx context.Context, session, zip string) (remote.Reply, error) {
	file, err := os.Open(zip)
	if err != nil {
		return remote.Reply{}, err
	}
	defer file.Close()
	info, err := file.Stat()
	if err != nil {
		return remote.Reply{}, err
	}
	// Writing to a buffer cannot fail.
	var frame bytes.Buffer
	form := multipart.NewWriter(&frame)
	_ = form.WriteField("session.id", session)
	_ = form.WriteField("ajax", "upload")
	_ = form.WriteField("project", c.Project)
	_, _ = form.CreateFormFile("file", c.Project+".zip")
	head := int64(frame.Len())
	_ = form.Close()
	size := int64(frame.Len()) + info.Size()
	body := io.MultiReader(io.LimitReader(&frame, head), file, &frame)
	request, err := c.newRequest(ctx, http.MethodPost, "/manager", body)
	if err != nil {
		return remote.Reply{}, err
	}
	request.ContentLength = size
	request.Header.Set("Content-Type", form.FormDataContentType())
	return c.http.Transfer(request, nil)
}
