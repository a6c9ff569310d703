package record

import (
	"bufio"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"sync"
	"time"

	"flowrun/internal/localfs"
	"flowrun/runner/event"
)

const retryFile = "retry.jsonl"

// Request is what a run was asked to do. It is not masked, and must never be printed.
type Request struct {
	// File is the definition that the user named, relative to the project.
	File string `json:"file,omitempty"`
	// Configs are the absolute paths of --config. An older record has one, in Config, which reading moves here.
	Configs []string `json:"configs,omitempty"`
	Config  string   `json:"config,omitempty"`
	// Params has the output that was given for a job as job:key.
	Params []event.Property `json:"params,omitempty"`
	// FromFiles are the keys of those that came from settings files, which a retry reads again.
	FromFiles []string `json:"fromFiles,omitempty"`
	Paths     []Path   `json:"paths,omitempty"`
	// Start is the clock that the flow saw, and Zone the name of its zone.
	Start     time.Time `json:"start"`
	Zone      string    `json:"zone"`
	OnFailure string    `json:"onFailure,omitempty"`
	Slots     int       `json:"slots"`
	InPlace   bool      `json:"inPlace,omitempty"`
	// ServerVersion is that of the flag.
	ServerVersion string `json:"serverVersion,omitempty"`
	// NoCopy means that nothing was really to start, so the project was not copied.
	NoCopy bool `json:"noCopy,omitempty"`

	Skipped     map[string]bool `json:"skipped,omitempty"`
	Picked      map[string]bool `json:"picked,omitempty"`
	SkipsInside bool            `json:"skipsInside,omitempty"`
	Stubs       Stubs           `json:"stubs,omitzero"`
	Firing      *Firing         `json:"firing,omitempty"`
	Graph       []Node          `json:"graph"`
}

// Path is one --map, with an absolute stand-in.
type Path struct {
	From string `json:"from"`
	To   string `json:"to"`
}

// Stubs is what the flags said of stubs.
type Stubs struct {
	Succeed  []string `json:"succeed,omitempty"`
	Fail     []string `json:"fail,omitempty"`
	Missing  bool     `json:"missing,omitempty"`
	NoConfig bool     `json:"noConfig,omitempty"`
	Clients  bool     `json:"clients,omitempty"`
}

// Firing is the action of a coordinator that a run carries out.
type Firing struct {
	Coordinator string    `json:"coordinator"`
	Number      int       `json:"number"`
	Time        time.Time `json:"time"`
}

// Success is a job that need not run again.
type Success struct {
	Job string `json:"job"`
	// Run is the one in which it really ran.
	Run          string           `json:"run"`
	Stubbed      bool             `json:"stubbed,omitempty"`
	Output       []event.Property `json:"output,omitempty"`
	StubbedCalls int              `json:"stubbedCalls,omitempty"`
}

// retryEntry is one line of the file. The first has the request and all that was kept, so that it has both or neither.
type retryEntry struct {
	Request   *Request           `json:"request,omitempty"`
	Kept      map[string]Success `json:"kept,omitempty"`
	Succeeded *Success           `json:"succeeded,omitempty"`
	// Outdated are kept jobs that must run again after all, as one before them does.
	Outdated []string `json:"outdated,omitempty"`
}

// RetryLog is the observer that keeps what a retry needs. It must see each event unmasked, and before the journal does.
type RetryLog struct {
	appender[retryEntry]
	mutex sync.Mutex
	// ignored are the nodes whose success is not written: those that were kept, and those that hold other jobs.
	ignored map[string]bool
}

// NewRetryLog must come after the run's files are ready, as it makes the run one that can be retried.
// The log must be closed.
func (r Run) NewRetryLog(request Request, kept map[string]Success) (*RetryLog, error) {
	l := &RetryLog{ignored: map[string]bool{}}
	for job := range kept {
		l.ignored[job] = true
	}
	if err := l.create(r, retryFile); err != nil {
		return nil, err
	}
	if err := l.append(retryEntry{Request: &request, Kept: kept}); err != nil {
		_ = l.Close()
		return nil, err
	}
	return l, nil
}

// Outdate records that kept jobs no longer count.
func (l *RetryLog) Outdate(jobs []string) error {
	l.mutex.Lock()
	defer l.mutex.Unlock()
	for _, job := range jobs {
		delete(l.ignored, job)
	}
	return l.append(retryEntry{Outdated: jobs})
}

// Observe implements event.Observer.
func (l *RetryLog) Observe(ev event.Event) error {
	l.mutex.Lock()
	defer l.mutex.Unlock()
	switch ev := ev.(type) {
	case event.Began:
		for _, node := range ev.Jobs {
			if node.Embeds {
				l.ignored[node.ID] = true
			}
		}
	case event.Added:
		l.ignored[ev.Outer] = true
	case event.Change:
		if ev.Status == event.Succeeded && !l.ignored[ev.Job] {
			success := Success{ev.Job, l.run.ID(), ev.Stubbed, ev.Output, ev.StubbedCalls}
			return l.append(retryEntry{Succeeded: &success})
		}
	}
	return nil
}

// ErrNoRequest means that a run was cut off before it could start a job.
var ErrNoRequest = errors.New("did not record what it was asked to do")

// ReadRetryLog returns the run's request, and the jobs that succeeded in it or in the runs that it retried.
func (i Info) ReadRetryLog() (Request, map[string]Success, error) {
	const noRequest = "run %s %w; "
	request, kept, err := readRetryLog(filepath.Join(i.Dir, retryFile))
	switch {
	case request != nil && err == nil:
		return *request, kept, nil
	case err != nil && !errors.Is(err, fs.ErrNotExist):
		return Request{}, nil, fmt.Errorf("cannot read run %s: %s: %w", i.ID(), retryFile, localfs.Cause(err))
	case i.RetryOf != "":
		const help = "go back to the run before it: flowrun retry "
		return Request{}, nil, fmt.Errorf(noRequest+help+"%s", i.ID(), ErrNoRequest, i.RetryOf)
	}
	return Request{}, nil, fmt.Errorf(noRequest+"start it again with flowrun run", i.ID(), ErrNoRequest)
}

func readRetryLog(name string) (request *Request, kept map[string]Success, err error) {
	file, err := os.Open(name)
	if err != nil {
		return nil, nil, err
	}
	defer file.Close()
	kept = map[string]Success{}
	lines := &lineReader{in: bufio.NewReader(file)}
	for {
		text, err := lines.next()
		if text == nil {
			return request, kept, err
		}
		line := retryEntry{Kept: kept}
		if json.Unmarshal(text, &line) != nil {
			continue
		}
		switch {
		case line.Request != nil:
			request = line.Request
			if request.Config != "" {
				request.Configs = []string{request.Config}
			}
		case line.Outdated != nil:
			for _, job := range line.Outdated {
				delete(kept, job)
			}
		case line.Succeeded != nil:
			kept[line.Succeeded.Job] = *line.Succeeded
		}
	}
}
