// Package conf holds the properties of an Oozie job: where they come from, and how their values refer to each other.
package conf

import (
	"cmp"
	"slices"
	"strings"

	"flowrun/flow"
	"flowrun/flow/diag"
	"flowrun/flow/oozie/xmltree"
	"flowrun/flow/props"
	"flowrun/internal/phrase"
)

// UserKey names the submitter.
const UserKey = "user.name"

// Conf is an immutable set of job properties. The zero value is empty.
type Conf struct {
	Stack props.Stack
	// Incomplete means that no submission file was found, so a missing name may yet be given, and is no mistake.
	Incomplete bool
	// Supplied are the names that the submitter or the build fills in. Submitted means that it is too late for that.
	Supplied  []string
	Submitted bool
}

// Layer makes a layer as the server reads one: values are trimmed, and an empty one is as good as none.
func Layer(source string, entries []props.Entry) *props.Layer {
	entries = slices.Clone(entries)
	for i := range entries {
		entries[i].Key = strings.TrimSpace(entries[i].Key)
		entries[i].Value = strings.TrimSpace(entries[i].Value)
	}
	all := props.NewLayer(source, entries)
	return props.NewLayer(source, slices.DeleteFunc(slices.Clone(entries), func(entry props.Entry) bool {
		return entry.Value == "" || all.Lookup(entry.Key).Value == ""
	}))
}

// Entries reads the <property> children of a <configuration> or <parameters>, which may be nil.
func Entries(parent *xmltree.Element) []props.Entry {
	var entries []props.Entry
	for _, property := range parent.All("property") {
		name, value := property.Child("name"), property.Child("value")
		if name == nil {
			continue
		}
		entry := props.Entry{Key: name.Text(), KeyPos: name.TextPos(), ValuePos: name.TextPos(), Null: value == nil}
		if value != nil {
			entry.Value, entry.ValuePos = value.Text(), value.TextPos()
		}
		entries = append(entries, entry)
	}
	return entries
}

// WithOverrides returns c with a stronger layer.
func (c Conf) WithOverrides(layer *props.Layer) Conf {
	c.Stack = c.Stack.WithOverrides(layer)
	return c
}

// WithDefaults returns c with a layer that only fills gaps.
func (c Conf) WithDefaults(layer *props.Layer) Conf {
	c.Stack = append(slices.Clip(c.Stack), layer)
	return c
}

// Get returns a property's expanded value.
func (c Conf) Get(key string) (string, bool) {
	entry := c.Stack.Lookup(key)
	if entry == nil {
		return "", false
	}
	value, _ := c.Expand(entry.Value)
	return value, true
}

// Value is Get for a caller to whom a missing property is an empty one.
func (c Conf) Value(key string) string {
	value, _ := c.Get(key)
	return value
}

// Keys lists the properties' names, strongest layer first.
func (c Conf) Keys() []string {
	var keys []string
	for entry := range c.Stack.All() {
		keys = append(keys, entry.Key)
	}
	return keys
}

// maxReplacements is the server's limit for one value, and how it detects a cycle.
const maxReplacements = 20

// Expand replaces each ${name} by that property's value. At the first undefined name it stops, and leaves the rest
// as written. It returns false if the expansion does not finish within the limits.
func (c Conf) Expand(text string) (string, bool) {
	for range maxReplacements {
		start, end := firstReference(text)
		if start < 0 {
			return text, true
		}
		entry := c.Stack.Lookup(text[start+len("${") : end-1])
		if entry == nil {
			return text, true
		}
		if len(text)+len(entry.Value) > flow.MaxValueSize {
			break
		}
		text = text[:start] + entry.Value + text[end:]
	}
	return text, false
}

// Unresolved takes a result of Expand and returns the undefined name at which it stopped, or "".
func Unresolved(value string) string {
	start, end := firstReference(value)
	if start < 0 {
		return ""
	}
	return value[start+len("${") : end-1]
}

func firstReference(text string) (start, end int) {
	for from := 0; ; from = start + 1 {
		offset := strings.Index(text[from:], "${")
		if offset < 0 {
			return -1, -1
		}
		start = from + offset
		length := strings.IndexAny(text[start+len("${"):], " $}")
		end = start + len("${") + length + 1
		if length > 0 && text[end-1] == '}' {
			return start, end
		}
	}
}

// Check refuses reserved names and values whose expansion never ends.
// forCoordinator also reserves the date fields of a uri-template.
func (c Conf) Check(forCoordinator bool, findings *diag.Findings) {
	reserved := strings.Fields("KB MB GB TB PB RECORDS MAP_IN MAP_OUT REDUCE_IN REDUCE_OUT GROUPS DAYS HOURS MINUTES")
	if forCoordinator {
		reserved = append(reserved, "YEAR", "MONTH", "DAY", "HOUR", "MINUTE")
	}
	for _, name := range reserved {
		if entry := c.Stack.Lookup(name); entry != nil {
			findings.Refuse(diag.RuleReservedName, entry.KeyPos,
				"the name %q is reserved by the server for a constant (E0808)", name).
				WithHelp("rename the property")
		}
	}
	for entry := range c.Stack.WithReferences() {
		if _, ends := c.Expand(entry.Value); !ends {
			findings.Refuse(diag.RulePropertyCycle, entry.ValuePos,
				"the value of %q is still not resolved after %d substitutions", entry.Key, maxReplacements).
				WithHelp("it refers to itself, or to too many properties; give one of them a plain value")
			return
		}
	}
}

// WithParameters fills gaps from a <parameters> element, which may be nil.
// It returns the names that still have no value. Those that cannot yet be given are refused.
func (c Conf) WithParameters(parameters *xmltree.Element, findings *diag.Findings) (Conf, []string) {
	entries := Entries(parameters)
	var missing, refused []string
	var first diag.Pos
	var defaults []props.Entry
	for _, entry := range entries {
		switch {
		case entry.Key == "":
			findings.Refuse(diag.RuleSchema, entry.KeyPos, "a parameter has no name (E0739)").
				WithHelp("name it, or remove it")
		case !entry.Null:
			defaults = append(defaults, entry)
		case c.Stack.Lookup(entry.Key) == nil:
			missing = append(missing, entry.Key)
			if !c.MayBeGiven(entry.Key) {
				first = cmp.Or(first, entry.KeyPos)
				refused = append(refused, entry.Key)
			}
		}
	}
	if len(refused) > 0 {
		const help = "set each in the job's properties, pass it with -D %s=VALUE, or give it a <value> here"
		count, names := phrase.Count(len(refused), "parameter"), strings.Join(refused, ", ")
		findings.Refuse(diag.RuleMissingParameter, first, "no value for %s: %s (E0738)", count, names).
			WithHelp(help+"%s", refused[0], c.SupplyHint(refused[0]))
	}
	// Unlike any other property, a parameter's default may be empty.
	return c.WithDefaults(props.NewLayer("parameter default", defaults)), missing
}
