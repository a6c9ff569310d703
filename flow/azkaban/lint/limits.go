package lint

import (
	"flowrun/flow"
	"flowrun/flow/azkaban"
	"flowrun/internal/phrase"
)

// resolvedTotals is what resolving has cost so far, over all jobs.
type resolvedTotals struct{ referring, resolvedText, arguments int }

// countResolved adds a job to the totals, and reports whether they are within the limits.
// Each job resolves its inherited properties again, so a small project can cost a lot.
func (l *linter) countResolved(node *flow.Node, launch *azkaban.Launch) bool {
	resolved, arguments := 0, 0
	for _, text := range launch.Values.Changed {
		resolved += len(text)
	}
	for _, text := range launch.Env {
		resolved += len(text)
	}
	for _, command := range launch.Commands {
		for _, arg := range command.Args {
			resolved += len(arg)
		}
		arguments += len(command.Args)
	}
	used := &l.totals
	return !l.CountToLimit(&used.referring, len(launch.Values.Keys), flow.MaxReferring, node.Pos,
		"more than %d properties contain a $, counting each once for every job that has it", flow.MaxReferring) &&
		!l.CountToLimit(&used.resolvedText, resolved, flow.MaxAllResolvedSize, node.Pos,
			"the properties and commands of all jobs grow past %s", phrase.Bytes(flow.MaxAllResolvedSize)) &&
		!l.CountToLimit(&used.arguments, arguments, flow.MaxArguments, node.Pos,
			"the commands of all jobs have more than %d arguments", flow.MaxArguments)
}
