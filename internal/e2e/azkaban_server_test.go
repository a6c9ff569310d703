package e2e

import (
	"archive/zip"
	"cmp"
	"crypto/rand"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"flowrun/internal/config"
	"flowrun/internal/remote"
	"flowrun/internal/remote/azkaban"
)

// TestCasesOnAzkaban holds a real server, and flowrun's client of it, to the cases. testdata/README.md says how.
func TestCasesOnAzkaban(t *testing.T) {
	server := openRealAzkaban(t)
	sources, err := filepath.Glob(repoRoot + "/testdata/cases/azkaban*/*")
	must(t, err)
	for _, source := range sources {
		name := strings.TrimSuffix(filepath.Base(source), ".txtar")
		t.Run(filepath.Base(filepath.Dir(source))+"/"+name, func(t *testing.T) {
			t.Parallel()
			c := openCase(t, source)
			if c.want.Basis == "differs" {
				t.Skip("flowrun differs from the server here on purpose")
			}
			if _, differs := c.want.Versions[server.version]; differs {
				c = c.onVersion(server.version)
			}
			if slices.ContainsFunc(c.want.Runs, func(run caseRun) bool { return run.Params["useExecutor"] != "" }) {
				t.Skip("flowrun refuses an executor that the site does not have")
			}
			server.forProject(t).check(t, c)
		})
	}
}

type realAzkaban struct {
	remote.Options
	version, sessions string
}

func openRealAzkaban(t *testing.T) realAzkaban {
	if os.Getenv("FLOWRUN_TEST_AZKABAN") == "" {
		t.Skip("FLOWRUN_TEST_AZKABAN names no server")
	}
	address, err := config.ParseAddress(os.Getenv("FLOWRUN_TEST_AZKABAN"))
	must(t, err)
	user, password := os.Getenv("FLOWRUN_TEST_AZKABAN_USER"), os.Getenv("FLOWRUN_PASSWORD")
	if user == "" || password == "" {
		t.Fatal("set FLOWRUN_TEST_AZKABAN_USER and FLOWRUN_PASSWORD")
	}
	s := realAzkaban{sessions: t.TempDir()}
	s.Options = remote.Options{
		Remote: config.Remote{URL: address, User: user}, Warn: func(text string) { t.Log(text) },
		Password: func() (string, error) { return password, nil },
		Session:  remote.NewSessionFile(s.sessions, address, user, func(string) {}),
	}
	if pin := os.Getenv("FLOWRUN_TEST_AZKABAN_FINGERPRINT"); pin != "" {
		s.Fingerprints = []string{strings.TrimPrefix(pin, "sha256:")}
	}
	client := azkaban.New(s.Options)
	version, err := client.Version(t.Context())
	must(t, err)
	s.version = cmp.Or(os.Getenv("FLOWRUN_TEST_AZKABAN_VERSION"), version)
	// All cases share the session that this leaves, as a site may allow only a few.
	if _, err := client.Describe(t.Context(), "0"); s.Session.Load() == "" {
		t.Fatal(err)
	}
	return s
}

// forProject names a project that no one else has, and removes it afterwards.
func (s realAzkaban) forProject(t *testing.T) realAzkaban {
	s.Project = "flowrun-case-" + strings.ToLower(rand.Text()[:12])
	t.Cleanup(func() {
		s.get(t, url.Values{"delete": {"true"}})
		answer := s.get(t, url.Values{"ajax": {"fetchprojectflows"}})
		if strings.Contains(string(answer), "projectId") {
			t.Errorf("project %s is left on the server", s.Project)
		}
	})
	return s
}

func (s realAzkaban) get(t *testing.T, query url.Values) []byte {
	query.Set("project", s.Project)
	request, err := http.NewRequest(http.MethodGet, s.URL+"/manager?"+query.Encode(), nil)
	must(t, err)
	request.Close = true
	request.Header.Set("Cookie", "azkaban.browser.session.id="+s.Session.Load())
	reply, err := remote.NewClient(s.Options).Do(request)
	must(t, err)
	return reply.Body
}

