// Package event defines what a run publishes, and what every output and record is made from.
package event

import (
	"slices"
	"strings"
	"time"

	"flowrun/flow/props"
)

// Status is the state of a job or a flow, in the server's words.
type Status string

// The statuses.
const (
	Ready           Status = "READY"
	Disabled        Status = "DISABLED"
	Queued          Status = "QUEUED"
	Running         Status = "RUNNING"
	Succeeded       Status = "SUCCEEDED"
	FailedSucceeded Status = "FAILED_SUCCEEDED"
	Skipped         Status = "SKIPPED"
	Failed          Status = "FAILED"
	Killed          Status = "KILLED"
	Cancelled       Status = "CANCELLED"
	// NotRun is an Oozie action that no transition led to.
	NotRun Status = "NOT_RUN"
	// Waiting is a coordinator's action whose input is not ready.
	Waiting Status = "WAITING"
	// Unknown is a run on a server that flowrun stopped following before its end.
	Unknown Status = "UNKNOWN"
)

// Good reports whether a job ended in a way that lets its children run.
func (s Status) Good() bool { return s == Succeeded || s == FailedSucceeded || s == Skipped }

// Bad reports whether a job ended in any other way.
func (s Status) Bad() bool { return s == Failed || s == Killed || s == Cancelled }

// Ended reports whether a job's status is final.
func (s Status) Ended() bool { return s.Good() || s.Bad() || s == NotRun }

// Event is one of Began, Added, Change, Output, Call, Note and Summary.
type Event interface{ event() }

// Observer is fed the events of a run, one at a time. An error stops the run.
type Observer interface {
	Observe(Event) error
}

// Began opens a run.
type Began struct {
	Time time.Time `json:"time"`
	Run  string    `json:"run"`
	Flow string    `json:"flow"`
	// Remote is the id of a run on a server, or "" for one on this machine.
	Remote string `json:"remote,omitempty"`
	// Jobs lists the nodes in starting order.
	Jobs []Node `json:"jobs"`
	// Label tells this run from the others of one command, as a date does.
	Label string `json:"label,omitempty"`
	// ExtraNodeIDs are ids, besides those of Jobs, that events may carry.
	ExtraNodeIDs []string `json:"-"`
	Settings
}

// Settings are what is in force for a run besides the project's own definitions.
type Settings struct {
	// Server names the engine and the release that the run follows.
	Server string `json:"server,omitempty"`
	// OnServer means that Server is the address of a real one.
	OnServer bool `json:"-"`
	// Files are the settings files, weakest first.
	Files []string `json:"config"`
	// Params are keyed by the user's own names, and masked.
	Params map[string]string `json:"params"`
	// Stubs counts those of the files and flags. The other two are the flags of those names.
	Stubs       int  `json:"stubs,omitempty"`
	StubMissing bool `json:"stubMissing,omitempty"`
	StubClients bool `json:"stubClients,omitempty"`
}

// Added brings the nodes of a flow that is read only when its turn comes.
type Added struct {
	// Outer is the node that starts them.
	Outer string `json:"job"`
	Jobs  []Node `json:"jobs"`
}

// Node is a job or an embedded flow.
type Node struct {
	ID     string `json:"id"`
	Type   string `json:"type"`
	Embeds bool   `json:"embeds,omitempty"`
}

// Change is a new status of a node.
type Change struct {
	Time   time.Time `json:"time"`
	Job    string    `json:"job"`
	Status Status    `json:"status"`
	// Attempt counts from 1, and is set on a job that is queued or running.
	Attempt int    `json:"attempt,omitempty"`
	Reason  string `json:"reason"`
	// Due is when a retry that has to wait will start.
	Due time.Time `json:"due,omitzero"`
	// Help tells the user how to fix a failure.
	Help string `json:"help,omitempty"`
	// Cause is the job at the root of this one's bad end, if that is another job.
	Cause   string `json:"cause,omitempty"`
	Stubbed bool   `json:"stubbed,omitempty"`
	// StubbedCalls counts the calls that were stubbed inside a job that really ran.
	StubbedCalls int `json:"stubbedCalls,omitempty"`
	// LocalFailure means that the job failed for a reason that the server would not have, such as a missing client.
	LocalFailure bool `json:"localFailure,omitempty"`
	// Output is what a job that succeeded hands to its children.
	Output []Property `json:"output,omitempty"`
}

// Property is one value of a job's output.
type Property struct {
	Key   string `json:"key"`
	Value string `json:"value"`
}

// Properties lists a job's output for an event.
func Properties(output *props.Layer) []Property {
	var list []Property
	for entry := range (props.Stack{output}).All() {
		list = append(list, Property{entry.Key, entry.Value})
	}
	return list
}

// Stream is where a process wrote its output.
type Stream string

// The streams.
const (
	Stdout Stream = "stdout"
	Stderr Stream = "stderr"
)

// Output is something that a job printed.
type Output struct {
	Time    time.Time
	Job     string
	Attempt int
	Stream  Stream
	// Lines is whole lines of valid UTF-8, each ending in a line feed. It is only valid during Observe.
	Lines []byte
}

// Call is one start, inside a job, of a program that flowrun stubs, replaces or stands in for.
// It is sent once its exit code is known.
type Call struct {
	Time    time.Time `json:"time"`
	Job     string    `json:"job"`
	Attempt int       `json:"attempt"`
	// Program is the base name that the job used. Args follow it, with the server's paths in them.
	Program string   `json:"program"`
	Args    []string `json:"args"`
	// Stubbed is false if another program ran in its place, or if this machine lacks it.
	Stubbed bool `json:"stubbed"`
	Exit    int  `json:"exit"`
	// SQL is what the program was given to run: in an argument, a file or its standard input.
	SQL string `json:"sql,omitempty"`
}

// Contains reports whether text is in the call's arguments, joined by spaces, or in its SQL.
func (c Call) Contains(text string) bool {
	return slices.ContainsFunc(c.Texts(), func(own string) bool { return strings.Contains(own, text) })
}

// Words returns the program and its arguments.
func (c Call) Words() []string { return append([]string{c.Program}, c.Args...) }

// Texts returns what Contains searches.
func (c Call) Texts() []string { return []string{c.SQL, strings.Join(c.Args, " ")} }

// Level is how much a Note matters.
type Level string

// The levels.
const (
	// Detail is shown on request: commands, folders, output properties.
	Detail  Level = "detail"
	Info    Level = "info"
	Warning Level = "warning"
	// Stubbing tells what a stub stands in for.
	Stubbing Level = "stub"
)

// Note is flowrun's own message about a job, or about the run if Job is empty.
type Note struct {
	Time  time.Time `json:"time"`
	Job   string    `json:"job"`
	Level Level     `json:"level"`
	Text  string    `json:"text"`
	Help  string    `json:"help,omitempty"`
}

func (Began) event()   {}
func (Added) event()   {}
func (Change) event()  {}
func (Output) event()  {}
func (Call) event()    {}
func (Note) event()    {}
func (Summary) event() {}

// Observers feeds each event to all of its members, even after one has failed, and returns the first error.
type Observers []Observer

// Observe implements Observer.
func (all Observers) Observe(ev Event) error {
	var first error
	for _, observer := range all {
		if err := observer.Observe(ev); first == nil {
			first = err
		}
	}
	return first
}
