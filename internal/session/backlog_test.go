package session

import (
	"math/rand/v2"
	"slices"
	"testing"

	"flowrun/internal/plan"
)

const (
	needsNothing = -1
	needsAbsent  = -2
)

// drain plays runs of which each needs what another writes. It returns those that did work, in starting order.
func drain(t *testing.T, size, lanes, width int, needs func(int) int) (worked []int, checks int) {
	t.Helper()
	runs := make([]plan.Run, size)
	for i := range runs {
		runs[i] = plan.Run{Index: i, Lane: &plan.Lane{Width: width}}
		runs[i].Lane = runs[i%lanes].Lane
	}
	written := map[int]bool{needsNothing: true}
	b := newBacklog(runs, func(run *plan.Run) bool {
		checks++
		return written[needs(run.Index)]
	})
	var running []*plan.Run
	works := map[int]bool{}
	for {
		if p := b.next(len(running) == 0); p != nil {
			if _, again := works[p.place]; again {
				t.Fatalf("run %d started twice", p.place)
			}
			b.markStarted(p)
			running = append(running, p.run)
			works[p.place] = written[needs(p.place)]
			if works[p.place] {
				worked = append(worked, p.place)
			}
			continue
		}
		if len(running) == 0 {
			break
		}
		ended := running[0]
		running = running[1:]
		written[ended.Index] = works[ended.Index]
		b.markEnded(ended.Lane, works[ended.Index])
	}
	for i := range runs {
		if did, started := works[i]; !started || did != written[needs(i)] {
			t.Fatalf("run %d: started is %t and worked %t, with its input %t", i, started, did, written[needs(i)])
		}
	}
	return worked, checks
}

func TestBacklogLooksAtEachRunAFewTimes(t *testing.T) {
	const size = 3000
	step := func(by int) func(int) int {
		return func(i int) int {
			if i+by < 0 || i+by >= size {
				return needsNothing
			}
			return i + by
		}
	}
	for name, test := range map[string]struct {
		lanes, width, worked int
		needs                func(int) int
	}{
		"no input is there":              {1, 1, 0, func(int) int { return needsAbsent }},
		"every other input is there":     {1, 1, size / 2, func(i int) int { return needsNothing - i%2 }},
		"each needs the one before":      {1, 4, size, step(-1)},
		"each needs the one after":       {1, 1, size, step(1)},
		"each needs one a day later":     {1, 1, size, step(24)},
		"three coordinators take turns":  {3, 1, size, step(-1)},
		"a reader, a writer and a third": {3, 1, size / 3 * 2, func(i int) int { return []int{i + 1, -1, -2}[i%3] }},
	} {
		t.Run(name, func(t *testing.T) {
			worked, checks := drain(t, size, test.lanes, test.width, test.needs)
			if len(worked) != test.worked || checks > 2*checksPerRun*size {
				t.Errorf("%d runs did work after %d checks, want %d", len(worked), checks, test.worked)
			}
		})
	}
}

func TestBacklogStartsAReaderAsSoonAsItsWriterEnds(t *testing.T) {
	worked, _ := drain(t, 6, 1, 1, func(i int) int { return []int{i + 1, needsNothing}[i%2] })
	if want := []int{1, 0, 3, 2, 5, 4}; !slices.Equal(worked, want) {
		t.Errorf("got %v, want %v", worked, want)
	}
}

func TestBacklogGivesUpOnNoRunWhoseInputGetsWritten(t *testing.T) {
	for seed := range uint64(50) {
		random := rand.New(rand.NewPCG(seed, 0))
		needs := make([]int, 200)
		for i := range needs {
			needs[i] = max(random.IntN(len(needs)+10)-10, needsAbsent+i%2)
		}
		drain(t, len(needs), 1+random.IntN(4), 1+random.IntN(3), func(i int) int { return needs[i] })
	}
}
