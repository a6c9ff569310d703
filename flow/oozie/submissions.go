package oozie

import (
	"path"
	"slices"
	"strings"

	"flowrun/flow"
	"flowrun/flow/diag"
	"flowrun/flow/oozie/conf"
	"flowrun/flow/props"
	"flowrun/internal/lazyregexp"
)

// This file finds and reads the files that a user hands to "oozie job -config".

const standardSubmission = "job.properties"

// The properties that name the application to submit.
const (
	WorkflowPathKey    = "oozie.wf.application.path"
	CoordinatorPathKey = "oozie.coord.application.path"
	BundlePathKey      = "oozie.bundle.application.path"
)

const pathKeys = `oozie\.(?:wf|coord|bundle)\.application\.path`

var (
	pathKey     = lazyregexp.New(`(?m)(?:^|\r)[\s\x{FEFF}]*` + pathKeys + `(?:[\s=:\x{80}-\x{10FFFF}]|$)`)
	pathElement = lazyregexp.New(`<name>\s*` + pathKeys + `\s*</name>`)
)

// IsSubmission reports whether a file, given by its name and its start, names an application to submit.
func IsSubmission(name, head string) bool {
	if HoldsXML(name) {
		// A build file such as pom.xml may hold a whole configuration, but not as its root.
		return path.Base(name) != defaultsFile && pathElement().MatchString(head) &&
			slices.Contains([]string{"", rootConfiguration}, firstElement(head))
	}
	return pathKey().MatchString(head) || isFromHue(name, head)
}

// Detect reports whether a tree holds an Oozie application, or if file is set, whether that is part of one.
func Detect(tree *flow.Tree, file string) bool {
	candidates := []string{file}
	if file == "" || path.Base(file) == standardSubmission {
		candidates = slices.Concat(tree.WithSuffix(".properties"), tree.WithSuffix(".xml"))
	}
	return slices.ContainsFunc(candidates, func(name string) bool {
		head, _ := tree.Head(name, SniffSize)
		if IsSubmission(name, head) {
			return true
		}
		return strings.HasSuffix(name, ".xml") && !slices.Contains([]string{"", rootDatasets}, SniffRoot(name, head))
	})
}

// submissionFiles returns the file that the user named, or else all in the project, sorted.
func (l *loader) submissionFiles() (files []string) {
	// The named file counts even if the tree leaves it out, or else another would take its place.
	if MayBeLoaded(l.File) && l.files.roots[l.File] == "" {
		return []string{l.File}
	}
	for _, file := range slices.Concat(l.Tree.WithSuffix(PropertiesSuffix), l.Tree.WithSuffix(XMLSuffix)) {
		head, _ := l.Tree.Head(file, SniffSize)
		dir := path.Dir(file)
		hasDefinition := l.files.roots[path.Join(dir, standardName(rootWorkflow))] != "" ||
			l.files.roots[path.Join(dir, standardName(rootCoordinator))] != ""
		isStandard := path.Base(file) == standardSubmission && hasDefinition
		if isStandard || IsSubmission(file, head) && (hasDefinition || !l.passOverTemplate(file)) {
			files = append(files, file)
		}
	}
	slices.Sort(files)
	return files
}

// passOverTemplate reports whether a file leaves it to a build to say which application it starts, and warns if so.
func (l *loader) passOverTemplate(file string) bool {
	var t target
	l.Capture(func() {
		entries, _ := l.readSubmission(file)
		t, _ = l.findTarget(file, l.baseConf(entries))
	})
	if !isUnresolved(path.Base(t.appPath)) || len(l.files.roots) == 0 || l.definitionOf(file) != "" {
		return false
	}
	const message = "this file is not checked, because it does not say which application %s is"
	l.Warn(diag.RuleNotChecked, t.at, message, t.appPath).
		WithHelp(`give the missing values with -p; list a build's template under "exclude" in flowrun.yaml`)
	return true
}

// loadUnsubmitted checks the definitions that no submission file starts. What their callers give is not known.
func (l *loader) loadUnsubmitted() {
	for _, finding := range l.Capture(l.loadDefinitions).Sorted() {
		if finding.Rule != diag.RuleMissingParameter {
			l.Add(finding)
		}
	}
}

// preferStandard takes out the files that have a job.properties beside them, and notes them in PassedOver.
func (l *loader) preferStandard(sorted []string) (kept []string) {
	for _, file := range sorted {
		standard := path.Join(path.Dir(file), standardSubmission)
		if _, found := slices.BinarySearch(sorted, standard); found && file != standard {
			l.PassedOver[standard] = append(l.PassedOver[standard], file)
		} else {
			kept = append(kept, file)
		}
	}
	return kept
}

// preferTop parts the files of the top folder from the others. If it has none, all count as its own.
func preferTop(files []string) (top, lower []string) {
	for _, file := range files {
		if path.Dir(file) == "." {
			top = append(top, file)
		} else {
			lower = append(lower, file)
		}
	}
	if len(top) == 0 {
		return lower, nil
	}
	return top, lower
}

// definitionOf returns the file that a submission file starts, or "". It reports nothing.
func (l *loader) definitionOf(file string) (definition string) {
	l.Capture(func() {
		entries, _ := l.readSubmission(file)
		c := l.baseConf(entries)
		if t, ok := l.findTarget(file, c); ok {
			if found, ok := l.locateTarget(file, t, c); ok {
				definition = found.file
			}
		}
	})
	return definition
}

