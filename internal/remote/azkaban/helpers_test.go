package azkaban_test

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	gocmp "github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"
	"github.com/rogpeppe/go-internal/testscript"

	"flowrun/flow/props"
	"flowrun/internal/cli"
	"flowrun/internal/config"
	"flowrun/internal/engine"
	"flowrun/internal/remote"
	"flowrun/internal/remote/azkaban"
	"flowrun/internal/source"
	"flowrun/runner/event"
)

// TestMain puts the test binary on PATH as flowrun.
func TestMain(m *testing.M) {
	testscript.Main(m, map[string]func(){"flowrun": func() { os.Exit(cli.RunProcess("")) }})
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func checkEqual[T any](t *testing.T, what string, got, want T) {
	t.Helper()
	if diff := gocmp.Diff(want, got, cmpopts.EquateEmpty()); diff != "" {
		t.Errorf("%s (-want +got):\n%.2000s", what, diff)
	}
}

// checkError wants no error for the pattern "".
func checkError(t *testing.T, err error, pattern string) {
	t.Helper()
	if (err == nil) != (pattern == "") || err != nil && !regexp.MustCompile(pattern).MatchString(err.Error()) {
		t.Errorf("the error is %v, want %q", err, pattern)
	}
}

func (s *standIn) options() remote.Options {
	return remote.Options{
		Remote:   config.Remote{URL: s.URL, Project: "demo", User: "azkaban"},
		Password: func() (string, error) { return password, nil },
		Warn:     func(text string) { s.warnings = append(s.warnings, text) },
	}
}

func (s *standIn) client() remote.Server { return azkaban.New(s.options()) }

// release is the demo project, with a zip that is not looked into.
func (s *standIn) release(schedules ...config.Schedule) remote.Release {
	dir := s.t.TempDir()
	must(s.t, os.CopyFS(dir, demoFiles()))
	from, err := source.Open(dir)
	must(s.t, err)
	s.t.Cleanup(from.Close)
	project := engine.Load(from, engine.Options{Config: config.Config{Remote: config.Remote{Schedules: schedules}}})
	return remote.Release{Project: project, Zip: filepath.Join(dir, "main.flow"), Schedules: schedules}
}

// params takes KEY=VALUE.
func params(pairs ...string) (entries []props.Entry) {
	for _, pair := range pairs {
		key, value, _ := strings.Cut(pair, "=")
		entries = append(entries, props.Entry{Key: key, Value: value})
	}
	return entries
}

func set(ids ...string) map[string]bool {
	all := map[string]bool{}
	for _, id := range ids {
		all[id] = true
	}
	return all
}

// seen is what a run has published.
type seen struct {
	lines          map[string][]string
	changes, notes []string
	onEvent        func(event.Event)
}

func (s *seen) Observe(ev event.Event) error {
	switch ev := ev.(type) {
	case event.Output:
		s.lines[ev.Job] = append(s.lines[ev.Job], strings.Split(string(ev.Lines[:len(ev.Lines)-1]), "\n")...)
	case event.Change:
		s.changes = append(s.changes, strings.TrimSpace(fmt.Sprint(ev.Job, " ", ev.Status, " ", ev.Reason)))
	case event.Note:
		if ev.Level != event.Detail {
			s.notes = append(s.notes, ev.Text)
		}
	}
	if s.onEvent != nil {
		s.onEvent(ev)
	}
	return nil
}

func (s *standIn) follower(id string) remote.Follower {
	return remote.Follower{Server: s.client(), ID: id, Output: func(string) bool { return true }}
}

func (s *standIn) follow(id string) (event.Summary, *seen) {
	s.t.Helper()
	events := &seen{lines: map[string][]string{}}
	summary, err := s.follower(id).Follow(s.t.Context(), events)
	must(s.t, err)
	return summary, events
}

// runIs makes both the whole tree and its updates those of a recording.
func (s *standIn) runIs(name string, changes ...string) {
	s.on("fetchexecflow", s.recorded(name, changes...))
	s.on("fetchexecflowupdate", s.recorded(name, changes...))
}
