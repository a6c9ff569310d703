package stub

import (
	"cmp"
	"context"
	"path"
	"slices"
	"strings"

	"flowrun/flow"
	"flowrun/flow/diag"
	"flowrun/flow/props"
	"flowrun/flow/shell"
	"flowrun/internal/phrase"
	"flowrun/runner"
	"flowrun/runner/event"
)

// Executor stands in for some jobs, and hands the others to Real.
// A stub only gives a result, so retries, conditions and failures follow the engine's own rules.
type Executor struct {
	Real runner.Executor
	List List
	// Missing also stubs each job that lacks something of its Prerequisites.
	Missing       bool
	Prerequisites Prerequisites
	// Clients also stubs every known client.
	Clients bool
	// Emulate, if set, may carry out a command of a job that was stubbed automatically.
	Emulate func(ctx context.Context, log *runner.Log, args []string, dir string) (exit int, done bool)
	// Outputs are given to whichever stub stands in for a job, by the job's id.
	Outputs map[string]*props.Layer
	// Unwritten, if set, is filled as the jobs of one run are stubbed.
	Unwritten *Unwritten
}

// Choose returns the stub for a job, if it has one.
func (s Executor) Choose(job string, l flow.Launch) (Stub, bool) {
	if stub, listed := s.List.choose(job, l); listed {
		return stub, true
	}
	ofSkippedJob := func(missing flow.MissingOutput) bool { return !missing.Stubbed }
	if len(l.MissingOutputs) > 0 && !slices.ContainsFunc(l.MissingOutputs, ofSkippedJob) {
		needed := flow.ListMissingOutputs(l.MissingOutputs)
		return Stub{Source: "it needs " + needed + ", which only a stubbed job would have given"}, true
	}
	if client := s.ownClient(l); client != "" {
		return Stub{Source: "--stub-clients covers " + path.Base(client), Automatic: true}, true
	}
	if s.Missing {
		if missing := s.Prerequisites.FirstMissing(l, nil); missing.Message != "" && !missing.IsUsers {
			return Stub{Source: missing.Message, Automatic: true}, true
		}
	}
	return Stub{}, false
}

// ownClient returns the client that is one of the job's own commands, if clients are stubbed.
// One inside a script is stubbed when it is called.
func (s Executor) ownClient(l flow.Launch) string {
	if !s.Clients {
		return ""
	}
	for _, command := range slices.Concat(l.Original, l.Commands) {
		if startsClient(command) {
			return command.Args[0]
		}
		if script := shell.Script(command.Args); shell.IsClient(script) {
			return script
		}
	}
	return ""
}

// Execute implements runner.Executor.
func (s Executor) Execute(ctx context.Context, task *runner.Task, log *runner.Log) runner.Result {
	work := task.Prepare()
	stub, stubbed := s.Choose(task.Job, work.Launch)
	stubbed = stubbed && !s.lacksOwnScript(stub, task.Job, work.Launch)
	// No stub hides a mistake in the files, over which the server would fail the job before starting it.
	if stubbed && (work.Problem == nil || work.Problem.Local || len(work.Missing) > 0) {
		if problem := s.checkSQL(stub, task.Job, work.Launch); problem != nil {
			return runner.Result{Problem: problem}
		}
		return s.pretend(ctx, stub, task, work.Launch, log)
	}
	result := s.Real.Execute(ctx, task.WithWork(work), log)
	if result.Problem != nil && ctx.Err() == nil && (work.Problem == nil || work.Problem.Local) {
		missing := s.firstMissing(task.Job, work.Launch)
		result.Problem = offerStub(result, missing, work.Launch)
		// The server has every client, and probably each path outside the project. A bare name may be a typing error.
		lacksClient := result.NotStarted && (missing.IsClient || slices.ContainsFunc(work.Original, startsClient))
		result.Problem.Local = result.Problem.Local || lacksClient || missing.Mappable
	}
	return result
}

func startsClient(c flow.Command) bool { return len(c.Args) > 0 && shell.IsClient(c.Args[0]) }

// Predict returns the stub that Execute would choose, if any, and what the job would lack even so.
// It must be asked about a run's jobs in their order.
func (s Executor) Predict(job string, l flow.Launch) (Stub, Missing) {
	stub, stubbed := s.Choose(job, l)
	if !stubbed {
		return stub, s.firstMissing(job, l)
	}
	if problem := s.checkSQL(stub, job, l); problem != nil {
		return stub, Missing{Message: problem.Message, IsUsers: true}
	}
	return stub, Missing{}
}

