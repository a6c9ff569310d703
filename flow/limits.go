package flow

// The limits on a project, all far above real use. The manual states each one.
const (
	// MaxDefinitionSize is in bytes, and is the server's own limit for a .flow file.
	MaxDefinitionSize = 10 << 20
	// MaxDefinitionsSize is the bytes of all definition files together.
	MaxDefinitionsSize = 32 << 20
	// MaxLines counts over all .job and .properties files, and MaxYAMLValues over all YAML files with aliases expanded.
	MaxLines      = 1_000_000
	MaxYAMLValues = 1_500_000
	// MaxConditionSize is the bytes of one condition, and MaxConditionsSize those of all.
	MaxConditionSize  = 64 << 10
	MaxConditionsSize = 4 << 20
	// MaxNameSize is the bytes of a node's name, or of a path in a zip.
	MaxNameSize = 1024
	// MaxIDsSize is the bytes of all nodes' ids, each of which repeats the names of the flows around it.
	MaxIDsSize = 32 << 20
	// MaxNesting is how deep flows may be embedded in each other.
	MaxNesting = 50
	// MaxNodes and MaxEdges count over all flows of a project, after embedding. A shared job counts once.
	MaxNodes = 200_000
	MaxEdges = 2_000_000
	// MaxListedNodes and MaxListedEdges count a shared job once for each flow that has it.
	MaxListedNodes = 5_000_000
	MaxListedEdges = 50_000_000
	// MaxValueSize is the bytes that one property may grow to.
	MaxValueSize = 1 << 20
	// MaxResolvedSize is the bytes that all properties of one job may grow to.
	MaxResolvedSize = 16 << 20
	// MaxAllResolvedSize, MaxReferring and MaxArguments count over all jobs: the bytes of their
	// substituted properties and commands, their properties that hold a "$", and their arguments.
	MaxAllResolvedSize = 64 << 20
	MaxReferring       = 2_000_000
	MaxArguments       = 1_000_000
)

// MaxRepeatedNodes is how many nodes are listed before a sub-workflow that is called again with the same properties
// is taken as seen, by work that does not depend on its caller.
const MaxRepeatedNodes = 2000
