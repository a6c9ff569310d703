package cli

import (
	"fmt"
	"slices"
	"strings"

	"github.com/urfave/cli/v2"
)

func generalHelp(commands []*cli.Command) string {
	var text strings.Builder
	text.WriteString(`flowrun checks and runs Azkaban and Oozie projects locally, with the results that the server gives.

Usage: flowrun COMMAND [PATH [FLOW]] [flags]

PATH is a project's folder, its zip, or one of its files; it defaults to ".".

Commands:
`)
	for _, command := range commands {
		fmt.Fprintf(&text, "  %-11s %s\n", command.Name, command.Usage)
	}
	return text.String() + `
Examples:
  flowrun run etl/ -p dt=2020-06-26    run the flow and show each job's log
  flowrun run etl.zip --dry-run        show the order and the final commands
  flowrun validate etl/                give the server's verdict

"flowrun COMMAND --help" lists a command's flags, and "flowrun --version" prints the version.
`
}

// commandHelp is ours because the library's layout names a repeatable flag
// six times over, which pushes every description off the screen.
func commandHelp(command *cli.Command) string {
	var text strings.Builder
	fmt.Fprintf(&text, "flowrun %s: %s\n\nUsage: flowrun %s", command.Name, command.Usage, strings.TrimSpace(command.Name+" "+command.ArgsUsage))
	if len(command.Flags) == 0 {
		return text.String() + "\n\n" + command.Description + "\n"
	}
	fmt.Fprintf(&text, " [flags]\n\n%s\n\nFlags:\n", command.Description)
	for _, flag := range command.Flags {
		described := flag.(cli.DocGenerationFlag)
		var names []string
		for _, name := range slices.Backward(flag.Names()) {
			names = append(names, strings.Repeat("-", min(len(name), 2))+name)
		}
		label, usage := strings.Join(names, ", "), described.GetUsage()
		if parts := strings.Split(usage, "`"); len(parts) == 3 {
			label, usage = label+" "+parts[1], strings.Join(parts, "")
		}
		if _, repeatable := flag.(*cli.StringSliceFlag); repeatable {
			usage += " (repeatable)"
		} else if standard := described.GetDefaultText(); standard != "" && standard != "none" && described.TakesValue() {
			usage += " (default " + standard + ")"
		}
		fmt.Fprintf(&text, "  %-26s %s\n", label, usage)
	}
	return text.String()
}
