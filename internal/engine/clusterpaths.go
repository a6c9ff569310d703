package engine

import (
	"flowrun/flow/oozie"
)

// ClusterPath is a place in the cluster from which a flow takes code or settings.
type ClusterPath struct {
	Path   string
	Folder bool
	// Optional means that the flow runs without it.
	Optional bool
}

// UnmappedClusterPaths returns those that flowrun finds nowhere. Only Oozie has any.
func (p *Project) UnmappedClusterPaths(request Request) (paths []ClusterPath) {
	d, ok := p.driver.(oozieDriver)
	if !ok {
		return nil
	}
	for _, external := range p.externalPaths {
		if oozie.ParseURI(external).IsRelative() {
			continue
		}
		at := oozie.ResolvePath(external, "/")
		if oozie.IsDefinition(at.Base(), "") {
			at = at.Dir() // every application has a file of this name
		}
		paths = append(paths, ClusterPath{Path: string(at), Folder: !oozie.HoldsXML(at.Base())})
	}
	for _, f := range p.Project.Flows {
		for job, action := range d.job(f, request).Actions() {
			paths = append(paths, p.unmappedOf(action, job.Mounts)...)
		}
	}
	return paths
}

func (p *Project) unmappedOf(action *oozie.Action, mounts oozie.Mounts) (paths []ClusterPath) {
	for _, file := range action.Files {
		_, _, mounted := mounts.Find(file.Path)
		if _, own := p.Tree.ByBase(file.Path.Base()); !mounted && !own && action.Shared[file.Path] == "" {
			paths = append(paths, ClusterPath{Path: string(file.Path)})
		}
	}
	for _, library := range action.Libraries {
		if _, _, mounted := mounts.Find(library); !mounted && action.Shared[library] == "" {
			paths = append(paths, ClusterPath{Path: string(library), Folder: true, Optional: true})
		}
	}
	return paths
}
