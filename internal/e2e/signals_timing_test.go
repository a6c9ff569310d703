//go:build unix

package e2e

import (
	"fmt"
	"math/rand/v2"
	"os"
	"os/exec"
	"slices"
	"syscall"
	"testing"
	"time"
)

func stopReasons() map[syscall.Signal]string {
	return map[syscall.Signal]string{
		syscall.SIGINT:  "interrupted by Ctrl-C",
		syscall.SIGTERM: "flowrun was told to stop",
		syscall.SIGHUP:  "the terminal was closed",
	}
}

func TestSignalAtAnyMoment(t *testing.T) {
	t.Parallel()
	random := rand.New(rand.NewPCG(1, 2))
	for _, moment := range []struct {
		name  string
		await func(*process)
	}{
		{"loading", func(*process) {}},
		{"copying", func(p *process) {
			p.sandbox.await("the run's folder", func() bool { return p.sandbox.exists("home/runs/latest") })
		}},
		{"starting", func(p *process) { p.await(", run 1\n", 1) }},
		{"running", func(p *process) { p.await("│ ready", 1) }},
		{"waiting to retry", func(p *process) { p.await("↻", 1) }},
	} {
		for _, signal := range []syscall.Signal{syscall.SIGINT, syscall.SIGTERM, syscall.SIGHUP} {
			// The delay only varies the moment. Whenever the signal comes, one of the cases below must hold.
			delay := time.Duration(random.IntN(8000)) * time.Microsecond
			t.Run(fmt.Sprint(moment.name, " ", signal, " ", delay), func(t *testing.T) {
				s := newSandbox(t)
				s.writeBusyFlow()
				// A process that is forked as SIGTERM comes can miss it, so the grace must be one that ends.
				p := s.start("exec flowrun run etl -j 4 --kill-grace 200ms")
				moment.await(p)
				time.Sleep(delay)
				p.signal(signal)
				p.finish(128 + int(signal))
				s.checkNoneLeft()
				switch reason := stopReasons()[signal]; {
				case s.exists("home/runs/1"):
					p.checkPrinted(`stopping: `+reason, `^(last|\d+ jobs) +CANCELLED`, `^flow last KILLED`)
					s.checkRetry("KILLED")
				case p.ProcessState.Exited():
					p.checkPrinted(`\Aflowrun: ` + reason + `.*; no job was started\n\z`)
				case s.exists("home"):
					t.Errorf("flowrun died of the signal after it had begun to write:\n%s", p.tail())
				}
			})
		}
	}
}

func TestSignalWhileCopying(t *testing.T) {
	s := newSandbox(t)
	s.writeJob("only", "echo ran")
	s.write("etl/data", "")
	// The lock holds flowrun up after it has read the project, so that a file can become one whose copy never ends.
	s.check(os.MkdirAll(s.path("home/runs"), 0o700))
	runs, err := os.Open(s.path("home/runs"))
	s.check(err)
	defer runs.Close()
	s.check(syscall.Flock(int(runs.Fd()), syscall.LOCK_EX))
	p := s.start("exec flowrun run etl --log-dir logs")
	s.await("the folder of --log-dir", func() bool { return s.exists("logs") })
	s.remove("etl/data")
	s.check(syscall.Mkfifo(s.path("etl/data"), 0o600))
	s.check(syscall.Flock(int(runs.Fd()), syscall.LOCK_UN))
	var data *os.File
	s.await("the copy to begin", func() bool {
		data, err = os.OpenFile(s.path("etl/data"), os.O_WRONLY|syscall.O_NONBLOCK, 0)
		return err == nil
	})
	defer data.Close()
	p.signal(syscall.SIGINT)
	for piece := make([]byte, 64<<10); !p.hasEnded(); {
		_, _ = data.Write(piece)
	}
	p.finish(130, `\Aflowrun: interrupted by Ctrl-C while copying the project; no job was started\n\z`)
	if s.exists("home/runs/1") {
		t.Error("the half-made copy is left")
	}
}

func TestSignalStopsOozieActions(t *testing.T) {
	s := newSandbox(t)
	s.writeOozieFork(2, holdingScript)
	p := s.start("exec flowrun run etl --kill-grace 1h")
	p.await("│ ready", 2)
	p.signal(syscall.SIGTERM)
	p.finish(143, `^j0 +KILLED`, `^j1 +KILLED`, `^flow etl KILLED`)
	s.checkNoneLeft()
	s.checkRetry("KILLED")
}

func TestStopDoesNotWaitForADaemonThatHoldsTheOutput(t *testing.T) {
	if _, err := exec.LookPath("setsid"); err != nil {
		t.Skip("needs setsid")
	}
	s := newSandbox(t)
	// Its line would show if the job's output were read for the usual five seconds after the command's end.
	s.writeJob("only", "setsid sh -c 'echo ready; sleep 4; echo late; sleep 60' &\nwait\n")
	p := s.start("exec flowrun run etl --kill-grace 200ms")
	p.await("│ ready", 1)
	p.signal(syscall.SIGTERM)
	p.finish(143, `stopping: .*\n.*killed`)
}

func TestHangUpUnderNohupStopsNothing(t *testing.T) {
	s := newSandbox(t)
	s.writeJob("only", holdingScript)
	p := s.start("trap '' HUP; exec flowrun run etl")
	p.await("│ ready", 1)
	p.signal(syscall.SIGHUP)
	p.signal(syscall.SIGTERM)
	p.finish(143, "stopping: flowrun was told to stop")
}

func TestSignalBehindAReaderThatIsStuck(t *testing.T) {
	s := newSandbox(t)
	// The one line is more than a pipe holds, so flowrun is stuck from when it has recorded that.
	s.writeJob("only", `[ -e "$SANDBOX/hold" ] || exit 0
sleep 600 &
echo $$ $! >> "$SANDBOX/pids"
printf '%01000000d\n' 0
wait`)
	unread, theirs, err := os.Pipe()
	s.check(err)
	defer unread.Close()
	defer theirs.Close()
	p := s.prepare("exec flowrun run etl --kill-grace 1h")
	p.Stdout = theirs
	p.start()
	s.await("the job's line", func() bool { return s.exists("home/runs/1/logs/only.log") })
	p.signal(syscall.SIGINT)
	s.await("the job to stop", func() bool {
		return !slices.ContainsFunc(s.processes(), func(pid int) bool { return pid != p.Process.Pid })
	})
	s.expect("history", 0, `^1 .* RUNNING `)
	s.await("further signals to end flowrun", func() bool {
		_ = p.Process.Signal(syscall.SIGINT)
		return p.hasEnded()
	})
	p.finish(130)
	s.checkRetry("INTERRUPTED")
}
