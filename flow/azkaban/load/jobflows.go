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
	lastEnd := make([]*azkaban.Definition, len(inFlows))
	for _, end := range ends {
		ranks, edges := []int{end.Rank}, 0
		for i := 0; i < len(ranks); i++ {
			parents := inFlows[ranks[i]].Parents
			edges += len(parents)
			for _, parent := range parents {
				if lastEnd[parent.Rank] != end {
					lastEnd[parent.Rank] = end
					ranks = append(ranks, parent.Rank)
				}
			}
		}
		if !j.countListed(end, len(ranks), edges) {
			return
		}
		slices.Sort(ranks)
		jobs := make([]*azkaban.Definition, len(ranks))
		for i, rank := range ranks {
			jobs[i] = inFlows[rank]
		}
		members[end] = jobs
	}
	j.embed(inFlows, ends, members)
	// They are counted again, with the embedded flows.
	j.used.listedNodes, j.used.listedEdges = 0, 0
	j.addSharingFlows(ends, members, len(inFlows))
}

// addSharingFlows makes one node for each of so many jobs, however many flows have it.
func (j *jobLoader) addSharingFlows(
	ends []*azkaban.Definition, members map[*azkaban.Definition][]*azkaban.Definition, jobs int,
) {
	g := &graph{loader: j.loader}
	// sizes counts each job's node with the nodes that it embeds, which follow it.
	byRank, sizes := make([]*flow.Node, jobs), make([]int, jobs)
	for _, end := range ends {
		f := &azkaban.Flow{Flow: &flow.Flow{Name: end.Name, Pos: end.Pos}, Defaults: j.defaults}
		f.SharesNodes = len(ends) > 1
		f.Nodes = make([]*flow.Node, 0, len(members[end]))
		for i, job := range members[end] {
			if byRank[job.Rank] == nil {
				if !g.expand(f, members[end][i:i+1], byRank, nil, 0) {
					return
				}
				sizes[job.Rank] = len(g.nodes) - byRank[job.Rank].Index
			}
			f.Nodes = append(f.Nodes, g.nodes[byRank[job.Rank].Index:][:sizes[job.Rank]]...)
		}
		edges := 0
		for _, node := range f.Nodes {
			edges += len(node.Parents)
		}
		if !j.countListed(end, len(f.Nodes), edges) {
			return
		}
		j.keep(f)
	}
	for _, f := range j.flows {
		f.Definitions = g.definitions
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
			if member.Type == azkaban.TypeFlow && target[member] != nil {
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
