package oozie

import (
	"slices"

	"flowrun/flow/diag"
	"flowrun/internal/phrase"
)

// forkWalk goes through a workflow as the server does, to see that forks and joins pair up and no node can run twice.
// The result depends on its order: depth first, ok before error.
type forkWalk struct {
	findings *diag.Findings
	pending  []visit
	walked   map[*Node]bool
	// firstDecision holds, for each node reached without an error transition, the decision that it was first under.
	firstDecision map[*Node]*Node
	forkOf        map[*Node]*Node
	joinsOf       map[*Node][]*Node
}

// visit is an arrival at a node, or with closing set, the moment at which all paths of that fork have been walked.
type visit struct {
	via            Transition
	from           *Node
	fork, decision *Node
	afterError     bool
	closing        bool
}

// checkForks reports the first mistake only, as later ones mostly follow from it.
func (w *Workflow) checkForks(findings *diag.Findings) {
	reachable := w.Nodes[:w.Reachable]
	forks := slices.DeleteFunc(slices.Clone(reachable), func(n *Node) bool { return n.Kind != KindFork })
	joins := slices.DeleteFunc(slices.Clone(reachable), func(n *Node) bool { return n.Kind != KindJoin })
	if len(forks) != len(joins) {
		forkCount, joinCount := phrase.Count(len(forks), "fork"), phrase.Count(len(joins), "join")
		first := append(forks, joins...)[0]
		findings.Refuse(diag.RuleBadFork, first.Pos, "the workflow has %s but %s (E0730)", forkCount, joinCount).
			WithHelp("make all paths of a fork end at the same join, and give each fork its own join")
		return
	}
	walk := &forkWalk{findings: findings, pending: []visit{{via: w.Start}}, walked: map[*Node]bool{},
		firstDecision: map[*Node]*Node{}, forkOf: map[*Node]*Node{}, joinsOf: map[*Node][]*Node{}}
	for before := findings.Len(); len(walk.pending) > 0 && findings.Len() == before; {
		next := walk.pending[len(walk.pending)-1]
		walk.pending = walk.pending[:len(walk.pending)-1]
		if next.closing {
			walk.closeFork(next)
		} else {
			walk.arrive(next)
		}
	}
}

func (w *forkWalk) refuse(pos diag.Pos, format string, args ...any) *diag.Finding {
	return w.findings.Refuse(diag.RuleBadFork, pos, format, args...)
}

func (w *forkWalk) arrive(v visit) {
	n := v.via.To
	switch n.Kind {
	case KindKill:
	case KindEnd:
		if v.fork != nil {
			w.refuse(v.via.Pos, "node %q leads to the end from inside the fork %q (E0737)", v.from.Name, v.fork.Name).
				WithHelp("make it go to the fork's join, or to a kill node")
		}
	case KindJoin:
		w.arriveAtJoin(v)
	default:
		w.arriveAtNode(v)
	}
}

// arriveAtNode handles an action, a decision or a fork.
func (w *forkWalk) arriveAtNode(v visit) {
	n := v.via.To
	if !v.afterError {
		first, seen := w.firstDecision[n]
		if seen && (first == nil || first != v.decision) {
			w.refuse(v.via.Pos, "node %q could run twice, because another path also leads to it (E0743)", n.Name).
				WithHelp("paths may meet only at their join, or if they are branches of the same decision")
			return
		}
		w.firstDecision[n] = v.decision
	}
	if !w.walked[n] {
		w.walked[n] = true
		w.leave(v)
	}
}

func (w *forkWalk) arriveAtJoin(v visit) {
	join := v.via.To
	switch owner := w.forkOf[join]; {
	case v.fork == nil:
		w.refuse(v.via.Pos, "the join %q is reached outside any fork (E0742)", join.Name).
			WithHelp("only the paths of its fork may lead to a join")
	case owner == nil:
		w.forkOf[join] = v.fork
		w.joinsOf[v.fork] = append(w.joinsOf[v.fork], join)
	case owner != v.fork:
		const message = "the join %q is reached from both the forks %q and %q (E0758)"
		w.refuse(v.via.Pos, message, join.Name, owner.Name, v.fork.Name).WithHelp("give each fork a join of its own")
	}
}

func (w *forkWalk) leave(v visit) {
	n := v.via.To
	next := visit{from: n, fork: v.fork, decision: v.decision, afterError: v.afterError}
	switch {
	case n.Kind == KindFork:
		next.fork = n
		v.closing = true
		w.pending = append(w.pending, v)
		w.checkPaths(n)
	case n.Kind == KindDecision && v.decision == nil:
		next.decision = n
	}
	for i, t := range slices.Backward(n.Transitions) {
		step := next
		step.via = t
		step.afterError = next.afterError || n.Kind == KindAction && i == 1
		w.pending = append(w.pending, step)
	}
}

func (w *forkWalk) checkPaths(fork *Node) {
	seen := map[*Node]bool{}
	for _, t := range fork.Transitions {
		if seen[t.To] && t.To.Kind != KindJoin && t.To.Kind != KindKill {
			w.refuse(t.Pos, "the fork %q starts %q twice (E0744)", fork.Name, t.Name).
				WithHelp("remove one of the two paths")
			return
		}
		seen[t.To] = true
	}
}

func (w *forkWalk) closeFork(v visit) {
	fork := v.via.To
	switch joins := w.joinsOf[fork]; len(joins) {
	case 0:
		w.refuse(fork.Pos, "no path of the fork %q reaches a join (E0733)", fork.Name).
			WithHelp("make its paths end at one join")
	case 1:
		w.pending = append(w.pending, visit{
			via: joins[0].Transitions[0], from: joins[0],
			fork: v.fork, decision: v.decision, afterError: v.afterError,
		})
	default:
		const message = "the paths of the fork %q end at different joins, %q and %q (E0757)"
		w.refuse(fork.Pos, message, fork.Name, joins[0].Name, joins[1].Name).
			WithHelp("make all its paths end at the same join")
	}
}
