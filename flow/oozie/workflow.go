package oozie

import (
	"errors"
	"slices"
	"strings"

	"flowrun/flow"
	"flowrun/flow/diag"
	"flowrun/flow/oozie/xmltree"
	"flowrun/internal/phrase"
)

// The kinds of node.
const (
	KindAction   = "action"
	KindDecision = "decision"
	KindFork     = "fork"
	KindJoin     = "join"
	KindKill     = "kill"
	KindEnd      = "end"
)

// The types of action that need no launcher.
const (
	TypeFS          = "fs"
	TypeSubWorkflow = "sub-workflow"
	TypeEmail       = "email"
	TypeSSH         = "ssh"
)

// longestName is the most characters that any release allows in a node's name.
const longestName = 128

// Workflow is a definition's graph.
type Workflow struct {
	// Name is as written, with any expression in it.
	Name  string
	Pos   diag.Pos
	Start Transition
	// Nodes are in starting order, with those that nothing leads to last.
	Nodes []*Node
	// Reachable is how many of the first Nodes can be reached from Start.
	Reachable int

	root   *xmltree.Element
	byName map[string]*Node
}

// Node is a named node of a workflow.
type Node struct {
	Name, Kind string
	// Type is an action's, or else the Kind.
	Type  string
	Pos   diag.Pos
	Index int
	// Transitions are ok and error, the cases and the default, or the paths.
	Transitions []Transition

	element, body *xmltree.Element
}

// Transition leads to a node.
type Transition struct {
	// To is nil if no node has the name.
	To   *Node
	Name string
	Pos  diag.Pos
	// Label says when it is taken, or is "" if always.
	Label string
	// IsDefault marks the <default> of a decision.
	IsDefault bool
	element   *xmltree.Element
}

// OK is the transition that an action takes when it succeeds.
func (n *Node) OK() Transition { return n.Transitions[0] }

// OnError is the transition that an action takes when it fails.
func (n *Node) OnError() Transition { return n.Transitions[1] }

// Node returns the node of that name, or nil.
func (w *Workflow) Node(name string) *Node { return w.byName[name] }

func successors(n *Node) []*Node {
	var next []*Node
	for _, transition := range n.Transitions {
		if transition.To != nil && transition.To != n {
			next = append(next, transition.To)
		}
	}
	return next
}

func transition(element *xmltree.Element, attribute, label string) Transition {
	attr, _ := element.Attr(attribute)
	return Transition{Name: attr.Value, Pos: attr.Pos, Label: label, element: element}
}

// ParseWorkflow reads the graph of a definition that a server has accepted, whatever action types it holds.
func ParseWorkflow(text string) (*Workflow, error) {
	parsed, problem := xmltree.Parse("", text)
	if problem != nil {
		return nil, errors.New(problem.Message)
	}
	isHollow := func(e *xmltree.Element) bool {
		return e.Name == KindAction && len(e.Children) == 0 || e.Name == KindDecision && e.Child("switch") == nil
	}
	if parsed.Root.Name != rootWorkflow || slices.ContainsFunc(parsed.Root.Children, isHollow) {
		return nil, errors.New("it is not a workflow")
	}
	return readWorkflow(parsed.Root, &diag.Findings{}), nil
}

// readWorkflow reads a definition that has passed the schema.
func readWorkflow(root *xmltree.Element, findings *diag.Findings) *Workflow {
	w := &Workflow{
		Name: root.Value("name"), Pos: root.Pos, Start: transition(root.Child("start"), "to", ""),
		root: root, byName: map[string]*Node{},
	}
	for _, element := range root.Children {
		n := readNode(element)
		if n == nil {
			continue
		}
		if first := w.byName[n.Name]; first != nil {
			findings.Refuse(diag.RuleDuplicateName, n.Pos, "there are two nodes named %q (E0705)", n.Name).
				WithNote(first.Pos, "first defined here").WithHelp("rename one of them")
			continue
		}
		w.Nodes = append(w.Nodes, n)
		w.byName[n.Name] = n
	}
	w.Start.To = w.byName[w.Start.Name]
	for _, n := range w.Nodes {
		for i := range n.Transitions {
			t := &n.Transitions[i]
			t.To = w.byName[t.Name]
			if t.To == n {
				findings.Refuse(diag.RuleCycle, t.Pos, "node %q leads to itself (E0706)", n.Name).
					WithHelp("a workflow cannot loop; use retry-max, or loop in a script")
			}
		}
	}
	w.sort(findings)
	return w
}

