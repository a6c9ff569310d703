// Command flowrun checks and runs Azkaban projects locally, with the results that the server gives.
package main

import (
	"os"
	_ "time/tzdata" // A flow's time zone must work on a machine without zone files.

	"flowrun/internal/cli"
)

// version is set when a release is built.
var version = "dev"

func main() {
	os.Exit(cli.Main(os.Args[1:], cli.System{Stdout: os.Stdout, Stderr: os.Stderr, Env: os.Environ(), Version: version}))
}
