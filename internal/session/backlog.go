package session

import (
	"slices"

	"flowrun/internal/plan"
)

// checksPerRun is how many waiting runs are looked at again, on average, for each run that ends.
const checksPerRun = 16

// backlog picks the run to start next: the first that has room in its lane and whose inputs are ready.
//
// Any run may write the input of any other, but looking at all that wait after each run would be quadratic.
// So that is done at once only if few wait, less often if many do, and always before one is given up on.
type backlog struct {
	isReady func(*plan.Run) bool
	// all are in the plan's order, and those before first have started.
	all   []pendingRun
	first int
	lanes []*lane
	byKey map[*plan.Lane]*lane
	// waiting holds the runs whose inputs were absent.
	waiting map[*pendingRun]bool
	// writers counts the runs that have done work, and so may have written an input, since the last recheckAll.
	writers int
}

type pendingRun struct {
	run     *plan.Run
	place   int
	started bool
	// before and after are the nearest of its lane that have not started.
	before, after *pendingRun
}

type lane struct {
	room int
	// unchecked are the places of the runs to look at, the first one last.
	unchecked []int
	// neighbours are those of the run that started last. In a chain of runs, one of them comes next.
	neighbours [2]*pendingRun
}

func newBacklog(runs []plan.Run, isReady func(*plan.Run) bool) *backlog {
	b := &backlog{
		isReady: isReady, all: make([]pendingRun, len(runs)),
		byKey: map[*plan.Lane]*lane{}, waiting: map[*pendingRun]bool{},
	}
	for i, run := range slices.Backward(runs) {
		l := b.byKey[run.Lane]
		if l == nil {
			l = &lane{room: run.Lane.Width}
			b.byKey[run.Lane] = l
			b.lanes = append(b.lanes, l)
		}
		b.all[i] = pendingRun{run: &runs[i], place: i, after: l.neighbours[1]}
		if after := b.all[i].after; after != nil {
			after.before = &b.all[i]
		}
		l.neighbours[1] = &b.all[i]
		l.unchecked = append(l.unchecked, i)
	}
	return b
}

// next returns nil if no run can start now.
// With nothing running, no input can appear any more, so a run that waits is started only to say so.
func (b *backlog) next(idle bool) *pendingRun {
	if b.writers > 0 && b.writers*checksPerRun >= len(b.waiting) {
		b.recheckAll()
	}
	if p := b.firstReady(); p != nil || !idle {
		return p
	}
	if b.writers > 0 {
		if p := b.readyNeighbour(); p != nil {
			return p
		}
		b.recheckAll()
		return b.next(idle)
	}
	for ; b.first < len(b.all); b.first++ {
		if p := &b.all[b.first]; !p.started {
			return p
		}
	}
	return nil
}

func (b *backlog) firstReady() *pendingRun {
	for {
		var earliest *lane
		place := len(b.all)
		for _, l := range b.lanes {
			if last := len(l.unchecked) - 1; l.room > 0 && last >= 0 && l.unchecked[last] < place {
				earliest, place = l, l.unchecked[last]
			}
		}
		if earliest == nil {
			return nil
		}
		earliest.unchecked = earliest.unchecked[:len(earliest.unchecked)-1]
		p := &b.all[place]
		if b.isReady(p.run) {
			return p
		}
		b.waiting[p] = true
	}
}

func (b *backlog) readyNeighbour() (first *pendingRun) {
	for _, l := range b.lanes {
		for _, p := range l.neighbours {
			if p != nil && (first == nil || p.place < first.place) && b.isReady(p.run) {
				first = p
			}
		}
	}
	return first
}

// recheckAll keeps unchecked sorted, as the runs of a lane that were looked at come before those that were not.
func (b *backlog) recheckAll() {
	places := make([]int, 0, len(b.waiting))
	for p := range b.waiting {
		places = append(places, p.place)
	}
	slices.Sort(places)
	for _, place := range slices.Backward(places) {
		l := b.byKey[b.all[place].run.Lane]
		l.unchecked = append(l.unchecked, place)
	}
	b.waiting = map[*pendingRun]bool{}
	b.writers = 0
}

func (b *backlog) markStarted(p *pendingRun) {
	p.started = true
	delete(b.waiting, p)
	if p.before != nil {
		p.before.after = p.after
	}
	if p.after != nil {
		p.after.before = p.before
	}
	l := b.byKey[p.run.Lane]
	l.room--
	l.neighbours = [2]*pendingRun{p.before, p.after}
}

// markEnded is told whether the run did any work, as one that only waited has written nothing.
func (b *backlog) markEnded(in *plan.Lane, worked bool) {
	b.byKey[in].room++
	if worked {
		b.writers++
	}
}

func (b *backlog) notStarted() (runs []plan.Run) {
	for _, p := range b.all {
		if !p.started {
			runs = append(runs, *p.run)
		}
	}
	return runs
}
