package oozie

import (
	"slices"

	"flowrun/flow"
	"flowrun/flow/diag"
)

func (t *linter) checkGraph() {
	// A wrong transition has its own finding, and all else would follow from it.
	if !t.job.badGraph {
		t.checkUnreachable()
		t.checkErrorPaths()
	}
}

// checkUnreachable reports the first node of each part that start does not lead to.
// An unused kill or end node does no harm.
func (t *linter) checkUnreachable() {
	unreachable := t.job.Nodes[t.job.Reachable:]
	hasParent := map[*Node]bool{}
	for _, n := range unreachable {
		for _, next := range successors(n) {
			hasParent[next] = true
		}
	}
	covered := map[*Node]bool{}
	// Nodes that nothing leads to go first. What is left after them is in a loop, or below one.
	for _, headsOnly := range []bool{true, false} {
		for _, n := range unreachable {
			if covered[n] || headsOnly && hasParent[n] || n.Kind == KindKill || n.Kind == KindEnd {
				continue
			}
			flow.Reachable([]*Node{n}, func(from *Node) []*Node {
				if covered[from] || from.Index < t.job.Reachable {
					return nil
				}
				covered[from] = true
				return successors(from)
			})
			const message = "no path from start leads to %s %q, so it never runs and the server does not check it"
			t.Warn(diag.RuleUnreachable, n.Pos, message, n.Kind, n.Name).
				WithHelp("add a transition to it, or remove it")
		}
	}
}

// checkErrorPaths finds error transitions after which, if all else goes well, the job surely succeeds.
func (t *linter) checkErrorPaths() {
	nodes := t.job.Nodes[:t.job.Reachable]
	succeeds := make(map[*Node]bool, len(nodes))
	for _, n := range slices.Backward(nodes) {
		transitions := n.Transitions
		if n.Kind == KindAction {
			transitions = transitions[:1]
		}
		// A decision that can kill the job may well be there to look at the failure.
		mayFail := slices.ContainsFunc(transitions, func(next Transition) bool { return !succeeds[next.To] })
		succeeds[n] = n.Kind != KindKill && !mayFail
	}
	reported := map[*Node]bool{}
	for _, n := range nodes {
		if n.Kind != KindAction {
			continue
		}
		onError := n.OnError()
		// An action whose ok and error lead to the same node, such as a notification, is meant to be optional.
		if n.OK().To == onError.To || !succeeds[onError.To] || !succeeds[n] || reported[onError.To] {
			continue
		}
		reported[onError.To] = true
		const message = "if %s fails, this path reaches the end, so the job ends SUCCEEDED"
		t.Warn(diag.RuleHiddenFailure, onError.Pos, message, n.Name).
			WithHelp("to make the job fail in that case, end the path in a kill node")
	}
}
