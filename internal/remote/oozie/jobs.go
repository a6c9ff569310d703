package oozie

import (
	"cmp"
	"context"
	"encoding/xml"
	"fmt"
	"maps"
	"net/http"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"time"

	"flowrun/flow/oozie/conf"
	"flowrun/flow/props"
	"flowrun/internal/engine"
	"flowrun/internal/lazyregexp"
	"flowrun/internal/phrase"
	"flowrun/internal/remote"
)

// This file holds what the web services say of jobs and actions.

// kind is what an id stands for.
type kind string

// The kinds, of which the first three are also the server's words for them.
const (
	kindWorkflow    kind = "wf"
	kindCoordinator kind = "coordinator"
	kindBundle      kind = "bundle"
	kindAction      kind = "action"
)

var idPattern = lazyregexp.New(`^\w[\w.-]*-(W|C|B|C@\d+)$`)

// kindOf returns "" for what is no id.
func kindOf(id string) kind {
	match := idPattern().FindStringSubmatch(id)
	if match == nil {
		return ""
	}
	return cmp.Or(map[string]kind{"W": kindWorkflow, "C": kindCoordinator, "B": kindBundle}[match[1]], kindAction)
}

type serverTime struct{ time.Time }

func (t *serverTime) UnmarshalJSON(data []byte) (err error) {
	if text := strings.Trim(string(data), `"`); text != "null" && text != "" {
		t.Time, err = time.Parse(time.RFC1123, text)
		t.Time = t.UTC()
	}
	return err
}

// job is a workflow, a coordinator or a bundle. Each names its id, name and path in its own way.
type job struct {
	ID, AppName, AppPath                      string
	CoordJobID, CoordJobName, CoordJobPath    string
	BundleJobID, BundleJobName, BundleJobPath string
	Status, User, Conf, ParentID              string
	// Run counts a workflow's reruns.
	Run int
	// The StartTime and EndTime of a coordinator are those of its schedule.
	CreatedTime, StartTime, EndTime, NextMaterializedTime serverTime
	Actions                                               []action
	BundleCoordJobs                                       []job
}

func (j job) id() string   { return cmp.Or(j.ID, j.CoordJobID, j.BundleJobID) }
func (j job) name() string { return cmp.Or(j.AppName, j.CoordJobName, j.BundleJobName) }
func (j job) path() string { return cmp.Or(j.AppPath, j.CoordJobPath, j.BundleJobPath) }

// mayMakeMore reports whether a coordinator has actions yet to come.
func (j job) mayMakeMore() bool {
	next := j.NextMaterializedTime
	return !hasEnded(j.Status) && (next.IsZero() || next.Before(j.EndTime.Time))
}

// action is a node of a workflow that has been reached, or one action of a coordinator.
type action struct {
	ID, Name, Type, Status                 string
	ExternalID, ExternalStatus, ConsoleURL string
	ErrorCode, ErrorMessage                string
	StartTime, EndTime                     serverTime
	UserRetryCount, UserRetryMax           int

	CreatedConf                                  string
	MissingDependencies, PushMissingDependencies string
	NominalTime, CreatedTime, LastModifiedTime   serverTime
}

func (a action) failure() string {
	message := phrase.Shorten(remote.OneLine(a.ErrorMessage), 500)
	if a.ErrorCode == "" {
		return message
	}
	return strings.TrimSpace(message + " (error code " + a.ErrorCode + ")")
}

// hasEnded takes the status of a job, or of a coordinator's action.
func hasEnded(status string) bool {
	final := []string{"SUCCEEDED", "FAILED", "KILLED", "DONEWITHERROR", "IGNORED", "TIMEDOUT", "SKIPPED"}
	return slices.Contains(final, status)
}

func label(nominal time.Time) string {
	if nominal.IsZero() {
		return ""
	}
	return engine.Firing{Time: nominal}.UTC()
}

func info[T job | action](ctx context.Context, c *client, id string, query url.Values) (value T, err error) {
	if kindOf(id) == "" {
		return value, fmt.Errorf("%q is not the id of an Oozie job, such as 0000007-200626080000000-oozie-oozi-W", id)
	}
	all := url.Values{"show": {"info"}}
	maps.Copy(all, query)
	return get[T](ctx, c, "job/"+id, all)
}

// head asks for a job without all of its actions.
func (c *client) head(ctx context.Context, id string) (job, error) {
	return info[job](ctx, c, id, url.Values{"len": {"1"}})
}

// list returns one page of jobs, newest first. Filters of one name are alternatives.
func (c *client) list(ctx context.Context, of kind, filters []string, offset, count int) ([]job, error) {
	page, err := get[struct{ Workflows, CoordinatorJobs, BundleJobs []job }](ctx, c, "jobs", url.Values{
		"jobtype": {string(of)}, "filter": {strings.Join(filters, ";")},
		"offset": {strconv.Itoa(offset + 1)}, "len": {strconv.Itoa(count)},
	})
	return slices.Concat(page.Workflows, page.CoordinatorJobs, page.BundleJobs), err
}

// nameFilters returns none if a filter cannot express one of the names.
func nameFilters(names ...string) (filters []string) {
	for _, name := range names {
		if strings.ContainsAny(name, "$;=") {
			return nil
		}
		filters = append(filters, "name="+name)
	}
	return filters
}

func (c *client) change(ctx context.Context, id string, query url.Values, body []byte) error {
	_, err := c.call(ctx, http.MethodPut, "job/"+id, query, body)
	return err
}

// changeOnce sends a change once. If the reply is lost, it asks whether the change took place.
func (c *client) changeOnce(ctx context.Context, id string, query url.Values, body []byte, isDone func() bool) error {
	err := c.change(ctx, id, query, body)
	if !remote.MayHaveArrived(err) {
		return err
	}
	for range remote.Tries(ctx, remote.Briefly) {
		if isDone() {
			return nil
		}
	}
	return fmt.Errorf("%w; the server may still act on it, so look at %s before you try again", err, id)
}

type configuration struct {
	XMLName    xml.Name   `xml:"configuration"`
	Properties []property `xml:"property"`
}

type property struct {
	Name  string `xml:"name"`
	Value string `xml:"value"`
}

func writeConf(stack props.Stack) []byte {
	var document configuration
	for entry := range stack.All() {
		document.Properties = append(document.Properties, property{entry.Key, entry.Value})
	}
	body, _ := xml.Marshal(document) // it holds only strings
	return body
}

// readConf returns no properties for text that it cannot read, and checkParams then fails.
func readConf(text string) conf.Conf {
	var document configuration
	_ = xml.Unmarshal([]byte(text), &document)
	entries := make([]props.Entry, len(document.Properties))
	for i, p := range document.Properties {
		entries[i] = props.Entry{Key: p.Name, Value: p.Value}
	}
	return confOf(entries...)
}

func confOf(entries ...props.Entry) conf.Conf {
	return conf.Conf{}.WithOverrides(conf.Layer("job properties", entries))
}

// checkParams compares the parameters that were sent with the properties of the job that the server made of them.
func checkParams(params []props.Entry, made job) error {
	got := readConf(made.Conf)
	for entry := range confOf(params...).Stack.All() {
		sent, _ := got.Expand(entry.Value)
		if entry.Key != conf.UserKey && !slices.Equal(strings.Fields(sent), strings.Fields(got.Value(entry.Key))) {
			return fmt.Errorf("the server did not take the parameter %q as it was given", entry.Key)
		}
	}
	return nil
}
