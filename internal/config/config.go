// Package config reads flowrun.yaml, which holds what a project's own files cannot say.
package config

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"unicode/utf8"

	"gopkg.in/yaml.v3"

	"flowrun/flow/azkaban"
	"flowrun/flow/oozie"
	"flowrun/flow/props"
	"flowrun/flow/yamldoc"
	"flowrun/internal/source"
)

// Config is what the settings files of a project say together. The zero value is that of a project without any.
type Config struct {
	// Files are those that were read, weakest first.
	Files []File
	// Unread are the files that look like settings, and were not read.
	Unread []Unread
	// Warnings are about what the files say, where that is probably not what was meant.
	Warnings []string

	Params  []props.Entry
	Azkaban azkaban.Server
	Oozie   oozie.Server
	Remote  Remote
	// In these lists, what a stronger file says comes first.
	Paths     []Path
	Programs  []Program
	Stubs     []Stub
	Scenarios []Scenario
	Ignore    []Ignored
	// Supplied are the names that the submitter or the build fills in.
	Supplied []string
	// Exclude is no part of the project, and Include is packed although it would be held back.
	Exclude, Include source.Patterns
}

// Parse reads the text of one file. Its error is the first mistake, with how to fix it, and wraps a *diag.Problem.
func Parse(name, text string) (Config, error) {
	return merge([]File{{Name: name, dir: filepath.Dir(name), text: text}})
}

// merge reads files, weakest first.
func merge(files []File) (Config, error) {
	var config Config
	for _, file := range files {
		if err := config.add(file); err != nil {
			return Config{}, err
		}
	}
	return config, nil
}

// add puts a file on top of what the config has.
func (c *Config) add(file File) error {
	r := newReader(file)
	fields := []field{
		{"params", func(p pair) { c.addParams(r.params(p.Value, "params")) }},
		{"paths", func(p pair) { c.Paths = append(r.paths(p.Value), c.Paths...) }},
		{"programs", func(p pair) { c.Programs = append(r.programs(p.Value), c.Programs...) }},
		{"server", func(p pair) { r.server(p.Value, &c.Azkaban, &c.Oozie, &c.Remote) }},
		{"ignore", func(p pair) { c.Ignore = append(r.ignored(p.Value), c.Ignore...) }},
		{"supplied", func(p pair) { c.Supplied = append(r.supplied(p.Value), c.Supplied...) }},
		{"stubs", func(p pair) { c.Stubs = append(r.stubs(p.Value), c.Stubs...) }},
		{"scenarios", func(p pair) { c.addScenarios(r.scenarios(p.Value)) }},
		{"exclude", func(p pair) { c.Exclude = append(c.Exclude, r.patterns(p)...) }},
		{"include", func(p pair) { c.Include = append(c.Include, r.patterns(p)...) }},
	}
	r.parse(file.text, func(root *yaml.Node) { r.fields(root, "the file", fields) })
	if r.problem != nil {
		return fmt.Errorf("%w; %s", r.problem, r.problem.Help)
	}
	c.Files = append(c.Files, file)
	c.Warnings = append(c.Warnings, r.warnings...)
	return nil
}

func (c *Config) addParams(stronger []props.Entry) {
	given := props.NewLayer("", stronger)
	weaker := slices.DeleteFunc(c.Params, func(entry props.Entry) bool { return given.Lookup(entry.Key) != nil })
	c.Params = slices.Concat(weaker, stronger)
}

func (c *Config) addScenarios(stronger []Scenario) {
	weaker := slices.DeleteFunc(c.Scenarios, func(s Scenario) bool {
		return slices.ContainsFunc(stronger, func(other Scenario) bool { return other.Name == s.Name })
	})
	c.Scenarios = slices.Concat(stronger, weaker)
}

// FileNames returns the names of the files that were read, weakest first.
func (c Config) FileNames() []string {
	names := make([]string, len(c.Files))
	for i, file := range c.Files {
		names[i] = file.Name
	}
	return names
}

func (r *reader) patterns(p pair) source.Patterns {
	var texts []yamldoc.Scalar
	for _, item := range r.list(p.Value, p.Key.Text, "write "+p.Key.Text+`: [data/, "*.bak"]`) {
		texts = append(texts, r.text(item, "a pattern"))
	}
	return r.patternsOf(texts)
}

func (r *reader) patternsOf(texts []yamldoc.Scalar) (patterns source.Patterns) {
	for _, text := range texts {
		pattern, err := source.NewPattern(text.Text, r.dir)
		if err != nil {
			r.fail(text.Pos, "cannot use the pattern "+quote(text.Text)+": "+err.Error(), "write it as in .gitignore")
		}
		patterns = append(patterns, pattern)
	}
	return patterns
}

func (r *reader) supplied(node *yaml.Node) (names []string) {
	for _, item := range r.list(node, "supplied", "write supplied: [dt, project.version]") {
		name := r.text(item, "a name")
		if name.Text == "" || strings.ContainsAny(name.Text, "${}= ") {
			r.fail(name.Pos, quote(name.Text)+" is not a name",
				"write only the name, such as dt for ${dt}; values go under params")
		}
		names = append(names, name.Text)
	}
	return names
}

func (r *reader) params(node *yaml.Node, what string) []props.Entry {
	var entries []props.Entry
	content := r.mappingContent(node, what)
	if node != nil && node.Style&yaml.FlowStyle != 0 {
		r.checkColons(content)
	}
	for _, p := range r.Pairs(content) {
		if strings.TrimSpace(p.Key.Text) == "" {
			r.fail(p.Key.Pos, "a parameter has no name", `write "name: value"`)
		}
		value := r.text(p.Value, "the parameter "+quote(p.Key.Text))
		entries = append(entries, props.Entry{
			Key: p.Key.Text, KeyPos: p.Key.Pos,
			Value: value.Text, ValuePos: value.Pos,
		})
	}
	return entries
}

// checkColons warns of {tables: a,b} and {dt:1}, in which YAML takes b and dt:1 for keys without a value.
func (r *reader) checkColons(content []*yaml.Node) {
	for i := 0; i+1 < len(content); i += 2 {
		key, value := content[i], content[i+1]
		// An empty value is placed at the next comma or brace.
		if value.Line != key.Line || value.Column >= key.Column+utf8.RuneCountInString(key.Value+": ") {
			continue
		}
		var help string
		switch {
		case strings.ContainsAny(key.Value, ":="):
			help = pairHelp
		case i > 0 && content[i-1].Value != "":
			help = "if it belongs to the value before the comma, put that whole value in quotes"
		default:
			continue
		}
		const message = "%s: %s is read as a parameter of its own, with no value; %s"
		r.warnings = append(r.warnings, fmt.Sprintf(message, r.Pos(key), quote(key.Value), help))
	}
}
