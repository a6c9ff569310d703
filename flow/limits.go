package flow

// The limits on a project, all far above real use. The manual states each one.
const (
	// MaxDefinitionSize is in bytes, and is the server's own limit for a .flow file.
	MaxDefinitionSize = 10 << 20
	// MaxDefinitionsSize is the bytes of all definition files together.
	MaxDefinitionsSize = 32 << 20
	// MaxNesting is how deep flows may be embedded in each other.
	MaxNesting = 50
	// MaxNodes and MaxEdges count over all flows of a project, after embedding.
	MaxNodes = 200_000
	MaxEdges = 2_000_000
	// MaxValueSize is the bytes that one property may grow to.
	MaxValueSize = 1 << 20
	// MaxResolvedSize is the bytes that all properties of one job may grow to.
	MaxResolvedSize = 16 << 20
)
