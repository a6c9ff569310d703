//go:build unix

package azkaban_test

import (
	"bufio"
	"bytes"
	"context"
	"io"
	"io/fs"
	"net/http"
	"os"
	"os/exec"
	"os/signal"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"testing/fstest"
	"time"
)

// user has the demo project in a folder, with settings that name the stand-in.
type user struct {
	*standIn
	dir, home string
}

func newUser(t *testing.T) user {
	u := user{newStandIn(t), filepath.Join(t.TempDir(), "demo"), t.TempDir()}
	files := demoFiles()
	files["flowrun.yaml"] = &fstest.MapFile{Data: []byte("supplied: [who]\nserver: {user: azkaban, url: '" +
		u.URL + "'}\n")}
	must(t, os.CopyFS(u.dir, files))
	return u
}

func (u user) command(line string) *exec.Cmd {
	// The limit only turns a hang into a failure.
	ctx, cancel := context.WithTimeout(u.t.Context(), time.Minute)
	u.t.Cleanup(cancel)
	cmd := exec.CommandContext(ctx, "flowrun", strings.Fields(line)...)
	cmd.Dir = u.dir
	cmd.Env = []string{
		"PATH=" + os.Getenv("PATH"), "FLOWRUN_HOME=" + u.home, "FLOWRUN_PASSWORD=" + password,
		"GORACE=halt_on_error=1 atexit_sleep_ms=0",
	}
	return cmd
}

func (u user) check(cmd *exec.Cmd, output []byte, code int, patterns ...string) {
	u.t.Helper()
	if cmd.ProcessState.ExitCode() != code {
		u.t.Errorf("%s ended with %v, want exit code %d:\n%s", cmd, cmd.ProcessState, code, output)
	}
	for _, pattern := range patterns {
		if !regexp.MustCompile("(?m)" + pattern).Match(output) {
			u.t.Errorf("%s printed no %q:\n%s", cmd, pattern, output)
		}
	}
}

func (u user) expect(line string, code int, patterns ...string) {
	u.t.Helper()
	cmd := u.command(line)
	output, _ := cmd.CombinedOutput()
	u.check(cmd, output, code, patterns...)
}

// startSlow returns once a command has shown the first line of the flow slow, which runs until it is told otherwise.
func (u user) startSlow(line string) (*exec.Cmd, io.Reader) {
	u.t.Helper()
	u.play("execute/slow")
	u.on("flowInfo", u.recorded("flowinfo/execution", `"who":"you"`, "", "finishPossible", "finishCurrent"))
	u.runIs("status/running")
	u.on("fetchExecJobLogs", u.logs(func(string) string { return u.rawLog("joblog/running") }))
	// Under nohup, flowrun would inherit that Ctrl-C is ignored. A handler is not inherited.
	if signal.Ignored(os.Interrupt) {
		signal.Notify(make(chan os.Signal, 1), os.Interrupt)
	}
	cmd := u.command(line)
	pipe, err := cmd.StdoutPipe()
	must(u.t, err)
	must(u.t, cmd.Start())
	output := bufio.NewReader(pipe)
	for line := ""; !strings.Contains(line, "│ 开始"); {
		line, err = output.ReadString('\n')
		must(u.t, err)
	}
	return cmd, output
}

func TestDeployAndRun(t *testing.T) {
	u := newUser(t)
	u.scheduleOf("param", u.recorded("schedule/fetch"))
	u.expect("deploy", 1, "the schedule of flow param", "--force")
	u.checkCalls("upload", 0)
	u.expect("deploy --force", 0, "^uploaded version 1 of project demo")
	u.expect("run . main --remote -p who=you --on-failure finish-possible", 0,
		"sub:x +│ hello from sub:x$", "^flow main SUCCEEDED")
	u.expect("run --like 1", 0, "first +│ you$")
	u.play("execute/locked")
	u.expect("run . main --remote -p who=you", 2, "^flowrun: flow main was not started: .* is locked")
	u.checkCalls("login", 1)
	must(t, filepath.WalkDir(u.home, func(path string, _ fs.DirEntry, err error) error {
		content, _ := os.ReadFile(path)
		isSession := filepath.Base(filepath.Dir(path)) == "sessions"
		if bytes.Contains(content, []byte(password)) || bytes.Contains(content, []byte(goodSession)) != isSession {
			t.Errorf("%s holds %q", path, content)
		}
		return err
	}))
}

func TestRunWhoseStartIsNotAnswered(t *testing.T) {
	u := newUser(t)
	u.on("executeFlow", dropConnection)
	u.on("fetchFlowExecutions", u.recorded("history/no-flow"), u.recorded("history/page", `"execId":3`, `"execId":1`,
		`"submitUser":"azkaban","startTime":1798774666748`, `"submitUser":"dev","startTime":1798774666748`))
	u.expect("run . main --remote -p who=you --on-failure finish-possible", 0, "reply to the start was lost",
		"SUCCEEDED")
	u.checkCalls("executeFlow", 1)
}

func TestCtrlCCancelsAndWaits(t *testing.T) {
	u := newUser(t)
	u.on("cancelFlow", func(w http.ResponseWriter, r *http.Request) {
		u.play("status/killed")
		u.on("fetchexecflowupdate", u.recorded("status/just-cancelled"), u.recorded("status/killed"))
		u.recorded("cancel/ok")(w, r)
	})
	cmd, rest := u.startSlow("run . slow --remote")
	must(t, cmd.Process.Signal(os.Interrupt))
	output, _ := io.ReadAll(rest)
	_ = cmd.Wait()
	u.check(cmd, output, 130, "cancelling 9 on the server", "^wait +KILLED", "^after +CANCELLED")
	u.checkCalls("cancelFlow", 1)
}

func TestLogsPickUpAfterKill(t *testing.T) {
	u := newUser(t)
	cmd, _ := u.startSlow("run . slow --remote")
	must(t, cmd.Process.Kill())
	_ = cmd.Wait()
	cmd, rest := u.startSlow("logs --remote -f")
	u.on("fetchExecJobLogs", u.logs(func(string) string {
		return u.rawLog("joblog/running") + u.rawLog("joblog/paused-job-has-ended")
	}))
	u.runIs("status/killed", "KILLED", "SUCCEEDED", "CANCELLED", "SKIPPED")
	output, _ := io.ReadAll(rest)
	_ = cmd.Wait()
	u.check(cmd, output, 0, "wait +✓ succeeded")
	checkEqual(t, "a line is shown again", bytes.Contains(output, []byte("开始")), false)
	u.checkCalls("cancelFlow", 0)
	u.checkCalls("executeFlow", 1)
}
