package oozie

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"time"

	"flowrun/flow"
	"flowrun/flow/oozie"
	"flowrun/flow/oozie/conf"
	"flowrun/flow/props"
	"flowrun/internal/engine"
	"flowrun/internal/remote"
)

// markerKey is the property by which a job is found again if the reply to its submission is lost.
const markerKey = "flowrun.request"

// submission is a coordinator or bundle that this command has submitted, or has failed to.
type submission struct {
	id        string
	err       error
	schedules []*oozie.Schedule
}

// ownedAction is an action of a job that this command has submitted.
type ownedAction struct {
	job     string
	flow    *flow.Flow
	nominal time.Time
}

// CheckStart implements remote.Server.
func (c *client) CheckStart(project *engine.Project, flows []*flow.Flow, all []*engine.Schedule) error {
	for _, other := range project.Project.Flows {
		if !slices.Contains(flows, other) && project.StartTogether([]*flow.Flow{flows[0], other}) {
			return fmt.Errorf("the server starts a bundle only as a whole, so %s would run too; name no flow",
				other.Name)
		}
	}
	for _, other := range all {
		if other.Flow == flows[0] && !slices.Contains(project.Schedules, other) {
			return fmt.Errorf("coordinator %s starts that flow too; name a submission file as PATH", other.Name)
		}
	}
	return nil
}

// Start implements remote.Server.
func (c *client) Start(ctx context.Context, request remote.Request) (string, error) {
	if len(request.Skipped) > 0 {
		return "", errors.New("an Oozie server cannot leave out actions of a new run; run all of them there")
	}
	if err := checkOnFailure(request.OnFailure); err != nil {
		return "", err
	}
	c.starting.Lock()
	defer c.starting.Unlock()
	file := request.Project.SubmissionFile(request.Flow)
	s := c.submitted[file]
	if s == nil {
		s = &submission{}
		s.id, s.schedules, s.err = c.submitEntry(ctx, file, request)
	}
	if request.Firing != nil || len(s.schedules) > 0 {
		c.submitted[file] = s
	}
	if request.Firing == nil || s.err != nil {
		return s.id, s.err
	}
	id, err := c.actionOf(ctx, s, *request.Firing)
	if err != nil {
		s.err = c.killBecause(ctx, s.id, err)
		return "", s.err
	}
	c.mutex.Lock()
	defer c.mutex.Unlock()
	c.owned[id] = ownedAction{s.id, request.Flow, request.Firing.Time}
	return id, nil
}

func checkOnFailure(action string) error {
	if action != "" && action != engine.FailureActions()[0] {
		return errors.New("an Oozie workflow follows its error transitions, so --on-failure does not apply")
	}
	return nil
}

func (c *client) submitEntry(
	ctx context.Context, file string, request remote.Request,
) (string, []*oozie.Schedule, error) {
	load := func(more []props.Entry) (*oozie.Entry, []*oozie.Schedule) {
		project := c.load(request.Project, slices.Concat(request.Params.Entries(), more)...)
		i := slices.IndexFunc(project.Entries, func(entry *oozie.Entry) bool { return entry.File == file })
		if i < 0 {
			return &oozie.Entry{File: file}, nil
		}
		entry := project.Entries[i]
		return entry, slices.DeleteFunc(project.Schedules, func(s *oozie.Schedule) bool { return s.Entry != entry })
	}
	bounds, err := boundsFor(request.Period, func(more []props.Entry) []*oozie.Schedule {
		_, schedules := load(more)
		return schedules
	})
	if err != nil {
		return "", nil, err
	}
	entry, schedules := load(bounds)
	properties, err := entry.Properties()
	if err != nil {
		return "", nil, err
	}
	of := kindWorkflow
	if properties.Value(oozie.BundlePathKey) != "" {
		of = kindBundle
	} else if properties.Value(oozie.CoordinatorPathKey) != "" {
		of = kindCoordinator
	}
	if of != kindWorkflow && request.Firing == nil && !request.Whole {
		return "", nil, fmt.Errorf("%s submits a %s, so the server cannot start %s alone", file, of, request.Flow.Name)
	}
	for _, schedule := range schedules {
		if err := c.checkNotRunning(ctx, schedule); err != nil {
			return "", nil, err
		}
	}
	if err := context.Cause(ctx); err != nil {
		return "", nil, err
	}
	// Once the request is on its way, only its reply tells what there is to stop.
	id, err := c.submit(context.WithoutCancel(ctx), of, properties)
	if err != nil {
		return "", nil, err
	}
	if err := c.begin(ctx, id, slices.Concat(request.Params.Entries(), bounds), schedules); err != nil {
		return "", nil, c.killBecause(ctx, id, err)
	}
	return id, schedules, nil
}

