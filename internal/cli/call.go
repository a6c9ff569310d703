package cli

import (
	"cmp"
	"crypto/rand"
	"fmt"
	"io"
	"os"
	"os/user"
	"path/filepath"
	"strings"
	"time"

	"github.com/mattn/go-isatty"
	"github.com/urfave/cli/v2"
	"golang.org/x/term"

	"flowrun/flow"
	"flowrun/flow/props"
	"flowrun/internal/config"
	"flowrun/internal/console"
	"flowrun/internal/engine"
	"flowrun/internal/record"
	"flowrun/internal/source"
)

// call is one command being carried out.
type call struct {
	System
	flags *cli.Context
	// params are those of -p alone.
	params *props.Layer
	// paths are those of --map alone.
	paths []config.Path
	// namedConfig is the file of --config, or nil. It is read once, however many projects there are.
	namedConfig *config.Config
	// earlier is the run that a retry continues, or nil.
	earlier *earlierRun
}

// action checks the number of arguments, and reads the shared flags, before it calls do. A negative most allows any number.
func action(system System, most int, do func(call) error) cli.ActionFunc {
	return func(c *cli.Context) error {
		if most >= 0 && c.NArg() > most {
			extra := c.Args().Get(most)
			if strings.Contains(extra, "=") {
				return fmt.Errorf("unexpected argument %q; each parameter needs its own -p", extra)
			}
			return fmt.Errorf("unexpected argument %q; usage: flowrun %s %s", extra, c.Command.Name, c.Command.ArgsUsage)
		}
		params, err := parseParams(c)
		if err != nil {
			return err
		}
		named, err := parseConfig(c)
		if err != nil {
			return err
		}
		paths, err := parsePaths(c)
		if err != nil {
			return err
		}
		return do(call{System: system.maskedAs(c.String("format")), flags: c, params: params, paths: paths, namedConfig: named})
	}
}

func (c call) json() bool { return c.flags.String("format") == formatJSON }

// terminal returns out as a file if it is a terminal that understands escape codes.
func (c call) terminal(out io.Writer) (*os.File, bool) {
	if shared, ok := out.(*sharedWriter); ok {
		out = shared.out
	}
	file, ok := unmasked(out).(*os.File)
	return file, ok && isatty.IsTerminal(file.Fd()) && c.getenv("TERM") != "dumb"
}

func (c call) style(out io.Writer) console.Style {
	_, terminal := c.terminal(out)
	mode := c.flags.String("color")
	return console.Style{Color: mode == "always" || mode == "auto" && terminal && c.getenv("NO_COLOR") == ""}
}

// columns returns a function for the width of the terminal on stdout, or nil if there is none.
func (c call) columns() func() int {
	file, terminal := c.terminal(c.Stdout)
	if !terminal {
		return nil
	}
	return func() int {
		columns, _, _ := term.GetSize(int(file.Fd()))
		return cmp.Or(columns, 80)
	}
}

func (c call) print(text string) error {
	if c.onGitHub() {
		text = console.Inert(text)
	}
	if _, err := io.WriteString(c.Stdout, text); err != nil {
		return fmt.Errorf("cannot write the output: %w", flow.Cause(err))
	}
	return nil
}

// warn writes to stderr. If that fails, there is nowhere left to say so.
func (c call) warn(text string) { _, _ = io.WriteString(c.Stderr, text) }

// ownFolders are those to which flowrun writes, and which are no part of any project.
func (c call) ownFolders() []string {
	var dirs []string
	if home, err := record.FindHome(c.getenv); err == nil {
		dirs = append(dirs, string(home), home.RunsDir())
	}
	if dir := c.flags.String("log-dir"); dir != "" {
		dirs = append(dirs, dir)
	}
	return dirs
}

// configOf returns the settings for a project: those of --config, or else its own.
func (c call) configOf(project *source.Source) (config.Config, error) {
	if c.namedConfig != nil {
		return *c.namedConfig, nil
	}
	return config.Of(project)
}

// load opens a project, whose Source the caller must close, without the folders in exclude and the findings that it ignores.
func (c call) load(path string, exclude ...string) (*engine.Project, error) {
	opened, err := source.Open(cmp.Or(path, "."), append(c.ownFolders(), exclude...))
	if err != nil {
		return nil, err
	}
	settings, err := c.configOf(opened)
	if err != nil {
		opened.Close()
		return nil, err
	}
	project := engine.Load(opened, engine.Options{Config: settings, Params: c.params, Paths: c.paths, User: c.user(), Zone: c.zone(), Secrets: c.secrets})
	return project, nil
}

// withProject loads the project of the first argument, and hands it to do if it can be run.
func (c call) withProject(do func(*engine.Project) error) error {
	project, err := c.load(c.flags.Args().Get(0))
	if err != nil {
		return err
	}
	defer project.Source.Close()
	if !project.Runnable() {
		c.warn(c.style(c.Stderr).Verdict(project.Verdict(engine.Request{})))
		return exitUnusable
	}
	return do(project)
}

// withFlows is withProject, with the flows that the arguments pick.
func (c call) withFlows(do func(*engine.Project, []*flow.Flow) error) error {
	return c.withProject(func(project *engine.Project) error {
		flows, err := project.Flows(c.flags.Args().Get(1))
		if err != nil {
			return err
		}
		if len(flows) == 0 {
			c.warn(c.style(c.Stderr).Verdict(project.Verdict(engine.Request{})))
		}
		return do(project, flows)
	})
}

// request describes a run in the project's own folder, which is what a command that runs nothing looks at.
func (c call) request(project *engine.Project) (engine.Request, error) {
	root, err := filepath.Abs(project.Source.Root)
	zone := c.zone()
	now := func() time.Time { return time.Now().In(zone) }
	request := engine.Request{Params: project.Params, Outputs: project.Outputs, Start: now(), Now: now, Number: 1, UUID: newUUID(), User: c.user(), Project: root, Root: root}
	if c.flags.IsSet("at") {
		at, _, err := c.timeFlag("at", zone)
		if err != nil {
			return request, err
		}
		request.PinClock(at)
	}
	return request, err
}

// zone returns the local zone under its own name, which a flow can read.
func (c call) zone() *time.Location {
	name := strings.TrimPrefix(c.getenv("TZ"), ":")
	if name == "" {
		name, _ = os.Readlink("/etc/localtime")
	}
	if _, inside, ok := strings.Cut(name, "zoneinfo/"); ok {
		name = inside
	}
	if zone, err := time.LoadLocation(name); err == nil && name != "" {
		return zone
	}
	_, offset := time.Now().Zone()
	return time.FixedZone(time.Now().Format("GMT-07:00"), offset)
}

func (c call) user() string {
	if name := c.getenv("USER"); name != "" {
		return name
	}
	if current, err := user.Current(); err == nil {
		return current.Username
	}
	return "azkaban"
}

func newUUID() string {
	var id [16]byte
	_, _ = rand.Read(id[:])
	id[6], id[8] = id[6]&0x0f|0x40, id[8]&0x3f|0x80
	return fmt.Sprintf("%x-%x-%x-%x-%x", id[:4], id[4:6], id[6:8], id[8:10], id[10:])
}
