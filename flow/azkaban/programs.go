package azkaban

import "flowrun/flow/shell"

// This file sorts programs by how they treat their arguments. Each function takes a name without its folder.

// IsRemoteShell reports whether a program hands its arguments to a shell somewhere else.
func IsRemoteShell(program string) bool {
	switch program {
	case "ssh", "sshpass", "pssh", "pdsh", "watch":
		return true
	}
	return false
}

// TakesCode reports whether a program takes code as an argument, in which it gives "$name" its own meaning.
func TakesCode(program string) bool {
	switch program {
	case "awk", "envsubst", "gawk", "grep", "jq", "sed", "su",
		"mongo", "mongosh", "perl", "php", "python", "python3", "ruby":
		return true
	}
	return shell.IsShell(program)
}

// isShellBuiltIn reports whether a word is a command only inside a shell.
func isShellBuiltIn(program string) bool {
	switch program {
	case ".", "alias", "cd", "declare", "eval", "exec", "exit", "export", "local", "pushd", "read", "return",
		"set", "source", "trap", "ulimit", "umask", "unset",
		"case", "for", "if", "until", "while", "{", "(":
		return true
	}
	return false
}

// isPlainTool reports whether a program neither expands patterns nor gives operators a meaning of its own.
func isPlainTool(program string) bool {
	switch program {
	case "cat", "chmod", "chown", "cp", "date", "du", "echo", "head", "hostname", "ls", "mkdir", "mv",
		"printf", "pwd", "rm", "sleep", "tail", "touch", "wc", "whoami":
		return true
	}
	return false
}

// evaluatesOperators reports whether a program reads arguments such as ">" and "|" as operators of its own.
func evaluatesOperators(program string) bool {
	return program == "expr" || program == "test" || program == "["
}

// takesOnlyText reports whether a program's arguments are never file names, so that a "*" in them is no pattern.
func takesOnlyText(program string) bool {
	return program == "echo" || program == "printf" || program == "date"
}
