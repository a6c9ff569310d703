//go:build unix

package e2e

import (
	"bufio"
	"context"
	"errors"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"
)

// watchedRun is flowrun in a process of its own. Its flow is a job "first", which runs a script, and a job after that.
type watchedRun struct {
	*exec.Cmd
	t      *testing.T
	output *bufio.Reader
	seen   strings.Builder
}

func newWatchedRun(t *testing.T, script string, flags ...string) *watchedRun {
	t.Helper()
	dir := t.TempDir()
	for name, content := range map[string]string{
		"first.sh":  script + "\n",
		"first.job": "type=command\ncommand=sh first.sh\nretries=1\n",
		"later.job": "type=command\ncommand=touch later-ran\ndependencies=first\n",
	} {
		if err := os.WriteFile(filepath.Join(dir, name), []byte(content), 0o666); err != nil {
			t.Fatal(err)
		}
	}
	// The limit only turns a hang into a failure that shows the output.
	ctx, cancel := context.WithTimeout(t.Context(), 2*time.Minute)
	t.Cleanup(cancel)
	r := &watchedRun{Cmd: exec.CommandContext(ctx, "flowrun", append([]string{"run", "--in-place"}, flags...)...), t: t}
	r.Dir = dir
	r.Stderr = t.Output()
	r.Env = []string{"PATH=" + os.Getenv("PATH"), "FLOWRUN_HOME=" + t.TempDir(), "GORACE=" + raceOptions}
	return r
}

func (r *watchedRun) check(err error) {
	r.t.Helper()
	if err != nil {
		r.t.Fatalf("%v; the output so far:\n%s", err, &r.seen)
	}
}

// startOn gives flowrun one end of a pipe or terminal, and reads the other.
func (r *watchedRun) startOn(ours, theirs *os.File) {
	r.t.Helper()
	r.t.Cleanup(func() { _ = ours.Close() })
	r.Stdout = theirs
	r.output = bufio.NewReader(io.TeeReader(ours, &r.seen))
	r.check(r.Start())
	r.check(theirs.Close())
}

// start returns the pipe from flowrun once the job is ready.
func (r *watchedRun) start() *os.File {
	r.t.Helper()
	ours, theirs, err := os.Pipe()
	r.check(err)
	r.startOn(ours, theirs)
	r.await("│ ready")
	return ours
}

func (r *watchedRun) await(text string) {
	r.t.Helper()
	for !strings.Contains(r.seen.String(), text) {
		if _, err := r.output.ReadByte(); err != nil {
			r.t.Fatalf("the output ended without %q:\n%s", text, &r.seen)
		}
	}
}

// finish waits for flowrun to exit with a code, and returns all that it printed.
func (r *watchedRun) finish(want int) string {
	r.t.Helper()
	// A terminal ends with an error rather than EOF.
	_, _ = io.Copy(io.Discard, r.output)
	if err := r.Wait(); r.ProcessState.ExitCode() != want {
		r.t.Errorf("flowrun ended with %v, want exit code %d:\n%s", err, want, &r.seen)
	}
	return r.seen.String()
}

// checkGone checks that no process of the job has outlived flowrun.
func (r *watchedRun) checkGone() {
	r.t.Helper()
	pids, err := os.ReadFile(filepath.Join(r.Dir, "pids"))
	r.check(err)
	for field := range strings.FieldsSeq(string(pids)) {
		pid, err := strconv.Atoi(field)
		r.check(err)
		if !errors.Is(syscall.Kill(pid, 0), syscall.ESRCH) {
			r.t.Errorf("process %d of the job is still there", pid)
			_ = syscall.Kill(pid, syscall.SIGKILL)
		}
	}
}

// checkStoppedBy checks for a complete stop: the exit code, the summary, nothing left and nothing new.
func (r *watchedRun) checkStoppedBy(signal syscall.Signal) {
	r.t.Helper()
	output := r.finish(128 + int(signal))
	if !regexp.MustCompile(`(?s)\nfirst +KILLED .*\nlater +CANCELLED\b.*\nflow later KILLED in `).MatchString(output) {
		r.t.Errorf("the summary of a killed flow is missing:\n%s", output)
	}
	if _, err := os.Stat(filepath.Join(r.Dir, "later-ran")); err == nil || strings.Count(output, "▸ started") != 1 {
		r.t.Errorf("something started after the signal:\n%s", output)
	}
	r.checkGone()
}
