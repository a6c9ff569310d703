package flow

import "flowrun/flow/props"

// Part is a flow or one of its nodes as it is written, in a form in which two versions can be compared.
type Part struct {
	// Job is "" for the flow itself. Outer is the node that holds this one, or "".
	Job, Outer string
	// Own, if set, is the job's own file, and stands for the job in all the places that have it.
	// Written then says all that decides its Facts, besides the flows around it.
	Own     *props.Layer
	Written func() Facts
	// Facts says all that decides what it does, by names that a person can read. The clock and paths of a run
	// are not filled in. It is a function so that only one node's inherited properties are held at a time.
	Facts func() Facts
	// Inner lists the nodes of the sub-workflow that Called names. It is nil for any other node.
	Inner  func() []Part
	Called Called
}

// Called is a sub-workflow. It is equal for two calls that give it the same properties.
type Called struct {
	File     string
	Identity [32]byte
}

// Facts are values by name.
type Facts map[string]string

// PropertyFact starts the name of a fact to which others can refer with ${...}.
const PropertyFact = "property "
