package oozie

import (
	"cmp"
	"fmt"
	"path"
	"slices"
	"strings"
	"unicode"

	"flowrun/flow"
	"flowrun/flow/diag"
	"flowrun/flow/oozie/behaviour"
	"flowrun/flow/oozie/conf"
	"flowrun/flow/oozie/xmltree"
	"flowrun/flow/props"
	"flowrun/flow/release"
	"flowrun/internal/lazyregexp"
)

// This file gives a client the environment, Java options and class path of the launcher in which the server runs it.

const launcherPrefix = "oozie.launcher."

// launcherEntries reads a <launcher>, which may be nil, as the properties that the server makes of it.
func launcherEntries(launcher *xmltree.Element) []props.Entry {
	if launcher == nil {
		return nil
	}
	names := strings.NewReplacer("java-opts", "javaopts", "-", ".")
	var entries []props.Entry
	for _, child := range launcher.Children {
		entries = append(entries, props.Entry{
			Key: launcherPrefix + names.Replace(child.Name), KeyPos: child.Pos,
			Value: child.Text(), ValuePos: child.TextPos(),
		})
	}
	return entries
}

// ownConfig is what an action or a <global> sets in its <launcher> and its <configuration>, weakest first.
func ownConfig(element *xmltree.Element) []props.Entry {
	return slices.Concat(launcherEntries(element.Child("launcher")), conf.Entries(element.Child(rootConfiguration)))
}

func (r *resolver) release() release.Release { return r.job.Project.Server.Release() }

// setting returns the value and the place of the first of keys that is set, and counts that one as honoured.
func (r *resolver) setting(keys ...string) (string, diag.Pos) {
	for _, key := range keys {
		if entry := r.Config.Stack.Lookup(key); entry != nil {
			r.honoured = append(r.honoured, key)
			return r.Config.Value(key), entry.ValuePos
		}
	}
	return "", diag.Pos{}
}

// mapReduceSetting is setting for the keys of a launcher that is a MapReduce job, as it was before <launcher>.
func (r *resolver) mapReduceSetting(keys ...string) (string, diag.Pos) {
	value, at := r.setting(keys...)
	if value != "" && r.release().Has(behaviour.LauncherSettings) {
		key := r.honoured[len(r.honoured)-1]
		r.Notes = append(r.Notes, key+" is applied, but Oozie 5 may ignore it; use <launcher> to be sure")
	}
	return value, at
}

// noteRelease says what was done, if no release was stated and another would do otherwise.
func (r *resolver) noteRelease(text string, b release.Behaviour) {
	if r.release().Hint(b) != "" {
		r.Notes = append(r.Notes, r.release().WithHint(text, b))
	}
}

// noteIgnored names what the server's launcher would act on, and flowrun has not.
func (r *resolver) noteIgnored() {
	for entry := range r.Config.Stack.WithPrefix("oozie.") {
		// config-default.xml brings the job's own settings into each action.
		ofJob := strings.HasPrefix(entry.Key, "oozie.wf.") || strings.HasSuffix(entry.Key, ".libpath")
		if !ofJob && !slices.Contains(r.honoured, entry.Key) {
			r.ignored = append(r.ignored, entry.Key)
		}
	}
	for _, name := range []string{"config-class", "key-path"} {
		if r.body.Child(name) != nil {
			r.ignored = append(r.ignored, "<"+name+">")
		}
	}
	if cred := r.node.element.Value("cred"); cred != "" {
		r.ignored = append(r.ignored, "the credentials "+cred)
	}
	r.ignored = append(r.ignored, r.job.absentDefaults...)
	if len(r.ignored) > 0 {
		r.Notes = append(r.Notes, "not applied here: "+strings.Join(r.ignored, ", "))
	}
}

// addEnv adds a variable in whose value the run fills in other variables.
func (r *resolver) addEnv(name, value string) {
	r.Env = append(r.Env, name+"="+value)
	r.launcherEnv = len(r.Env)
}

var (
	// variableStart is where a pair starts in MapReduce's form of an environment, A=1,B=2.
	variableStart = lazyregexp.New(`(?:^|,)\s*([A-Za-z_]\w*)=`)
	variable      = lazyregexp.New(`\$[A-Za-z_]\w*|\$\{[A-Za-z_]\w*\}|\{\{[A-Za-z_]\w*\}\}`)
)

func (r *resolver) environment() {
	keys := []string{"yarn.app.mapreduce.am.env", "mapreduce.map.env", "mapred.child.env"}
	prefixed, _ := r.mapReduceSetting(prefixAll(launcherPrefix, keys)...)
	starts := variableStart().FindAllStringSubmatchIndex(prefixed, -1)
	for i, start := range starts {
		end := len(prefixed)
		if i+1 < len(starts) {
			end = starts[i+1][0]
		}
		r.addEnv(prefixed[start[2]:start[3]], prefixed[start[1]:end])
	}
	if !r.release().Has(behaviour.LauncherSettings) {
		return
	}
	list, at := r.setting(append([]string{launcherPrefix + "env"}, keys...)...)
	if isUnresolved(list) && r.runState == nil {
		return
	}
	for pair := range strings.FieldsFuncSeq(list, func(char rune) bool { return char == ':' }) {
		name, value, _ := strings.Cut(pair, "=")
		if name == "" || value == "" {
			const help = "write A=1:B=2; the server splits it at each colon, so a value cannot contain a colon"
			problem := diag.Problemf(at, "a part of the launcher's environment is not of the form NAME=value")
			problem.Help = r.release().WithHint(help, behaviour.LauncherSettings)
			r.rejectValue(list, CodeException, problem)
			return
		}
		r.addEnv(name, value)
	}
}

