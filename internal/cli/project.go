package cli

import (
	"cmp"
	"fmt"
	"slices"

	"flowrun/flow"
	"flowrun/flow/shell"
	"flowrun/internal/config"
	"flowrun/internal/discover"
	"flowrun/internal/engine"
	"flowrun/internal/localfs"
	"flowrun/internal/phrase"
	"flowrun/internal/record"
	"flowrun/internal/source"
)

// ownFolders are those to which flowrun writes, and which are no part of any project.
func (c *invocation) ownFolders() []string {
	var dirs []string
	if home, err := record.FindHome(c.getenv); err == nil {
		dirs = append(dirs, string(home), home.RunsDir())
	}
	if c.logDir != "" && localfs.HoldsOnlyRunOutput(c.logDir) {
		dirs = append(dirs, c.logDir)
	}
	return dirs
}

// open opens a project, without the folders in skip, and reads its settings. The caller must close the source.
func (c *invocation) open(path string, skip ...string) (*source.Source, config.Config, error) {
	trace := func(from *source.Source, settings config.Config) config.Reach {
		return engine.Trace(from, c.engineOptions(c.withVersion(settings)))
	}
	skip = append(c.ownFolders(), skip...)
	opened, settings, err := config.Open(cmp.Or(path, "."), c.configs, skip, trace, c.folders)
	for _, unread := range settings.Unread {
		c.warnOfSettings(unread.String())
	}
	for _, warning := range settings.Warnings {
		c.warnOfSettings(warning)
	}
	if err != nil {
		return nil, settings, err
	}
	settings = c.withVersion(settings)
	if err := engine.CheckVersion(opened, settings); err != nil {
		opened.Close()
		return nil, settings, fmt.Errorf("%s: %w", opened.Root, err)
	}
	return opened, settings, nil
}

// warnOfSettings says each thing once, as several projects may lie below one file.
func (c *invocation) warnOfSettings(warning string) {
	if !slices.Contains(c.settingsWarnings, warning) {
		c.settingsWarnings = append(c.settingsWarnings, warning)
		c.complain("%s", warning)
	}
}

// suggestRecursive points out a folder, such as a repository's root, in which -r would find several projects.
func (c *invocation) suggestRecursive(command, path string) {
	if folders := discover.FoldersBelow(path, c.ownFolders(), c.configs); len(folders) > 1 {
		c.complain("%s was read as one project, but holds %d: %s; try: flowrun %s -r %s",
			path, len(folders), phrase.List(folders, 3), command, shell.Quote(path))
	}
}

// withVersion puts --server-version on top of the settings.
func (c *invocation) withVersion(settings config.Config) config.Config {
	settings.Azkaban.Version = cmp.Or(c.version, settings.Azkaban.Version)
	settings.Oozie.Version = cmp.Or(c.version, settings.Oozie.Version)
	return settings
}

// checkSettingsRead keeps jobs from starting without the stubs that a misnamed file may hold.
func checkSettingsRead(settings config.Config) error {
	for _, unread := range settings.Unread {
		if unread.Misnamed {
			return fmt.Errorf("no job is started while %s is not read, as it may hold stubs", unread.Name)
		}
	}
	return nil
}

// load opens a project without the folders in skip. The caller must close its Source.
func (c *invocation) load(path string, skip ...string) (*engine.Project, error) {
	opened, settings, err := c.open(path, skip...)
	if err != nil {
		return nil, err
	}
	return engine.Load(opened, c.engineOptions(settings)), nil
}

func (c *invocation) engineOptions(settings config.Config) engine.Options {
	return engine.Options{
		Config: settings, Params: c.params, Paths: c.paths, User: c.user(), Zone: c.zone(), Secrets: c.secrets,
		Repositories: &c.repositories,
	}
}

// withProject loads the project of the first argument, and hands it to do if it can be run.
func (c *invocation) withProject(do func(*engine.Project) error) error {
	project, err := c.load(c.arg(0))
	if err != nil {
		return err
	}
	defer project.Source.Close()
	if !project.Runnable() {
		return c.refuse(project)
	}
	return do(project)
}

func (c *invocation) refuse(project *engine.Project) error {
	c.warnVerdict(project)
	if project.MayLackFolders() {
		c.complain("only that file's folder was loaded; " +
			"if the project has jobs in other folders, name its top folder")
	}
	return exitUnusable
}

// showProject is withProject for a command that only shows things. If the server refuses some of a project's
// applications, it shows the others before it fails.
func (c *invocation) showProject(show func(*engine.Project) error) error {
	project, err := c.load(c.arg(0))
	if err != nil {
		return err
	}
	defer project.Source.Close()
	if project.Runnable() {
		return show(project)
	}
	refusal := c.refuse(project)
	if project.Features().SeparateFlows && len(project.Project.Flows)+len(project.Schedules) > 0 {
		return cmp.Or(show(project), refusal)
	}
	return refusal
}

// withFlows is showProject, with the flows that the arguments pick.
func (c *invocation) withFlows(do func(*engine.Project, []*flow.Flow) error) error {
	return c.showProject(c.picking((*engine.Project).Flows, do))
}

// withFlowsToRun is withProject, with the flows that the arguments pick for starting.
func (c *invocation) withFlowsToRun(do func(*engine.Project, []*flow.Flow) error) error {
	return c.withProject(c.picking((*engine.Project).FlowsToRun, do))
}

func (c *invocation) picking(
	pick func(*engine.Project, string) ([]*flow.Flow, error), do func(*engine.Project, []*flow.Flow) error,
) func(*engine.Project) error {
	return func(project *engine.Project) error {
		name, err := project.Choose(c.arg(1))
		if err != nil {
			return err
		}
		flows, err := pick(project, name)
		if err != nil {
			return err
		}
		if len(flows) == 0 && project.Runnable() {
			c.warnVerdict(project)
		}
		return do(project, flows)
	}
}
