package load

import (
	"slices"
	"strings"

	"flowrun/flow"
	"flowrun/flow/azkaban"
	"flowrun/flow/diag"
)

// buildFlows makes a flow of each Flow 1.0 job that no job depends on, with all the jobs that it needs.
func (j *jobLoader) buildFlows() {
	ends := j.flowEnds()
	reached := setOf(flow.Reachable(ends, parentsOf))
	j.warnOfUnreached(reached)
	unreached := func(job *azkaban.Definition) bool { return !reached[job] }
	inFlows := j.sortAcyclic(slices.DeleteFunc(slices.Clone(j.jobs), unreached))

	members := make(map[*azkaban.Definition][]*azkaban.Definition, len(ends))
	flows := make(map[*azkaban.Definition]*azkaban.Flow, len(ends))
	for _, end := range ends {
		members[end] = flow.Reachable([]*azkaban.Definition{end}, parentsOf)
		slices.SortFunc(members[end], func(a, b *azkaban.Definition) int { return a.Rank - b.Rank })
		flows[end] = &azkaban.Flow{Flow: &flow.Flow{Name: end.Name, Pos: end.Pos}, Defaults: j.defaults}
		edges := 0
		for _, member := range members[end] {
			edges += len(member.Parents)
		}
		if !j.countGraph(flows[end], len(members[end]), edges) {
			return
		}
	}
	// addFlow counts them again, with the embedded flows.
	j.nodes, j.edges = 0, 0
	j.embed(inFlows, ends, members)
	for _, end := range ends {
		j.addFlow(flows[end], members[end])
	}
}

func (j *jobLoader) flowEnds() []*azkaban.Definition {
	needed := map[string]bool{}
	for _, job := range j.jobs {
		for _, name := range job.DependsOn {
			needed[name.Text] = true
		}
	}
	return slices.DeleteFunc(slices.Clone(j.jobs), func(job *azkaban.Definition) bool {
		return needed[job.Name] && !azkaban.IsTrue(job.Written().Get("root.node"))
	})
}

func (j *jobLoader) warnOfUnreached(reached map[*azkaban.Definition]bool) {
	isReached := func(job *azkaban.Definition) bool { return reached[job] }
	unreached := slices.DeleteFunc(slices.Clone(j.jobs), isReached)
	cycles := flow.Cycles(unreached, func(job *azkaban.Definition) []*azkaban.Definition {
		return slices.DeleteFunc(slices.Clone(job.Parents), isReached)
	})
	for _, cycle := range cycles {
		j.Warn(diag.RuleUnreachable, cyclePos(cycle),
			"because of the cycle %s, these jobs and the jobs that only they depend on are in no flow",
			cycleText(cycle)).
			WithHelp("a flow ends in a job that no other job depends on; remove one of those dependencies")
	}
}

// embed gives each job of type flow the nodes of the flow that it names.
func (j *jobLoader) embed(jobs, ends []*azkaban.Definition, members map[*azkaban.Definition][]*azkaban.Definition) {
	flowsByName := make(siblings, len(ends))
	for _, end := range ends {
		flowsByName[end.Name] = end
	}
	target := map[*azkaban.Definition]*azkaban.Definition{}
	for _, job := range jobs {
		if job.Type == azkaban.TypeFlow {
			target[job] = j.embeddedFlow(job, flowsByName)
		}
	}
	embedded := func(end *azkaban.Definition) (flows []*azkaban.Definition) {
		for _, member := range members[end] {
			if target[member] != nil {
				flows = append(flows, target[member])
			}
		}
		return flows
	}
	for _, cycle := range flow.Cycles(ends, embedded) {
		embedsNext := func(job *azkaban.Definition) bool { return target[job] == cycle[1%len(cycle)] }
		embedder := members[cycle[0]][slices.IndexFunc(members[cycle[0]], embedsNext)]
		pos := embedder.Written().Lookup(azkaban.KeyFlowName).ValuePos
		j.Refuse(diag.RuleCycle, pos, "flows embed each other: %s", cycleText(cycle)).
			WithHelp("a flow cannot contain itself; change one of those flow.name settings")
	}
	acyclic := setOf(flow.Order(ends, embedded))
	for job, end := range target {
		if acyclic[end] {
			job.Inner = members[end]
		}
	}
}

func (j *jobLoader) embeddedFlow(job *azkaban.Definition, flows siblings) *azkaban.Definition {
	entry := job.Written().Lookup(azkaban.KeyFlowName)
	if entry == nil {
		j.Refuse(diag.RuleUnknownFlow, job.Pos, "job %q has type flow but no %s", job.Name, azkaban.KeyFlowName).
			WithHelp("add %s=NAME, where NAME is the last job of the flow to embed", azkaban.KeyFlowName)
		return nil
	}
	name := strings.TrimSpace(entry.Value)
	switch {
	case flows[name] != nil:
		j.checkRequiredKeyBOM(job, entry, "job %q has no "+azkaban.KeyFlowName)
		j.checkASCIIName(job, entry, name)
		if name != entry.Value {
			j.Refuse(diag.RuleTrailingBlank, diag.Advance(entry.ValuePos, name),
				"the name has trailing whitespace, so the server finds no flow %q for job %q", entry.Value, job.Name).
				WithHelp("delete the trailing whitespace; %s", azkaban.PackHelp).MarkRunnable()
		}
	case j.byName[name] != nil:
		j.Refuse(diag.RuleUnknownFlow, entry.ValuePos,
			"job %q embeds %q, which is not a flow because other jobs depend on it", job.Name, name).
			WithHelp("name the last job of a flow, or add root.node=true to %s.job", name)
	default:
		j.Refuse(diag.RuleUnknownFlow, entry.ValuePos,
			"job %q embeds unknown flow %q%s", job.Name, name, j.didYouMean(name, flows)).
			WithHelp("a flow has the name of its last job").ExplainLookalike(name)
	}
	return flows[name]
}
