package oozie

import (
	"cmp"
	"slices"
	"strings"

	"flowrun/flow/diag"
	"flowrun/flow/oozie/behaviour"
	"flowrun/flow/props"
)

// This file builds the commands of Hadoop's clients: hive, beeline, pig, sqoop and streaming.

// passToHadoop gives the launcher's options and files to a client that Hadoop's script starts.
func (r *resolver) passToHadoop() {
	r.passJavaOptions("HADOOP_CLIENT_OPTS")
	// Hive would find the hive-site.xml that is written for it, and no longer that of this machine.
	r.passClassPath("HADOOP_CLASSPATH", r.Type != "hive")
}

// clientSettings returns the keys of the configuration that are not for Oozie itself.
func (r *resolver) clientSettings() []string {
	return slices.DeleteFunc(r.Config.Keys(), func(key string) bool { return strings.HasPrefix(key, "oozie.") })
}

// confOption is Hadoop's generic option for the configuration. A file keeps its secrets off the command line.
func (r *resolver) confOption() []string {
	if len(r.clientSettings()) == 0 {
		return nil
	}
	return words("-conf", actionXML)
}

// arguments returns the <argument> entries, of which the launcher refuses those that it keeps for itself.
func (r *resolver) arguments(refused string) []string {
	args := r.expanded("argument")
	for i, arg := range args {
		if slices.Contains(strings.Fields(refused), arg) {
			at := r.body.All("argument")[i].TextPos()
			problem := diag.Problemf(at, "the launcher of a %s action rejects the argument %s", r.Type, arg).
				WithHelp("remove it; settings go in <configuration>, and variables in <param>")
			r.fail(CodeException, problem)
		}
	}
	return args
}

func (r *resolver) hive() {
	const site, auxJars = "hive-site.xml", "hive.aux.jars.path"
	r.passToHadoop()
	r.Written = append(r.Written, WrittenFile{site, configurationXML(r.Config)})
	start := slices.Concat(words("hive", "-f", r.script()), each("--hivevar", r.params()))
	args := r.arguments("-d --define -e -f -H --help --hiveconf --hivevar -s --silent -D")
	r.run(start, args)

	// --hiveconf adds to this machine's own hive-site.xml, while HIVE_CONF_DIR takes its place.
	jars, others := r.shipped()
	settings, hasSecrets := r.publicSettings()
	shipsSite := slices.Contains(others, site)
	if shipsSite && len(r.clientSettings()) > 0 && r.release().Has(behaviour.ShippedHiveSiteWins) {
		const text = "hive reads the shipped " + site + " in place of the configuration, as on the server"
		settings = nil
		r.Notes = append(r.Notes, r.release().WithHint(text, behaviour.ShippedHiveSiteWins))
	} else if shipsSite && hasSecrets {
		r.ignored = append(r.ignored, "the secrets of the configuration (hive reads the shipped "+site+")")
	}
	if hasSecrets || shipsSite {
		r.addEnv("HIVE_CONF_DIR", "$PWD")
	}
	if len(jars) > 0 && r.Config.Value(auxJars) == "" {
		settings = append(settings, auxJars+"="+strings.Join(prefixAll("file://$PWD/", jars), ","))
		r.fillVariables(1, len(args))
	}
	r.extend(start, each("--hiveconf", settings), args)
}

// publicSettings returns KEY=value for each of the client's settings that may stand on a command line.
func (r *resolver) publicSettings() (settings []string, hasSecrets bool) {
	keys := r.clientSettings()
	// A check builds no command that anyone sees.
	if len(keys) == 0 || r.inspect != nil {
		return nil, false
	}
	holdsSecret := r.job.Project.SecretsOf(properties(r.job.Conf, r.Config))
	for _, key := range keys {
		if setting := key + "=" + r.Config.Value(key); holdsSecret(setting) {
			hasSecrets = true
		} else {
			settings = append(settings, setting)
		}
	}
	return settings, hasSecrets
}

func (r *resolver) pig() {
	const file = "pig.properties"
	r.passJavaOptions("PIG_OPTS")
	r.passClassPath("PIG_CLASSPATH", true)
	start := slices.Concat(words("pig", "-file", r.script()), each("-param", r.texts("param")))
	args := r.arguments("-4 -log4jconf -e -execute -f -file -l -logfile -r -dryrun -P -propertyFile")
	r.run(start, args)
	var content []byte
	for _, key := range r.clientSettings() {
		content = props.AppendEntry(content, key, r.Config.Value(key))
	}
	if _, others := r.shipped(); len(content) > 0 || slices.Contains(others, file) {
		r.Written = append(r.Written, WrittenFile{file, string(content)})
		r.extend(start, words("-propertyFile", file), args)
	}
}

