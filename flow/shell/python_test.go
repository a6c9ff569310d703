package shell

import (
	"strings"
	"testing"
)

func TestScriptAfterOptions(t *testing.T) {
	for command, want := range map[string]string{
		"python3 load.py -I":             "load.py",
		"python3.11 -OO -IE load.py":     "load.py",
		"python -W ignore -Xdev load.py": "load.py",
		"python2 -uW ignore load.py":     "load.py",
		"python3 -m pip install x":       "",
		"python3 -uc pass load.py":       "",
		"python3 -I - load.py":           "",
		"python3 -W":                     "",
		"perl -w load.pl":                "load.pl",
		"perl -I lib load.pl":            "",
	} {
		if got := Script(strings.Fields(command)); got != want {
			t.Errorf("Script(%s) = %q, want %q", command, got, want)
		}
	}
}
