package engine

import (
	"maps"
	"slices"
	"strings"
	"sync"

	"flowrun/flow/props"
)

// SplitOutputs takes the parameters of the form job:key out of params, and returns them as each job's output.
func SplitOutputs(params []props.Entry) (plain []props.Entry, outputs map[string]*props.Layer) {
	entries := map[string][]props.Entry{}
	for _, entry := range params {
		if at := strings.LastIndexByte(entry.Key, ':'); at > 0 {
			job := entry.Key[:at]
			entry.Key = entry.Key[at+1:]
			entries[job] = append(entries[job], entry)
		} else {
			plain = append(plain, entry)
		}
	}
	outputs = make(map[string]*props.Layer, len(entries))
	for job, given := range entries {
		outputs[job] = props.NewLayer("output given for "+job, given)
	}
	return plain, outputs
}

// CheckOutputs refuses output that is given for a job that the project does not have.
func (p *Project) CheckOutputs(outputs map[string]*props.Layer) error {
	if len(outputs) == 0 {
		return nil
	}
	jobs := p.JobIndex(p.Project.Flows...)
	for _, job := range slices.Sorted(maps.Keys(outputs)) {
		if !jobs.Has(job) {
			return UnknownJob(job, jobs.ids)
		}
	}
	return nil
}

// dropForeignOutputs forgets the output that a settings file gives for the jobs of other projects or submissions.
func (p *Project) dropForeignOutputs() {
	_, given := SplitOutputs(p.Config.Params)
	if len(given) == 0 {
		return
	}
	_, shared := SplitOutputs(p.Config.SharedParams())
	own := p.JobIndex(p.Project.Flows...)
	whole := sync.OnceValue(func() JobIndex { return p.Whole().JobIndex(p.Whole().Project.Flows...) })
	for job := range given {
		if !own.Has(job) && (shared[job] != nil || whole().Has(job)) {
			delete(p.Outputs, job)
		}
	}
}
