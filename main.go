// Command flowrun checks and runs Azkaban and Oozie projects locally, with the results that the server gives.
package main

import (
	"os"
	"runtime/debug"
	_ "time/tzdata" // A flow's time zone must work on a machine without zone files.

	"flowrun/internal/cli"
)

// version is set when a release is built.
var version = "dev"

func main() {
	// Left alone, the heap grows to twice what is in use, which for a project near the limits would pass 512 MB.
	if os.Getenv("GOMEMLIMIT") == "" {
		debug.SetMemoryLimit(400 << 20)
	}
	os.Exit(cli.Main(os.Args[1:], cli.System{Stdout: os.Stdout, Stderr: os.Stderr, Env: os.Environ(), Version: version}))
}
