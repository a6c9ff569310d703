package oozie

import (
	"cmp"
	"path"
	"slices"
	"strconv"
	"strings"

	"flowrun/flow"
	"flowrun/flow/diag"
	"flowrun/flow/oozie/behaviour"
	"flowrun/flow/oozie/conf"
	"flowrun/flow/props"
)

// This file builds the client command that runs each type of action locally.

// CloneDir is where a git action clones to, in its working directory.
const CloneDir = "clone"

func (r *resolver) run(args ...[]string) {
	r.Commands = []flow.Command{{Args: slices.Concat(args...)}}
}

// extend replaces the command by one that also hands the client its settings and files.
func (r *resolver) extend(args ...[]string) {
	command := &r.Commands[0]
	if extended := slices.Concat(args...); !slices.Equal(command.Args, extended) {
		command.Bare = command.Args
		command.Args = extended
	}
}

// fillVariables has the run fill in the variables of count arguments, which are followed by so many more.
// They are counted from the end, as several words may take the program's place.
func (r *resolver) fillVariables(count, following int) {
	for i := range count {
		r.withVariables = append(r.withVariables, following+i+1)
	}
}

func words(args ...string) []string { return args }

// each puts flag before every value.
func each(flag string, values []string) []string {
	var args []string
	for _, value := range values {
		args = append(args, flag, value)
	}
	return args
}

// option is flag and value, or nothing if there is no value.
func option(flag, value string) []string {
	if value == "" {
		return nil
	}
	return words(flag, value)
}

func (r *resolver) command() {
	r.environment()
	switch r.Type {
	case "shell":
		r.shell()
	case "java":
		r.java()
	case "hive":
		r.hive()
	case "hive2":
		r.passToHadoop()
		user, password := r.job.Conf.Value(conf.UserKey), cmp.Or(r.value("password"), "DUMMY")
		r.run(words("beeline", "-u", r.value("jdbc-url"), "-n", user, "-p", password),
			words("-d", "org.apache.hive.jdbc.HiveDriver", "-f", r.script()),
			each("--hivevar", r.params()), r.arguments("-u -n -p -d -e -f -a --help"))
	case "pig":
		r.pig()
	case "sqoop":
		r.sqoop()
	case "spark":
		r.spark()
	case "distcp":
		r.passToHadoop()
		r.run(words("hadoop", "distcp"), r.texts("arg"))
		r.extend(words("hadoop", "distcp"), r.confOption(), r.texts("arg"))
	case "git":
		r.CloneTo = ResolvePath(r.value("destination-uri"), home(r.job.Conf))
		r.run(words("git", "clone"), option("--branch", r.value("branch")), words(r.operand("git-uri"), CloneDir))
		r.Effects = append(r.Effects, "copy the clone to "+string(r.CloneTo))
	default:
		r.mapReduce()
	}
}

// operand returns a value that the command must not take for an option.
func (r *resolver) operand(name string) string {
	value := r.value(name)
	if strings.HasPrefix(value, "-") {
		r.fail(CodeException, diag.Problemf(r.body.Child(name).TextPos(), "<%s> cannot start with a dash", name))
	}
	return value
}

func (r *resolver) setCapture(from string) {
	if r.body.Child("capture-output") != nil {
		r.Capture = from
	}
	r.OutputLimit = r.job.Project.Server.OutputLimit()
	if r.release().Has(behaviour.ActionOutputLimit) {
		text, _ := r.setting("oozie.action.max.output.data")
		if limit, err := strconv.ParseInt(text, 10, 32); err == nil {
			r.OutputLimit = max(int(limit), 0)
		}
	}
}

// expanded is texts for values that pass through Hadoop's configuration, which fills in any ${name} that is left.
func (r *resolver) expanded(name string) []string {
	texts := r.texts(name)
	for i := range texts {
		texts[i], _ = r.Config.Expand(texts[i])
	}
	return texts
}

func (r *resolver) shell() {
	r.setCapture(CaptureStdout)
	r.run(words(path.Base(r.value("exec"))), r.expanded("argument"))
	for i, pair := range r.expanded("env-var") {
		if name, value, _ := strings.Cut(pair, "="); name == "" || value == "" {
			at := r.body.All("env-var")[i].TextPos()
			problem := diag.Problemf(at, "the env-var %q has no name or no value", pair).
				WithHelp("write NAME=value; it cannot be empty")
			r.rejectValue(pair, CodeBadSetting, problem)
		}
		r.Env = append(r.Env, pair)
	}
}

func (r *resolver) java() {
	const outputFile = "output.properties"
	r.setCapture(outputFile)
	args := r.expanded("arg")
	if i := slices.Index(args, ""); i >= 0 {
		r.emptyArg(r.body.All("arg")[i].Pos)
	}
	classPath := ".:./*"
	if slices.ContainsFunc(r.Env, func(pair string) bool { return strings.HasPrefix(pair, "CLASSPATH=") }) {
		classPath += ":$CLASSPATH"
	}
	files := func(dir string) []string {
		return words("-Doozie.action.conf.xml="+dir+actionXML, "-Doozie.action.output.properties="+dir+outputFile)
	}
	options := append(r.javaOptions(), "-cp", classPath)
	end := append(words(r.value("main-class")), args...)
	r.run(words("java"), options, files(""), end)

	options = append(options, files("$PWD/")...)
	var ids []string
	for _, entry := range r.ids() {
		ids = append(ids, "-D"+entry.Key+"="+entry.Value)
	}
	r.extend(words("java"), options, ids, end)
	r.fillVariables(len(options), len(ids)+len(end))
}

func (r *resolver) emptyArg(at diag.Pos) {
	if !r.release().Has(behaviour.EmptyArgFails) && !r.release().Has(behaviour.EmptyArgFailedOnce) {
		r.Notes = append(r.Notes, "an empty <arg> is an empty text here, and null on the server")
		return
	}
	help := r.release().WithHint("pass a placeholder such as NONE", behaviour.EmptyArgFails)
	r.fail(CodeException, diag.Problemf(at, "an empty <arg> fails the launcher").WithHelp("%s", help))
}

// ids are the properties by which a launcher tells its action which job it belongs to.
func (r *resolver) ids() []props.Entry {
	id := "${wf:id()}"
	if r.runState != nil {
		id = r.runState.ID()
	}
	return []props.Entry{{Key: "oozie.job.id", Value: id}, {Key: "oozie.action.id", Value: id + "@" + r.node.Name}}
}

func (r *resolver) ssh() {
	r.setCapture(CaptureStdout)
	host := r.operand("host")
	if !strings.Contains(host, "@") {
		host = r.job.Conf.Value(conf.UserKey) + "@" + host
	}
	// ssh joins its arguments for the remote shell. The server protects only the spaces of an <arg> from that shell.
	whole := r.texts("arg")
	for i, arg := range whole {
		quoted := len(arg) > 1 && strings.ContainsAny(arg[:1], `"'`) && arg[0] == arg[len(arg)-1]
		if strings.Contains(arg, " ") && !quoted {
			whole[i] = strings.NewReplacer(`\`, `\\`, " ", `\ `).Replace(arg)
		}
	}
	remote := slices.Concat(words(r.value("command")), strings.Fields(strings.Join(r.texts("args"), " ")), whole)
	r.run(words("ssh", host), remote)
	// With no <arg>, the server's wrapper cuts the words once more, so quotes keep nothing together.
	if line := strings.Join(remote, " "); len(whole) == 0 && strings.ContainsAny(line, `"'\`) && !isUnresolved(line) {
		r.extend(words("ssh", host, `sh -c '$*' sh`), remote)
	}
}
