package cli

import (
	"math"
	"os"
	"runtime/debug"
	_ "time/tzdata" // A flow's time zone must work on a machine without zone files.
)

// RunProcess is Main for the process's own arguments, streams and environment. version may be empty.
func RunProcess(version string) int {
	// Left alone, the heap grows to twice what is in use, which for a project near the limits would pass 512 MB.
	if os.Getenv("GOMEMLIMIT") == "" {
		debug.SetMemoryLimit(400 << 20)
	}
	// Each running job holds a thread, and -j may be past the 10,000 at which Go would crash.
	debug.SetMaxThreads(math.MaxInt32)
	system := System{Stdout: os.Stdout, Stderr: os.Stderr, Env: environment(), Version: buildVersion(version)}
	// The programs that flowrun starts for itself inherit the process's own environment.
	_ = os.Unsetenv(passwordVariable)
	return Main(os.Args[1:], system)
}

// buildVersion falls back on what the go command knows of the checkout: its tag, or its date and commit.
func buildVersion(version string) string {
	if version != "" {
		return version
	}
	if info, ok := debug.ReadBuildInfo(); ok && info.Main.Version != "" && info.Main.Version != "(devel)" {
		return info.Main.Version
	}
	return "dev"
}
