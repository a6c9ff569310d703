package oozie

import (
	"crypto/sha256"
	"fmt"
	"iter"
	"slices"
	"strings"

	"flowrun/flow"
	"flowrun/flow/diag"
)

// This file keeps the work on sub-workflows that are called many times to once for each that differs.

// Identity is equal for two submissions of one project that give the same job, whichever action makes them.
type Identity [sha256.Size]byte

// Identity has the places of the properties too, as findings point there, and the depth, which the server limits.
func (s Submission) Identity() Identity {
	depth := 0
	if s.parent != nil {
		depth = s.parent.depth + 1
	}
	text := fmt.Appendf(nil, "%q %d %t", s.AppPath, depth, s.isolated)
	if digest := s.Mounts.digest; digest != nil {
		text = fmt.Appendf(text, "%x", digest())
	}
	text = fmt.Appendf(text, "%t %q", s.Conf.Incomplete, s.Conf.Supplied)
	for entry := range s.Conf.Stack.All() {
		at := entry.KeyPos
		text = fmt.Appendf(text, "%q%q%q%d:%d", entry.Key, entry.Value, at.File, at.Line, at.Column)
	}
	if g := s.global; g != nil {
		// Each file is parsed once, so an element is known by its address.
		text = fmt.Appendf(text, "%p %p %#v %#v", g.nameNode, g.resourceManager, g.jobXML, g.config)
	}
	return sha256.Sum256(text)
}

// Actions yields each action of the job and of its sub-workflows, resolved, with the job that holds it.
// A sub-workflow comes once for each Identity, and after flow.MaxNodes, only if its file has not come yet.
// A call of a workflow that has not ended is not followed.
func (j *Job) Actions() iter.Seq2[*Job, *Action] {
	return func(yield func(*Job, *Action) bool) {
		jobs := []*Job{j}
		seen, files := map[Identity]bool{}, map[string]bool{j.Pos.File: true}
		for i, nodes := 0, 0; i < len(jobs); i++ {
			for _, n := range jobs[i].Nodes {
				if n.Kind != KindAction {
					continue
				}
				action := jobs[i].Resolve(n, nil)
				if !yield(jobs[i], action) {
					return
				}
				child := action.Child
				if child == nil || slices.Contains(jobs[i].callers(), child.Pos.File) {
					continue
				}
				if seen[child.Identity()] || files[child.Pos.File] && nodes >= flow.MaxNodes {
					continue
				}
				seen[child.Identity()] = true
				files[child.Pos.File] = true
				nodes += len(child.Nodes)
				jobs = append(jobs, child)
			}
		}
	}
}

// call is an action that starts a sub-workflow. Calls with one Identity share their result.
type call struct {
	name string
	*lintResult
}

// IDs returns those of the actions and decisions in the sub-workflows, but no more than limit.
// If there are more, the deepest are left out.
func (a *Application) IDs(limit int) (ids []string) {
	// Each call's name is its whole id here.
	calls := slices.Clone(a.calls)
	for i := 0; i < len(calls); i++ {
		outer := calls[i]
		for _, n := range outer.nodes {
			if len(ids) == limit {
				return ids
			}
			if hasID(n) {
				ids = append(ids, outer.name+":"+n.Name)
			}
		}
		for _, inner := range outer.calls {
			calls = append(calls, call{outer.name + ":" + inner.name, inner.lintResult})
		}
	}
	return ids
}

// HasID reports whether IDs, with no limit, would hold id.
func (a *Application) HasID(id string) bool {
	names := strings.Split(id, ":")
	in := &lintResult{calls: a.calls}
	for _, name := range names[:len(names)-1] {
		i := slices.IndexFunc(in.calls, func(c call) bool { return c.name == name })
		if i < 0 {
			return false
		}
		in = in.calls[i].lintResult
	}
	return slices.ContainsFunc(in.nodes, func(n *Node) bool { return n.Name == names[len(names)-1] && hasID(n) })
}

func hasID(n *Node) bool { return n.Kind == KindAction || n.Kind == KindDecision }

// loop is a call of a workflow that has not ended yet. Loops often share their workflows, so within tells them apart:
// it is the last file that was entered for the first time on the way there.
type loop struct {
	at           diag.Pos
	file, within string
}

// maySkip bounds the work on sub-workflows that multiply or start themselves. Each file is still checked once.
func (t *linter) maySkip(child Submission) bool {
	const mostNodes, mostRounds, deepest = 20_000, 2, 10
	at, found := t.files.locate(ResolvePath(child.AppPath, home(child.Conf)), rootWorkflow, child.Mounts, "", false)
	if !found || t.visits[at.file] == 0 {
		return false
	}
	if files := t.job.callers(); slices.Contains(files, at.file) {
		key := loop{child.At, at.file, files[len(files)-1]}
		t.rounds[key]++
		return t.rounds[key] > mostRounds || t.job.depth >= deepest || t.nodesChecked >= mostNodes
	}
	if t.nodesChecked < mostNodes {
		return false
	}
	if !t.entry.overBound {
		t.entry.overBound = true
		const message = "the sub-workflow calls add up to more than %d nodes; " +
			"from this call on, a workflow is not checked again with each caller's values"
		t.Warn(diag.RuleNotChecked, child.At, message, mostNodes).
			WithHelp("validate the sub-workflows on their own, with those values as -D")
	}
	return true
}

// callers returns the files of the job and of those above it, each once, from the top down.
func (j *Job) callers() (files []string) {
	if j.parent != nil {
		files = j.parent.callers()
	}
	if slices.Contains(files, j.Pos.File) {
		return files
	}
	return append(files, j.Pos.File)
}
