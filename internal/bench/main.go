//go:build unix

// Command bench prints flowrun's speed, its growth with the work and its memory, as Markdown tables.
package main

import (
	"errors"
	"flag"
	"fmt"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"flowrun/flow/shell"
)

func main() {
	var b bench
	flag.IntVar(&b.scale, "scale", 1, "multiplies the sizes of the part growth")
	flag.StringVar(&b.dir, "keep", "", "a folder in which to make the inputs, and leave them")
	flag.Parse()
	if err := b.run(flag.Args()); err != nil {
		fmt.Fprintln(os.Stderr, "bench:", err)
		os.Exit(1)
	}
}

type bench struct {
	dir string
	// truePath is the path of true. By its bare name, the shells of ninja and go-task would start no process.
	truePath string
	// words pick the rows of growth and hard that hold them all.
	words []string
	scale int
	sites map[siteKey]site
}

// run takes the names of the parts to measure, or none for all, and the words that pick rows.
func (b bench) run(args []string) (err error) {
	parts := map[string]func(bench) error{
		"jobs": bench.jobs, "calls": bench.calls, "size": bench.size, "output": bench.output,
		"growth": bench.growth, "hard": bench.hard,
	}
	names := []string{"jobs", "calls", "size", "output", "growth", "hard"}
	b.words = slices.DeleteFunc(slices.Clone(args), func(word string) bool { return parts[word] != nil })
	if len(args) > 0 {
		names = slices.DeleteFunc(names, func(name string) bool { return !slices.Contains(args, name) })
	}
	if len(names) == 0 {
		return fmt.Errorf("name a part: %s", strings.Join(slices.Sorted(maps.Keys(parts)), ", "))
	}
	if b.truePath, err = exec.LookPath("true"); err != nil {
		return err
	}
	if b.dir == "" {
		if b.dir, err = os.MkdirTemp("", "flowrun-bench-"); err != nil {
			return err
		}
		defer func() { err = errors.Join(err, os.RemoveAll(b.dir)) }()
	}
	if b.dir, err = filepath.Abs(b.dir); err != nil {
		return err
	}
	b.sites = map[siteKey]site{}
	err = os.MkdirAll(b.dir, 0o777)
	for _, name := range names {
		if err == nil {
			err = parts[name](b)
		}
	}
	return err
}

func header(cells ...string) {
	fmt.Println()
	row(cells...)
	fmt.Println(strings.Repeat("|---", len(cells)) + "|")
}

func row(cells ...string) { fmt.Println("|", strings.Join(cells, " | "), "|") }

func (b bench) jobs() error {
	header("Time, × make", "flowrun", "ninja", "go-task", "make takes")
	for _, work := range []struct {
		name   string
		graph  graph
		rounds int
	}{
		{"1,000-job chain", chain(1000, b.truePath), 21},
		{"1,000-job fan-out", fan(1000, b.truePath), 21},
		{"one job", chain(1, b.truePath), 101},
	} {
		dir, target := filepath.Join(b.dir, work.name), work.graph.target()
		if err := errors.Join(work.graph.writeProject(dir), work.graph.writePeers(dir)); err != nil {
			return err
		}
		costs, err := compare(work.rounds,
			command{dir: dir, args: []string{"make", "-j2", target}},
			command{dir: dir, args: []string{"flowrun", "run", "-j2", "project"}},
			command{dir: dir, args: []string{"ninja", "-j2", target}},
			command{dir: dir, args: []string{"task", "--concurrency=2", target}})
		if err != nil {
			return err
		}
		row(work.name, costs[1].ratioTo(costs[0]), costs[2].ratioTo(costs[0]), costs[3].ratioTo(costs[0]),
			fmt.Sprintf("%.1f ms", costs[0].time.Seconds()*1000))
	}
	return nil
}

func (b bench) size() error {
	header("Large flows", "Memory, 10,000 nodes", "Time for 50,000, × 5,000")
	for _, shape := range []struct {
		name string
		make func(size int, command string) graph
	}{{"chain", chain}, {"fan-in", fan}, {"lattice", lattice}} {
		for _, args := range [][]string{{"validate"}, {"run", "--dry-run"}} {
			var commands []command
			for _, size := range []int{5000, 10_000, 50_000} {
				dir := filepath.Join(b.dir, fmt.Sprint(shape.name, size))
				if err := shape.make(size, "true").writeProject(dir); err != nil {
					return err
				}
				line := slices.Concat([]string{"flowrun"}, args, []string{"project"})
				commands = append(commands, command{dir: dir, args: line})
			}
			costs, err := compare(3, commands...)
			if err != nil {
				return err
			}
			title := fmt.Sprintf("`%s`, %s", strings.Join(args, " "), shape.name)
			row(title, costs[1].megabytes(), costs[2].ratioTo(costs[0]))
		}
	}
	return nil
}

func (b bench) output() error {
	header("A job that prints 1 GB", "Time, × cat", "Memory")
	lines := "yes " + strings.Repeat("x", 99) + " | head -c 1000000000"
	stored := filepath.Join(b.dir, "lines")
	if err := exec.Command("sh", "-c", lines+` > "$0" && sync`, stored).Run(); err != nil {
		return fmt.Errorf("cannot write %s: %w", stored, err)
	}
	for _, work := range []struct {
		name, script string
		slowReader   bool
		rounds       int
	}{
		{"lines of 100 bytes, from `yes`", lines, false, 7},
		{"the same lines, from a file", "cat " + shell.Quote(stored), false, 7},
		{"no line breaks", `head -c 1000000000 /dev/zero | tr \\0 x`, false, 7},
		{"a slow reader", lines, true, 1},
	} {
		dir := filepath.Join(b.dir, "output")
		if err := chain(1, "sh print.sh").writeProject(dir); err != nil {
			return err
		}
		if err := os.WriteFile(filepath.Join(dir, "project", "print.sh"), []byte(work.script+"\n"), 0o666); err != nil {
			return err
		}
		costs, err := compare(work.rounds,
			command{dir: dir, args: []string{"sh", "-c", "sh project/print.sh | cat"}, slowReader: work.slowReader},
			command{dir: dir, args: []string{"flowrun", "run", "project"}, slowReader: work.slowReader})
		if err != nil {
			return err
		}
		row(work.name, costs[1].ratioTo(costs[0]), costs[1].megabytes())
	}
	return nil
}
