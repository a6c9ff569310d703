package azkaban

import (
	"slices"
	"strings"

	"flowrun/flow"
	"flowrun/flow/diag"
	"flowrun/flow/props"
	"flowrun/internal/phrase"
)

// The server wraps each plugin type in a class of its own. Here it becomes the client command that does the same.

// The job types that every server has.
const (
	TypeCommand = "command"
	TypeJava    = "javaprocess"
	TypeNoop    = "noop"
)

// The plugin types that flowrun runs, by the names that administrators usually give them.
const (
	TypeHadoopShell = "hadoopShell"
	typeHadoopJava  = "hadoopJava"
	typeJavaClass   = "java"
	TypeHive        = "hive"
	typePig         = "pig"
	typeSpark       = "spark"
)

func knownTypes() []string {
	return []string{
		TypeCommand, TypeJava, TypeNoop, TypeFlow,
		TypeHadoopShell, typeHadoopJava, typeJavaClass, TypeHive, typePig, typeSpark,
	}
}

// IsKnownType reports whether flowrun can run jobs of this type.
func IsKnownType(kind string) bool { return slices.Contains(knownTypes(), kind) }

func isBuiltInType(kind string) bool {
	return kind == TypeCommand || kind == TypeJava || kind == TypeNoop || kind == TypeFlow
}

// IntendedType returns the known type of which kind is probably a misspelling, or "".
func IntendedType(kind string) string {
	// An administrator tells versions of a plugin apart with names such as spark2.
	if plugin := strings.TrimRight(kind, "0123456789.-"); IsKnownType(plugin) && !isBuiltInType(plugin) {
		return ""
	}
	return phrase.Closest(kind, knownTypes())
}

func (l *Launch) addPlugin(node *flow.Node, server Server, files Files) {
	switch {
	case l.Type == TypeHadoopShell:
		l.addCommands(node)
		l.extendEnv("HADOOP_OPTS", " ", l.Values.get("hadoop.global.opts"))
	case l.Type == TypeHive:
		l.addHive(node, files)
	case l.Type == typePig || strings.HasPrefix(l.Type, typePig+"-") && !strings.Contains(l.Type, "${"):
		l.addPig(node, files)
	case l.Type == typeSpark:
		l.addSpark(node, files)
	case l.Type == typeJavaClass || l.Type == typeHadoopJava:
		l.addJobClass(node, server, files)
	default:
		l.failSetUp(unknownType(node, l.Values.stack))
	}
	if len(l.Commands) > 0 && l.Type != TypeHadoopShell {
		l.leaveOut("azkaban.job.cluster.classpaths", "azkaban.inject.hadoop-site.configs")
	}
	l.warnOfLeftOut()
}

func unknownType(node *flow.Node, stack props.Stack) *diag.Problem {
	entry := stack.Lookup(KeyType)
	if entry == nil {
		return diag.Problemf(node.Pos, "the job has no type")
	}
	kind := strings.TrimSpace(entry.Value)
	_, pasted := diag.FindLookalike(kind)
	switch {
	case kind == TypeFlow:
		const message = "the job inherits its type, " +
			"but inside an embedded flow the embedding job's type=flow overrides it"
		return diag.Problemf(entry.ValuePos, message).WithHelp("write type=%s in %s", node.Type, node.Pos.File)
	case kind == "" || pasted || holdsMoreThanAName(kind):
		return diag.Problemf(entry.ValuePos, "there is no job type %q", kind).
			WithHelp("write only the name of the type, such as command")
	case IntendedType(kind) != "":
		return diag.Problemf(entry.ValuePos, "there is no job type %q; did you mean %q?", kind, IntendedType(kind))
	}
	return localProblem(entry.ValuePos, "job type %q is a plugin that flowrun does not have", kind)
}

// holdsMoreThanAName reports whether a job's type has a variable, a comment or quotes in it.
func holdsMoreThanAName(kind string) bool { return strings.ContainsAny(kind, `$ #"'`) }

// localProblem returns a problem that only a local run has, as the server may have what is missing here.
func localProblem(pos diag.Pos, format string, args ...any) *diag.Problem {
	return diag.Problemf(pos, format, args...).WithLocalCause()
}

// extendEnv adds to a variable that the job may have set itself.
func (l *Launch) extendEnv(name, separator, more string) {
	if more == "" {
		return
	}
	if i := slices.IndexFunc(l.Env, func(pair string) bool { return strings.HasPrefix(pair, name+"=") }); i >= 0 {
		l.Env[i] += separator + more
	} else {
		l.Env = append(l.Env, name+"="+more)
	}
}
