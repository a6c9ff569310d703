package event

import (
	"slices"
	"time"
)

// Outcome is how a flow ended, and why.
type Outcome struct {
	Status Status `json:"status"`
	Reason string `json:"reason"`
	// OK means that the flow succeeded, or that only a branch was not taken.
	OK bool `json:"ok"`
	// Cause is the job at the root of a failure, or "".
	Cause string `json:"cause,omitempty"`
}

// Summary closes a run.
type Summary struct {
	Run   string `json:"run"`
	Flow  string `json:"flow"`
	Label string `json:"label,omitempty"`
	// Remote is as in Began.
	Remote string `json:"remote,omitempty"`
	Outcome
	Start time.Time   `json:"start"`
	End   time.Time   `json:"end"`
	Jobs  []JobResult `json:"jobs"`
	// Files is the folder that holds what the jobs wrote, or "" if they wrote nothing.
	Files string `json:"files,omitempty"`
}

// JobResult is the latest state of a node.
type JobResult struct {
	Node
	Status   Status `json:"status"`
	Attempts int    `json:"attempts"`
	Stubbed  bool   `json:"stubbed"`
	// StubbedCalls and LocalFailure are as in Change.
	StubbedCalls int       `json:"stubbedCalls,omitempty"`
	LocalFailure bool      `json:"localFailure,omitempty"`
	Reason       string    `json:"reason"`
	Help         string    `json:"help,omitempty"`
	Cause        string    `json:"cause,omitempty"`
	Start        time.Time `json:"start,omitzero"`
	End          time.Time `json:"end,omitzero"`
}

// Duration is the time from the first attempt's start to the last one's end, or 0 if the node never started.
func (j JobResult) Duration() time.Duration {
	if j.Start.IsZero() || j.End.IsZero() {
		return 0
	}
	return j.End.Sub(j.Start)
}

// Job returns a node's result.
func (s *Summary) Job(id string) (JobResult, bool) {
	i := slices.IndexFunc(s.Jobs, func(job JobResult) bool { return job.ID == id })
	if i < 0 {
		return JobResult{}, false
	}
	return s.Jobs[i], true
}

// Stubbed counts the jobs for which a stub stood in.
func (s *Summary) Stubbed() int {
	count := 0
	for _, job := range s.Jobs {
		if job.Stubbed {
			count++
		}
	}
	return count
}

// Tally derives a Summary from events.
type Tally struct {
	Summary
	index map[string]int
}

// NewTally starts with every node READY.
func NewTally(began Began) *Tally {
	t := &Tally{
		Summary: Summary{Run: began.Run, Remote: began.Remote, Flow: began.Flow, Label: began.Label, Start: began.Time},
		index:   make(map[string]int, len(began.Jobs)),
	}
	t.Jobs = make([]JobResult, len(began.Jobs))
	for i, node := range began.Jobs {
		t.index[node.ID] = i
		t.Jobs[i] = JobResult{Node: node, Status: Ready}
	}
	return t
}

// Add lists new nodes after the one that starts them.
func (t *Tally) Add(added Added) {
	at := len(t.Jobs)
	if outer, known := t.index[added.Outer]; known {
		at = outer + 1
		t.Jobs[outer].Embeds = true
	}
	var results []JobResult
	for _, node := range added.Jobs {
		if _, known := t.index[node.ID]; !known {
			results = append(results, JobResult{Node: node, Status: Ready})
		}
	}
	t.Jobs = slices.Insert(t.Jobs, at, results...)
	for i := at; i < len(t.Jobs); i++ {
		t.index[t.Jobs[i].ID] = i
	}
}

// Apply records a change, and returns the node's result so far.
func (t *Tally) Apply(change Change) JobResult {
	i, known := t.index[change.Job]
	if !known {
		i = len(t.Jobs)
		t.index[change.Job] = i
		t.Jobs = append(t.Jobs, JobResult{Node: Node{ID: change.Job}})
	}
	job := &t.Jobs[i]
	job.Status = change.Status
	job.Reason = change.Reason
	job.Help = change.Help
	job.Cause = change.Cause
	job.Stubbed = job.Stubbed || change.Stubbed
	job.StubbedCalls += change.StubbedCalls
	job.LocalFailure = change.LocalFailure
	if change.Status == Running {
		job.Attempts = change.Attempt
		if job.Start.IsZero() {
			job.Start = change.Time
		}
	} else if change.Status.Ended() && !job.Start.IsZero() {
		job.End = change.Time
	}
	return *job
}