func (l *loader) locateTarget(file string, t target, c conf.Conf) (located, bool) {
	return l.files.locateSubmitted(ResolvePath(t.appPath, home(c)), t.root, MountsOf(l.Paths), path.Dir(file))
}

// baseConf layers the run's parameters over a submission file's entries, and those over user.name.
func (l *loader) baseConf(entries []props.Entry) conf.Conf {
	// An empty parameter unsets a property, as it does on the server.
	params := l.Params.Entries()
	entries = slices.DeleteFunc(entries, func(entry props.Entry) bool {
		param := l.Params.Lookup(entry.Key)
		return param != nil && strings.TrimSpace(param.Value) == ""
	})
	user := props.NewLayer("built-in", []props.Entry{{Key: conf.UserKey, Value: l.User}})
	stack := props.Stack{}.WithOverrides(
		conf.Layer(props.RunParamSource, params), conf.Layer("job properties", entries), user)
	return conf.Conf{Stack: stack, Supplied: l.Supplied}
}

func (l *loader) readSubmission(file string) ([]props.Entry, bool) {
	content, ok := l.Tree.ReadDefinition(file, l.Findings)
	if ok && HoldsXML(file) {
		root := l.files.parse(file, content, rootConfiguration, &diag.Findings{}).open(l.Findings)
		return conf.Entries(root), root != nil
	}
	if props.IsUTF16(content) {
		const message = "the file is saved as UTF-16, in which the server finds no keys"
		l.Refuse(diag.RuleServerEncoding, diag.Pos{File: file}, message).
			WithHelp("save it as UTF-8 without a byte order mark")
		return nil, false
	}
	parsed := props.Parse(file, content)
	parsed.RefuseBadEscapes(l.Findings)
	for _, pos := range parsed.NotUTF8 {
		l.Warn(diag.RuleServerEncoding, pos, "this key or value is not UTF-8, so the server garbles it").
			WithHelp("if the file is GBK or another encoding, save it as UTF-8")
	}
	if parsed.BOM && len(parsed.Entries) > 0 && parsed.Entries[0].KeyPos.Line == 1 {
		first := parsed.Entries[0]
		const message = "the file starts with a byte order mark, so the server loses the key %q"
		l.Warn(diag.RuleServerEncoding, first.KeyPos, message, first.Key).WithHelp("save it as UTF-8 without BOM")
	}
	checkEntries(parsed.Entries, l.Findings)
	if isFromHue(file, content) {
		return append(parsed.Entries, l.pathFromHue(file)...), ok
	}
	return parsed.Entries, ok
}

// checkEntries looks at the properties of one file or <configuration>.
func checkEntries(entries []props.Entry, findings *diag.Findings) {
	earlier := make(map[string]props.Entry, len(entries))
	for _, entry := range entries {
		first, repeated := earlier[entry.Key]
		if repeated && strings.TrimSpace(first.Value) != strings.TrimSpace(entry.Value) {
			const message = "%q is set twice, and this value replaces the first"
			findings.Warn(diag.RuleDuplicateKey, entry.KeyPos, message, entry.Key).
				WithNote(first.KeyPos, "first set here").WithHelp("keep one of them")
		}
		earlier[entry.Key] = entry
		if odd, pasted := diag.FindLookalike(entry.Key); pasted {
			const message = "the key contains %s, which is common in text pasted from a web page"
			at := diag.Advance(entry.KeyPos, entry.Key[:odd.Offset])
			findings.Warn(diag.RulePastedText, at, message, odd.Name).Help = odd.Fix
		}
	}
}

// target is what a submission starts.
type target struct {
	root, appPath string
	at            diag.Pos
}

// applicationKind is a kind of definition, and the property that submits one.
type applicationKind struct{ key, root string }

func applicationKinds() []applicationKind {
	return []applicationKind{
		{WorkflowPathKey, rootWorkflow},
		{CoordinatorPathKey, rootCoordinator},
		{BundlePathKey, rootBundle},
	}
}

func (l *loader) findTarget(file string, c conf.Conf) (target, bool) {
	var targets []target
	for _, kind := range applicationKinds() {
		if entry := c.Stack.Lookup(kind.key); entry != nil {
			targets = append(targets, target{kind.root, c.Value(entry.Key), entry.ValuePos})
		}
	}
	switch len(targets) {
	case 0:
		l.Refuse(diag.RuleBadSubmission, diag.Pos{File: file}, "the properties name no application (E0302)").
			WithHelp("set oozie.wf.application.path, oozie.coord.application.path or oozie.bundle.application.path")
	case 1:
		if only := targets[0]; strings.IndexAny(only.appPath, `"'`) == 0 {
			const message = "the application's path starts with a quote, which the server treats as part of the path"
			l.Refuse(diag.RuleBadSubmission, only.at, message).
				WithHelp("remove the quotes, here and around any other value")
			break
		}
		return targets[0], true
	default:
		const help = "keep one application.path key, and give the workflow's path to the coordinator under another name"
		l.Refuse(diag.RuleBadSubmission, targets[1].at, "the properties name more than one application (E0302)").
			WithNote(targets[0].at, "this is the other").WithHelp(help)
	}
	return target{}, false
}