func (s realAzkaban) check(t *testing.T, c *caseProject) {
	c.version = s.version
	if !c.want.Load.OK || len(c.want.Load.Flows)+len(c.want.Runs) == 0 {
		// Deploy would not send these, so the server's own verdict is had without its checks.
		accepted := false
		err := azkaban.New(s.Options).Deploy(t.Context(), remote.Release{Zip: zipAsItIs(t, c.path)}, func(step string) {
			accepted = accepted || strings.HasPrefix(step, "uploaded")
		})
		refusal := "cannot upload project " + s.Project + ": the server says"
		if accepted != c.want.Load.OK || !accepted && !strings.Contains(err.Error(), refusal) {
			t.Errorf("accepted is %t, want %t: %v", accepted, c.want.Load.OK, err)
		}
		if accepted && c.want.Load.Flows != nil {
			checkEqual(t, "the server's graph", s.graphs(t), c.want.Load.Flows)
		}
		return
	}
	must(t, os.CopyFS(filepath.Join(c.home, "sessions"), os.DirFS(s.sessions)))
	files, _ := filepath.Glob(filepath.Join(c.home, "sessions", "*"))
	must(t, os.Chmod(files[0], 0o600))
	settings := s.writeSettings(t, c)
	code, out := c.runCommand(t, "deploy", "--config", settings)
	if code != 0 {
		t.Fatalf("deploy exits with %d: %s", code, out)
	}
	if c.want.Load.Flows != nil {
		checkEqual(t, "the server's graph", s.graphs(t), c.want.Load.Flows, anyOrder())
	}
	c.runFlags = []string{"--config", settings, "--remote"}
	for i, run := range c.want.Runs {
		t.Run(fmt.Sprint("run ", i+1), func(t *testing.T) { c.checkRun(t, run, false) })
	}
}

// writeSettings lets deploy through the mistakes that a case makes on purpose.
func (s realAzkaban) writeSettings(t *testing.T, c *caseProject) string {
	verdict, _ := c.validate(t)
	ignored := []string{}
	for _, finding := range verdict.Findings {
		ignored = append(ignored, finding.Rule)
	}
	rules, err := json.Marshal(ignored)
	must(t, err)
	text := fmt.Sprintf("ignore: %s\nserver:\n  url: %s\n  user: %q\n  project: %s\n", rules, s.URL, s.User, s.Project)
	for _, pin := range s.Fingerprints {
		text += "  fingerprint: sha256:" + pin + "\n"
	}
	path := filepath.Join(filepath.Dir(c.path), "server.yaml")
	must(t, os.WriteFile(path, []byte(text), 0o600))
	return path
}

type serverNode struct {
	ID, FlowID   string
	In           []string
	Nodes, Flows []serverNode
}

// graphs returns the server's flows in the form that the cases have.
func (s realAzkaban) graphs(t *testing.T) map[string]map[string][]string {
	flows := map[string]map[string][]string{}
	for _, f := range decodeJSON[serverNode](t, s.get(t, url.Values{"ajax": {"fetchprojectflows"}})).Flows {
		flows[f.FlowID] = map[string][]string{}
		graph := decodeJSON[serverNode](t, s.get(t, url.Values{"ajax": {"fetchflowgraph"}, "flow": {f.FlowID}}))
		graph.addTo(flows[f.FlowID], "")
	}
	return flows
}

func (n serverNode) addTo(parents map[string][]string, prefix string) {
	for _, inner := range n.Nodes {
		ids := []string{}
		for _, parent := range slices.Compact(inner.In) {
			ids = append(ids, prefix+parent)
		}
		parents[prefix+inner.ID] = ids
		inner.addTo(parents, prefix+inner.ID+":")
	}
}

func zipAsItIs(t *testing.T, project string) string {
	if strings.HasSuffix(project, ".zip") {
		return project
	}
	file, err := os.Create(project + "-as-it-is.zip")
	must(t, err)
	archive := zip.NewWriter(file)
	must(t, errors.Join(archive.AddFS(os.DirFS(project)), archive.Close(), file.Close()))
	return file.Name()
}