// firstMissing passes over the programs whose calls are stubbed.
func (s Executor) firstMissing(job string, l flow.Launch) Missing {
	return s.Prerequisites.FirstMissing(l, func(program string) bool { return s.MayStubCall(job, l.Type, program) })
}

func offerStub(failed runner.Result, missing Missing, l flow.Launch) *diag.Problem {
	problem := *failed.Problem
	// A call inside the job that failed has come with its own cause and help.
	isExplained := l.Problem == nil && !failed.NotStarted && problem.Help != ""
	if missing.Message == "" || isExplained {
		return &problem
	}
	if l.Problem == nil && (!failed.NotStarted || missing.IsScript) {
		problem.Message += "; " + missing.Message
	}
	if missing.IsUsers {
		problem.Help = cmp.Or(problem.Help, "add the file, or correct its path")
		return &problem
	}
	offer := "--stub-missing stubs each job that cannot start here"
	switch {
	case problem.Help != "":
		problem.Help += "; " + offer
	case missing.Mappable:
		problem.Help = "point at a local copy with --map SERVER_PATH=FOLDER; " + offer
	default:
		problem.Help = offer
	}
	return &problem
}

func (s Executor) pretend(
	ctx context.Context, stub Stub, task *runner.Task, l flow.Launch, log *runner.Log,
) runner.Result {
	log.Note(event.Stubbing, describe(l), "")
	for i := range l.Commands {
		if exit := s.pretendCommand(ctx, stub, task, l, i, log); exit != 0 && stub.Automatic {
			return runner.Result{Stubbed: true, Problem: diag.Problemf(diag.Pos{}, "exit status %d", exit)}
		}
	}
	if len(l.Missing) > 0 {
		log.Note(event.Stubbing, "a real run would need a value for "+phrase.List(l.Missing, 5), "")
	}
	if printed := stub.Printed(); printed != "" {
		log.Print(event.Stdout, []byte(printed))
	}
	switch {
	case stub.Fail == FailAlways:
		return runner.Result{Stubbed: true, Problem: &diag.Problem{Message: "the stub fails"}}
	case stub.Fails(task.Attempt):
		message := "the stub fails its first " + phrase.Count(stub.Fail, "attempt")
		return runner.Result{Stubbed: true, Problem: &diag.Problem{Message: message}}
	}
	output := slices.Concat(stub.Output, s.Outputs[task.Job].Entries())
	return runner.Result{Stubbed: true, Reason: stub.Source, Output: props.NewLayer("output of "+task.Job, output)}
}

// describe says in one line what a stubbed job would have done.
func describe(l flow.Launch) string {
	work := slices.Clone(l.Effects)
	for _, command := range l.Commands {
		work = append(work, command.String())
	}
	return strings.TrimSuffix("stubbed: "+strings.Join(work, "; "), ": ")
}

// pretendCommand publishes the calls of clients and stubbed programs in one command, and returns its exit code.
func (s Executor) pretendCommand(
	ctx context.Context, stub Stub, task *runner.Task, l flow.Launch, index int, log *runner.Log,
) (exit int) {
	local, original := l.Commands[index].Args, l.Commands[index].Args
	if l.Original != nil {
		original = l.Original[index].Args
	}
	if bare := l.Commands[index].Bare; bare != nil {
		original = bare
	}
	if stub.Fails(task.Attempt) {
		exit = 1
	}
	if stub.Automatic && s.Emulate != nil && len(l.Missing) == 0 && len(original) > 0 {
		exit, _ = s.Emulate(ctx, log, original, l.Dir)
	}
	calls := shell.ParseInline(original).Calls
	if calls == nil && len(original) > 0 {
		calls = []shell.Call{{Args: original}}
	}
	for _, inner := range calls {
		args := inner.Args
		if !shell.IsClient(args[0]) && (stub.Program.Text == "" || !stub.MatchesProgram(args[0])) {
			continue
		}
		call := callIn(l, args)
		if len(shell.QueryOf(args).Files) > 0 && len(calls) == 1 && len(local) == len(args) {
			// A file of SQL is read from where it is here.
			call.SQL = callIn(l, append([]string{args[0]}, local[1:]...)).SQL
		}
		call.Stubbed = true
		call.Exit = exit
		log.Call(call)
	}
	return exit
}
