// Package oozie loads and checks an Oozie application as the server does at submission,
// and resolves each action into the commands that run it locally.
package oozie

import (
	"iter"
	"maps"
	"path"
	"slices"
	"sync"
	"time"

	"flowrun/flow/oozie/behaviour"
	"flowrun/flow/release"

	"flowrun/flow"
	"flowrun/flow/diag"
	"flowrun/flow/oozie/conf"
	"flowrun/flow/oozie/coord"
	"flowrun/flow/props"
)

// Kind is the kind of every Oozie project.
const Kind = "oozie"

// Server holds the settings of a server that change a verdict or a result. The zero value is a default server.
type Server struct {
	// Version is the one that the user stated, if any.
	Version release.Version
	// Zone is oozie.processing.timezone, or nil for UTC.
	Zone *time.Location
	// NameNode and ResourceManager stand in for those that an action lacks.
	NameNode, ResourceManager string
	// MaxOutput is oozie.action.max.output.data, and MaxDefinition the longest workflow, both in characters.
	MaxOutput, MaxDefinition int
	// RetryCodes are error codes to retry besides the usual ones, or ALL.
	RetryCodes []string
}

// Release is the one that flowrun follows.
func (s Server) Release() release.Release { return behaviour.Of(s.Version) }

// Options are what a project's meaning depends on besides its files.
type Options struct {
	Server Server
	Params *props.Layer
	// Supplied are the names that the submitter or the build fills in.
	Supplied []string
	User     string
	Paths    []flow.Mapping
	// File is the submission file or definition that the user named, or "".
	File string
	// EverySubmission also loads the submission files over which another wins.
	EverySubmission bool
	// EveryDefinition adds to that the definitions to which none of them leads.
	EveryDefinition bool
	// ReadLocal reads a definition outside the project, to which Paths lead. It also returns a name to show for it.
	ReadLocal func(file string) (name, content string, err error)
	// Repository is nil if cluster paths lead nowhere but into the project and to Paths.
	Repository Repository
	// Definitions, if set, are those of the tree, from an earlier load.
	Definitions *Definitions
	// SecretsOf returns a test of whether a text holds a secret of these properties. Only Job.Resolve needs it.
	SecretsOf func(properties iter.Seq2[string, string]) func(text string) bool
}

// Project is a loaded Oozie application, with all that it starts.
type Project struct {
	flow.Project
	Options
	// Schedules are the coordinators that the project submits, on their own or in a bundle.
	Schedules []*Schedule
	// ExternalPaths lists the cluster paths of definitions that the project refers to but does not hold.
	ExternalPaths []string
	// Entries are the files from which loading set out.
	Entries []*Entry
	// PassedOver lists the submission files that were not read, by the file that was taken instead.
	PassedOver map[string][]string

	applications map[*flow.Flow]*Application
	// mutex guards the files, since a sub-workflow is read only when its action starts.
	mutex sync.Mutex
	files *files
}

// Entry is a submission file, or a definition that none names.
type Entry struct {
	File string
	// Definition is the workflow, coordinator or bundle that it starts, or "" if that was not found.
	Definition string

	// visits counts how often each definition was checked for it.
	visits map[string]int
	// overBound means that it starts too many sub-workflows to check each call, and that this was reported.
	overBound bool
	// properties are those with which it is submitted.
	properties props.Stack
	// target is what it submits. It is zero if no submission file says where the application is.
	target target
	// placed are the definitions that it starts or includes, and jobs the workflows among them.
	placed []placed
	jobs   []*Job
}

// Definitions returns the files of all that the entry starts or includes, sorted.
func (e *Entry) Definitions() []string { return slices.Sorted(maps.Keys(e.visits)) }

// LacksDefinitions reports whether a search in more folders could find something that the project refers to.
func (p *Project) LacksDefinitions() bool {
	return slices.ContainsFunc(p.ExternalPaths, func(name string) bool { return !isUnresolved(path.Base(name)) })
}

// Application is a workflow together with what its submitter gives it.
type Application struct {
	Flow *flow.Flow
	// Name is the workflow's own, which Flow does not keep if another has it too.
	Name string
	// Job is the workflow as it was checked.
	Job *Job
	// Needs are the names that nothing defined when the project was loaded.
	Needs []string
	// Entry is where loading set out to reach the workflow.
	Entry *Entry

	submission Submission
	calls      []call
}

// Schedule is a coordinator and the workflow that it starts.
type Schedule struct {
	*coord.Coordinator
	// Name is the bundle's name for the coordinator, or else its own.
	Name string
	// Flow is nil if the project does not hold a workflow that can run.
	Flow   *flow.Flow
	Mounts Mounts
	// Refused means that the coordinator's own definition cannot be used.
	Refused bool
	Entry   *Entry
}

// Submission is a request to start a workflow.
type Submission struct {
	AppPath string
	Conf    conf.Conf
	Mounts  Mounts
	// At is where AppPath was written.
	At     diag.Pos
	parent *Job
	// global is the parent's, if it propagates its configuration. isolated means that some parent does not.
	global   *Global
	isolated bool
}

// Application returns the application from which f was made.
func (p *Project) Application(f *flow.Flow) *Application { return p.applications[f] }

// Submission returns the request that starts the workflow, with params over the properties that it was loaded with.
func (a *Application) Submission(params *props.Layer) Submission {
	submission := a.submission
	submission.Conf = submission.Conf.WithOverrides(conf.Layer(props.RunParamSource, params.Entries()))
	return submission
}

const coordinatorSource = "coordinator action"

// Submission returns the request with which the coordinator starts its workflow for one action.
func (s *Schedule) Submission(appPath string, config []props.Entry) Submission {
	c := s.Props.WithOverrides(conf.Layer(coordinatorSource, config))
	return Submission{AppPath: appPath, Conf: c, Mounts: s.Mounts, At: s.AppPathPos}
}

// Submit reads and checks a workflow as the server does when a run, or a sub-workflow action, starts.
func (p *Project) Submit(submission Submission) (*Job, *diag.Problem) {
	p.mutex.Lock()
	defer p.mutex.Unlock()
	findings := &diag.Findings{}
	submission.Conf.Submitted = true
	job, found := p.submit(submission, findings)
	if !found {
		problem := missingDefinition(submission.At, "workflow", submission.AppPath)
		problem.UsersFile = submission.Mounts.Covers(ResolvePath(submission.AppPath, home(submission.Conf)))
		return nil, problem
	}
	for _, finding := range findings.Sorted() {
		if finding.Fatal {
			return nil, &diag.Problem{Pos: finding.Pos, Message: finding.Message, Help: finding.Help}
		}
	}
	return job, nil
}

func missingDefinition(at diag.Pos, kind, appPath string) *diag.Problem {
	const help = "if it is in another folder, name the folder above both as the project, " +
		"or use --map CLUSTER_PATH=FOLDER"
	return diag.Problemf(at, "there is no %s at %s (E0307)", kind, appPath).WithHelp(help).WithLocalCause()
}
