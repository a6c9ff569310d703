package azkaban

import (
	"strings"

	"flowrun/flow/java"
)

// The keys of a .flow file.
const (
	KeyName      = "name"
	KeyConfig    = "config"
	KeyDependsOn = "dependsOn"
	KeyNodes     = "nodes"
	KeyTrigger   = "trigger"
)

// PackHelp ends the help for a mistake that packing repairs.
const PackHelp = `"flowrun pack" fixes this in the zip it writes`

// The keys of a .job file, and the file with the defaults of run parameters.
const (
	KeyType         = "type"
	KeyDependencies = "dependencies"
	KeyCondition    = "condition"
	KeyFlowName     = "flow.name"
	DefaultsFile    = "param_override.properties"
)

// IsTrue reads a boolean property as the server does.
func IsTrue(value string) bool {
	return strings.EqualFold(java.Trim(value), "true")
}

// EndsInBackslash reports whether a line of a properties file continues on the next.
func EndsInBackslash(line string) bool {
	return (len(line)-len(strings.TrimRight(line, `\`)))%2 == 1
}

// splitList cuts at commas. As in Java, empty items at the end are dropped.
func splitList(value string, trim bool) []string {
	value = strings.TrimRight(java.Trim(value), ",")
	if value == "" {
		return nil
	}
	items := strings.Split(value, ",")
	for i := range items {
		if trim {
			items[i] = java.Trim(items[i])
		}
	}
	return items
}

// PropertiesVariable is the environment variable that names the file with all of a job's properties.
const PropertiesVariable = "JOB_PROP_FILE"