func (r *resolver) sqoop() {
	r.passToHadoop()
	args := append(r.sqoopCommand(), r.texts("arg")...)
	hasWord := len(args) > 1 && strings.EqualFold(args[0], "sqoop") && !strings.HasPrefix(args[1], "-")
	if hasWord && r.release().Has(behaviour.SqoopWordDropped) {
		args = args[1:]
		r.noteRelease("the word sqoop is dropped from the command", behaviour.SqoopWordDropped)
	}
	r.run(words("sqoop"), args)
	generic := r.confOption()
	if jars, _ := r.shipped(); !slices.Contains(args, "-libjars") {
		generic = append(generic, option("-libjars", strings.Join(jars, ","))...)
	}
	// Generic options count only right after the tool's name, which may be in an options file.
	if len(args) > 0 && !strings.HasPrefix(args[0], "-") {
		r.extend(words("sqoop", args[0]), generic, args[1:])
	} else if keys := r.clientSettings(); len(keys) > 0 {
		r.ignored = append(r.ignored, strings.Join(keys, ", ")+" (the command does not start with the tool's name)")
	}
}

func (r *resolver) sqoopCommand() []string {
	command := r.value("command")
	var asShell string
	if r.release().Has(behaviour.SqoopShellSplitter) {
		asShell, _ = r.setting("oozie.action.sqoop.shellsplitter")
	}
	if !strings.EqualFold(asShell, "true") {
		return strings.FieldsFunc(command, func(char rune) bool { return char == ' ' })
	}
	r.noteRelease("the command is split as a shell would split it", behaviour.SqoopShellSplitter)
	args, closed := splitQuoted(command)
	if !closed {
		problem := diag.Problemf(r.body.Child("command").TextPos(), "a quote in the command is not closed").
			WithHelp("close it, or put a backslash before it")
		r.rejectValue(command, "SQOOP002", problem)
	}
	// The server loses an empty last word.
	if last := len(args) - 1; last >= 0 && args[last] == "" {
		return args[:last]
	}
	return args
}

// script stages a <script> under its base name, or writes a <query> to a file.
func (r *resolver) script() string {
	if script := r.body.Child("script"); script != nil {
		name := r.stage(script.Text(), script)
		if last := len(r.Files) - 1; last >= 0 && r.Files[last].Link == name {
			r.Files[last].forClient = true
		}
		return name
	}
	const name = "query.hql"
	r.Written = append(r.Written, WrittenFile{name, r.value("query") + "\n"})
	r.Effects = append(r.Effects, "write "+name+": "+strings.Join(strings.Fields(r.value("query")), " "))
	return name
}

func (r *resolver) params() []string {
	params := r.expanded("param")
	for i, param := range params {
		if strings.IndexByte(param, '=') < 1 {
			at := r.body.All("param")[i].TextPos()
			r.rejectValue(param, CodeException, diag.Problemf(at, "the param %q is not of the form NAME=value", param))
		}
	}
	return params
}

func (r *resolver) mapReduce() {
	streaming := r.body.Child("streaming")
	if streaming == nil {
		const message = "this %s action consists only of configuration, so flowrun has no command to run for it"
		r.fail(CodeException, diag.Problemf(r.body.Pos, message, r.Type).WithLocalCause())
		return
	}
	settings, hasSecrets := r.publicSettings()
	generic := each("-D", settings)
	if hasSecrets {
		generic = append(r.confOption(), generic...)
	}
	var environment []string
	for _, pair := range streaming.All("env") {
		environment = append(environment, pair.Text())
	}
	mapper, reducer := streaming.Child("mapper").Text(), streaming.Child("reducer").Text()
	input := cmp.Or(r.Config.Value("mapreduce.input.fileinputformat.inputdir"), r.Config.Value("mapred.input.dir"))
	output := cmp.Or(r.Config.Value("mapreduce.output.fileoutputformat.outputdir"), r.Config.Value("mapred.output.dir"))
	start := slices.Concat(words("mapred", "streaming"), generic)
	end := slices.Concat(option("-mapper", mapper), option("-reducer", reducer),
		each("-cmdenv", environment), option("-input", input), option("-output", output))
	r.run(start, end)

	r.passToHadoop()
	jars, others := r.shipped()
	var reader []string
	for _, element := range slices.Concat(streaming.All("record-reader"), streaming.All("record-reader-mapping")) {
		reader = append(reader, element.Text())
	}
	r.extend(start, option("-files", strings.Join(others, ",")), option("-libjars", strings.Join(jars, ",")),
		option("-archives", strings.Join(r.packedArchives(), ",")), end,
		option("-inputreader", strings.Join(reader, ",")))
}
