package oozie

import (
	"cmp"
	"errors"
	"slices"
	"strings"

	"flowrun/flow/diag"
	"flowrun/flow/oozie/behaviour"
	"flowrun/flow/oozie/conf"
	"flowrun/flow/oozie/el"
	"flowrun/flow/oozie/xmltree"
	"flowrun/flow/props"
	"flowrun/internal/phrase"
)

const defaultsFile = "config-default.xml"

// Job is a workflow that the server has accepted, with its properties.
type Job struct {
	*Workflow
	Submission
	Project *Project
	// Title is the workflow's name with its variables filled in.
	Title string
	// Dir is the application's folder in the cluster.
	Dir    Path
	Global *Global

	depth int
	// defaults are the properties of config-default.xml, as each action gets them.
	defaults []props.Entry
	// absentDefaults names the other files of defaults, if the cluster may have them and this machine does not.
	absentDefaults []string
	// missing holds the undefined names that the server needs at submission. With Conf.Open they are not refused.
	missing []string
	// badGraph means that the transitions were refused.
	badGraph bool
}

// Global is what the <global> element gives each action.
type Global struct {
	nameNode, resourceManager *xmltree.Element
	jobXML                    []*xmltree.Element
	config                    []props.Entry
}

// submit returns a nil job if the definition cannot be read; found is false if there is none.
func (p *Project) submit(s Submission, findings *diag.Findings) (job *Job, found bool) {
	at, found := p.files.locate(ResolvePath(s.AppPath, home(s.Conf)), rootWorkflow, s.Mounts, "", false)
	if !found {
		return nil, false
	}
	root := at.open(findings)
	if root == nil {
		return nil, true
	}
	if limit := cmp.Or(p.Server.MaxDefinition, 100_000); at.length > limit {
		const message = "the workflow is longer than %d characters (E0736)"
		findings.Refuse(diag.RuleBadSubmission, diag.Pos{File: at.file}, message, limit).
			WithHelp("split it into sub-workflows; " +
				"if your server allows more, set the limit under server: in flowrun.yaml")
		return nil, true
	}
	s.Mounts = at.mounts
	job = &Job{Submission: s, Project: p, Dir: at.dir, Global: readGlobal(root.Child("global"), s.global)}
	if s.parent != nil {
		job.depth = s.parent.depth + 1
	}
	job.readDefaults(findings)
	if !job.givesDefaultsToActions(root) {
		job.defaults = nil
	}
	job.Conf, job.missing = job.Conf.WithParameters(root.Child("parameters"), findings)
	job.Conf.Check(false, findings)
	before := findings.Len()
	job.Workflow = readWorkflow(root, findings)
	validatesForks := !strings.EqualFold(job.Conf.Value("oozie.wf.validate.ForkJoin"), "false")
	if validatesForks && findings.Len() == before {
		job.checkForks(findings)
	}
	job.badGraph = findings.Len() > before
	job.checkNameLengths(findings)
	job.Title = job.atSubmission(root, "name", "E0803", findings)
	name, _ := root.Attr("name")
	conf.CheckStored("the workflow's name", job.Title, name.Pos, findings)
	conf.CheckStored("the application's path", s.AppPath, s.At, findings)
	for _, n := range job.Nodes {
		job.checkAction(n, findings)
	}
	return job, true
}

func readGlobal(element *xmltree.Element, inherited *Global) *Global {
	global := &Global{}
	if inherited != nil {
		*global = *inherited
	}
	global.nameNode = cmp.Or(element.Child("name-node"), global.nameNode)
	global.resourceManager = cmp.Or(resourceManager(element), global.resourceManager)
	global.jobXML = slices.Concat(global.jobXML, element.All("job-xml"))
	global.config = slices.Concat(global.config, ownConfig(element))
	return global
}

func resourceManager(parent *xmltree.Element) *xmltree.Element {
	return cmp.Or(parent.Child("job-tracker"), parent.Child("resource-manager"))
}

// readDefaults reads the files of defaults. Of two values the job gets the first, and its actions the last.
func (j *Job) readDefaults(findings *diag.Findings) {
	const key = "oozie.default.configuration.path"
	for name := range strings.SplitSeq(j.Conf.Value(key), ",") {
		name = strings.TrimSpace(name)
		if name == "" || !j.Project.Server.Release().Has(behaviour.DefaultConfigurationPath) {
			continue
		}
		if !j.addDefaults(ResolvePath(name, home(j.Conf)), findings) {
			j.absentDefaults = append(j.absentDefaults, name+" of "+key+" (not found; use --map to say where it is)")
		}
	}
	j.addDefaults(j.Dir.Join(defaultsFile), findings)
}

