// Package shell finds the programs and files that a command line or script uses, rewrites scripts, and quotes text.
package shell

import (
	"iter"
	"path"
	"slices"
	"strings"
)

// IsShell reports whether a program is a POSIX shell.
func IsShell(program string) bool {
	return slices.Contains([]string{"sh", "bash", "dash", "zsh", "ksh"}, path.Base(program))
}

// InlineScript returns the index of the argument that is the script of "sh -c", or -1.
func InlineScript(args []string) int {
	if in, ok := InvocationOf(args); ok && in.Inline {
		return in.Operand
	}
	return -1
}

// IsInterpreter reports whether a program runs a script: a shell, Python and the like.
func IsInterpreter(program string) bool {
	switch strings.TrimRight(path.Base(program), "0123456789.") {
	case "python", "perl", "ruby", "node", "php", "Rscript":
		return true
	}
	return IsShell(program)
}

// Script returns the file that an interpreter or a query client is told to run, or "".
func Script(args []string) string {
	if len(args) == 0 {
		return ""
	}
	switch program := path.Base(args[0]); {
	case IsShell(program):
		if in, _ := InvocationOf(args); !in.Inline && in.Operand > 0 {
			return args[in.Operand]
		}
	case IsPython(program):
		if operands := pythonOperands(args); len(operands) > 0 && !strings.HasPrefix(operands[0], "-") {
			return operands[0]
		}
	case IsInterpreter(program):
		for _, arg := range args[1:] {
			if !strings.HasPrefix(arg, "-") {
				return arg
			}
			// Any other option may take a value, or stand in place of a script.
			if arg == "-" || strings.Trim(arg, "-xuvlw") != "" {
				break
			}
		}
	case slices.Contains([]string{"hive", "beeline", "spark-sql", "pig"}, program):
		return after(args, "-f")
	}
	return ""
}

// ReadsCodeFromStdin reports whether a command is an interpreter that is given no script, or the script "-".
func ReadsCodeFromStdin(args []string) bool {
	operands := args[1:]
	if IsPython(args[0]) {
		operands = pythonOperands(args)
	}
	return IsInterpreter(args[0]) && (len(operands) == 0 || operands[0] == "-")
}

// IsPython takes a path or a bare name, with any version.
func IsPython(program string) bool {
	return strings.TrimRight(path.Base(program), "0123456789.") == "python"
}

// pythonOperands returns the words of a Python command from its script on.
// In place of a script, those may start with -c, -m, - or an option that is not known here.
func pythonOperands(args []string) []string {
	for args = args[1:]; len(args) > 0 && len(args[0]) > 1 && args[0][0] == '-'; args = args[1:] {
		rest := strings.TrimLeft(args[0][1:], "3bBdEiIOPqRsStuvx")
		switch {
		case (rest == "W" || rest == "X") && len(args) > 1:
			args = args[1:]
		case rest != "" && rest[0] != 'W' && rest[0] != 'X':
			return args
		}
	}
	return args
}

// after returns the argument that follows a flag, or "".
func after(args []string, flag string) string {
	if i := slices.Index(args, flag); i > 0 && i+1 < len(args) {
		return args[i+1]
	}
	return ""
}

// ParseInline parses the script of "sh -c". For any other command it finds nothing.
func ParseInline(line []string) Parsed {
	if i := InlineScript(line); i >= 0 {
		return Parse(line[i])
	}
	return Parsed{}
}

// Programs returns each program and script that a command line may start.
func Programs(line []string) []string {
	if len(line) == 0 {
		return nil
	}
	var programs []string
	parsed := ParseInline(line)
	for _, call := range parsed.Calls {
		programs = append(programs, Programs(call.Args)...)
	}
	if parsed.Err != nil {
		// A shell may yet run what the parser refuses, and a stub must not be missed for that.
		programs = slices.AppendSeq(programs, Tokens(line[InlineScript(line)]))
	}
	programs = append(programs, line[0])
	if script := Script(line); script != "" {
		programs = append(programs, script)
	}
	return programs
}

// IsScript reports whether a file is a shell script, from its name, its text and the program that runs it, if known.
func IsScript(name, text, program string) bool {
	if IsShell(program) || program == "." || program == "source" {
		return true
	}
	if line, ok := strings.CutPrefix(text, "#!"); ok {
		line, _, _ = strings.Cut(line, "\n")
		return slices.ContainsFunc(strings.Fields(line), IsShell)
	}
	// The system hands a program without #! to sh.
	return path.Ext(name) == ".sh" || path.Ext(name) == ".bash" || program == name
}

// Tokens cuts code of any language into the words and paths that could name a program.
func Tokens(text string) iter.Seq[string] {
	return strings.FieldsFuncSeq(text, func(r rune) bool {
		return r <= ' ' || strings.ContainsRune("=,;'\"`()[]{}<>|&", r)
	})
}

// NamedScripts returns the words of a text, in any language, that end in .sh.
func NamedScripts(text string) (names []string) {
	for word := range Tokens(text) {
		if path.Ext(word) == ".sh" {
			names = append(names, word)
		}
	}
	return names
}
