package azkaban

import (
	"slices"
	"strings"

	"flowrun/flow"
	"flowrun/flow/props"
)

// This file says which properties a flow reads.

// StartPrefix begins the built-in properties that hold the time at which the flow started.
const StartPrefix = "azkaban.flow.start."

// IsClockKey reports whether a built-in property follows the run's clock.
func IsClockKey(key string) bool {
	return strings.HasPrefix(key, StartPrefix) || key == "azkaban.flow.projectlastchangeddate"
}

// serverKeys are those that the server reads for a job of any type. A star stands for any text.
func serverKeys() []string {
	return []string{
		KeyType, KeyCommand, KeyCommand + ".*", KeyRetries, KeyBackoff, KeyProxyUser, KeyWorkingDir, KeyJVMArgs,
		"env.*", "azkaban.*", "job.*", "flow.*", "image.*", "param.override.*", "*.emails", "failure.action",
		"execute.as.user", "useExecutor", "flowPriority", "dispatch.method", "enable.dev.pod",
	}
}

// IsServerKey reports whether the server reads a property for a job of any type.
func IsServerKey(key string) bool {
	return slices.ContainsFunc(serverKeys(), func(pattern string) bool {
		prefix, suffix, isGlob := strings.Cut(pattern, "*")
		return key == pattern || isGlob && strings.HasPrefix(key, prefix) && strings.HasSuffix(key, suffix)
	})
}

// DiffersByFlow reports whether a job's commands, environment or folder may depend on which flow it is in.
func (f *Flow) DiffersByFlow(node *flow.Node, stack props.Stack, run *Run) bool {
	const key, marker = "azkaban.flow.flowid", "flowrun_any_flow"
	readsName := false
	for entry := range stack.WithReferences() {
		if strings.Contains(entry.Value, keyOutNodes) || strings.Contains(entry.Value, keyNestedPath) {
			return true
		}
		readsName = readsName || strings.Contains(entry.Value, key)
	}
	if !readsName {
		return false
	}
	// Many jobs only inherit a text with the flow's name, such as that of an alert.
	stack = f.JobProps(node, stack.WithOverrides(f.Project.builtIns(key, marker)), run, 0)
	launch := f.Launch(node, stack, run, f.Files(run))
	texts := append([]string{launch.Dir}, launch.Env...)
	for _, command := range launch.Commands {
		texts = append(texts, command.Args...)
	}
	for _, expression := range launch.Values.Expressions {
		texts = append(texts, expression.Source)
	}
	return launch.Problem != nil ||
		slices.ContainsFunc(texts, func(text string) bool { return strings.Contains(text, marker) })
}

// pluginKeys are those that a job type reads, or nil for one whose keys are not known.
func pluginKeys(kind string) []string {
	own := []string{
		"hadoop*", "mapred*", "obtain.*", "other_*", "global.*", "jobtype.*", "classpath", "main.args",
		KeyXms, KeyXmx, "debug",
	}
	switch {
	case kind == TypeHadoopShell:
		return own
	case kind == TypeHive:
		return append(own, "hive.*", "hiveconf.*", "hivevar.*", "azk.hive.*")
	case kind == typePig || strings.HasPrefix(kind, typePig+"-"):
		return append(own, "pig.*", "param.*", "paramfile", "udf.import.list", "use.user.pig.jar",
			"default.pig.additional.jars")
	case kind == typeSpark:
		return slices.Concat(own, sparkOptions(), []string{"spark*", "conf.*", "flag.*", "params", "execution-jar"})
	}
	return nil
}

// ReadsAnyKey reports whether a job of that type is handed all its properties in code that flowrun cannot look into.
func ReadsAnyKey(kind string) bool {
	return kind != "" && kind != TypeCommand && kind != TypeNoop && kind != TypeFlow && pluginKeys(kind) == nil
}

// Reads returns the names of the properties that the server reads, or that a value or a condition refers to.
// A star in one stands for any text. A job may read more from the file with its properties.
func (f *Flow) Reads() []string {
	names := serverKeys()
	layers, types := map[*props.Layer]bool{f.Config: true, f.Defaults: true}, map[string]bool{}
	for _, node := range f.Nodes {
		d := f.Definition(node)
		types[d.Type] = true
		layers[d.Own] = true
		for _, layer := range d.Shared {
			layers[layer] = true
		}
	}
	for layer := range layers {
		names = append(names, layer.References()...)
	}
	for kind := range types {
		names = append(names, pluginKeys(kind)...)
	}
	for _, node := range f.Nodes {
		for _, reference := range props.References(node.Condition) {
			names = append(names, reference[strings.LastIndexByte(reference, ':')+1:])
		}
	}
	return names
}
