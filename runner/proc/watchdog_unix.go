//go:build unix

package proc

import (
	"fmt"
	"os"
	"sync"
	"syscall"
)

// watchdog kills a run's jobs if flowrun dies without stopping them, as it does by SIGKILL.
// It is a shell that sleeps on a pipe, which only flowrun's death closes. Its methods are best effort and report
// nothing: without it, a run is as safe as it would be under any other program.
type watchdog struct {
	dir, mark string
	lock      *os.File
	start     sync.Once
	process   *child
	keepAlive *os.File
	// table has a line of fixed width for each live group, so that it can be updated in place without waking the shell.
	table *os.File

	mutex sync.Mutex
	lines []int
}

// The second loop is for Linux, where it also finds processes that left their group, and kills their new ones.
const watchdogScript = `mark=$1 memory=$2
read -r _
while read -r group; do [ -z "$group" ] || kill -s KILL -- "-$group"; done <&3
for round in 1 2 3 4 5; do
	marked=$(grep -lsF -e "$mark" /proc/[0-9]*/environ | cut -d/ -f3)
	[ -n "$marked" ] || break
	for pid in $marked; do
		stat=$(cat "/proc/$pid/stat") || continue
		set -- ${stat##*) }
		[ "$3" -gt 1 ] && kill -s KILL -- "-$3"
	done
done
rm -rf "$memory"`

func (w *watchdog) ensureStarted() {
	w.start.Do(func() {
		table, err := os.CreateTemp(w.dir, "groups-")
		if err != nil {
			return
		}
		_ = os.Remove(table.Name())
		w.table = table
		readEnd, writeEnd, err := os.Pipe()
		if err != nil {
			return
		}
		defer readEnd.Close()
		null, err := os.OpenFile(os.DevNull, os.O_WRONLY, 0)
		if err != nil {
			return
		}
		defer null.Close()
		w.keepAlive = writeEnd
		// The arguments do not name flowrun, so that "pkill -9 -f flowrun" spares it.
		args := []string{"sh", "-c", watchdogScript, "watchdog", w.mark, memoryDir(w.dir)}
		pid, err := syscall.ForkExec("/bin/sh", args, &syscall.ProcAttr{
			Dir: "/", Env: []string{"PATH=/bin:/usr/bin:" + os.Getenv("PATH")}, Sys: ownGroup(),
			Files: []uintptr{readEnd.Fd(), null.Fd(), null.Fd(), table.Fd(), w.lock.Fd()},
		})
		if err == nil {
			w.process = &child{pid: pid}
		}
	})
}

// replace puts one group in the table in place of another. 0 stands for none.
func (w *watchdog) replace(old, group int) {
	const width = 11
	w.mutex.Lock()
	defer w.mutex.Unlock()
	line := 0
	for line < len(w.lines) && w.lines[line] != old {
		line++
	}
	if line == len(w.lines) {
		w.lines = append(w.lines, 0)
	}
	w.lines[line] = group
	// Precision 0 prints nothing for 0.
	_, _ = w.table.WriteAt(fmt.Appendf(nil, "%*.0d\n", width-1, group), int64(line*width))
}

func (w *watchdog) stop() {
	if w.process != nil {
		killGroup(w.process.pid)
		_ = w.process.wait()
	}
	_ = w.keepAlive.Close()
	_ = w.table.Close()
}
