package load

import (
	"slices"
	"strings"

	"gopkg.in/yaml.v3"

	"flowrun/flow"
	"flowrun/flow/azkaban"
	"flowrun/flow/diag"
	"flowrun/flow/props"
	"flowrun/flow/yamldoc"
	"flowrun/internal/phrase"
)

// yamlReader walks one file's nodes with the types that the server's loader expects, and carries on after a mistake.
type yamlReader struct {
	*loader
	yamldoc.Walker
}

func newYAMLReader(l *loader, file string) *yamlReader {
	r := &yamlReader{loader: l, Walker: yamldoc.Walker{File: file, Values: l.used.yamlValues}}
	r.Policy = yamldoc.Policy{
		MaxValues: flow.MaxYAMLValues, MaxMergeDepth: flow.MaxNesting,
		Stopped: l.LimitExceeded, ReadPair: r.readPair, MergeSource: r.mergeSource,
		TooManyValues: func(diag.Pos) { r.reportTooLarge() },
		TooDeep: func(pos diag.Pos) {
			r.RefuseOverLimit(pos, `"<<" merges mappings more than %d deep, which is the limit`, flow.MaxNesting)
		},
		RepeatedKey: func(earlier, later yamldoc.Pair) {
			if !sameScalar(earlier.Value, later.Value) {
				r.reportDuplicateKey(azkaban.Word(later.Key), earlier.Key.Pos)
			}
		},
	}
	return r
}

func (r *yamlReader) reportTooLarge() {
	r.RefuseOverLimit(diag.Pos{File: r.File},
		"with aliases expanded, the YAML files hold more than %d values or %s of text, which is the limit",
		flow.MaxYAMLValues, phrase.Size(flow.MaxDefinitionsSize))
}

// resolve follows an alias, and returns nil for a null or once a limit has been passed.
func (r *yamlReader) resolve(node *yaml.Node) *yaml.Node {
	node = r.Visit(node)
	if node != nil && node.Kind == yaml.ScalarNode && node.ShortTag() == "!!null" {
		return nil
	}
	return node
}

func (r *yamlReader) readPair(key, value *yaml.Node) yamldoc.Pair {
	name, _ := r.text(r.resolve(key), "a key")
	return yamldoc.Pair{Key: yamldoc.Scalar{Text: name.Text, Pos: r.Pos(key)}, Value: r.resolve(value)}
}

func (r *yamlReader) mergeSource(source *yaml.Node) []*yaml.Node {
	if mapping := r.resolve(source); mapping != nil && mapping.Kind == yaml.MappingNode {
		return mapping.Content
	}
	r.Refuse(diag.RuleSchema, r.Pos(source), `"<<" merges only mappings`).
		WithHelp("write <<: *name, where &name marks a mapping")
	return nil
}

func sameScalar(a, b *yaml.Node) bool {
	bothScalars := a != nil && b != nil && a.Kind == yaml.ScalarNode && b.Kind == yaml.ScalarNode
	return a == b || bothScalars && a.Value == b.Value
}

// mapping returns the pairs of a node that must be a mapping or null.
func (r *yamlReader) mapping(node *yaml.Node, what string) []yamldoc.Pair {
	if node == nil {
		return nil
	}
	if node.Kind != yaml.MappingNode {
		r.Refuse(diag.RuleSchema, r.Pos(node),
			"%s must be a mapping of keys to values, not %s", what, yamldoc.Describe(node)).
			WithHelp(`write each as "key: value" on a line of its own, with a space after the colon`)
		return nil
	}
	return r.Pairs(node.Content)
}

