package cli

import (
	"embed"
	"fmt"
	"strings"

	"github.com/urfave/cli/v2"
)

//go:embed shells
var shellScripts embed.FS

func shells() []string { return []string{"bash", "zsh", "fish"} }

func completionCommand(system System) *cli.Command {
	return &cli.Command{
		Name:      "completion",
		Usage:     "print the script that lets a shell complete flowrun's words",
		ArgsUsage: "SHELL",
		Description: `SHELL is bash, zsh or fish. Put its line in the shell's start-up file.

Examples:
  eval "$(flowrun completion bash)"
  source <(flowrun completion zsh)
  flowrun completion fish | source`,
		Action: action(system, 1, func(c call) error {
			script, err := shellScripts.ReadFile("shells/flowrun." + c.flags.Args().First())
			if err != nil {
				return fmt.Errorf("name a shell: %s", strings.Join(shells(), ", "))
			}
			return c.print(string(script))
		}),
	}
}
