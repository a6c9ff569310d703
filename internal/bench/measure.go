//go:build unix

package main

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"syscall"
	"time"
)

// command is one program to time. Its output goes to a file in dir.
type command struct {
	dir  string
	args []string
	// slowReader puts a reader that pauses between the program and the file.
	slowReader bool
	// in is the folder below dir in which it starts.
	in string
	// exit is a code other than 0 that is no failure.
	exit  int
	limit time.Duration
}

// cost is a median time, and the highest peak of memory in bytes.
type cost struct {
	time time.Duration
	peak int64
	// cpu is user and system time, with that of the processes that the command waited for.
	cpu               time.Duration
	printed, requests int64
}

func (c cost) ratioTo(base cost) string {
	return fmt.Sprintf("%.2f", c.time.Seconds()/base.time.Seconds())
}

func (c cost) megabytes() string { return fmt.Sprintf("%d MB", c.peak/1e6) }

// compare lets the commands take turns, so that a change in the machine's load affects them all.
// A round before the others warms the caches.
func compare(rounds int, commands ...command) ([]cost, error) {
	costs, times := make([]cost, len(commands)), make([][]time.Duration, len(commands))
	for round := range rounds + 1 {
		for turn := range commands {
			// No command always follows the same one.
			i := turn
			if round%2 == 1 {
				i = len(commands) - 1 - turn
			}
			c := commands[i]
			once, err := c.measure()
			if err != nil {
				return nil, fmt.Errorf("%s: %w", strings.Join(c.args, " "), err)
			}
			if round > 0 {
				times[i] = append(times[i], once.time)
				costs[i].peak = max(costs[i].peak, once.peak)
			}
		}
	}
	for i := range costs {
		slices.Sort(times[i])
		costs[i].time = times[i][rounds/2]
	}
	return costs, nil
}

func (c command) measure() (cost, error) {
	home, output := filepath.Join(c.dir, "home"), filepath.Join(c.dir, "output")
	file, err := os.Create(output)
	if err != nil {
		return cost{}, err
	}
	defer file.Close()
	ctx, cancel := context.WithTimeout(context.Background(), cmp.Or(c.limit, time.Hour))
	defer cancel()
	cmd := exec.CommandContext(ctx, c.args[0], c.args[1:]...)
	cmd.Dir = filepath.Join(c.dir, c.in)
	cmd.Stdout, cmd.Stderr = file, file
	cmd.Env = environment(home)
	if c.slowReader {
		cmd.Stdout = &slowWriter{out: file}
	}
	start := time.Now()
	err = cmd.Run()
	elapsed := time.Since(start)
	if cmd.ProcessState == nil {
		return cost{}, err
	}
	cpu := cmd.ProcessState.UserTime() + cmd.ProcessState.SystemTime()
	if ctx.Err() != nil {
		return cost{}, fmt.Errorf("over %s, with %.1f s of CPU time", c.limit, cpu.Seconds())
	}
	if err != nil && cmd.ProcessState.ExitCode() != c.exit {
		head := make([]byte, 2000)
		count, _ := file.ReadAt(head, 0)
		return cost{}, fmt.Errorf("%w\n%s", err, head[:count])
	}
	printed, _ := file.Seek(0, io.SeekEnd)
	// Gigabytes of logs must be gone before the system starts to write them out during another's turn.
	logs, _ := filepath.Glob(filepath.Join(home, "runs", "*", "logs", "*"))
	for _, name := range append(logs, output) {
		_ = os.Remove(name)
	}
	peak := cmd.ProcessState.SysUsage().(*syscall.Rusage).Maxrss
	if runtime.GOOS != "darwin" {
		peak *= 1024
	}
	return cost{time: elapsed, peak: peak, cpu: cpu, printed: printed}, nil
}

// environment clears the variables of the make that started this program, or make and ninja would use its job slots.
// It keeps the user's own settings from git, and gives the stand-in server a password that is no one's.
func environment(home string) []string {
	return append(os.Environ(), "FLOWRUN_HOME="+home, "MAKEFLAGS=", "MFLAGS=", "MAKELEVEL=",
		"GIT_CONFIG_GLOBAL="+os.DevNull, "FLOWRUN_PASSWORD=bench-password")
}

// slowWriter sleeps after each quarter of a megabyte.
type slowWriter struct {
	out   io.Writer
	bytes int
}

func (p *slowWriter) Write(data []byte) (int, error) {
	p.bytes += len(data)
	if p.bytes >= 256<<10 {
		p.bytes = 0
		time.Sleep(time.Millisecond)
	}
	return p.out.Write(data)
}
