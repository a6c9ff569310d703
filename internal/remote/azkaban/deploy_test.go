package azkaban_test

import (
	"errors"
	"net/http"
	"testing"

	"flowrun/internal/config"
	"flowrun/internal/remote"
)

func (s *standIn) deploy(schedules ...config.Schedule) (steps []string, err error) {
	err = s.client().Deploy(s.t.Context(), s.release(schedules...), func(step string) { steps = append(steps, step) })
	return steps, err
}

func TestDeployCreatesTheProject(t *testing.T) {
	for _, release := range []string{"3.84.4", "2.5.0"} {
		t.Run(release, func(t *testing.T) {
			s := unstarted(t, release)
			s.Start()
			s.on("fetchprojectflows", func(w http.ResponseWriter, r *http.Request) {
				switch {
				case release == "2.5.0" && r.Method == http.MethodPost:
				case len(s.sent("create")) == 0:
					s.recorded("flows/no-project")(w, r)
				default:
					s.recorded("flows/list")(w, r)
				}
			})
			_, err := s.client().Download(t.Context(), nil, t.TempDir())
			checkEqual(t, "not deployed", errors.Is(err, remote.ErrNotDeployed), true)
			s.on("create", s.thenEndSession(s.recorded("create/new")))
			steps, err := s.deploy()
			must(t, err)
			checkEqual(t, "steps", steps, []string{"created project demo", "uploaded version 1 of project demo"})
			checkEqual(t, "the upload", s.uploaded, demoFiles()["main.flow"].Data)
		})
	}
}

func TestUploads(t *testing.T) {
	s := newStandIn(t)
	for name, want := range map[string]string{
		"upload/refused":       "cannot upload.*: the server says: Validator .* errors: a cannot find dependency nope$",
		"upload/no-permission": "does not have write access", "upload/warning": "",
	} {
		s.play(name)
		_, err := s.deploy()
		checkError(t, err, want)
		checkEqual(t, "temporary", remote.IsTemporary(err), false)
	}
	checkEqual(t, "warnings", s.warnings,
		[]string{"the server says: Validator Site rules reports warnings: WARN.txt should not be shipped"})
	s.on("upload", s.anyhow("upload/ajax-only-in-query"), dropConnection, s.recorded("upload/no-flows"))
	s.play("flows/none")
	for _, want := range []string{"answer is empty", "may or may not have arrived", "found no flow in it"} {
		_, err := s.deploy()
		checkError(t, err, want)
	}
}

func TestDownloadsThatFail(t *testing.T) {
	s := newStandIn(t)
	for _, c := range []struct {
		flows, download, text string
		is                    error
	}{
		{"flows/none", "download/nothing-uploaded", "nothing has been uploaded", remote.ErrNotDeployed},
		{"flows/list", "download/no-permission", "No permission to download project demo.$", remote.ErrNoCopy},
		{"flows/list", "download/version-1-later", "HTTP 500", remote.ErrNoCopy},
		{"flows/list", "session/wrong-get-download", "releases before 2.6.4", remote.ErrNoCopy},
		{"flows/no-permission", "download/no-permission", "Need READ access", nil},
	} {
		s.play(c.flows)
		s.play(c.download)
		_, err := s.client().Download(t.Context(), nil, t.TempDir())
		checkError(t, err, c.text)
		for _, kind := range []error{remote.ErrNotDeployed, remote.ErrNoCopy} {
			checkEqual(t, c.download+" is "+kind.Error(), errors.Is(err, kind), errors.Is(c.is, kind))
		}
	}
}

func TestEditsInTheBrowser(t *testing.T) {
	s := newStandIn(t)
	release := s.release()
	found, err := s.client().Download(t.Context(), release.Project, t.TempDir())
	must(t, err)
	checkEqual(t, "the copy", found.Name, "version 4 of project demo")
	s.checkCalls("fetchJobInfo", 0)

	s.on("fetchProjectLogs", s.recorded("project/events", `1798774719406,"UPLOADED"`, `1798774719406,"SCHEDULE"`))
	s.on("fetchprojectflows", s.recorded("flows/none", `[]`, `[{"flowId":"main"}]`))
	s.on("fetchJobInfo", s.recorded("job/info"), s.recorded("job/info"), s.recorded("job/info-overridden"),
		s.recorded("job/info-overridden", "edited in the browser", "hello"), s.recorded("job/info"))
	release.Replaces, err = s.client().Download(t.Context(), release.Project, t.TempDir())
	must(t, err)
	checkEqual(t, "the flow of an embedded job", s.sent("fetchJobInfo")[2].Get("flowName"), "main:sub")
	checkEqual(t, "edits", len(release.Replaces.Edits), 2)
	losses, err := s.client().Losses(t.Context(), release)
	must(t, err)
	checkEqual(t, "losses", losses, []string{"the edit made in the browser to command of job sub:x in flow main"})
}

const leapDay, leapDayLater = "0 30 2 29 2 ?", "0 0 3 29 2 ?"

