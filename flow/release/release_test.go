package release

import (
	"strings"
	"testing"
)

func testEngine() Engine { return Engine{Name: "Oozie", Oldest: V(4, 0, 0), Last: V(5, 2, 1)} }

func stated(t *testing.T, text string) Release {
	t.Helper()
	version, err := Parse(text)
	if err != nil {
		t.Fatalf("Parse(%q): %v", text, err)
	}
	return testEngine().Release(version)
}

func TestHas(t *testing.T) {
	for _, row := range []struct {
		behaviour  Behaviour
		has, lacks string
	}{
		{Since(4, 2, 0), "4.2 4.2.0 4.10.0 4.2.0.2.6.5.0-292 master", "4.0.0 4.1.0-cdh5.16.2"},
		{Before(5, 0, 0), "4.0.0 4.3.1", "5.0.0 master"},
		{Since(4, 3, 0).Before(4, 3, 1), "4.3.0", "4.2.0 4.3.1 master"},
		{Unreleased(), "master", "5.2.1"},
		{Behaviour{gone: master}, "4.0.0 5.2.1", "master"},
	} {
		for want, versions := range map[bool]string{true: row.has, false: row.lacks} {
			for version := range strings.FieldsSeq(versions) {
				if got := stated(t, version).Has(row.behaviour); got != want {
					t.Errorf("%s has %v = %v", version, row.behaviour, got)
				}
			}
		}
	}
}

func TestBadVersions(t *testing.T) {
	for _, text := range []string{"", "4", "latest", "4.x", "4.3.1 ", "1000.0.0"} {
		if _, err := Parse(text); err == nil {
			t.Errorf("Parse(%q) gives no error", text)
		}
	}
	for text, known := range map[string]bool{
		"3.84.4": false, "4.0.0": true, "5.2.1": true, "5.3": false, "master": true,
	} {
		if err := stated(t, text).Check(); (err == nil) != known {
			t.Errorf("Check of %s = %v", text, err)
		}
	}
}

func TestHint(t *testing.T) {
	for want, behaviour := range map[string]Behaviour{
		"Oozie before 5.2.0 differs": Since(5, 2, 0),
		"Oozie before 5.0.0 differs": Before(5, 0, 0),
		"Oozie 4.3.0 differs":        Since(4, 3, 0).Before(4, 3, 1),
		"Oozie master differs":       Unreleased(),
		"Oozie master differs here":  {gone: master},
	} {
		if got := testEngine().Release(Version{}).Hint(behaviour); !strings.HasPrefix(got, want) {
			t.Errorf("Hint = %q, want %q", got, want)
		}
		if got := stated(t, "5.2.1").WithHint("why", behaviour); got != "why" {
			t.Errorf("with a stated version, WithHint = %q", got)
		}
	}
}
