package intercept

import (
	"path"
	"strings"

	"flowrun/flow/shell"
)

// readers is what a job's scripts show of who reads the output of their calls.
type readers struct {
	// logs means that some pipe ends in tee, which only keeps what it gets.
	logs bool
	// read holds the programs whose output is read, and functions the names that may stand for any program.
	read, functions map[string]bool
}

// anyProgram is the key in read for a command that may start others.
const anyProgram = "*"

func (a *attempt) noteReaders(parsed shell.Parsed) {
	a.mutex.Lock()
	defer a.mutex.Unlock()
	r := &a.readers
	if r.read == nil {
		*r = readers{read: map[string]bool{}, functions: map[string]bool{}}
	}
	for _, name := range parsed.Functions {
		r.functions[name] = true
	}
	for _, call := range parsed.Calls {
		r.logs = r.logs || path.Base(call.Args[0]) == "tee" && !call.OutputRead
		if !call.OutputRead {
			continue
		}
		program, _, _ := strings.Cut(parsed.Glob(call.Args[0]), " ")
		name := path.Base(program)
		if strings.Contains(program, "*") || name == "eval" || shell.IsInterpreter(name) || shell.IsWrapper(name) ||
			name != program && !shell.IsClient(name) || path.Ext(name) == ".sh" {
			name = anyProgram
		}
		r.read[name] = true
	}
}

// isOnlyLogged reports whether a pipe to which a program writes can only be one that ends in tee.
func (a *attempt) isOnlyLogged(program string) bool {
	a.mutex.Lock()
	defer a.mutex.Unlock()
	for name := range a.readers.read {
		if name == program || name == anyProgram || a.readers.functions[name] {
			return false
		}
	}
	return a.readers.logs
}