// scheduleOf gives one flow a schedule.
func (s *standIn) scheduleOf(flow string, reply http.HandlerFunc) {
	s.on("fetchSchedule", func(w http.ResponseWriter, r *http.Request) {
		if r.Form.Get("flowId") != flow {
			s.recorded("schedule/fetch-none")(w, r)
			return
		}
		reply(w, r)
	})
}

func TestScheduleLosses(t *testing.T) {
	const of = " of the schedule of flow main"
	options := []string{
		`"slaOptions":[]`, `"slaOptions":[{}]`, "FINISH_CURRENTLY_RUNNING", "CANCEL_ALL", `"disabledJobs":[]`,
		`"disabledJobs":[{"name":"first"}]`, `"failureEmailsOverridden":false`, `"failureEmailsOverridden":true`,
	}
	for name, c := range map[string]struct {
		flow, recording string
		changes         []string
		want            config.Schedule
		losses          []string
	}{
		"a flow leaves": {flow: "param", recording: "fetch", losses: []string{
			"the schedule of flow param (0 30 2 29 2 ?), as the new zip lacks that flow",
		}},
		"not in the settings": {"main", "fetch", options, config.Schedule{}, nil},
		"unchanged": {"main", "fetch", options, config.Schedule{Cron: leapDay,
			Params: params("who=cron")}, nil},
		"given again": {"main", "fetch", nil, config.Schedule{Cron: leapDayLater,
			Params: params("who=me")}, nil},
		"all is wiped": {"main", "fetch", options, config.Schedule{Cron: leapDayLater}, []string{
			"the parameter who" + of, "the disabled jobs (first)" + of, "the SLA rules" + of,
			"the failure action CANCEL_ALL" + of, "the failure emails" + of,
		}},
		"the zone": {"main", "fetch-replaced", nil, config.Schedule{Cron: leapDayLater}, []string{
			"the time zone Asia/Shanghai" + of,
		}},
	} {
		t.Run(name, func(t *testing.T) {
			s := newStandIn(t)
			s.scheduleOf(c.flow, s.recorded("schedule/"+c.recording, c.changes...))
			release := s.release()
			if c.want.Cron != "" {
				c.want.Flow = "main"
				release.Schedules = []config.Schedule{c.want}
			}
			losses, err := s.client().Losses(t.Context(), release)
			must(t, err)
			checkEqual(t, "losses", losses, c.losses)
		})
	}
}

func TestUnchangedScheduleIsLeftAlone(t *testing.T) {
	for name, c := range map[string]struct{ page, zone string }{
		"own zone, not named": {}, "own zone": {`var timezone = "UTC";`, ""}, "another spelling": {"", "UTC"},
	} {
		t.Run(name, func(t *testing.T) {
			s := newStandIn(t)
			s.on("/index", text(c.page))
			s.scheduleOf("main", s.recorded("schedule/fetch"))
			want := config.Schedule{Flow: "main", Cron: leapDay, Zone: c.zone, Params: params("who=cron")}
			found, err := s.client().Download(t.Context(), s.release(want).Project, t.TempDir())
			must(t, err)
			checkEqual(t, "the copy's schedules", found.Schedules, []config.Schedule{want})
			_, err = s.deploy(want)
			must(t, err)
			s.checkCalls("scheduleCronFlow", 0)
		})
	}
}

func TestSchedulesAreReadBack(t *testing.T) {
	shanghai := config.Schedule{Flow: "main", Cron: leapDayLater, Zone: "Asia/Shanghai"}
	plain := config.Schedule{Flow: "main", Cron: leapDayLater}
	dropped := config.Schedule{Flow: "main", Cron: leapDay, Params: params("flowPriority=1")}
	for name, c := range map[string]struct {
		release, serverZone string
		want                config.Schedule
		set, fetch, is      string
		removed             int
	}{
		"with a zone": {"3.84.4", "UTC", shanghai, "replace-with-timezone", "fetch-replaced", "", 0},
		"zone ignored": {"4.0.0", "UTC", shanghai, "replace-with-timezone", "fetch-replaced",
			"ignores the time", 1},
		"the server's zone": {"4.0.0", "Asia/Shanghai", shanghai, "replace-with-timezone", "fetch-replaced", "", 0},
		"error and success": {"3.84.4", "UTC", plain, "bad-option-still-schedules", "fetch-bad-option",
			"an integer", 1},
		"parameter dropped": {"3.84.4", "UTC", dropped, "new", "fetch", "dropped .* flowPriority", 1},
		"locked":            {"3.84.4", "UTC", plain, "locked", "fetch-none", "is locked.$", 0},
		"no cron schedules": {"2.5.0", "UTC", plain, "new", "fetch-none", "has not made the schedule", 0},
	} {
		t.Run(name, func(t *testing.T) {
			s := unstarted(t, c.release)
			s.Start()
			s.on("/index", text(`var timezone = "`+c.serverZone+`";`))
			s.play("schedule/" + c.set)
			s.play("schedule/fetch-none", "schedule/"+c.fetch)
			s.on("removeSched", s.recorded("schedule/remove"))
			_, err := s.deploy(c.want)
			checkError(t, err, c.is)
			s.checkCalls("removeSched", c.removed)
		})
	}
}
