//go:build engines && linux

package e2e

import (
	"encoding/json"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"
)

// sampledRuns are the cases that run by default, since each action starts a JVM or two.
// FLOWRUN_TEST_EVERY_RUN runs them all. Every case is submitted, and every schedule listed, either way.
var sampledRuns = []string{
	"el-escape-dollar", "el-undefined-variable-fails-late", "flow-property-precedence", "flow-retry-max-capped",
	"flow-retry-skips-shell-exit", "fs-commands-in-order", "shell-capture-output", "shell-exit-code-is-hidden",
	"shell-missing-file", "subwf-child-killed",
}

// TestEnginesOozie holds the Oozie cases to real releases of Oozie, on Hadoop's mini cluster.
func TestEnginesOozie(t *testing.T) {
	sources, err := filepath.Glob(repoRoot + "/testdata/cases/oozie/[a-z]*")
	if err != nil || len(sources) == 0 {
		t.Fatalf("no cases found: %v", err)
	}
	for _, version := range []string{"5.2.1", "4.3.1"} {
		t.Run(version, func(t *testing.T) {
			t.Parallel()
			server := startOozie(t, version)
			for _, source := range sources {
				name := strings.TrimSuffix(filepath.Base(source), ".txtar")
				t.Run(name, func(t *testing.T) {
					c := openCase(t, source)
					if _, differs := c.want.Versions[version]; differs {
						c = c.onVersion(version)
					}
					server.checkSubmission(t, c)
					if os.Getenv("FLOWRUN_TEST_EVERY_RUN") != "" || slices.Contains(sampledRuns, name) {
						for _, run := range c.want.Runs {
							server.checkRun(t, c, run)
						}
					}
				})
			}
		})
	}
}

// realOozie is testdata/engines/oozie/serve.
type realOozie struct {
	requests io.Writer
	answers  *json.Decoder
	log      string
}

type oozieAnswer struct {
	Refusal, Status string
	Schedule        []caseAction
	Jobs            map[string]struct {
		Status, Error string
		Attempts      int
		Stdout        []string
	}
}

func startOozie(t *testing.T, version string) realOozie {
	if os.Getenv("FLOWRUN_TEST_ENGINES") == "" {
		t.Fatal("FLOWRUN_TEST_ENGINES is not set; run make test-engines")
	}
	dir, err := filepath.Abs(repoRoot + "/testdata/engines")
	must(t, err)
	server := exec.Command(dir+"/bin/isolated", dir+"/oozie/serve", version, "Replay")
	server.Dir = t.TempDir()
	server.SysProcAttr = &syscall.SysProcAttr{Pdeathsig: syscall.SIGKILL}
	log, err := os.Create(filepath.Join(server.Dir, "stderr"))
	must(t, err)
	server.Stderr = log
	requests, err := server.StdinPipe()
	must(t, err)
	answers, err := server.StdoutPipe()
	must(t, err)
	must(t, server.Start())
	t.Cleanup(func() {
		_ = requests.Close()
		_ = server.Wait()
		_ = log.Close()
	})
	return realOozie{requests, json.NewDecoder(answers), log.Name()}
}

func (o realOozie) ask(t *testing.T, request ...string) (answer oozieAnswer) {
	t.Helper()
	_, err := fmt.Fprintln(o.requests, strings.Join(request, "\t"))
	if err == nil {
		err = o.answers.Decode(&answer)
	}
	if err != nil {
		log, _ := os.ReadFile(o.log)
		t.Fatalf("Oozie has stopped: %v\n%s", err, log[max(0, len(log)-4000):])
	}
	t.Logf("%s: %+v", request[0], answer)
	return answer
}

func (o realOozie) checkSubmission(t *testing.T, c *caseProject) {
	request := "load"
	if c.want.Schedule != nil {
		request = "schedule"
	}
	answer := o.ask(t, request, c.path)
	if accepted := answer.Refusal == ""; accepted != c.want.Load.OK {
		t.Fatalf("accepted is %t, want %t", accepted, c.want.Load.OK)
	}
	if c.want.Schedule != nil {
		checkEqual(t, "schedule", answer.Schedule, c.want.Schedule, anyActionOrder())
	}
}

func (o realOozie) checkRun(t *testing.T, c *caseProject, want caseRun) {
	request := []string{"run", c.path}
	for key, value := range want.Params {
		request = append(request, key+"="+value)
	}
	answer := o.ask(t, request...)
	got := map[string]caseJob{}
	// Oozie has no record of an action that it never reached.
	for id := range want.Jobs {
		got[id] = want.Jobs[id].narrow("NOT_RUN", 0, nil)
	}
	for id, job := range answer.Jobs {
		got[id] = want.Jobs[id].narrow(job.Status, job.Attempts, job.Stdout)
	}
	checkEqual(t, "jobs", got, want.Jobs)
	checkEqual(t, "the flow's status", answer.Status, want.Status)
}
