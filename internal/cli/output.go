package cli

import (
	"cmp"
	"fmt"
	"io"
	"os"
	"sync"

	"github.com/mattn/go-isatty"
	"golang.org/x/term"

	"flowrun/internal/engine"
	"flowrun/internal/localfs"
	"flowrun/internal/output/console"
	"flowrun/internal/output/jsonout"
	"flowrun/runner/event"
)

func (c *invocation) json() bool { return c.format == formatJSON }

// terminal returns out as a file if it is a terminal that understands escape codes.
func (c *invocation) terminal(out io.Writer) (*os.File, bool) {
	if shared, ok := out.(*sharedWriter); ok {
		out = shared.out
	}
	file, ok := unmasked(out).(*os.File)
	return file, ok && isatty.IsTerminal(file.Fd()) && c.getenv("TERM") != "dumb"
}

func (c *invocation) style(out io.Writer) console.Style {
	_, terminal := c.terminal(out)
	mode := c.color
	return console.Style{Color: mode == "always" || mode == "auto" && terminal && c.getenv("NO_COLOR") == ""}
}

// columns returns a function for the width of the terminal on stdout, or nil if there is none.
func (c *invocation) columns() func() int {
	file, terminal := c.terminal(c.Stdout)
	if !terminal {
		return nil
	}
	return func() int {
		columns, _, _ := term.GetSize(int(file.Fd()))
		return cmp.Or(columns, 80)
	}
}

func (c *invocation) print(text string) error {
	if c.onGitHub() {
		text = console.EscapeGitHubCommands(text)
	}
	if _, err := io.WriteString(c.Stdout, text); err != nil {
		return fmt.Errorf("cannot write the output: %w", localfs.Cause(err))
	}
	return nil
}

// warn writes to stderr. If that fails, there is nowhere left to say so.
func (c *invocation) warn(text string) { _, _ = io.WriteString(c.Stderr, text) }

func (c *invocation) onGitHub() bool { return c.getenv("GITHUB_ACTIONS") != "" }

// jsonStdout keeps GitHub from taking a user's text in JSON for one of its commands.
func (c *invocation) jsonStdout() io.Writer {
	if c.onGitHub() {
		return jsonout.GitHubEscaper{Out: c.Stdout}
	}
	return c.Stdout
}

func (c *invocation) jsonEvents() event.Observer { return jsonout.NewEvents(c.jsonStdout()) }

// complain writes a line of flowrun's own to stderr.
func (c *invocation) complain(format string, args ...any) {
	c.warn("flowrun: " + console.EscapeControls(fmt.Sprintf(format, args...)) + "\n")
}

// warnVerdict says why a project has nothing to run.
func (c *invocation) warnVerdict(project *engine.Project) {
	c.warn(c.style(c.Stderr).Verdict(project.Verdict(engine.Request{})))
}

// sharedWriter keeps the writes of runs that overlap apart.
type sharedWriter struct {
	mutex sync.Mutex
	out   io.Writer
}

func (w *sharedWriter) Write(data []byte) (int, error) {
	w.mutex.Lock()
	defer w.mutex.Unlock()
	return w.out.Write(data)
}

// ReadFrom keeps a group of lines together that is too big for one write.
func (w *sharedWriter) ReadFrom(in io.Reader) (int64, error) {
	w.mutex.Lock()
	defer w.mutex.Unlock()
	return io.Copy(w.out, in)
}
