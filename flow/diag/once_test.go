package diag

import "testing"

func TestOnceKeepsTheFirstMessageAndTheWorstSeverity(t *testing.T) {
	var found Findings
	at := Pos{File: "a.sh", Line: 1}
	found.WarnOnce(RuleExecBit, at, "first").WithHelp("kept")
	found.FailOnce(RuleExecBit, at, "second").WithHelp("dropped")
	found.WarnOnce(RuleExecBit, at, "third")
	all := found.Sorted()
	if len(all) != 1 || all[0].Message != "first" || all[0].Help != "kept" || all[0].Severity != Error {
		t.Errorf("got %+v", all)
	}
}

func TestOnceHoldsAcrossCapture(t *testing.T) {
	var found Findings
	warn := func() { found.WarnOnce(RuleExecBit, Pos{File: "a.sh"}, "message") }
	first, second := found.Capture(warn), found.Capture(warn)
	warn()
	if first.Len() != 1 || second.Len() != 0 || found.Len() != 0 {
		t.Errorf("got %d, %d and %d findings, want 1, 0 and 0", first.Len(), second.Len(), found.Len())
	}
}
