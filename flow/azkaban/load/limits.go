package load

import (
	"strings"

	"flowrun/condition"
	"flowrun/flow"
	"flowrun/flow/azkaban"
	"flowrun/flow/diag"
	"flowrun/flow/props"
	"flowrun/internal/phrase"
)

// usage is how much of each limit a project has used. What an alias or a .properties file repeats counts each time.
type usage struct {
	lines, yamlValues, yamlText, conditionText, nodesRead, dependencies, idText int
	// nodes and edges count a job that flows share once, and the listed ones once for each flow.
	nodes, edges, listedNodes, listedEdges int
}

// dropIfExceeded drops the flows of a project that is too large, so that later checks spend no time on them.
func (l *loader) dropIfExceeded() {
	if l.LimitExceeded() {
		l.flows = nil
	}
}

// readKeys is readProperties within the limits. Lines are counted first, as a key takes far more memory than its text.
func (j *jobLoader) readKeys(file string) ([]props.Entry, bool) {
	if j.LimitExceeded() {
		return nil, false
	}
	content, ok := j.tree.ReadDefinition(file, j.Findings)
	lines := strings.Count(content, "\n") + strings.Count(content, "\r") - strings.Count(content, "\r\n")
	const tooMany = "the .job and .properties files have more than %d lines together"
	if !ok || j.CountToLimit(&j.used.lines, lines, flow.MaxLines, diag.Pos{File: file}, tooMany, flow.MaxLines) {
		return nil, false
	}
	entries, ok := j.readProperties(file)
	j.checkValueSizes(entries)
	return entries, ok && !j.LimitExceeded()
}

func (l *loader) checkValueSizes(entries []props.Entry) {
	for _, entry := range entries {
		if len(entry.Value) > flow.MaxValueSize {
			l.RefuseOverLimit(entry.ValuePos, "the value of %q is longer than %s, the limit for a property",
				phrase.Shorten(entry.Key, 60), phrase.Size(flow.MaxValueSize))
		}
	}
}

// readCondition parses a node's condition, and reports whether that was within the limits.
func (l *loader) readCondition(d *azkaban.Definition, text azkaban.Word) bool {
	if len(text.Text) > flow.MaxConditionSize {
		l.RefuseOverLimit(text.Pos,
			"the condition is longer than %s, which is the limit", phrase.Size(flow.MaxConditionSize))
	}
	if l.CountToLimit(&l.used.conditionText, len(text.Text), flow.MaxConditionsSize, text.Pos,
		"the conditions add up to more than %s", phrase.Bytes(flow.MaxConditionsSize)) {
		return false
	}
	d.Condition = condition.Parse(text.Text)
	d.ConditionPos = text.Pos
	return true
}

// countGraph adds a node to the project's size, and reports whether that is still within the limits.
func (l *loader) countGraph(f *azkaban.Flow, edges int) bool {
	l.used.nodes++
	l.used.edges += edges
	if (l.used.nodes > flow.MaxNodes || l.used.edges > flow.MaxEdges) && !l.LimitExceeded() {
		l.RefuseOverLimit(f.Pos, "with flow %q, the project's flows have more than %d nodes or %d dependencies "+
			"after embedding, which is the limit", f.Name, flow.MaxNodes, flow.MaxEdges)
	}
	return !l.LimitExceeded()
}

// countListed is countGraph for what one of the flows that share jobs has of them.
func (l *loader) countListed(end *azkaban.Definition, nodes, edges int) bool {
	l.used.listedNodes += nodes
	l.used.listedEdges += edges
	if (l.used.listedNodes > flow.MaxListedNodes || l.used.listedEdges > flow.MaxListedEdges) && !l.LimitExceeded() {
		l.RefuseOverLimit(end.Pos, "with flow %q, and each shared job counted for every flow that has it, "+
			"there are more than %d nodes or %d dependencies, which is the limit",
			end.Name, flow.MaxListedNodes, flow.MaxListedEdges)
	}
	return !l.LimitExceeded()
}

func (l *loader) tooDeep(pos diag.Pos, depth int) bool {
	if depth > flow.MaxNesting {
		l.RefuseOverLimit(pos, "flows are embedded more than %d deep, which is the limit", flow.MaxNesting)
	}
	return l.LimitExceeded()
}

func (l *loader) countID(node *flow.Node) bool {
	return !l.CountToLimit(&l.used.idText, len(node.ID), flow.MaxIDsSize, node.Pos,
		"after embedding, the ids of the jobs add up to more than %s", phrase.Bytes(flow.MaxIDsSize))
}
