package azkaban

import (
	"flowrun/flow/azkaban/behaviour"
	"flowrun/flow/props"
	"flowrun/flow/release"
)

const builtIn = "built-in"

// builtIns makes a layer of keys and values, without those that the release does not set.
func (p *Project) builtIns(pairs ...string) *props.Layer {
	entries := make([]props.Entry, 0, len(pairs)/2)
	for i := 0; i < len(pairs); i += 2 {
		if p.Release.Has(BuiltInBehaviour(pairs[i])) {
			entries = append(entries, props.Entry{Key: pairs[i], Value: pairs[i+1]})
		}
	}
	layer := props.NewLayer(builtIn, entries)
	layer.BuiltIn = true
	return layer
}

// BuiltInBehaviour is the behaviour that brought a built-in property. For any other key, every release has it.
func BuiltInBehaviour(key string) release.Behaviour {
	switch key {
	case "azkaban.flow.executionsource":
		return behaviour.ExecutionSource
	case "azkaban.flow.projectname":
		return behaviour.ProjectName
	case "azkaban.flow.submituser":
		return behaviour.SubmitUser
	case "azkaban.flow.projectlastchangedby", "azkaban.flow.projectlastchangeddate":
		return behaviour.LastChange
	case "azkaban.job.id":
		return behaviour.JobID
	case "azkaban.job.innodes", keyOutNodes:
		return behaviour.Neighbours
	case "azkaban.job.log.file":
		return behaviour.LogFile
	case "azkaban.memory.check":
		return behaviour.MemoryIsChecked
	case KeyProxyUser:
		return behaviour.ProxyUser
	case KeyJVMArgs:
		return behaviour.IDsInJVMArgs
	}
	return release.Behaviour{}
}
