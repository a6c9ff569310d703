package e2e

import (
	"fmt"
	"testing"

	"flowrun/flow"
	"flowrun/flow/diag"
)

// reportsAfterChain has so many flows, each of which ends one chain of so many jobs.
func reportsAfterChain(count int) entries {
	return entries{fmt.Sprintf("j%d.job", count): noopJob}.
		with(count, numbered("j%[1]d.job"), numbered(noopJob+"dependencies=j%[2]d")).
		with(count, numbered("end%[1]d.job"), numbered(noopJob+"dependencies=j0"))
}

// reportsAfterAll has so many flows, each of which depends on the same so many jobs.
func reportsAfterAll(count int) entries {
	report := noopJob + "dependencies=" + repeatNumbered(count, "j%[1]d,")
	return entries{}.with(count, numbered("j%[1]d.job"), numbered(noopJob)).
		with(count, numbered("end%[1]d.job"), func(int) string { return report })
}

func TestFlowsShareJobs(t *testing.T) {
	for name, files := range map[string]entries{"chain": reportsAfterChain(447), "all": reportsAfterAll(447)} {
		files["j7.job"] += "\nretries=often"
		project := loadEntries(t, files, 0)
		if len(project.Flows) != 447 || len(project.Findings) != 1 || project.Findings[0].File != "j7.job" {
			t.Fatalf("%s: got %d flows and %.500v", name, len(project.Flows), project.Findings)
		}
		own := project.Flows[446].Separate()
		for i, node := range own.Nodes[:len(own.Nodes)-1] {
			if node.Index != i || len(node.Children) != 1 || own.Nodes[node.Children[0].Index] != node.Children[0] {
				t.Fatalf("%s: node %d has index %d and children %q", name, i, node.Index, flow.IDs(node.Children))
			}
		}
	}
}

func TestAllocationsGrowWithTheFiles(t *testing.T) {
	embedded := func(depth int) entries {
		files := entries{"a.properties": repeatNumbered(20, "v%[1]d=${azkaban.job.id}\n")}
		for level := range depth {
			names := fmt.Sprintf("j%d_%%[1]d", level)
			files = files.with(10, numbered(names+".job"), numbered("type=command\ncommand=echo ${v1} ${dt}"))
			embeds := fmt.Sprintf("type=flow\nflow.name=f%d\ndt=%[1]d\nk%[1]d=v\n", level+1)
			files[fmt.Sprintf("f%d.job", level)] = embeds + "dependencies=" + repeatNumbered(10, names+",")
		}
		files[fmt.Sprintf("f%d.job", depth)] = noopJob
		return files
	}
	for name, test := range map[string]struct {
		files func(int) entries
		size  int
	}{"shared jobs": {reportsAfterChain, 44}, "embedded flows": {embedded, 5}} {
		count := func(size int) float64 {
			files := test.files(size)
			return testing.AllocsPerRun(1, func() {
				if project := loadEntries(t, files, 0); !project.Runnable() {
					t.Errorf("%s: %.500v", name, project.Findings)
				}
			})
		}
		// An embedded job still has a node in each place, which is all that may grow faster.
		if small, large := count(test.size), count(10*test.size-1); large > 15*small {
			t.Errorf("%s: %.0f allocations, and %.0f for ten times as many", name, small, large)
		}
	}
}

func TestADependencyAllocatesNothing(t *testing.T) {
	const count = 400
	files := entries{}.with(count, numbered("j%[1]d.job"), func(i int) string {
		return noopJob + "dependencies=" + repeatNumbered(i, "j%[1]d,")
	})
	files["j399.job"] += "lost"
	var project *flow.Project
	if got := testing.AllocsPerRun(1, func() { project = loadEntries(t, files, 0) }); got > count*count/2 {
		t.Errorf("%.0f allocations for %d dependencies", got, count*count/2)
	}
	want := diag.Pos{File: "j399.job", Line: 2, Column: len(files["j399.job"]) - len(noopJob+"lost") + 1}
	if len(project.Findings) != 1 || project.Findings[0].Pos != want {
		t.Errorf("got %.500v, want one finding at %v", project.Findings, want)
	}
}