// checkNotRunning refuses to have two jobs make the same actions from now on. Filling in the past is only pointed out.
func (c *client) checkNotRunning(ctx context.Context, s *oozie.Schedule) error {
	filters := nameFilters(s.Name)
	for _, status := range []string{"PREP", "RUNNING", "RUNNINGWITHERROR", "SUSPENDED", "PAUSED"} {
		filters = append(filters, "status="+status)
	}
	others, err := c.list(ctx, kindCoordinator, filters, 0, pageSize)
	for _, other := range others {
		if other.name() != s.Name || hasEnded(other.Status) || c.dirOf(other.path()) != c.coordinatorDir(s) {
			continue
		}
		text := fmt.Sprintf("coordinator %q is already %s there as %s", s.Name, other.Status, other.id())
		from := slices.MaxFunc([]time.Time{time.Now(), s.Start, other.StartTime.Time}, time.Time.Compare)
		if s.End.After(from) && other.EndTime.After(from) {
			return fmt.Errorf("%s, and both would run each action; stop it first with: flowrun cancel %s --remote",
				text, other.id())
		}
		c.Warn(text + "; this starts a second one beside it")
	}
	return err
}

// dirOf returns the folder of an application's path.
func (c *client) dirOf(appPath string) oozie.Path {
	dir := oozie.ResolvePath(appPath, oozie.Path("/user").Join(c.User))
	if oozie.HoldsXML(dir.Base()) {
		return dir.Dir()
	}
	return dir
}

func (c *client) coordinatorDir(s *oozie.Schedule) oozie.Path {
	return c.dirOf(s.Props.Value(oozie.CoordinatorPathKey))
}

// submit sends a job once. A workflow then waits to be started.
func (c *client) submit(ctx context.Context, of kind, properties conf.Conf) (string, error) {
	marker := engine.NewUUID()
	stack := properties.Stack.WithOverrides(confOf(props.Entry{Key: markerKey, Value: marker}).Stack...)
	body, err := c.call(ctx, http.MethodPost, "jobs", nil, writeConf(stack))
	if err == nil {
		made, err := decode[job](c.URL, body)
		return made.ID, err
	}
	if !remote.MayHaveArrived(err) {
		return "", err
	}
	for range remote.Tries(ctx, remote.Briefly) {
		recent, _ := c.list(ctx, of, []string{"user=" + c.User}, 0, 20)
		for _, candidate := range recent {
			whole, err := c.head(ctx, candidate.id())
			if err != nil {
				break
			}
			if readConf(whole.Conf).Value(markerKey) == marker {
				return candidate.id(), nil
			}
		}
	}
	if of == kindWorkflow {
		return "", fmt.Errorf("%w; the workflow was not started", err)
	}
	return "", fmt.Errorf("%w; the server may have taken the %s anyway, so look at "+
		"flowrun history --remote before you try again", err, of)
}

