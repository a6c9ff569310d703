package console

import (
	"fmt"
	"io"
	"strings"
	"sync"
	"time"

	"flowrun/internal/localfs"
	"flowrun/internal/phrase"
	"flowrun/runner/event"
)

// RunOptions say how a run is shown.
type RunOptions struct {
	Style   Style
	Verbose bool
	// Group holds each job's lines back until it ends. Quiet does so too, and shows only those of a failure.
	Group, Quiet bool
	// SpillDir is where held lines wait once they are many. If it is empty, that is the system's temporary folder.
	SpillDir string
	// GitHub means that GitHub Actions reads the output.
	GitHub bool
	// Labelled puts the run's label on each line, for when several runs share the screen.
	Labelled bool
	// Columns returns the terminal's width. If it is nil, there is no live line of progress.
	Columns func() int
	// LogPath returns the file with a job's output. It is nil for a run that has no record.
	LogPath func(job string) string
}

// Run is the observer that shows a run as it happens, and its summary.
type Run struct {
	RunOptions
	// mutex is shared with the goroutine that redraws the progress line.
	mutex    sync.Mutex
	out      io.Writer
	buffer   []byte
	err      error
	tally    *event.Tally
	jobs     map[string]*shownJob
	width    int
	progress *progress
	stubbed  stubbedWhole
	// groups are those of the jobs whose lines are being held back.
	groups  map[string]*group
	spill   spillFile
	scratch []byte
}

type shownJob struct {
	position int
	// label is the job's name, coloured and padded.
	label string
	tail  tail
	// lastHelp is the help of the job's last note, which a failure need not repeat.
	lastHelp string
}

// NewRun shows a run on out.
func NewRun(out io.Writer, options RunOptions) *Run {
	return &Run{
		RunOptions: options, out: out,
		jobs: map[string]*shownJob{}, stubbed: stubbedWhole{}, groups: map[string]*group{},
	}
}

// Observe implements event.Observer. Each write holds whole lines, so those of two jobs never mix.
func (r *Run) Observe(ev event.Event) error {
	r.mutex.Lock()
	defer r.mutex.Unlock()
	out := r.progress.erase(r.buffer[:0])
	r.stubbed.observe(ev)
	switch ev := ev.(type) {
	case event.Began:
		out = r.begin(out, ev)
	case event.Added:
		r.tally.Add(ev)
		r.progress.add(len(ev.Jobs))
		r.startGroups(ev.Jobs)
		out = r.closeGroup(out, ev.Outer)
	case event.Change:
		lines, result := r.applyChange(ev)
		out = r.writeStatus(out, lines, result)
	case event.Output:
		job := r.job(ev.Job)
		job.tail = job.tail.add(ev.Lines)
		prefix := r.prefix(ev.Time, ev.Job) + r.Style.job(markOutput, job.position) + " "
		if r.Group || r.Quiet {
			out = r.holdOutput(out, prefix, ev)
		} else {
			out = appendOutput(out, prefix, ev.Lines, r.flush)
		}
	case event.Call:
		if !r.stubbed[ev.Job] {
			out = r.emit(out, ev.Job, appendNotice(nil, r.prefix(ev.Time, ev.Job), r.Style.describeCall(ev)))
		}
	case event.Note:
		if ev.Level != event.Detail || r.Verbose {
			r.job(ev.Job).lastHelp = ev.Help
			out = r.emit(out, ev.Job, appendNotice(nil, r.prefix(ev.Time, ev.Job), r.Style.describeNote(ev)))
		}
	case event.Summary:
		r.progress.stop()
		r.progress = nil
		out = append(r.closeAllGroups(out), r.summary(ev)...)
	}
	r.buffer = r.flush(r.progress.draw(out))
	return r.err
}

func (r *Run) flush(text []byte) []byte {
	if r.err == nil && len(text) > 0 {
		if _, err := r.out.Write(r.escapeLegacyCommands(text)); err != nil {
			r.err = fmt.Errorf("cannot write the output: %w", localfs.Cause(err))
		}
	}
	return text[:0]
}

func (r *Run) begin(out []byte, began event.Began) []byte {
	const maxWidth = 48
	r.tally = event.NewTally(began)
	jobs := 0
	for i, node := range began.Jobs {
		r.jobs[node.ID] = &shownJob{position: i}
		r.width = max(r.width, min(width(EscapeControls(node.ID)), maxWidth))
		if !node.Embeds {
			jobs++
		}
	}
	for _, id := range began.ExtraNodeIDs {
		r.width = max(r.width, min(width(EscapeControls(id)), maxWidth))
	}
	if r.Columns != nil {
		r.progress = startProgress(r.Style, len(began.Jobs), r.Columns, r.redraw)
	}
	r.startGroups(began.Jobs)
	if r.Quiet {
		return out
	}
	out = fmt.Appendf(out, "%s: %s", r.Style.title(began.Flow, began.Label), phrase.Count(jobs, "job"))
	if began.Run != "" && (began.Remote == "" || r.LogPath != nil) {
		out = append(out, ", run "+began.Run...)
	}
	if began.Remote != "" {
		out = append(out, ", on the server as "+EscapeControls(began.Remote)...)
	}
	return append(out, "\n"+r.Style.Settings(began.Settings)...)
}

func (r *Run) redraw() {
	r.mutex.Lock()
	defer r.mutex.Unlock()
	r.buffer = r.flush(r.progress.draw(r.progress.erase(r.buffer[:0])))
}

// applyChange records a change, and returns the lines about it and the job's result so far.
func (r *Run) applyChange(change event.Change) (out []byte, result event.JobResult) {
	result = r.tally.Apply(change)
	r.progress.count(result)
	// Only the last attempt of a job that ends badly is shown again.
	if change.Status == event.Running || change.Status.Good() {
		r.job(change.Job).tail = nil
	}
	if r.Verbose {
		for _, property := range change.Output {
			line := notice{markInfo, "output " + property.Key + "=" + property.Value, "", r.Style.faint}
			out = appendNotice(out, r.prefix(change.Time, change.Job), line)
		}
	}
	if line, show := r.Style.describe(change, result); show {
		if lastHelp := r.job(change.Job).lastHelp; lastHelp != "" && strings.HasSuffix(line.help, lastHelp) {
			line.help = ""
		}
		out = appendNotice(out, r.prefix(change.Time, change.Job), line)
	}
	return out, result
}

func (r *Run) job(id string) *shownJob {
	if r.jobs[id] == nil {
		r.jobs[id] = &shownJob{position: len(r.jobs)}
	}
	return r.jobs[id]
}

func (r *Run) prefix(at time.Time, id string) string {
	job := r.job(id)
	if job.label == "" {
		name := EscapeControls(id)
		job.label = " " + r.Style.job(name, job.position) + padding(name, r.width) + " "
	}
	if r.Labelled {
		return r.Style.faint(clock(at)+" "+EscapeControls(r.tally.Label)) + job.label
	}
	return r.Style.faint(clock(at)) + job.label
}
