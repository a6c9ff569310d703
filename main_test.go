package main

import (
	"archive/zip"
	"bytes"
	"crypto/sha256"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"
)

// raceOptions make a race in a child flowrun fail its test whatever the exit code,
// and spare each child the second that the detector would sleep on exit.
const raceOptions = "halt_on_error=1 atexit_sleep_ms=0"

// TestMain puts the test binary on PATH as flowrun, so that tests can start it as a process of its own.
func TestMain(m *testing.M) {
	testscript.Main(m, map[string]func(){"flowrun": main})
}

func TestScripts(t *testing.T) {
	testscript.Run(t, testscript.Params{
		Dir:                 filepath.Join("testdata", "script"),
		RequireExplicitExec: true,
		RequireUniqueNames:  true,
		Setup: func(env *testscript.Env) error {
			env.Setenv("FLOWRUN_HOME", filepath.Join(env.WorkDir, "home"))
			env.Setenv("GORACE", raceOptions)
			return nil
		},
		Condition: scriptCondition,
		Cmds: map[string]func(*testscript.TestScript, bool, []string){
			"exits":   scriptCommand("exits CODE PROGRAM [ARG...]", 2, scriptExits),
			"mkzip":   scriptCommand("mkzip ZIP DIR [ENTRY=FILE...]", 2, scriptMkzip),
			"files":   scriptCommand("files [-l] DIR", 1, scriptFiles),
			"entries": scriptCommand("entries ZIP [ENTRY]", 1, scriptEntries),
			"write":   scriptCommand("write FILE TEXT", 2, scriptWrite),
		},
	})
}

// scriptCondition knows [java]. With FLOWRUN_TEST_ALL set, as in CI, a missing JDK fails the test.
func scriptCondition(name string) (bool, error) {
	if name != "java" {
		return false, fmt.Errorf("unknown condition %q", name)
	}
	// Finding it on PATH is not enough: macOS has a stub there that only offers a download.
	err := exec.Command("javac", "-version").Run()
	if err != nil && os.Getenv("FLOWRUN_TEST_ALL") != "" {
		return false, fmt.Errorf("FLOWRUN_TEST_ALL is set, but there is no JDK: %w", err)
	}
	return err == nil, nil
}

func scriptCommand(usage string, least int, do func(*testscript.TestScript, []string)) func(*testscript.TestScript, bool, []string) {
	return func(ts *testscript.TestScript, negated bool, args []string) {
		if negated || len(args) < least {
			ts.Fatalf("usage: %s", usage)
		}
		do(ts, args)
	}
}

// scriptExits is exec with an exact exit code, as "! exec" would take a crash for a clean failure.
func scriptExits(ts *testscript.TestScript, args []string) {
	code := 0
	err := ts.Exec(args[1], args[2:]...)
	if exit, ok := errors.AsType[*exec.ExitError](err); ok {
		code = exit.ExitCode()
	} else {
		ts.Check(err)
	}
	if strconv.Itoa(code) != args[0] {
		ts.Fatalf("exit code %d, want %s", code, args[0])
	}
	// A panic exits 2, just as wrong usage does.
	if strings.Contains(ts.ReadFile("stderr"), "\ngoroutine ") {
		ts.Fatalf("it crashed")
	}
}

// scriptMkzip zips the files below DIR, and adds each FILE under the name ENTRY exactly as it is written.
func scriptMkzip(ts *testscript.TestScript, args []string) {
	var archive bytes.Buffer
	writer := zip.NewWriter(&archive)
	ts.Check(writer.AddFS(os.DirFS(ts.MkAbs(args[1]))))
	for _, pair := range args[2:] {
		name, file, _ := strings.Cut(pair, "=")
		entry, err := writer.Create(name)
		ts.Check(err)
		_, err = entry.Write([]byte(ts.ReadFile(file)))
		ts.Check(err)
	}
	ts.Check(writer.Close())
	ts.Check(os.WriteFile(ts.MkAbs(args[0]), archive.Bytes(), 0o666))
}

// scriptFiles prints what is below DIR, sorted. With -l, any change to an entry changes its line.
func scriptFiles(ts *testscript.TestScript, args []string) {
	root, out := os.DirFS(ts.MkAbs(args[len(args)-1])), ts.Stdout()
	ts.Check(fs.WalkDir(root, ".", func(name string, entry fs.DirEntry, err error) error {
		if err != nil || name == "." {
			return err
		}
		line := name
		if entry.IsDir() {
			line += "/"
		}
		if args[0] == "-l" {
			info, err := entry.Info()
			ts.Check(err)
			// A folder has no content, and hashes as empty.
			content, _ := fs.ReadFile(root, name)
			line += fmt.Sprintf(" %v %d %.4x", info.Mode(), info.ModTime().UnixNano(), sha256.Sum256(content))
		}
		_, err = fmt.Fprintln(out, line)
		return err
	}))
}
