package plan

import "testing"

func TestNearlyMatches(t *testing.T) {
	for _, test := range []struct {
		pattern, id string
		want        bool
	}{
		{"exprot", "export", true},
		{"Export", "export", true},
		{"exports", "export", true},
		{"export", "daily:export", true},
		{"exprot_*", "export_ads", true},
		{"*_exprt", "ads_export", true},
		{"export", "import", false},
		{"export", "export_ads", false},
		{"export_*", "report_ads", false},
		{"load1", "load2", false},
		{"ods", "ads", false},
	} {
		if got := nearlyMatches(test.pattern, test.id); got != test.want {
			t.Errorf("nearlyMatches(%q, %q) = %v", test.pattern, test.id, got)
		}
	}
}
