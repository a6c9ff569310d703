//go:build unix

package main

import (
	"cmp"
	"fmt"
	"math/rand/v2"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"time"
)

const (
	// allowance is how much faster than the work its time may grow.
	allowance = 1.3
	timeLimit = 15 * time.Second
	// A command is repeated until it has had mostRounds, or has taken enoughTime.
	mostRounds, enoughTime = 3, 300 * time.Millisecond
)

func (b bench) growth() error {
	formats := []format{flow1, flow2, oozie}
	header("CPU time; × that for ten times the size; memory then", "Size", string(flow1), string(flow2), string(oozie))
	for _, w := range growthRows() {
		w.size *= b.scale
		if !b.picks(w) {
			continue
		}
		cells := []string{"`" + w.line + "`", fmt.Sprint(w.size, " ", w.shape.unit)}
		for _, f := range formats {
			cell := ""
			if len(w.formats) == 0 || slices.Contains(w.formats, f) {
				cell = b.grow(hardWork{work: w, large: 10 * w.size}, f)
			}
			cells = append(cells, cell)
		}
		row(cells...)
	}
	return nil
}

func (b bench) hard() error {
	header("Hard inputs", "Sizes", "CPU time; × that for the larger size; memory then")
	for _, w := range hardRows() {
		if b.picks(w.work) {
			sizes := fmt.Sprintf("%d to %d %s, %s", w.size, w.large, w.shape.unit, w.formats[0])
			row("`"+w.line+"`", sizes, b.grow(w, w.formats[0]))
		}
	}
	return nil
}

func (b bench) picks(w work) bool {
	lacks := func(word string) bool { return !strings.Contains(w.line+" "+w.shape.unit, word) }
	return !slices.ContainsFunc(b.words, lacks)
}

// grow measures both sizes. A failure is a result too, so that one row does not cost the others.
func (b bench) grow(w hardWork, f format) string {
	var costs [2]cost
	for i, size := range []int{w.size, w.large} {
		var err error
		if costs[i], err = b.least(w.work, f, size); err != nil {
			reason := strings.ReplaceAll(strings.Join(strings.Fields(err.Error()), " "), "|", `\|`)
			return fmt.Sprintf("**a miss: at %d, %.200s**", size, reason)
		}
	}
	usual, large := costs[0], costs[1]
	ratio, goal := large.cpu.Seconds()/usual.cpu.Seconds(), float64(w.large)/float64(w.size)
	cell := fmt.Sprintf("%d ms; %.1f ×; %s", usual.cpu.Milliseconds(), ratio, large.megabytes())
	if large.requests > 0 {
		cell += fmt.Sprintf("; %d to %d requests", usual.requests, large.requests)
	}
	if w.asPrinted {
		printed := float64(large.printed) / float64(usual.printed)
		goal = max(goal, printed)
		cell += fmt.Sprintf("; prints %.1f ×", printed)
	}
	isMiss := ratio > allowance*goal
	if w.within > 0 {
		isMiss = large.cpu > w.within
		cell += fmt.Sprintf("; %.1f s of %s", large.cpu.Seconds(), w.within)
	}
	if isMiss {
		return "**" + cell + ", a miss**"
	}
	return cell
}

// least returns the round with the least CPU time. Each starts with the same past runs.
func (b bench) least(w work, f format, size int) (best cost, err error) {
	s, err := b.site(w.shape, f, size)
	if err != nil {
		return best, err
	}
	args := strings.Fields("flowrun " + s.fill.Replace(w.line))
	c := command{dir: s.dir, in: "repo", args: args, exit: w.exit, limit: timeLimit}
	for round, start := 0, time.Now(); round < mostRounds && time.Since(start) < enoughTime; round++ {
		if err := s.shell("rm -rf ../home; cp -pR ../past ../home; " + w.before); err != nil {
			return best, err
		}
		s.server.requests.Store(0)
		var once cost
		if once, err = c.measure(); err != nil {
			break
		}
		once.requests = s.server.requests.Load()
		if round == 0 || once.cpu < best.cpu {
			best = once
		}
	}
	return best, cmp.Or(err, s.shell(w.after))
}

// site is a folder with a repository, a copy of its edition before, and its past runs. Rows share it.
type site struct {
	dir    string
	server *server
	fill   *strings.Replacer
}

type siteKey struct {
	unit, history string
	format        format
	size          int
}

func (b bench) site(sh shape, f format, size int) (site, error) {
	key := siteKey{sh.unit, sh.history, f, size}
	if s, exists := b.sites[key]; exists {
		return s, nil
	}
	dir, err := os.MkdirTemp(b.dir, strings.ReplaceAll(fmt.Sprint(f, "-", size, "-", sh.unit, "-"), " ", "-"))
	if err != nil {
		return site{}, err
	}
	s := site{dir: dir, server: &server{dir: dir, history: size}}
	address := httptest.NewServer(s.server).URL
	for edition, folder := range []string{"old", "repo"} {
		random := rand.New(rand.NewPCG(1, 2))
		r := repository{dir: filepath.Join(dir, folder), format: f, edition: edition, random: random}
		r.settings(address)
		sh.write(&r, size)
		s.server.jobs = r.jobs
		err = cmp.Or(err, r.err)
	}
	last, id := "", "1"
	if jobs := s.server.jobs; len(jobs) > 0 {
		last = jobs[len(jobs)-1].name
	}
	if f == oozie {
		id = "1-oozie-W"
	}
	s.fill = strings.NewReplacer("JOB", last, "SIZE", fmt.Sprint(size), "LAST", day(size-1), "ID", id)
	history := s.fill.Replace(sh.history)
	err = cmp.Or(err, s.shell("git init -q; git init -q ../old; mkdir ../home\n"+history+"\nmv ../home ../past"))
	if err == nil {
		b.sites[key] = s
	}
	return s, err
}

func (s site) shell(script string) error {
	cmd := exec.Command("sh", "-ec", script)
	cmd.Dir = filepath.Join(s.dir, "repo")
	cmd.Env = environment(filepath.Join(s.dir, "home"))
	// Its output is dropped, as this program's memory counts towards that of the commands.
	var problems strings.Builder
	cmd.Stderr = &problems
	if err := cmd.Run(); err != nil {
		return fmt.Errorf("setting up: %w: %s", err, problems.String())
	}
	return nil
}