// begin reads back what the server made of a submission, and starts it.
func (c *client) begin(ctx context.Context, id string, params []props.Entry, schedules []*oozie.Schedule) error {
	made, err := remote.KeepTrying(ctx, func() (job, error) { return c.head(ctx, id) })
	if err != nil {
		return err
	}
	if err := checkParams(params, made); err != nil {
		return err
	}
	// A coordinator starts by itself.
	if kindOf(id) == kindCoordinator {
		return checkTimes(made, schedules)
	}
	return c.changeOnce(ctx, id, url.Values{"action": {"start"}}, nil, func() bool {
		now, err := c.head(ctx, id)
		return err == nil && now.Status != "PREP"
	})
}

func checkTimes(made job, schedules []*oozie.Schedule) error {
	for _, s := range schedules {
		// With a cron frequency or one such as endOfDays, the server moves the start to the first action.
		first := firstTimes(s, engine.Period{}, 1)
		starts := made.StartTime.Equal(s.Start) || slices.ContainsFunc(first, made.StartTime.Equal)
		if s.TimesErr == nil && (!starts || !made.EndTime.Equal(s.End)) {
			return fmt.Errorf("the server runs coordinator %q from %s to %s, not from %s to %s", s.Name,
				label(made.StartTime.Time), label(made.EndTime.Time), label(s.Start), label(s.End))
		}
	}
	return nil
}

// killBecause kills a job that is not what was asked for, or no longer wanted.
func (c *client) killBecause(ctx context.Context, id string, cause error) error {
	if err := c.Cancel(context.WithoutCancel(ctx), id); err != nil {
		return fmt.Errorf("%w; %s may still be running, as it could not be killed: %s", cause, id, err.Error())
	}
	return fmt.Errorf("%w; %s was killed", cause, id)
}

// actionOf returns the id that the server gives the action for a time, whether or not it has made it yet.
func (c *client) actionOf(ctx context.Context, s *submission, firing engine.Firing) (string, error) {
	for _, schedule := range s.schedules {
		if schedule.Name != firing.Schedule.Name {
			continue
		}
		for nominal := range schedule.Times(firing.Time, firing.Time.Add(time.Second)) {
			id, err := c.coordinatorOf(ctx, s.id, schedule)
			return id + "@" + strconv.Itoa(nominal.Number), err
		}
	}
	return "", fmt.Errorf("coordinator %q will make no action for %s there", firing.Schedule.Name, firing.UTC())
}

// coordinatorOf waits for a bundle to submit one of its coordinators.
func (c *client) coordinatorOf(ctx context.Context, id string, schedule *oozie.Schedule) (string, error) {
	if kindOf(id) == kindCoordinator {
		return id, nil
	}
	for range remote.Tries(ctx, 2*time.Minute) {
		bundle, err := c.head(ctx, id)
		if err != nil && !remote.IsTemporary(err) {
			return "", err
		}
		for _, member := range bundle.BundleCoordJobs {
			if member.name() == schedule.Name {
				return member.id(), checkTimes(member, []*oozie.Schedule{schedule})
			}
		}
		if hasEnded(bundle.Status) {
			break
		}
	}
	if ctx.Err() != nil {
		return "", context.Cause(ctx)
	}
	return "", fmt.Errorf("the bundle has not started coordinator %q; to see why, run: oozie job -log %s",
		schedule.Name, id)
}

func (c *client) ownerOf(id string) ownedAction {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	return c.owned[id]
}

// Cancel implements remote.Server. A job that this command submitted is killed whole, or it would go on unwatched.
func (c *client) Cancel(ctx context.Context, id string) error {
	id = cmp.Or(c.ownerOf(id).job, id)
	// This refuses an id that is malformed or unknown.
	if _, err := c.head(ctx, id); err != nil && !remote.IsTemporary(err) {
		return err
	}
	query := url.Values{"action": {"kill"}}
	if coordinator, number, isAction := strings.Cut(id, "@"); isAction {
		id = coordinator
		query.Set("type", "action")
		query.Set("scope", number)
	}
	return c.change(ctx, id, query, nil)
}
