package azkaban

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"mime/multipart"
	"net/http"
	"net/url"
	"os"
	"slices"

	"flowrun/flow"
	"flowrun/internal/phrase"
	"flowrun/internal/remote"
)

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
