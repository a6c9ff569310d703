package config

import (
	"strconv"
	"strings"

	"gopkg.in/yaml.v3"

	"flowrun/flow/azkaban"
	"flowrun/flow/oozie"
	"flowrun/flow/oozie/coord"
	"flowrun/flow/release"
	"flowrun/internal/lazyregexp"
)

// server reads the settings of both engines, under the names that their own configuration files use.
func (r *reader) server(node *yaml.Node, a *azkaban.Server, o *oozie.Server, remote *Remote) {
	r.fields(node, "server", append(r.remoteFields(remote), []field{
		{"version", func(p pair) {
			version, err := release.Parse(r.trimmed(p))
			if err != nil {
				r.fail(r.Pos(p.Value), "version cannot be "+quote(r.trimmed(p)), err.Error())
			}
			a.Version, o.Version = version, version
		}},
		{"job.max.Xms", func(p pair) { a.MaxXms = r.memory(p) }},
		{"job.max.Xmx", func(p pair) { a.MaxXmx = r.memory(p) }},
		{"executor.props.resolve.overrideExisting.enabled", func(p pair) { a.EagerParams = r.boolean(p) }},
		{"azkaban.executor.runtimeProps.override.eager", func(p pair) { a.EagerParams = r.boolean(p) }},
		{"oozie.processing.timezone", func(p pair) {
			var err error
			if o.Zone, err = coord.ParseProcessingZone(r.trimmed(p)); err != nil {
				r.fail(r.Pos(p.Value), p.Key.Text+" cannot be "+quote(r.trimmed(p)),
					"write UTC, or an offset such as GMT+0800")
			}
		}},
		{"oozie.actions.default.name-node", func(p pair) { o.NameNode = r.trimmed(p) }},
		{"oozie.actions.default.resource-manager", func(p pair) { o.ResourceManager = r.trimmed(p) }},
		{"oozie.actions.default.job-tracker", func(p pair) { o.ResourceManager = r.trimmed(p) }},
		{"oozie.action.max.output.data", func(p pair) { o.MaxOutput = r.count(p) }},
		{"oozie.service.WorkflowAppService.WorkflowDefinitionMaxLength", func(p pair) { o.MaxDefinition = r.count(p) }},
		{"oozie.service.LiteWorkflowStoreService.user.retry.error.code.ext", func(p pair) {
			o.RetryCodes = strings.FieldsFunc(r.trimmed(p), func(char rune) bool { return char == ',' || char <= ' ' })
		}},
	}...))
}

var memorySize = lazyregexp.New(`^[0-9]{1,18}[kKmMgG]?$`)

func (r *reader) memory(p pair) string {
	value := r.text(p.Value, p.Key.Text)
	if !memorySize().MatchString(value.Text) {
		r.fail(value.Pos, p.Key.Text+" must be a memory size, not "+quote(value.Text),
			"write a whole number with K, M or G, such as 8G")
	}
	return value.Text
}

func (r *reader) count(p pair) int {
	value := r.text(p.Value, p.Key.Text)
	count, err := strconv.ParseInt(value.Text, 10, 32)
	if err != nil || count < 1 {
		r.fail(value.Pos, p.Key.Text+" cannot be "+quote(value.Text), "write a whole number above 0")
	}
	return int(count)
}