func prefixAll(prefix string, texts []string) []string {
	prefixed := make([]string, len(texts))
	for i, text := range texts {
		prefixed[i] = prefix + text
	}
	return prefixed
}

// javaOptions returns the options of the launcher's JVM, weakest first, as the shell that starts it reads them.
func (r *resolver) javaOptions() []string {
	var options []string
	add := func(text string, at diag.Pos) {
		split, closed := splitQuoted(text)
		if !closed {
			problem := diag.Problemf(at, "a quote in the Java options is not closed").
				WithHelp("the server gives them to a shell; close it, or put a backslash before it")
			r.rejectValue(text, CodeException, problem)
		}
		options = append(options, split...)
	}
	keys := []string{"yarn.app.mapreduce.am.command-opts", "mapreduce.map.java.opts", "mapred.child.java.opts"}
	for _, key := range slices.Backward(keys) {
		add(r.mapReduceSetting(launcherPrefix + key))
	}
	own := slices.Concat(r.body.All("java-opts"), r.body.All("java-opt"))
	for _, element := range own {
		add(element.Text(), element.TextPos())
	}
	if len(own) == 0 && r.release().Has(behaviour.LauncherSettings) {
		add(r.setting("yarn.app.mapreduce.am.admin-command-opts"))
		add(r.setting(append([]string{launcherPrefix + "javaopts"}, keys...)...))
	}
	return options
}

// passJavaOptions adds the launcher's options to the variable that a client's start script cuts at each space.
func (r *resolver) passJavaOptions(name string) {
	var passed []string
	for _, option := range r.javaOptions() {
		if strings.ContainsFunc(option, unicode.IsSpace) {
			key, _, _ := strings.Cut(option, "=")
			r.ignored = append(r.ignored, "the Java option "+key+" ("+name+" cannot contain a space)")
		} else {
			passed = append(passed, option)
		}
	}
	if len(passed) > 0 {
		r.addEnv(name, "$"+name+" "+strings.Join(passed, " "))
	}
}

// passClassPath adds the working directory's jars, and if withDir its other files, to a client's class path.
func (r *resolver) passClassPath(name string, withDir bool) {
	jars, others := r.shipped()
	var entries []string
	if withDir && len(others) > 0 {
		entries = append(entries, "$PWD")
	}
	if len(jars) > 0 {
		entries = append(entries, "$PWD/*")
	}
	if len(entries) > 0 {
		r.addEnv(name, strings.Join(entries, ":")+":$"+name)
	}
}

// shipped names the libraries and <file> entries in the working directory.
func (r *resolver) shipped() (jars, others []string) {
	var names []string
	for _, library := range r.Libraries {
		names = append(names, r.filesIn(library)...)
	}
	for _, file := range r.Files {
		if file.Link != "" && !file.Archive && !file.forClient {
			names = append(names, file.Link)
		}
	}
	slices.Sort(names)
	for _, name := range slices.Compact(names) {
		switch {
		case flow.IsSystemFile(name):
		case path.Ext(name) == ".jar":
			jars = append(jars, name)
		default:
			others = append(others, name)
		}
	}
	return jars, others
}

// filesIn names the files of a cluster folder. Before a run, only the project's are known.
func (r *resolver) filesIn(folder Path) []string {
	if r.runState != nil {
		_, shared := r.job.sharedFile(folder)
		if names := r.runState.FilesIn(folder); len(names) > 0 || !shared {
			return names
		}
	}
	dir, inProject := r.job.projectFile(folder)
	if !inProject {
		return nil
	}
	tree := r.job.Project.Tree
	return slices.DeleteFunc(slices.Clone(tree.Names(dir)), func(name string) bool {
		file, exists := tree.Stat(path.Join(dir, name))
		return !exists || file.Mode.IsDir()
	})
}

// packedArchives stages each <archive> once more, still packed, and returns NAME#LINK for a client to pass on.
func (r *resolver) packedArchives() []string {
	var archives []string
	for _, file := range r.Files {
		if file.Archive {
			name := fmt.Sprintf("packed-%d-%s", len(archives)+1, file.Path.Base())
			r.Files = append(r.Files, ActionFile{Path: file.Path, Link: name, Pos: file.Pos, forClient: true})
			archives = append(archives, name+"#"+file.Link)
		}
	}
	return archives
}

// InContainer returns the action's command and environment for a working directory. As the shell that starts a
// launcher does, it fills in the variables in the Java options and in the launcher's environment, and nowhere else.
func (a *Action) InContainer(dir string, getenv func(name string) string) (flow.Command, []string) {
	known := map[string]string{"PWD": dir}
	expand := func(text string) string {
		return variable().ReplaceAllStringFunc(text, func(reference string) string {
			name := strings.Trim(reference, "${}")
			return cmp.Or(known[name], getenv(name))
		})
	}
	env := slices.Clone(a.Env)
	for i, pair := range env[:a.launcherEnv] {
		name, value, _ := strings.Cut(pair, "=")
		known[name] = strings.TrimSpace(expand(value))
		env[i] = name + "=" + known[name]
	}
	command := a.Commands[0]
	command.Args = slices.Clone(command.Args)
	for _, fromEnd := range a.withVariables {
		i := len(command.Args) - fromEnd
		command.Args[i] = expand(command.Args[i])
	}
	return command, append(env, "OOZIE_ACTION_CONF_XML="+path.Join(dir, actionXML))
}
