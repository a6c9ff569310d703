package cli

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/urfave/cli/v2"
)

// helpTemplate writes a command's help. The library's own layout names a repeatable flag
// six times over, which pushes every description off the screen.
func helpTemplate(command *cli.Command) string {
	var text strings.Builder
	fmt.Fprintf(&text, "flowrun %s: %s\n\nUsage: flowrun %[1]s %[3]s [flags]\n\n%s\n\nFlags:\n",
		command.Name, command.Usage, command.ArgsUsage, command.Description)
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
	return "{{" + strconv.Quote(text.String()) + "}}"
}
