package session

import (
	"cmp"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"flowrun/flow/props"
	"flowrun/internal/localfs"
	"flowrun/internal/phrase"
	"flowrun/internal/record"
	"flowrun/internal/workspace"
	"flowrun/runner"
	"flowrun/runner/event"
)

func (e *earlierRun) clusterDir() string {
	if owner, ok := e.Home().Run(e.ClusterOf); ok {
		return owner.ClusterDir()
	}
	return e.ClusterDir()
}

// sharedCluster is "" if the retry gets a copy of the stand-in cluster.
// A coordinator's action or a run of a batch gets none, as others may wait for what it writes.
func (e *earlierRun) sharedCluster() string {
	if e.request.Firing == nil && e.Batch == "" {
		return ""
	}
	return e.clusterDir()
}

// hasCopy reports whether there may be files that the run's jobs wrote in their copy of the project.
func (e *earlierRun) hasCopy() bool { return e != nil && !e.request.InPlace && !e.request.NoCopy }

// takeFiles brings in what the earlier run's jobs wrote.
func (r *localRun) takeFiles(stopped func() error) error {
	earlier := r.earlier
	// This keeps clean away. If the run was killed, it also waits until its jobs are dead.
	lock, err := earlier.Lock()
	if err != nil {
		return err
	}
	defer lock.Close()
	pruneHeld(earlier.Run)
	if earlier.sharedCluster() == "" {
		if err := workspace.CopyDir(earlier.clusterDir(), r.request.Cluster, stopped); err != nil {
			return err
		}
	}
	if !earlier.hasCopy() {
		return nil
	}
	files, err := workspace.Open(earlier.WorkDir())
	if err != nil {
		return fmt.Errorf("cannot tell what the jobs of run %s wrote: %w", earlier.ID(), err)
	}
	conflicts, err := r.copy.ApplyChangesFrom(files, stopped)
	if len(conflicts) > 0 {
		earlier.note(event.Warning, "both you and a job of run %s changed %s; this run has your version",
			earlier.ID(), phrase.List(conflicts, 10))
	}
	return err
}

// keptOutput makes a path in the copy of the job's own run lead to this run's, which has taken its files over.
func (r *localRun) keptOutput(success record.Success) []props.Entry {
	output := entriesOf(success.Output)
	if r.copy == nil {
		return output
	}
	old := record.Run{Dir: filepath.Join(filepath.Dir(r.folder.Dir), success.Run)}.WorkDir()
	relocate := strings.NewReplacer(old, r.copy.Dir, localfs.Resolve(old), r.copy.Dir)
	for i := range output {
		output[i].Value = relocate.Replace(output[i].Value)
	}
	return output
}

// keptResults returns what the loop asks as it queues each job. A job that is not kept outdates all after it:
// which way a condition or a decision goes is known only now.
func (r *localRun) keptResults() func(job string) (runner.Result, bool) {
	earlier := r.earlier
	if earlier == nil {
		return nil
	}
	outputs := map[string][]props.Entry{}
	for job, success := range earlier.kept {
		outputs[job] = r.keptOutput(success)
		r.Project.Secrets.LearnEntries(outputs[job])
	}
	followers := record.NewFollowers(earlier.now.graph)
	return func(job string) (runner.Result, bool) {
		success, kept := earlier.kept[job]
		if kept {
			output := outputs[job]
			if success.Stubbed {
				output = slices.Concat(output, r.request.Outputs[job].Entries())
			}
			layer := props.NewLayer("output of "+job, output)
			return runner.Result{
				Stubbed: success.Stubbed, StubbedCalls: success.StubbedCalls,
				Output: layer, Reason: "kept from run " + success.Run,
			}, true
		}
		if followers.HoldsJobs(job) {
			return runner.Result{}, false
		}
		if dropped := earlier.dropAfter(job, followers); len(dropped) > 0 {
			r.logErr = cmp.Or(r.logErr, r.retryLog.Outdate(dropped))
		}
		return runner.Result{}, false
	}
}
