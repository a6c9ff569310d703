package cli

import (
	"embed"
	"fmt"
	"strings"
)

//go:embed shells
var shellScripts embed.FS

func shells() []string { return []string{"bash", "zsh", "fish"} }

func completionCommand(c *invocation) *command {
	return &command{
		name:      "completion",
		summary:   "print the script for tab completion in a shell",
		argsUsage: "SHELL",
		arguments: []argument{{aShell}},
		description: `SHELL is bash, zsh or fish. Put its line in the shell's start-up file.

Examples:
  eval "$(flowrun completion bash)"
  source <(flowrun completion zsh)
  flowrun completion fish | source`,
		run: func() error {
			script, err := shellScripts.ReadFile("shells/flowrun." + c.arg(0))
			if err != nil {
				return fmt.Errorf("name a shell: %s", strings.Join(shells(), ", "))
			}
			return c.print(string(script))
		},
	}
}
