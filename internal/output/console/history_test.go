package console

import (
	"testing"

	"flowrun/internal/record"
	"flowrun/internal/remote"
	"flowrun/runner/event"
)

func TestHistoryFitsTheTerminalAndKeepsTheParameters(t *testing.T) {
	var run record.Info
	run.Flow, run.Project, run.Status, run.Reason = "nightly", "etl", event.Failed, "load failed, and so did export"
	run.Params = map[string]string{"dt": "2020-06-26"}
	const header, row = "RUN  STARTED  FLOW     STATUS  TIME  PROJECT\n", "0             nightly  FAILED        etl"
	for columns, want := range map[int]string{
		100: header + row + "      dt=2020-06-26; load failed, and so did export\n",
		45:  header + row + "\n     dt=2020-06-26; load failed, and so di...\n",
	} {
		if got := (Style{}).History([]record.Info{run}, func() int { return columns }); got != want {
			t.Errorf("in %d columns, got\n%swant\n%s", columns, got, want)
		}
	}
}

func TestRemoteHistoryKeepsTheStatusBesideALongID(t *testing.T) {
	run := remote.Run{ID: "0000012-200626010000000-oozie-oozi-W", Flow: "nightly-warehouse", User: "etl"}
	run.Status = event.Killed
	const want = "ID                                    STARTED  STATUS  TIME\n" +
		"0000012-200626010000000-oozie-oozi-W           KILLED\n     nightly-warehouse  etl\n"
	if got := (Style{}).RemoteHistory([]remote.Run{run}, func() int { return 70 }); got != want {
		t.Errorf("got\n%swant\n%s", got, want)
	}
}
