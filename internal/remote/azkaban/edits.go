package azkaban

import (
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"net/url"
	"slices"

	"flowrun/flow"
	"flowrun/flow/azkaban/load"
	"flowrun/internal/engine"
	"flowrun/internal/remote"
)

// mayHaveEdits reads the project's events back to the last upload, which spares most projects a call for each job.
func (c *client) mayHaveEdits(ctx context.Context) (bool, error) {
	answer, err := ask[struct {
		Columns []string
		LogData [][]json.RawMessage
	}](ctx, c, "/manager", "fetchProjectLogs", url.Values{"project": {c.Project}, "size": {"1000"}})
	column := slices.Index(answer.Columns, "type")
	for _, row := range answer.LogData {
		if column < 0 || column >= len(row) || string(row[column]) == `"PROPERTY_OVERRIDE"` {
			break
		}
		if string(row[column]) == `"UPLOADED"` {
			return false, nil
		}
	}
	return true, err
}

// edits lists what was changed in the browser since the last upload.
func (c *client) edits(ctx context.Context, p project) (edits []remote.Edit, err error) {
	edited, err := c.mayHaveEdits(ctx)
	if err != nil || !edited {
		return nil, err
	}
	for _, name := range p.flows {
		g, err := c.graph(ctx, c.Project, name)
		if err != nil {
			return nil, err
		}
		for _, n := range g.nodes {
			info, err := ask[struct{ GeneralParams, OverrideParams map[string]*string }](ctx, c, "/manager",
				"fetchJobInfo", url.Values{"project": {c.Project}, "flowName": {n.outer.FlowID}, "jobName": {n.Name}})
			if err != nil {
				return nil, fmt.Errorf("cannot tell whether job %s was edited in the browser: %w", n.path, err)
			}
			for _, key := range differingKeys(info.GeneralParams, info.OverrideParams) {
				edits = append(edits, remote.Edit{
					Flow: name, Job: n.path, Key: key,
					Uploaded: info.GeneralParams[key], Edited: info.OverrideParams[key],
				})
			}
		}
	}
	return edits, nil
}

func sameValue(a, b *string) bool { return a == b || a != nil && b != nil && *a == *b }

// differingKeys is sorted.
func differingKeys(a, b map[string]*string) []string {
	keys := slices.AppendSeq(slices.Collect(maps.Keys(a)), maps.Keys(b))
	slices.Sort(keys)
	return slices.DeleteFunc(slices.Compact(keys), func(key string) bool { return sameValue(a[key], b[key]) })
}

// editLosses leaves out the edits that have since been made in the files too. It shows no value, as one may be secret.
func editLosses(edits []remote.Edit, local *engine.Project) (losses []string) {
	if len(edits) == 0 {
		return nil
	}
	loaded, _ := load.Project(local.Source.Tree, local.Config.Azkaban)
	isInFiles := func(edit remote.Edit) bool {
		i := slices.IndexFunc(loaded.Flows, func(f *flow.Flow) bool { return f.Name == edit.Flow })
		if i < 0 {
			return false
		}
		f := loaded.Flow(loaded.Flows[i])
		i = slices.IndexFunc(f.Nodes, func(n *flow.Node) bool { return n.ID == edit.Job })
		if i < 0 {
			return false
		}
		entry := f.Definition(f.Nodes[i]).Own.Lookup(edit.Key)
		return entry == nil && edit.Edited == nil || entry != nil && sameValue(&entry.Value, edit.Edited)
	}
	for _, edit := range edits {
		if !isInFiles(edit) {
			losses = append(losses, plain(fmt.Sprintf("the edit made in the browser to %s of job %s in flow %s",
				edit.Key, edit.Job, edit.Flow)))
		}
	}
	return losses
}