func (j *Job) addDefaults(file Path, findings *diag.Findings) (found bool) {
	document := j.Project.files.at(file, j.Mounts, rootConfiguration)
	if document == nil {
		return false
	}
	layer := conf.Layer("default", conf.Entries(document.open(findings)))
	if entry := layer.Lookup(conf.UserKey); entry != nil {
		findings.Refuse(diag.RuleReservedName, entry.KeyPos, "%s may not set %s (E0808)", file.Base(), conf.UserKey).
			WithHelp("remove it")
	}
	j.Conf = j.Conf.WithDefaults(layer)
	alone := conf.Conf{Stack: props.Stack{layer}}
	for entry := range alone.Stack.All() {
		resolved := *entry
		resolved.Value = alone.Value(entry.Key)
		if strings.Contains(resolved.Value, "$") {
			resolved.Value = j.Conf.Value(entry.Key)
		}
		j.defaults = append(j.defaults, resolved)
	}
	return true
}

// atSubmission evaluates an attribute that sees only the job's properties.
func (j *Job) atSubmission(element *xmltree.Element, attribute, code string, findings *diag.Findings) string {
	attr, _ := element.Attr(attribute)
	template, err := j.Project.Server.Dialect().Parse(j.Conf.FillPlaceholders(attr.Value))
	value := attr.Value
	if err == nil {
		value, err = template.Eval(el.Env{Variable: func(name string) (el.Value, bool) {
			text, ok := j.Conf.Get(name)
			return el.String(text), ok
		}})
	}
	undefined, isUndefined := errors.AsType[*el.UndefinedError](err)
	switch {
	case err == nil:
		return value
	case isUndefined && j.Conf.IsPlaceholder(undefined.Path):
		j.missing = append(j.missing, undefined.Path)
	case isUndefined && j.Conf.MayBeGiven(undefined.Name):
		j.missing = append(j.missing, undefined.Name)
	case isUndefined:
		const message = "the variable %q in %s is not defined (%s)%s"
		suggestion := phrase.DidYouMean(undefined.Name, j.Conf.Keys())
		findings.Refuse(diag.RuleMissingParameter, attr.Pos, message, undefined.Name, attribute, code, suggestion).
			WithHelp("this attribute is evaluated at submission; set the property, or pass it with -D%s",
				j.Conf.SupplyHint(cmp.Or(undefined.Path, undefined.Name)))
	default:
		findings.Refuse(diag.RuleELSyntax, attr.Pos, "%s cannot be evaluated: %v (%s)", attribute, err, code).
			WithHelp("this attribute is evaluated at submission, where only properties exist")
	}
	return attr.Value
}

// UsesLauncher reports whether an action runs in a launcher on the cluster, and so has a working directory.
func (n *Node) UsesLauncher() bool {
	withoutLauncher := []string{TypeFS, TypeSubWorkflow, TypeEmail, TypeSSH, "http"}
	return n.Kind == KindAction && !slices.Contains(withoutLauncher, n.Type)
}

func (j *Job) checkAction(n *Node, findings *diag.Findings) {
	if n.Kind != KindAction {
		return
	}
	for _, attribute := range []string{"retry-max", "retry-interval", "retry-policy"} {
		j.retrySetting(n, attribute, findings)
	}
	if n.Type == "http" {
		findings.Refuse(diag.RuleSchema, n.body.Pos, "the server has no action of type http (E0723)").
			WithHelp("call curl from a shell action")
	}
	var missing []string
	if resourceManager(n.body) == nil && j.Global.resourceManager == nil && j.Project.Server.ResourceManager == "" {
		missing = append(missing, "job-tracker")
	}
	if n.body.Child("name-node") == nil && j.Global.nameNode == nil && j.Project.Server.NameNode == "" {
		missing = append(missing, "name-node")
	}
	// One <global> fixes every action, so only the first is reported.
	if n.UsesLauncher() && len(missing) > 0 && !findings.Has(diag.RuleMissingNameNode) && !j.inherits(n.Pos.File) {
		const help = "add that to <global> or to each action; " +
			"if your server has a default, set it under server: in flowrun.yaml"
		names := strings.Join(missing, " and no ")
		report, message := findings.Refuse, "action %q has no %s (E0701)"
		if j.parent == nil && j.Conf.Incomplete && j.Project.files.hasBuild(n.Pos.File) {
			// The build may put it below a parent that no file here leads from.
			report, message = findings.Warn, "action %q has no %s, unless it inherits a <global> from a parent workflow"
		}
		report(diag.RuleMissingNameNode, n.Pos, message, n.Name, names).WithHelp(help)
	}
}

// OutputLimit is the most characters of output that an action may capture.
func (s Server) OutputLimit() int { return cmp.Or(s.MaxOutput, 2048) }
