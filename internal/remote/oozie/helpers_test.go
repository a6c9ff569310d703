//go:build unix

package oozie_test

import (
	"bytes"
	"cmp"
	"context"
	"io/fs"
	"maps"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/rogpeppe/go-internal/testscript"

	"flowrun/internal/cli"
)

// TestMain puts the test binary on PATH as flowrun, and as a stand-in for the hdfs client.
func TestMain(m *testing.M) {
	testscript.Main(m, map[string]func(){
		"flowrun": func() { os.Exit(cli.RunProcess("")) },
		"hdfs":    func() { os.Exit(hdfsMain(os.Getenv("CLUSTER"), os.Args[2:])) },
	})
}

const workflowXML = `<workflow-app xmlns="uri:oozie:workflow:0.5" name="greet">
  <start to="prepare"/>
  <action name="prepare"><fs><mkdir path="${nameNode}/data/${day}"/></fs><ok to="say"/><error to="fail"/></action>
  <action name="say">
    <shell xmlns="uri:oozie:shell-action:0.2">
      <job-tracker>rm</job-tracker><name-node>${nameNode}</name-node><exec>say.sh</exec><file>bin/say.sh</file>
    </shell>
    <ok to="finish"/><error to="fail"/>
  </action>
  <action name="finish"><fs><mkdir path="${nameNode}/done"/></fs><ok to="end"/><error to="fail"/></action>
  <kill name="fail"><message>it broke</message></kill>
  <end name="end"/>
</workflow-app>`

const coordinatorXML = `<coordinator-app xmlns="uri:oozie:coordinator:0.4" name="daily" frequency="${coord:days(1)}"
    start="${start}" end="${end}" timezone="UTC">
  <action><workflow><app-path>${nameNode}/apps/greet</app-path></workflow></action>
</coordinator-app>`

const (
	commonProperties   = "nameNode=hdfs://127.0.0.1:8020\nday=monday\n"
	workflowProperties = commonProperties + "oozie.wf.application.path=${nameNode}/apps/greet\n"
)

// bed is a project, with stand-ins for Oozie, a name node and a data node.
type bed struct {
	*testing.T
	// dir holds the project, and cluster the files of the stand-in for HDFS.
	dir, cluster string
	env          []string
	oozie        *standInOozie
	url, webHDFS string

	mutex sync.Mutex
	// fault sees each request first, and reports whether it has dealt with it. serve is the usual handler.
	fault   func(w http.ResponseWriter, r *http.Request, serve http.Handler) bool
	calls   []string
	running *os.Process
}

func newBed(t *testing.T) *bed {
	t.Parallel()
	b := &bed{T: t, dir: t.TempDir(), cluster: t.TempDir(), oozie: &standInOozie{jobs: map[string]*standInJob{}}}
	b.env = []string{
		"PATH=" + os.Getenv("PATH"), "HOME=" + t.TempDir(), "TMPDIR=" + t.TempDir(), "CLUSTER=" + b.cluster,
		"GORACE=halt_on_error=1 atexit_sleep_ms=0",
	}
	b.url = b.serve(b.oozie) + "/oozie"
	b.webHDFS = b.serve(standInHDFS{b.cluster, b.serve(standInHDFS{root: b.cluster})})
	b.write(".git/HEAD", "")
	b.write("flowrun.yaml", "server: {url: "+b.url+", webhdfs: "+b.webHDFS+", user: etl}\n")
	b.write("app/workflow.xml", workflowXML)
	b.write("app/bin/say.sh", "#!/bin/sh\necho one\n")
	b.write("app/job.properties", workflowProperties)
	return b
}

func (b *bed) withCoordinator(definition string) *bed {
	b.write("daily/coordinator.xml", definition)
	b.write("daily/job.properties", commonProperties+"oozie.coord.application.path=${nameNode}/apps/daily\n"+
		"start=2024-03-01T00:00Z\nend=2099-01-01T00:00Z\n")
	return b
}

func (b *bed) serve(handler http.Handler) string {
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		b.mutex.Lock()
		defer b.mutex.Unlock()
		b.calls = append(b.calls, r.Method+" "+r.URL.String())
		if b.fault == nil || !b.fault(w, r, handler) {
			handler.ServeHTTP(w, r)
		}
	}))
	b.Cleanup(server.Close)
	return server.URL
}

// locked changes what the servers share with the test.
func (b *bed) locked(change func()) {
	b.mutex.Lock()
	defer b.mutex.Unlock()
	change()
}

func (b *bed) inject(fault func(http.ResponseWriter, *http.Request, http.Handler) bool) {
	b.locked(func() { b.fault = fault })
}

// loseReply carries a request out, and then drops the connection.
func loseReply(r *http.Request, serve http.Handler) {
	serve.ServeHTTP(httptest.NewRecorder(), r)
	panic(http.ErrAbortHandler)
}

func (b *bed) expectCalls(pattern string, want int) {
	b.Helper()
	b.mutex.Lock()
	defer b.mutex.Unlock()
	if got := regexp.MustCompile("(?m)"+pattern).FindAllString(strings.Join(b.calls, "\n"), -1); len(got) != want {
		b.Errorf("%d calls match %s, want %d: %q", len(got), pattern, want, got)
	}
}

func (b *bed) must(err error) {
	b.Helper()
	if err != nil {
		b.Fatal(err)
	}
}

func (b *bed) write(name, content string)        { b.must(writeFile(filepath.Join(b.dir, name), content)) }
func (b *bed) writeCluster(name, content string) { b.must(writeFile(b.cluster+name, content)) }

func writeFile(name, content string) error {
	return cmp.Or(os.MkdirAll(filepath.Dir(name), 0o755), os.WriteFile(name, []byte(content), 0o644))
}

// files returns the content of each file below a folder of the cluster, but for manifests.
func (b *bed) files(dir string) map[string]string {
	files := map[string]string{}
	_ = fs.WalkDir(os.DirFS(b.cluster+dir), ".", func(name string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() && entry.Name() != ".flowrun-manifest.json" {
			content, _ := os.ReadFile(filepath.Join(b.cluster, dir, name))
			files[name] = string(content)
		}
		return nil
	})
	return files
}

func (b *bed) expectFiles(dir string, want ...string) {
	b.Helper()
	if got := slices.Sorted(maps.Keys(b.files(dir))); !slices.Equal(got, want) {
		b.Fatalf("%s holds %q, want %q", dir, got, want)
	}
}

func (b *bed) run(line string) (code int, output string) {
	var printed bytes.Buffer
	ctx, cancel := context.WithTimeout(b.Context(), time.Minute)
	defer cancel()
	command := exec.CommandContext(ctx, "flowrun", strings.Fields(line)...)
	command.Dir = b.dir
	command.Env = b.env
	command.Stdout, command.Stderr = &printed, &printed
	var err error
	b.locked(func() {
		err = command.Start()
		b.running = command.Process
	})
	b.must(err)
	_ = command.Wait() // the exit code tells
	return command.ProcessState.ExitCode(), printed.String()
}

// expect runs flowrun. A pattern that starts with ! must not match.
func (b *bed) expect(line string, want int, patterns ...string) {
	b.Helper()
	code, output := b.run(line)
	if code != want {
		b.Fatalf("flowrun %s exits %d, want %d:\n%s", line, code, want, output)
	}
	for _, pattern := range patterns {
		pattern, absent := strings.CutPrefix(pattern, "!")
		if regexp.MustCompile("(?m)"+pattern).MatchString(output) == absent {
			b.Fatalf("flowrun %s: %s matches: %t\n%s", line, pattern, absent, output)
		}
	}
}
