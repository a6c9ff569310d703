package intercept

import (
	_ "embed" // for sitecustomize.py
	"errors"
	"os"
	"path/filepath"
	"strings"

	"flowrun/flow/shell"
)

// This file makes Python send the programs that it starts to the dispatcher, as the copy of a shell script does.

//go:embed sitecustomize.py
var pythonHook []byte

const pythonPath = "PYTHONPATH"

// pythonOption comes before the command in a call from the hook.
const pythonOption = "--python"

func (f *folder) pythonDir() string { return filepath.Join(f.dir, "python") }

// writePythonHook returns shell code that puts the hook first in PYTHONPATH again, after a script has set that.
func (f *folder) writePythonHook() (restore string, err error) {
	dir := f.pythonDir()
	err = errors.Join(os.Mkdir(dir, 0o700), os.WriteFile(filepath.Join(dir, "sitecustomize.py"), pythonHook, 0o600))
	quoted := shell.Quote(dir)
	return "case ${PYTHONPATH-}: in " + quoted + ":*) ;; *) export PYTHONPATH=" + quoted +
		`"${PYTHONPATH:+:$PYTHONPATH}";; esac`, err
}

// withPythonHook returns the PYTHONPATH for a job's command, given its own variables and the one that it inherits.
func (f *folder) withPythonHook(env []string, inherited string) string {
	for _, pair := range env {
		if value, found := strings.CutPrefix(pair, pythonPath+"="); found {
			inherited = value
		}
	}
	return pythonPath + "=" + strings.TrimSuffix(f.pythonDir()+":"+inherited, ":")
}

// loadsPythonHook reports whether a command is Python, without an option that makes it ignore the hook.
func loadsPythonHook(args []string) bool {
	switches, _ := shell.PythonOptions(args)
	return shell.IsPython(args[0]) && !strings.ContainsAny(switches, "IES")
}
