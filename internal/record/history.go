package record

import (
	"bufio"
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"slices"
	"strconv"
	"time"

	"flowrun/internal/localfs"
	"flowrun/runner/event"
)

// The statuses that only a record can have.
const (
	// Interrupted is a run that was cut off before it could record its end, or a job that it was running.
	Interrupted event.Status = "INTERRUPTED"
	Unreadable  event.Status = "UNREADABLE"
)

// Info is what the first and last lines of a journal say.
type Info struct {
	Run
	Origin
	event.Outcome
	// End is zero while the run goes on. For an interrupted one it is when its journal was last written.
	End time.Time
	// remoteID is that of the last line.
	remoteID string
	// Active means that a process still holds the run, even if its end is recorded.
	Active bool
	// Err is why the status is Unreadable.
	Err error
}

// Runs lists the runs, newest first.
func (h Home) Runs() ([]Run, error) {
	dir, err := os.Open(h.RunsDir())
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	var runs []Run
	if err == nil {
		defer dir.Close()
		// With this, no run is seen between making its folder and locking its journal.
		lock(dir)
		runs, err = h.list(dir)
	}
	if err != nil {
		return nil, fmt.Errorf("cannot list the runs in %s: %w", h.RunsDir(), localfs.Cause(err))
	}
	return runs, nil
}

func (h Home) list(dir *os.File) ([]Run, error) {
	entries, err := dir.ReadDir(-1)
	var runs []Run
	for _, entry := range entries {
		if run, ok := h.Run(entry.Name()); ok && entry.IsDir() && run.isRecord() {
			runs = append(runs, run)
		}
	}
	slices.SortFunc(runs, func(a, b Run) int { return b.Number - a.Number })
	return runs, err
}

// isRecord tells a folder that flowrun made from another that has a number for its name, such as a year.
// One that is empty belongs to a run that was killed as it began.
func (r Run) isRecord() bool {
	if localfs.Exists(r.journalPath()) {
		return true
	}
	entries, err := os.ReadDir(r.Dir)
	return err == nil && len(entries) == 0
}

// Run returns the place of the run with that id, or false if no run can be called so.
func (h Home) Run(id string) (Run, bool) {
	number, err := strconv.Atoi(id)
	run := h.numbered(number)
	return run, err == nil && number > 0 && run.ID() == id
}

// Find returns the run that a user names. "last", or no name, is the latest that was started from dir.
func (h Home) Find(name, dir string) (Info, error) {
	runs, err := h.Runs()
	if err != nil {
		return Info{}, err
	}
	if name != "" && name != "last" {
		i := slices.IndexFunc(runs, func(run Run) bool { return run.ID() == name })
		if i < 0 {
			return Info{}, fmt.Errorf("there is no run %q; name one by its number in flowrun history, or as last", name)
		}
		info := runs[i].Info()
		return info, info.Err
	}
	dir = localfs.RealPath(dir)
	for _, run := range runs {
		if info := run.Info(); info.StartedIn != "" && localfs.RealPath(info.StartedIn) == dir {
			return info, info.Err
		}
	}
	if len(runs) == 0 {
		return Info{}, fmt.Errorf("there are no runs in %s", h)
	}
	return Info{}, errors.New("no run was started from this folder; name one by its number in flowrun history")
}

// LastRemote returns a server's id for the latest run that was started on it from dir.
func (h Home) LastRemote(server, dir string) (string, error) {
	runs, err := h.Runs()
	if err != nil {
		return "", err
	}
	const help = "name one by its id in flowrun history --remote"
	dir = localfs.RealPath(dir)
	for _, run := range runs {
		if info := run.Info(); info.Server == server && localfs.RealPath(info.StartedIn) == dir {
			if id := info.RemoteID(); id != "" {
				return id, nil
			}
			return "", fmt.Errorf("run %s was cut off before the server gave its id; %s", run.ID(), help)
		}
	}
	return "", fmt.Errorf("no run on %s was started from this folder; %s", server, help)
}

// RemoteID returns the server's id for the run, or "" if it has none.
func (i Info) RemoteID() string {
	if i.Server == "" || i.remoteID != "" {
		return i.remoteID
	}
	replay := i.NewReplay(ReplayOptions{})
	if _, err := replay.Feed(event.Observers{}); err != nil || replay.tally == nil {
		return ""
	}
	return replay.tally.Remote
}

// Info reads only the two ends of the journal, however long it is.
func (r Run) Info() Info {
	info := Info{Run: r}
	if err := info.read(); err != nil {
		info.Status, info.Reason = Unreadable, err.Error()
		info.Err = fmt.Errorf("cannot read run %s: %w", r.ID(), err)
	}
	return info
}

func (i *Info) read() error {
	file, err := os.Open(i.journalPath())
	if err != nil {
		return fmt.Errorf("%s: %w", journalFile, localfs.Cause(err))
	}
	defer file.Close()
	// The lock is checked first: once it is free, the journal grows no more.
	i.Active = locked(file)
	if i.Origin, err = readOrigin(file); err != nil {
		return err
	}
	stat, err := file.Stat()
	if err != nil {
		return err
	}
	switch end := lastEntry(file, stat.Size()).End; {
	case end != nil:
		i.Outcome = end.Outcome
		i.End = end.End
		i.remoteID = end.Remote
	case i.Active:
		i.Status = event.Running
	default:
		i.Outcome = interruptedOutcome()
		i.End = stat.ModTime()
	}
	return nil
}

func interruptedOutcome() event.Outcome {
	return event.Outcome{Status: Interrupted, Reason: "it was cut off before it could record its end"}
}

// maxEndLineSize bounds the first and the last line of a journal, neither of which lists jobs.
const maxEndLineSize = 1 << 20

func readOrigin(file io.Reader) (Origin, error) {
	text, _ := bufio.NewReader(io.LimitReader(file, maxEndLineSize)).ReadBytes('\n')
	var line entry
	// Another format may give a field another type, and its version is still read.
	err := json.Unmarshal(text, &line)
	switch {
	case line.Origin != nil && line.Origin.Format > Format:
		const tooNew = "its record has format %d, and this flowrun reads up to %d; use a newer flowrun"
		return *line.Origin, fmt.Errorf(tooNew, line.Origin.Format, Format)
	case err != nil || line.Origin == nil:
		return Origin{}, errors.New("the first line of its journal is damaged")
	}
	return *line.Origin, nil
}

// lastEntry returns an empty one if the last line is incomplete.
func lastEntry(file io.ReaderAt, size int64) entry {
	for _, length := range []int64{4 << 10, maxEndLineSize} {
		tail := make([]byte, min(length, size))
		n, _ := file.ReadAt(tail, size-int64(len(tail)))
		text, whole := bytes.CutSuffix(tail[:n], []byte("\n"))
		if start := bytes.LastIndexByte(text, '\n'); start >= 0 && whole {
			var line entry
			if json.Unmarshal(text[start:], &line) == nil {
				return line
			}
			break
		}
	}
	return entry{}
}
