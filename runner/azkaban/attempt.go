package azkaban

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"flowrun/flow"
	"flowrun/flow/azkaban"
	"flowrun/flow/azkaban/behaviour"
	"flowrun/flow/diag"
	"flowrun/flow/props"
	"flowrun/flow/shell"
	"flowrun/runner"
	"flowrun/runner/event"
	"flowrun/runner/proc"
)

// codeSetUp marks a failure before the job's commands start, to which job.succeed.on.failure does not apply.
const codeSetUp = "set-up"

// attempt is one try of a job. It shares nothing that the scheduler changes, as it runs outside the loop.
type attempt struct {
	flow     *azkaban.Flow
	node     *flow.Node
	props    props.Stack
	number   int
	settings *Settings
	// notRun is a job that did not really run, and whose output may have held a value that this one lacks.
	notRun flow.MissingOutput
	launch *azkaban.Launch
}

// Resolve returns what a job would start if no job before it gave any output.
func Resolve(f *azkaban.Flow, node *flow.Node, settings *Settings) flow.Launch {
	stack := f.WrittenProps(node, f.FlowProps(&settings.Run), &settings.Run)
	return attempt{flow: f, node: node, props: stack, settings: settings}.prepare().Launch
}

// prepare works on a copy, so that the resolved properties do not live as long as the task does.
func (a attempt) prepare() *runner.Work {
	run := &a.settings.Run
	a.launch = a.flow.LaunchAttempt(a.node, a.props, run, a.number, runFiles{a.flow.Files(run), a.settings})
	a.settings.Substitutions.Apply(&a.launch.Launch)
	a.explainMissingOutput()
	return &runner.Work{Launch: a.launch.Launch, Perform: a.perform}
}

func (a *attempt) explainMissingOutput() {
	l := a.launch
	if a.notRun.Job == "" || len(l.Missing) == 0 || slices.ContainsFunc(l.Missing, a.flow.IsParameter) {
		return
	}
	for _, name := range l.Missing {
		missing := flow.MissingOutput{Job: a.notRun.Job, Key: name, Stubbed: a.notRun.Stubbed}
		l.MissingOutputs = append(l.MissingOutputs, missing)
	}
	if !a.notRun.Stubbed {
		l.Problem = diag.Problemf(l.Problem.Pos, "%s, and its parent %s was skipped", l.Problem.Message, a.notRun.Job).
			WithHelp("if that job outputs it, give it with %s; if it is a parameter, with -p %s=VALUE",
				l.MissingOutputs[0].Flag(), l.Missing[0])
	}
}

func (a *attempt) perform(ctx context.Context, host *runner.Host) runner.Result {
	switch {
	case a.launch.SetUpFailed:
		return runner.Result{Problem: a.launch.Problem, Code: codeSetUp}
	case a.launch.Problem != nil || len(a.launch.Commands) == 0:
		return runner.Result{Problem: a.launch.Problem}
	}
	const usualSize = 2 << 10
	header := a.settings.Run.Start.AppendFormat(make([]byte, 0, usualSize), "#Mon Jan 02 15:04:05 MST 2006\n")
	files, release, err := host.NewJobFiles(a.launch.AppendProps(header))
	if err != nil {
		problem := diag.Problemf(diag.Pos{}, "cannot write the job's property files: %v", err)
		return runner.Result{Problem: problem.WithLocalCause()}
	}
	defer release()
	env := append(slices.Clip(a.launch.Env),
		"JOB_NAME="+a.node.Name,
		azkaban.PropertiesVariable+"="+files.Input,
		"JOB_OUTPUT_PROP_FILE="+files.Output,
		"KRB5CCNAME="+a.ticketCache())
	if p := a.flow.Project; p.Release.Has(behaviour.PrivateFileForAll) || !p.IsBuiltInType(a.launch.Type) {
		env = append(env, "JOBTYPE_PRIVATE_PROP_FILE="+os.DevNull)
	}
	for i, command := range a.launch.Commands {
		process := runner.Process{Command: command, Dir: a.launch.Dir, Env: env}
		if err := host.Run(ctx, process); err != nil {
			_, notStarted := errors.AsType[*proc.StartError](err)
			written, _ := readOutput(files.Output)
			output := props.NewLayer("output of "+a.node.ID, written)
			return runner.Result{Problem: a.explain(i, err), NotStarted: notStarted, Output: output}
		}
	}
	output, err := readOutput(files.Output)
	if err != nil {
		host.Note(event.Warning, "its output properties are dropped", "$JOB_OUTPUT_PROP_FILE: "+err.Error())
	}
	return runner.Result{Output: props.NewLayer("output of "+a.node.ID, output)}
}

func (a *attempt) ticketCache() string {
	parts := []string{
		"/tmp/krb5cc", a.flow.Project.Tree.Name, a.flow.Name, a.node.Name,
		strconv.Itoa(a.settings.Run.ExecID), a.launch.Value("user.to.proxy"),
	}
	return strings.ReplaceAll(strings.Join(parts, "__"), " ", "_")
}

func (a *attempt) explain(index int, err error) *diag.Problem {
	problem := &diag.Problem{Message: err.Error()}
	if count := len(a.launch.Commands); count > 1 {
		problem.Message = fmt.Sprintf("command %d of %d: %v", index+1, count, err)
	}
	start, unstarted := errors.AsType[*proc.StartError](err)
	switch warning := a.launch.Commands[index].Warning; {
	case warning != nil:
		problem.Help = warning.Message + "; " + warning.Help
	case !unstarted:
	case errors.Is(err, fs.ErrPermission) && filepath.IsAbs(start.Program):
		problem.Help = "make it executable with chmod +x"
	case errors.Is(err, fs.ErrPermission):
		problem.Help = "an upload drops execute bits too; write: sh " + shell.Quote(start.Program)
	case errors.Is(err, fs.ErrNotExist) && !strings.Contains(start.Program, "/") && a.launch.Value("env.PATH") != "":
		problem.Help = "the server looks a program up in its own PATH, not in env.PATH; write the full path"
	}
	return problem
}
