package lint

import (
	"path"
	"slices"
	"strings"
	"unicode"

	"flowrun/flow"
	"flowrun/flow/azkaban"
	"flowrun/flow/diag"
	"flowrun/flow/props"
	"flowrun/internal/lazyregexp"
)

// This file finds settings that stand where the server never reads them.

const keyNotify = "notify.emails"

func mailKeys() []string { return []string{"failure.emails", "success.emails", keyNotify} }

// mailSettings returns the properties from which the upload takes a flow's addresses.
func mailSettings(f *azkaban.Flow) props.Stack {
	if f.Project.Kind == azkaban.KindV1 {
		for _, node := range slices.Backward(f.Nodes) {
			if node.Outer == nil && node.Name == f.Name {
				return f.Definition(node).Written()
			}
		}
	}
	return props.Stack{}.WithOverrides(f.Config)
}

func addresses(list string) []string {
	return strings.FieldsFunc(strings.ToLower(list), func(r rune) bool { return r == ',' || unicode.IsSpace(r) })
}

// checkMail reports addresses that get no mail.
func (l *linter) checkMail() {
	// A layer that one flow reads is in its place, even if other flows hold its jobs too.
	read := map[*props.Layer]bool{}
	for _, model := range l.project.Flows {
		for _, layer := range mailSettings(l.project.Loaded(model)) {
			read[layer] = true
		}
	}
	var unread [][]*props.Entry
	for _, model := range l.project.Flows {
		f := l.project.Loaded(model)
		if unread == nil || !f.SharesNodes {
			unread = unreadMail(f.Definitions, read)
		}
		settings := mailSettings(f)
		for _, key := range mailKeys() {
			l.checkMailReference(settings.Lookup(key))
			mailed := addresses(settings.Get(key) + "," + settings.Get(keyNotify))
			for _, node := range f.Nodes {
				for _, entry := range unread[node.Index] {
					if entry.Key == key {
						l.checkUnreadMail(f, entry, mailed)
					}
				}
			}
		}
	}
}

// unreadMail returns, for each definition, its settings for mail that are in none of the layers that are read.
func unreadMail(defs []*azkaban.Definition, read map[*props.Layer]bool) [][]*props.Entry {
	unread, keys := make([][]*props.Entry, len(defs)), mailKeys()
	for i, d := range defs {
		for _, layer := range d.Written() {
			for _, key := range keys {
				if entry := layer.Lookup(key); entry != nil && !read[layer] && !azkaban.ReadsAnyKey(d.Type) {
					unread[i] = append(unread[i], entry)
				}
			}
		}
	}
	return unread
}

func (l *linter) checkMailReference(entry *props.Entry) {
	if entry != nil && strings.Contains(entry.Value, "${") && !l.holdsSupplied(entry.Value) {
		l.WarnOnce(diag.RuleIgnoredSetting, entry.ValuePos,
			"the server reads %s at upload, and does not resolve ${...} in it", entry.Key).
			WithHelp("write the addresses themselves")
	}
}

func (l *linter) checkUnreadMail(f *azkaban.Flow, entry *props.Entry, mailed []string) {
	if l.Reported(diag.RuleIgnoredSetting, entry.KeyPos) != nil {
		return
	}
	isLeftOut := func(address string) bool { return !slices.Contains(mailed, address) }
	if entry.Null || !slices.ContainsFunc(addresses(entry.Value), isLeftOut) || l.isReferenced(entry.Key) {
		return
	}
	source, help := "the config at the top of the file", "move it there"
	if l.project.Kind == azkaban.KindV1 {
		source, help = "a flow's last job", "move it to "+f.Pos.File+", or to a .properties file in the same folder"
	}
	l.WarnOnce(diag.RuleIgnoredSetting, entry.KeyPos, "the server reads %s only from %s", entry.Key, source).
		WithHelp("%s", help)
}

// checkRunOptions reports what the server takes only from the request that starts a run.
func (l *flowLinter) checkRunOptions(j *job) {
	for _, key := range []string{"flow.num.job.threads", "flowPriority", "useExecutor"} {
		entry := j.definition.Written().WithOverrides(l.flow.Config).Lookup(key)
		if entry != nil && !l.isReferenced(key) {
			l.WarnOnce(diag.RuleIgnoredSetting, entry.KeyPos, "the server reads %s only from a run's parameters", key).
				WithHelp("give it when you start or schedule the flow")
		}
	}
}

func isJobSetting(key string) bool {
	settings := append(mailKeys(),
		azkaban.KeyRetries, azkaban.KeyBackoff, azkaban.KeyProxyUser, azkaban.KeyJVMArgs, keySucceedOnFailure)
	// The other keys that start with env. are more likely some program's, as env.name is.
	variable, inEnv := strings.CutPrefix(key, "env.")
	return slices.Contains(settings, key) || strings.HasPrefix(key, "job.notification.") ||
		inEnv && variable == strings.ToUpper(variable)
}

// checkIgnoredProperties reports the .properties files of a Flow 2.0 project that seem meant for the server.
// Any other is some program's own.
func (l *linter) checkIgnoredProperties(needs map[*azkaban.Flow][][]string) {
	files := l.tree.WithSuffix(azkaban.PropertiesSuffix)
	// Beside .job files they are part of what another finding calls ignored.
	if l.project.Kind != azkaban.KindV2 || len(files) == 0 || len(l.tree.WithSuffix(azkaban.JobSuffix)) > 0 {
		return
	}
	lacked, named := map[string]bool{}, l.namedProperties
	for f, byNode := range needs {
		for _, name := range slices.Concat(byNode...) {
			lacked[name] = !l.isSupplied(name)
		}
		noteProperties(named, f.Config)
		for _, d := range f.Definitions {
			noteProperties(named, d.Own)
		}
	}
	for _, file := range files {
		text, err := l.tree.Head(file, flow.MaxDefinitionSize+1)
		if err != nil || len(text) > flow.MaxDefinitionSize {
			l.WarnOnce(diag.RuleNotChecked, diag.Pos{File: file},
				"the file is too large or cannot be read, so it is not searched for settings that the server ignores")
			continue
		}
		for _, entry := range props.Parse(file, text).Entries {
			if lacked[entry.Key] || isJobSetting(entry.Key) && !named[path.Base(file)] {
				l.tree.Remember(file, text)
				l.WarnOnce(diag.RuleStrayFile, entry.KeyPos,
					"this is a Flow 2.0 project, so the server ignores this file, and no job gets its %q", entry.Key).
					WithHelp("move what the jobs need to the config at the top of the .flow file")
				break
			}
		}
	}
}

var propertiesFile = lazyregexp.New(`[\w.-]+\.properties\b`)

// noteProperties records the .properties files that a layer's values name.
func noteProperties(named map[string]bool, layer *props.Layer) {
	for _, entry := range layer.Entries() {
		notePropertiesIn(named, entry.Value)
	}
}

func notePropertiesIn(named map[string]bool, text string) {
	if !strings.Contains(text, azkaban.PropertiesSuffix) {
		return
	}
	for _, name := range propertiesFile().FindAllString(text, -1) {
		named[name] = true
	}
}
