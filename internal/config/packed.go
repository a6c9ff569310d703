package config

import (
	"crypto/sha256"
	"fmt"
	"slices"
	"strings"

	"flowrun/internal/source"
	"flowrun/runner/stub"
)

// stubHash identifies a stub by its patterns, without showing them.
func stubHash(s stub.Stub) string {
	patterns := strings.Join([]string{s.Job.Text, s.Type.Text, s.Program.Text}, "\x00")
	return fmt.Sprintf("%.4x", sha256.Sum256([]byte(patterns)))
}

// StubHashes returns those of the stubs in the files that were found for the project, and not only named by a flag.
func (c Config) StubHashes() (hashes []string) {
	for _, s := range c.Stubs {
		if slices.ContainsFunc(c.Files, func(f File) bool { return f.found && f.Name == s.Pos.File }) {
			hashes = append(hashes, stubHash(s.Stub))
		}
	}
	return hashes
}

// CheckPackedStubs refuses a zip that would really run what the project from which it was packed stubs.
func CheckPackedStubs(project *source.Source, inForce []stub.Stub) error {
	if len(project.PackedStubs) == 0 {
		return nil
	}
	known := map[string]bool{}
	for _, s := range inForce {
		known[stubHash(s)] = true
	}
	if slices.ContainsFunc(project.PackedStubs, func(hash string) bool { return !known[hash] }) {
		return fmt.Errorf("%s was packed from a project with stubs that are not in the zip; "+
			"run the folder, give its %s with --config, or use --no-stubs", project.Root, FileName)
	}
	return nil
}
