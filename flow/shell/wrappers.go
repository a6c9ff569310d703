package shell

import (
	"path"
	"slices"
	"strings"
)

// wrapperSyntax returns, for a program that starts the command in its arguments, the options that take a value and
// how many operands come before the command.
func wrapperSyntax(program string) (valueOptions string, operands int, known bool) {
	switch program {
	case "nohup", "setsid":
		return "", 0, true
	case "nice", "ionice":
		return "nc", 0, true
	case "time":
		return "fo", 0, true
	case "stdbuf":
		return "ioe", 0, true
	case "env":
		return "uC", 0, true
	case "xargs":
		return "InPdaELs", 0, true
	case "sudo":
		return "ughpCDUrt", 0, true
	case "timeout":
		return "sk", 1, true
	case "flock":
		return "wE", 1, true
	}
	return "", 0, false
}

const longValueOptions = "--user --signal --kill-after --max-procs --max-args --delimiter --arg-file --unset --chdir"

// Wrapped returns the index of the command that a program such as nohup, sudo or find starts, or -1.
func Wrapped(args []string) int {
	program := path.Base(args[0])
	if program == "find" {
		i := slices.IndexFunc(args, func(arg string) bool { return arg == "-exec" || arg == "-execdir" })
		if i < 0 || i+1 == len(args) {
			return -1
		}
		return i + 1
	}
	valueOptions, operands, known := wrapperSyntax(program)
	for i := 1; i < len(args) && known; i++ {
		switch arg := args[i]; {
		case program == "flock" && arg == "-c":
			return -1
		case len(arg) > 1 && arg[0] == '-':
			takesValue := arg[1] != '-' && strings.IndexAny(arg, valueOptions) == len(arg)-1
			if takesValue || slices.Contains(strings.Fields(longValueOptions), arg) {
				i++
			}
		case arg == "-" || (program == "env" || program == "sudo") && strings.Contains(arg, "="):
		case operands > 0:
			operands--
		default:
			return i
		}
	}
	return -1
}

// Unwrap returns the command behind any number of wrappers. visit, if not nil, is given the words of each wrapper,
// outermost first, and the command that it starts.
func Unwrap(args []string, visit func(wrapper, command []string)) []string {
	for len(args) > 0 {
		at := Wrapped(args)
		if at < 0 {
			break
		}
		if visit != nil {
			visit(args[:at], args[at:])
		}
		args = args[at:]
	}
	return args
}

// IsWrapper reports whether Wrapped knows a program.
func IsWrapper(program string) bool {
	_, _, known := wrapperSyntax(path.Base(program))
	return known || path.Base(program) == "find"
}

// StartsElsewhere reports whether a program runs the command in its arguments as another user, on another host,
// in a container or through a shell of its own.
func StartsElsewhere(program string) bool {
	switch path.Base(program) {
	case "ssh", "sshpass", "pssh", "pdsh", "su", "runuser", "docker", "podman", "kubectl", "parallel", "watch", "flock":
		return true
	}
	return false
}

// Invocation is how a shell was started.
type Invocation struct {
	// Operand is the index of the script's file, or with Inline of its text. It is -1 for standard input.
	Operand int
	Inline  bool
	// Login means that the shell first reads profiles, which usually set PATH anew.
	Login bool
}

// InvocationOf reads the options of a command line, and reports whether its program is a shell.
func InvocationOf(args []string) (in Invocation, ok bool) {
	in.Operand = -1
	if len(args) == 0 || !IsShell(args[0]) {
		return in, false
	}
	fromStdin := false
	for i := 1; i < len(args) && in.Operand < 0; i++ {
		switch arg := args[i]; {
		case arg == "--version" || arg == "--help":
			return in, false
		case strings.HasPrefix(arg, "--"):
			in.Login = in.Login || arg == "--login"
		case strings.HasPrefix(arg, "-") || strings.HasPrefix(arg, "+"):
			in.Inline = in.Inline || strings.Contains(arg, "c")
			in.Login = in.Login || strings.ContainsAny(arg, "li")
			fromStdin = fromStdin || strings.Contains(arg, "s")
			if strings.ContainsAny(arg, "oO") {
				i++
			}
		case fromStdin && !in.Inline:
			return in, true
		default:
			in.Operand = i
		}
	}
	return in, true
}
