// Command flowrun checks and runs Azkaban and Oozie projects locally, with the results that the server gives.
package main

import (
	"math"
	"os"
	"runtime/debug"
	_ "time/tzdata" // A flow's time zone must work on a machine without zone files.

	"flowrun/internal/cli"
)

// version is set by the Makefile.
var version string

// buildVersion falls back on what the go command knows of the checkout: its tag, or its date and commit.
func buildVersion() string {
	if version != "" {
		return version
	}
	if info, ok := debug.ReadBuildInfo(); ok && info.Main.Version != "" && info.Main.Version != "(devel)" {
		return info.Main.Version
	}
	return "dev"
}

func main() {
	// Left alone, the heap grows to twice what is in use, which for a project near the limits would pass 512 MB.
	if os.Getenv("GOMEMLIMIT") == "" {
		debug.SetMemoryLimit(400 << 20)
	}
	// Each running job holds a thread, and -j may be past the 10,000 at which Go would crash.
	debug.SetMaxThreads(math.MaxInt32)
	os.Exit(cli.Main(os.Args[1:], cli.System{Stdout: os.Stdout, Stderr: os.Stderr, Env: environment(), Version: buildVersion()}))
}