func readNode(element *xmltree.Element) *Node {
	name, _ := element.Attr("name")
	n := &Node{Name: name.Value, Kind: element.Name, Type: element.Name, Pos: name.Pos, element: element}
	switch element.Name {
	case KindAction:
		n.body = element.Children[0]
		n.Type = n.body.Name
		n.Transitions = []Transition{
			transition(element.Child("ok"), "to", "ok"),
			transition(element.Child("error"), "to", "error"),
		}
	case KindDecision:
		for _, branch := range element.Child("switch").Children {
			t := transition(branch, "to", strings.Join(strings.Fields(branch.Text()), " "))
			if branch.Name == "default" {
				t.IsDefault = true
				t.Label = "default"
			}
			n.Transitions = append(n.Transitions, t)
		}
	case KindFork:
		for _, start := range element.Children {
			n.Transitions = append(n.Transitions, transition(start, "start", ""))
		}
	case KindJoin:
		n.Transitions = []Transition{transition(element, "to", "")}
	case KindKill, KindEnd:
	default:
		return nil
	}
	return n
}

// sort refuses loops and unknown targets among the nodes that start leads to, and puts those nodes in order.
func (w *Workflow) sort(findings *diag.Findings) {
	w.checkTarget("start", w.Start, findings)
	var reachable []*Node
	if w.Start.To != nil {
		reachable = flow.Reachable([]*Node{w.Start.To}, successors)
	}
	before := make(map[*Node][]*Node, len(reachable))
	for _, n := range reachable {
		if len(n.Name) > longestName {
			findings.Refuse(diag.RuleSchema, n.Pos, "the name is longer than %d characters (E0724)", longestName).
				WithHelp("shorten it")
		}
		for _, t := range n.Transitions {
			w.checkTarget(`node "`+n.Name+`"`, t, findings)
		}
		for _, next := range successors(n) {
			before[next] = append(before[next], n)
		}
	}
	for _, cycle := range flow.Cycles(reachable, successors) {
		last := cycle[len(cycle)-1]
		closesLoop := func(t Transition) bool { return t.To == cycle[0] }
		back := last.Transitions[slices.IndexFunc(last.Transitions, closesLoop)]
		var text strings.Builder
		for _, n := range cycle {
			text.WriteString(n.Name + " -> ")
		}
		const help = "a workflow cannot loop, even through a decision; loop in a script, or let a coordinator repeat it"
		findings.Refuse(diag.RuleCycle, back.Pos, "the workflow loops: %s%s (E0707)", text.String(), cycle[0].Name).
			WithHelp(help)
	}
	order := flow.Order(reachable, func(n *Node) []*Node { return before[n] })
	w.Reachable = len(reachable)
	// With no edges to follow, Reachable only drops the repeats.
	w.Nodes = flow.Reachable(slices.Concat(order, reachable, w.Nodes), func(*Node) []*Node { return nil })
	for i, n := range w.Nodes {
		n.Index = i
	}
}

func (w *Workflow) checkTarget(from string, t Transition, findings *diag.Findings) {
	if t.To == nil {
		const message = "%s leads to unknown node %q (E0708)%s"
		findings.Refuse(diag.RuleUnknownDependency, t.Pos, message, from, t.Name, w.suggestNode(t.Name))
	}
}

// suggestNode gives up in a very large workflow, as each suggestion compares every name.
func (w *Workflow) suggestNode(name string) string {
	const mostNodes = 500
	if len(w.Nodes) > mostNodes {
		return ""
	}
	names := make([]string, len(w.Nodes))
	for i, n := range w.Nodes {
		names[i] = n.Name
	}
	return phrase.DidYouMean(name, names)
}

// Graph returns the workflow as a flow, in which a node's parents are those with a transition to it.
func (w *Workflow) Graph() *flow.Flow {
	f := &flow.Flow{Name: w.Name, Pos: w.Pos, Nodes: make([]*flow.Node, len(w.Nodes))}
	for i, n := range w.Nodes {
		f.Nodes[i] = &flow.Node{
			ID: n.Name, Name: n.Name, Type: n.Type, Pos: n.Pos, Index: i, Control: n.Kind != KindAction,
		}
	}
	for i, n := range w.Nodes {
		for _, t := range n.Transitions {
			if t.To == nil {
				continue
			}
			from, to := f.Nodes[i], f.Nodes[t.To.Index]
			if last := len(to.Parents) - 1; last >= 0 && to.Parents[last] == from {
				to.Transitions[last] = strings.TrimPrefix(to.Transitions[last]+" or "+t.Label, " or ")
				continue
			}
			to.Parents = append(to.Parents, from)
			to.Transitions = append(to.Transitions, t.Label)
			from.Children = append(from.Children, to)
		}
	}
	return f
}
