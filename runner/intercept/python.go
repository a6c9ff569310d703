package intercept

import (
	_ "embed" // for sitecustomize.py
	"errors"
	"os"
	"path/filepath"

	"flowrun/flow/shell"
	"flowrun/runner/proc"
)

// This file makes Python send the programs that it starts to the dispatcher, as the copy of a shell script does.
// Python can be told to ignore the hook, so code that names a stubbed program by its path is refused all the same.

//go:embed sitecustomize.py
var pythonHook []byte

const pythonPath = "PYTHONPATH"

// pythonOption comes before the command in a call from the hook.
const pythonOption = "--python"

func (f *folder) pythonDir() string { return filepath.Join(f.dir, "python") }

func (f *folder) writePythonHook() error {
	dir := f.pythonDir()
	return errors.Join(os.Mkdir(dir, 0o700), os.WriteFile(filepath.Join(dir, "sitecustomize.py"), pythonHook, 0o600))
}

// needsPythonHook is for a command that commandFor has returned, in which a script is no longer one for a shell.
// A shell gets no hook, as scripts test and extend PYTHONPATH.
func (a *attempt) needsPythonHook(args []string, where place) bool {
	return a.Stubs.StubsCalls() && !shell.IsShell(args[0]) && (shell.IsPython(args[0]) || !a.isBinary(args[0], where))
}

// exportPythonHook is the shell code with which a stand-in puts the hook first in PYTHONPATH.
func (f *folder) exportPythonHook() string {
	return "export PYTHONPATH=" + shell.Quote(f.pythonDir()) + `"${PYTHONPATH:+:$PYTHONPATH}"; `
}

// withPythonHook returns the PYTHONPATH for a job's command, given its own variables and the one that it inherits.
func (f *folder) withPythonHook(env []string, current string) string {
	if own, set := proc.LookupEnv(env, pythonPath); set {
		current = own
	}
	if current != "" {
		current = ":" + current
	}
	return pythonPath + "=" + f.pythonDir() + current
}
