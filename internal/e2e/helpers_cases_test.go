package e2e

import (
	"bytes"
	"encoding/json"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/txtar"

	"flowrun/internal/cli"
)

// caseWant is expect.json. A nil list, map or pointer is something that the case leaves open.
type caseWant struct {
	About, Basis  string
	RecordedParts []string `json:"recorded_parts"`
	Needs         []string
	Load          struct {
		OK       bool
		Flows    map[string]map[string][]string
		Mentions []string
	}
	Runs     []caseRun
	Findings []string
	Schedule []caseAction
	// Versions holds the results on the server versions that differ from the default.
	Versions map[string]caseWant
}

type caseRun struct {
	Flow      string
	Params    map[string]string
	OnFailure string `json:"on_failure"`
	Skip      []string
	Status    string
	Exit      *int
	Jobs      map[string]caseJob
}

type caseJob struct {
	Status   string
	Attempts *int
	Stdout   []string
}

type caseAction struct {
	Coordinator, Nominal string
	Config               map[string]string
}

// caseProject is a case unpacked into a folder of its own.
type caseProject struct {
	want       caseWant
	path, home string
	// version is the server's, or "" to state none.
	version string
	// runFlags are added to each run.
	runFlags []string
}

// onVersion is the same project, held to the results of one of its versions.
func (c *caseProject) onVersion(version string) *caseProject {
	want := c.want.Versions[version]
	want.Needs = c.want.Needs
	return &caseProject{want: want, path: c.path, home: c.home, version: version}
}

func openCase(t *testing.T, source string) *caseProject {
	t.Helper()
	// Jobs print their working directory with links resolved.
	dir, err := filepath.EvalSymlinks(t.TempDir())
	must(t, err)
	c := &caseProject{path: filepath.Join(dir, "project"), home: filepath.Join(dir, "home")}
	if strings.HasSuffix(source, ".txtar") {
		archive, err := txtar.ParseFile(source)
		must(t, err)
		must(t, txtar.Write(archive, dir))
		c.want.About = strings.TrimSpace(string(archive.Comment))
	} else {
		must(t, os.CopyFS(dir, os.DirFS(source)))
	}
	if _, err := os.Stat(c.path + ".zip"); err == nil {
		c.path += ".zip"
	}
	expect, err := os.ReadFile(filepath.Join(dir, "expect.json"))
	must(t, err)
	decoder := json.NewDecoder(bytes.NewReader(expect))
	// A misspelt key would otherwise be a check that never runs.
	decoder.DisallowUnknownFields()
	must(t, decoder.Decode(&c.want))
	t.Log(c.want.About)
	return c
}

// runCommand runs a command on the project, and returns its exit code and its standard output.
func (c *caseProject) runCommand(t *testing.T, command string, args ...string) (int, []byte) {
	t.Helper()
	if c.version != "" {
		args = append([]string{"--server-version", c.version}, args...)
	}
	var stdout, stderr bytes.Buffer
	code := cli.Main(append([]string{command, "--format", "json", c.path}, args...), cli.System{
		Stdout: &stdout, Stderr: &stderr,
		Env: append(os.Environ(), "FLOWRUN_HOME="+c.home, "LC_ALL=C.UTF-8"),
	})
	if stdout.Len() == 0 {
		t.Fatalf("%s %q: exit %d and no output: %s", command, args, code, &stderr)
	}
	return code, stdout.Bytes()
}

func decodeJSON[T any](t *testing.T, text []byte) T {
	t.Helper()
	var value T
	if err := json.Unmarshal(text, &value); err != nil {
		t.Fatalf("%v in %s", err, text)
	}
	return value
}

type fileState struct {
	Mode    fs.FileMode
	Content string
}

func snapshotFiles(t *testing.T, root string) map[string]fileState {
	t.Helper()
	files := map[string]fileState{}
	must(t, filepath.Walk(root, func(path string, info fs.FileInfo, err error) error {
		if err != nil {
			return err
		}
		var content []byte
		if info.Mode().IsRegular() {
			content, err = os.ReadFile(path)
		}
		files[path] = fileState{info.Mode(), string(content)}
		return err
	}))
	return files
}