// fields reads a mapping with a fixed set of keys. helpFor, if not nil, gives the help for an unknown key.
func (r *yamlReader) fields(node *yaml.Node, what string, keys []string, helpFor func(key string) string) fields {
	found := fields{}
	for _, entry := range r.mapping(node, what) {
		if slices.Contains(keys, entry.Key.Text) {
			found.pairs = append(found.pairs, entry)
			continue
		}
		hint := phrase.DidYouMean(entry.Key.Text, keys)
		finding := r.Refuse(diag.RuleSchema, entry.Key.Pos, "unknown key %q in %s%s", entry.Key.Text, what, hint)
		if meant := phrase.Closest(entry.Key.Text, keys); meant != "" {
			// Reading on as if it were spelt right keeps one typo from causing more findings.
			entry.Key.Text = meant
			found.pairs = append(found.pairs, entry)
			continue
		}
		found.incomplete = true
		if helpFor != nil {
			finding.Help = helpFor(entry.Key.Text)
		}
		if finding.Help == "" {
			finding.WithHelp("the keys are %s", strings.Join(keys, ", "))
		}
	}
	found.incomplete = found.incomplete || node != nil && node.Kind != yaml.MappingNode
	return found
}

type fields struct {
	pairs []yamldoc.Pair
	// incomplete means that something unreadable was reported, so a missing key needs no finding of its own.
	incomplete bool
}

// get returns a key's pair, whose value is nil if it is absent or null.
func (f fields) get(key string) yamldoc.Pair {
	for _, entry := range f.pairs {
		if entry.Key.Text == key {
			return entry
		}
	}
	return yamldoc.Pair{}
}

// list returns the items of a node that must be a list or null.
func (r *yamlReader) list(node *yaml.Node, what, example string) []*yaml.Node {
	if node == nil {
		return nil
	}
	if node.Kind != yaml.SequenceNode {
		r.Refuse(diag.RuleSchema, r.Pos(node), "%s must be a list, not %s", what, yamldoc.Describe(node)).
			WithHelp("%s", example)
		return nil
	}
	return node.Content
}

// text returns a value's source text, whatever type it looks like. It returns false for a null.
// The node must come from resolve.
func (r *yamlReader) text(node *yaml.Node, what string) (azkaban.Word, bool) {
	if node == nil {
		return azkaban.Word{}, false
	}
	result := azkaban.Word{Text: node.Value, Pos: r.Pos(node)}
	switch {
	case node.Style&yaml.TaggedStyle != 0 && node.Tag != "!!str":
		r.Refuse(diag.RuleSchema, result.Pos, "%s has the tag %s, but the server accepts only text", what, node.Tag).
			WithHelp("remove the tag, or put the value in quotes")
	case node.Kind == yaml.ScalarNode || len(node.Content) == 0:
	case len(node.Content) == 1 && isString(node.Content[0]):
		// The server builds a string from a list by passing its items to the constructor.
		result.Text = node.Content[0].Value
	default:
		r.Refuse(diag.RuleSchema, result.Pos, "%s must be text, not %s", what, yamldoc.Describe(node)).
			WithHelp("put the value in quotes")
	}
	r.used.yamlText += len(result.Text)
	if r.used.yamlText > flow.MaxDefinitionsSize {
		r.reportTooLarge()
	}
	return result, true
}

// isString reports whether the server's reader, which follows YAML 1.1, infers the type string for a node.
func isString(node *yaml.Node) bool {
	oldBoolean := node.Style == 0 && slices.Contains([]string{"yes", "no", "on", "off"}, strings.ToLower(node.Value))
	return node.Kind == yaml.ScalarNode && node.ShortTag() == "!!str" && !oldBoolean
}

// properties reads a mapping of text to text.
func (r *yamlReader) properties(node *yaml.Node, what string) []props.Entry {
	pairs := r.mapping(node, what)
	// The extra capacity is for the type, which readNode appends.
	entries := make([]props.Entry, len(pairs), len(pairs)+1)
	for i, entry := range pairs {
		value, present := r.text(entry.Value, `the value of "`+entry.Key.Text+`"`)
		if !present {
			value.Pos = entry.Key.Pos
		} else if entry.Inline && entry.Value.Kind == yaml.ScalarNode && !isString(entry.Value) {
			r.Refuse(diag.RuleSchema, value.Pos,
				`in a mapping written directly under "<<", the server does not accept %s as text`, value.Text).
				WithHelp("put the value in quotes")
		}
		entries[i] = props.Entry{
			Key: entry.Key.Text, KeyPos: entry.Key.Pos,
			Value: value.Text, ValuePos: value.Pos, Null: !present,
		}
	}
	r.checkValueSizes(entries)
	return entries
}
