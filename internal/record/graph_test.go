package record

import "testing"

func TestNothingInOrAfterAnUnlistedSubWorkflowIsKept(t *testing.T) {
	graph := []Node{
		{ID: "a"}, {ID: "a:x", Outer: "a"},
		{ID: "b", Parents: []string{"a"}, Unlisted: true},
		{ID: "c", Parents: []string{"b"}},
	}
	kept := map[string]Success{"a:x": {}, "b:x": {}, "c": {}}
	DropOutdated(kept, graph, graph)
	if _, first := kept["a:x"]; !first || len(kept) != 1 {
		t.Errorf("got %v, want only a:x", kept)
	}
}
