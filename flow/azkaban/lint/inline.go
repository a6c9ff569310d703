package lint

import (
	"slices"
	"strings"

	"flowrun/flow/azkaban"
	"flowrun/flow/shell"
)

// This file reads the script of "sh -c".

// inlineScript returns the script of "sh -c", also after a wrapper such as sudo, or "".
func inlineScript(args []string) string {
	if len(args) > 0 && (shell.IsWrapper(args[0]) || args[0] == "exec" || args[0] == "command") {
		args = args[max(slices.IndexFunc(args, shell.IsShell), 0):]
	}
	if i := shell.InlineScript(args); i >= 0 {
		return args[i]
	}
	return ""
}

// isSetByInlineScript reports whether a command's own shell script sets a variable.
func isSetByInlineScript(name, command string) bool {
	// Most values start no shell, and need not be split for each name that they refer to.
	if !strings.Contains(command, "sh -") {
		return false
	}
	script := inlineScript(azkaban.SplitCommand(command))
	if script == "" {
		return false
	}
	if len(name) == 1 && name[0] >= '0' && name[0] <= '9' {
		return true
	}
	script = "\n" + script
	for _, start := range []string{"\n", ";", "; ", "&& ", "export "} {
		// dt=${dt} hands a parameter to the script.
		assignment := start + name + "="
		if strings.Contains(script, assignment) && !strings.Contains(script, assignment+"${"+name+"}") {
			return true
		}
	}
	return strings.Contains(script, "for "+name+" in ") || strings.Contains(script, "read "+name+";")
}
