// Package azkaban is the client of a real server.
package azkaban

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"strings"
	"sync"
	"time"

	"flowrun/internal/remote"
)

// For a moment after a run's end, the server still takes it to be running. lingerLimit bounds the wait for that.
const lingerLimit = 16 * time.Second

type client struct {
	remote.Options
	http *remote.Client

	mutex   sync.Mutex
	session string
	// refused is kept, so that a wrong password is not sent until the account is locked.
	refused error

	zoneOnce sync.Once
	zoneName string
}

// New makes no call yet.
func New(options remote.Options) remote.Server {
	return &client{Options: options, http: remote.NewClient(options)}
}

// newRequest leaves no idle connection, which would hold one of the server's few threads, and much memory.
func (c *client) newRequest(ctx context.Context, method, path string, body io.Reader) (*http.Request, error) {
	request, err := http.NewRequestWithContext(ctx, method, c.URL+path, body)
	if err == nil {
		request.Close = true
	}
	return request, err
}

// post keeps the session and the parameters out of the server's log, which has each call's query.
func (c *client) post(ctx context.Context, path string, form url.Values) (remote.Reply, error) {
	request, err := c.newRequest(ctx, http.MethodPost, path, strings.NewReader(form.Encode()))
	if err != nil {
		return remote.Reply{}, err
	}
	request.Header.Set("Content-Type", "application/x-www-form-urlencoded; charset=UTF-8")
	request.Header.Set("X-Requested-With", "XMLHttpRequest")
	return c.http.Do(request)
}

// get is for what the server does not take as a POST. With a sink, the reply may be large and slow.
func (c *client) get(ctx context.Context, path, session string, sink remote.Sink) (remote.Reply, error) {
	request, err := c.newRequest(ctx, http.MethodGet, path, nil)
	if err != nil {
		return remote.Reply{}, err
	}
	if session != "" {
		request.Header.Set("Cookie", "azkaban.browser.session.id="+session)
	}
	if sink != nil {
		return c.http.Transfer(request, sink)
	}
	return c.http.Do(request)
}

// sessionOtherThan returns a session other than the expired one, which may be "".
func (c *client) sessionOtherThan(ctx context.Context, expired string) (string, error) {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	if c.session == expired {
		// Another command may have logged in since.
		c.session = c.Session.Load()
	}
	if c.session != expired && c.session != "" {
		return c.session, nil
	}
	if c.refused != nil {
		return "", c.refused
	}
	session, err := c.logIn(ctx)
	if isRefusal(err) {
		c.refused = err
	}
	c.session = session
	return session, err
}

func (c *client) logIn(ctx context.Context) (string, error) {
	password, err := c.Password()
	if err != nil {
		return "", refusal{err}
	}
	reply, err := c.post(ctx, "/", url.Values{"action": {"login"}, "username": {c.User}, "password": {password}})
	if err != nil {
		return "", err
	}
	answer, err := decode[struct {
		Session string `json:"session.id"`
	}](reply)
	if err == nil && answer.Session == "" {
		err = errors.New("the server's answer has no session; is this the address of Azkaban?")
	}
	if err != nil {
		return "", fmt.Errorf("cannot log in to %s as %s: %w", c.URL, c.User, err)
	}
	c.Session.Save(answer.Session)
	return answer.Session, nil
}

// withSession repeats a call once if its session has expired, which means that the server has done nothing.
func (c *client) withSession(
	ctx context.Context, send func(session string) (remote.Reply, error),
) (reply remote.Reply, err error) {
	session := ""
	for range 2 {
		session, err = c.sessionOtherThan(ctx, session)
		if err != nil {
			return reply, err
		}
		reply, err = send(session)
		if err != nil || !asksForLogin(reply) {
			return reply, err
		}
	}
	return reply, refusef("%s asks for a login again although %s has just logged in; "+
		"something between here and the server may be losing the session", c.URL, c.User)
}

// call makes one of the server's "ajax" calls, unless action is "".
func (c *client) call(ctx context.Context, path, action string, form url.Values) (remote.Reply, error) {
	if action != "" {
		form.Set("ajax", action)
	}
	return c.withSession(ctx, func(session string) (remote.Reply, error) {
		form.Set("session.id", session)
		reply, err := c.post(ctx, path, form)
		form.Del("session.id")
		if err == nil && path == "/manager" && action != "" && isEmpty(reply) {
			// Old releases take these only as a GET.
			return c.get(ctx, path+"?"+form.Encode(), session, nil)
		}
		return reply, err
	})
}

// ask makes a call, and reads its answer.
func ask[T any](ctx context.Context, c *client, path, action string, form url.Values) (answer T, err error) {
	reply, err := c.call(ctx, path, action, form)
	if err != nil {
		return answer, err
	}
	return decode[T](reply)
}

// page reads one of the pages that a browser shows, or gives nil. An earlier call must have tried the session.
func (c *client) page(ctx context.Context, path string) []byte {
	session, err := c.sessionOtherThan(ctx, "")
	if err != nil {
		return nil
	}
	reply, _ := c.get(ctx, path, session, nil)
	return reply.Body
}

// status is what the server tells anyone about itself.
type status struct {
	Version   string
	Executors map[string]struct{ IsActive bool } `json:"executorStatusMap"`
}

func (c *client) status(ctx context.Context) (answer status, err error) {
	reply, err := c.get(ctx, "/status", "", nil)
	// Before 3.33.0 this is the login page.
	_ = json.Unmarshal(reply.Body, &answer)
	return answer, err
}

// Version implements remote.Server.
func (c *client) Version(ctx context.Context) (string, error) {
	answer, err := c.status(ctx)
	return plain(answer.Version), err
}
