package config

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"gopkg.in/yaml.v3"

	"flowrun/flow"
	"flowrun/flow/diag"
	"flowrun/flow/yamldoc"
	"flowrun/internal/phrase"
)

// The limits on the file, far above real use.
const (
	MaxSize = 1 << 20
	// MaxValues counts the values of an alias each time that it is used.
	MaxValues = 100_000
)

// reader walks a file's nodes. After the first mistake it finds everything empty, so callers need not check.
type reader struct {
	yamldoc.Walker
	// dir is where a relative path starts.
	dir      string
	shared   bool
	problem  *diag.Problem
	warnings []string
}

func newReader(file File) *reader {
	r := &reader{Walker: yamldoc.Walker{File: file.Name}, dir: file.dir, shared: file.shared}
	r.Policy = yamldoc.Policy{
		MaxValues: MaxValues, MaxMergeDepth: flow.MaxNesting,
		TooManyValues: func(pos diag.Pos) {
			r.fail(pos, fmt.Sprintf("the file expands to more than %d values, which is the limit", MaxValues),
				"use fewer values or aliases")
		},
		TooDeep: func(pos diag.Pos) {
			r.fail(pos, fmt.Sprintf(`"<<" merges more than %d levels, which is the limit`, flow.MaxNesting),
				"check that no mapping merges itself")
		},
		Stopped:  func() bool { return r.problem != nil },
		ReadPair: func(key, value *yaml.Node) pair { return pair{Key: r.text(key, "a key"), Value: value} },
		RepeatedKey: func(earlier, later pair) {
			message := fmt.Sprintf("%s is set already on line %d", quote(later.Key.Text), earlier.Key.Pos.Line)
			r.fail(later.Key.Pos, message, "keep one of them")
		},
		MergeSource: func(source *yaml.Node) []*yaml.Node { return r.mappingContent(source, `what "<<" merges`) },
	}
	return r
}

type pair = yamldoc.Pair

// field is a key that a mapping may have, and how to read it.
type field struct {
	key  string
	read func(pair)
}

func (r *reader) fail(pos diag.Pos, message, help string) {
	if r.problem == nil {
		r.problem = &diag.Problem{Pos: pos, Message: message, Help: help}
	}
}

// content returns the content of a node that must be of a kind, or be left empty.
func (r *reader) content(node *yaml.Node, kind yaml.Kind, requirement, help string) []*yaml.Node {
	node = r.Visit(node)
	switch {
	case node == nil || node.ShortTag() == "!!null":
	case node.Kind == kind:
		return node.Content
	default:
		r.fail(r.Pos(node), requirement+", not "+yamldoc.Describe(node), help)
	}
	return nil
}

func (r *reader) list(node *yaml.Node, what, example string) []*yaml.Node {
	return r.content(node, yaml.SequenceNode, what+" must be a list", example)
}

const pairHelp = `write each as "key: value", with a space after the colon`

func (r *reader) mappingContent(node *yaml.Node, what string) []*yaml.Node {
	return r.content(node, yaml.MappingNode, what+" must be a mapping of keys to values", pairHelp)
}

func (r *reader) mapping(node *yaml.Node, what string) []pair {
	return r.Pairs(r.mappingContent(node, what))
}

// fields reads a mapping with a fixed set of keys.
func (r *reader) fields(node *yaml.Node, what string, fields []field) {
	keys := make([]string, len(fields))
	for i, f := range fields {
		keys[i] = f.key
	}
	for _, p := range r.mapping(node, what) {
		i := slices.Index(keys, p.Key.Text)
		if i < 0 {
			help := suggest(p.Key.Text, keys, "the keys are "+strings.Join(keys, ", "))
			r.fail(p.Key.Pos, "unknown key "+quote(p.Key.Text)+" in "+what, help)
			return
		}
		fields[i].read(p)
	}
}

func (r *reader) text(node *yaml.Node, what string) yamldoc.Scalar {
	node = r.Visit(node)
	if node == nil {
		return yamldoc.Scalar{}
	}
	switch {
	case node.Kind != yaml.ScalarNode:
		r.fail(r.Pos(node), what+" must be text, not "+yamldoc.Describe(node), "put it in quotes")
	case node.Style&yaml.TaggedStyle != 0 && node.Tag != "!!str":
		// YAML takes a word that starts with "!" for a tag, which would silently drop it from the text.
		r.fail(r.Pos(node), what+" starts with the YAML tag "+quote(node.Tag), "put it in quotes")
	}
	return yamldoc.Scalar{Text: node.Value, Pos: r.Pos(node)}
}

func (r *reader) boolean(p pair) bool {
	value := r.text(p.Value, p.Key.Text)
	yes := strings.EqualFold(value.Text, "true")
	if !yes && !strings.EqualFold(value.Text, "false") {
		r.fail(value.Pos, p.Key.Text+" cannot be "+quote(value.Text), "write true or false")
	}
	return yes
}

func quote(text string) string { return strconv.Quote(phrase.Shorten(text, 60)) }

func suggest(word string, candidates []string, otherwise string) string {
	if closest := phrase.Closest(word, candidates); closest != "" {
		return fmt.Sprintf("did you mean %q?", closest)
	}
	return otherwise
}

// words reads one text or a list of them.
func (r *reader) words(node *yaml.Node, what string) []yamldoc.Scalar {
	node = r.Visit(node)
	if node == nil || node.Kind != yaml.SequenceNode {
		return []yamldoc.Scalar{r.text(node, what)}
	}
	words := make([]yamldoc.Scalar, len(node.Content))
	for i, item := range node.Content {
		words[i] = r.text(item, "an item of "+what)
	}
	return words
}

func texts(words []yamldoc.Scalar) []string {
	list := make([]string, len(words))
	for i, w := range words {
		list[i] = w.Text
	}
	return list
}
