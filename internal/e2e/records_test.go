//go:build unix

package e2e

import (
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"time"
)

func TestRecordOfAKilledRunCanBeRetried(t *testing.T) {
	s := newChainSandbox(t)
	s.startAndKillRun()
	s.check(os.Remove(filepath.Join(s.dir, "hold")))
	s.expect("history", 0, `^1 .* j5 +INTERRUPTED `)
	s.expect("logs --follow", 0, `│ ready$`, `^j2 +SUCCEEDED`, `^j3 +INTERRUPTED`, `^flow j5 INTERRUPTED`)
	s.write("etl/j3.sh", `echo "j3 got $1"`)
	s.expect("retry", 0, `│ j3 got 42$`, `│ from j2$`, `^2 jobs +SUCCEEDED +kept from run 1 \(j1, j2\)$`)
	if ran, err := os.ReadFile(filepath.Join(s.dir, "ran")); string(ran) != "j1\nj2\n" {
		t.Errorf("the first two jobs ran as %q (%v), want once each", ran, err)
	}
}

func TestRecordOfAKilledRunLosesItsUnchangedCopy(t *testing.T) {
	s := newChainSandbox(t)
	s.startAndKillRun()
	s.startAndKillRun()
	if s.exists("home/runs/1/work/lib.jar") || !s.exists("home/runs/2/work/lib.jar") {
		t.Error("a new run must prune the killed run before it, and have a whole copy itself")
	}
	s.expect("clean", 0, `^removed 0 runs and freed [1-9]`)
	if s.exists("home/runs/2/work/lib.jar") || !s.exists("home/runs/2/work/made.txt") {
		t.Error("clean must leave just what the jobs wrote")
	}
}

func TestRecordOfARunInProgressIsLeftAlone(t *testing.T) {
	s := newChainSandbox(t)
	run, shown := s.startUntilReady("run", "etl")
	s.expect("history", 0, `^1 .* j5 +RUNNING `)
	s.expect("logs", 0, `│ ready$`, `run 1 is in progress; --follow`)
	s.expect("retry", 2, `run 1 is in progress`)
	s.expect("run etl --stub j*", 0, `run 2$`)
	s.expect("clean --all", 0, `^run 1 stays, as it is in progress$`, `^removed 1 run \(2\)`)
	follower, followed := s.startUntilReady("logs", "1", "-f")
	s.check(os.Remove(filepath.Join(s.dir, "hold")))
	want, err := io.ReadAll(shown)
	s.check(err)
	got, err := io.ReadAll(followed)
	s.check(err)
	s.check(run.Wait())
	s.check(follower.Wait())
	// Only the run itself has a monotonic clock, so the times may differ by a little.
	times := regexp.MustCompile(` +[0-9.]+m?s\b| +TIME`)
	if times.ReplaceAllString(string(got), "") != times.ReplaceAllString(string(want), "") {
		t.Errorf("logs --follow went on with:\n%s\nand the run with:\n%s", got, want)
	}
}

// Never regenerate this record: it stands for the old records that users have.
func TestRecordOfFormat1StillOpens(t *testing.T) {
	s := sandbox{t, t.TempDir()}
	saved := os.DirFS(filepath.Join(repoRoot, "testdata", "records", "format1"))
	s.check(fs.WalkDir(saved, ".", func(name string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		content, err := fs.ReadFile(saved, name)
		s.write(name, strings.ReplaceAll(string(content), "/srv/flows", s.dir))
		// The record knows the project's files by this time, which git does not keep.
		modified := time.Date(2020, 6, 1, 0, 0, 0, 0, time.UTC)
		s.check(os.Chtimes(filepath.Join(s.dir, name), modified, modified))
		return err
	}))
	s.expect("history", 0, `^1 .* load +FAILED .*load failed$`)
	s.expect("logs", 0, `extract +│ extracted$`, `^load failed: exit status 1$`)
	s.expect("retry -p table=orders", 0, `^extract +SUCCEEDED +kept from run 1$`,
		`│ 42 rows for 2020-06-26 in 2020: a,b$`, `│ no scratch$`)
}
