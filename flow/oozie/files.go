package oozie

import (
	"path"
	"path/filepath"
	"slices"
	"strings"

	"flowrun/flow"
	"flowrun/flow/diag"
	"flowrun/flow/oozie/schema"
	"flowrun/flow/oozie/xmltree"
	"flowrun/flow/release"
	"flowrun/internal/lazyregexp"
	"flowrun/internal/phrase"
)

// The root elements of definitions.
const (
	rootWorkflow      = "workflow-app"
	rootCoordinator   = "coordinator-app"
	rootBundle        = "bundle-app"
	rootDatasets      = "datasets"
	rootConfiguration = "configuration"
)

// standardName is the file that a path to a folder means.
func standardName(root string) string { return strings.TrimSuffix(root, "-app") + ".xml" }

// files finds and parses a project's XML, each file once.
type files struct {
	release   release.Release
	tree      *flow.Tree
	readLocal func(file string) (name, content string, err error)
	// repository may be nil.
	repository Repository
	*Definitions
	documents map[documentKey]*document
	bytesRead int
}

// documentKey has the root element that a file is expected to have, as its findings depend on that.
type documentKey struct{ file, root string }

type document struct {
	file string
	// root is nil if the file cannot be used, for a reason that is in findings.
	root     *xmltree.Element
	length   int
	findings []diag.Finding
	// shared means that the file was found in the repository, outside the project.
	shared bool
}

var rootElement = lazyregexp.New(`<(?:[\w.-]+:)?(workflow-app|coordinator-app|bundle-app|datasets)[\s>]`)

// SniffRoot returns the root element of an Oozie definition from its name and its start, or "".
func SniffRoot(name, head string) string {
	if match := rootElement().FindStringSubmatch(head); match != nil {
		return match[1]
	}
	// A damaged or UTF-16 file is known by its name, so that it is still checked.
	mayBeOozie := func() bool {
		return !strings.Contains(head, "<") || strings.Contains(head, "oozie") || strings.Contains(head, "\x00")
	}
	for _, root := range []string{rootWorkflow, rootCoordinator, rootBundle} {
		if path.Base(name) == standardName(root) && mayBeOozie() {
			return root
		}
	}
	return ""
}

// SniffSize is how much of a file SniffRoot and IsSubmission need.
const SniffSize = 64 << 10

func newFiles(tree *flow.Tree, options Options) *files {
	f := &files{
		tree: tree, readLocal: options.ReadLocal, release: options.Server.Release(), repository: options.Repository,
		Definitions: options.Definitions, documents: map[documentKey]*document{},
	}
	if f.Definitions == nil {
		f.Definitions = IndexDefinitions(tree)
	}
	return f
}

func (f *files) withRoot(root string) []string {
	var found []string
	for file, fileRoot := range f.roots {
		if fileRoot == root {
			found = append(found, file)
		}
	}
	slices.Sort(found)
	return found
}

// at returns the document at a cluster path, or nil if neither a mount nor the repository has it.
func (f *files) at(p Path, mounts Mounts, root string) *document {
	mount, inside, found := mounts.Find(p)
	switch {
	case !found:
		if name, exists := f.beside(p, mounts); exists {
			return f.inProject(name, root)
		}
		return nil
	case mount.InProject:
		return f.inProject(path.Join(mount.To, inside), root)
	}
	local := filepath.Join(mount.To, filepath.FromSlash(inside))
	key := documentKey{local, root}
	if f.documents[key] == nil {
		name, content, err := f.readLocal(local)
		if err != nil {
			return nil
		}
		f.documents[key] = f.parse(name, content, root, &diag.Findings{})
	}
	return f.documents[key]
}

func (f *files) inProject(name, root string) *document {
	if file, exists := f.tree.Stat(name); !exists || file.Mode.IsDir() {
		return nil
	}
	key := documentKey{name, root}
	if f.documents[key] == nil {
		findings := &diag.Findings{}
		if content, ok := f.tree.ReadDefinition(name, findings); ok {
			f.documents[key] = f.parse(name, content, root, findings)
		} else {
			f.documents[key] = &document{file: name, findings: findings.Sorted()}
		}
	}
	return f.documents[key]
}

func (f *files) parse(name, content, root string, findings *diag.Findings) *document {
	d := &document{file: name}
	top := diag.Pos{File: name, Line: 1, Column: 1}
	f.bytesRead += len(content)
	if f.bytesRead > flow.MaxDefinitionsSize {
		limit := phrase.Size(flow.MaxDefinitionsSize)
		findings.RefuseOverLimit(top, "the definition files add up to more than %s, the limit for a project", limit)
	} else if parsed, err := xmltree.Parse(name, content); err != nil {
		f.tree.Remember(name, err.Text)
		reportXMLError(err, findings)
	} else {
		f.tree.Remember(name, parsed.Text)
		f.checkDocument(parsed, root, top, findings)
		if !findings.Fatal() {
			d.root = parsed.Root
			d.length = len([]rune(parsed.Text))
		}
	}
	d.findings = findings.Sorted()
	return d
}

func reportXMLError(err *xmltree.Error, findings *diag.Findings) {
	switch err.Kind {
	case xmltree.TooLarge:
		findings.RefuseOverLimit(err.Pos, "%s", err.Message).Help = err.Help
	case xmltree.Doctype:
		findings.Refuse(diag.RuleSyntax, err.Pos, "%s (E0700)", err.Message).Help = err.Help
	default:
		findings.Refuse(diag.RuleSyntax, err.Pos, "%s (E0701)", err.Message).Help = err.Help
	}
}

func (f *files) checkDocument(parsed *xmltree.Document, root string, top diag.Pos, findings *diag.Findings) {
	if parsed.Root.Name != root {
		const message = "this file is read as a <%s>, but it contains a <%s> (E0701)"
		findings.Refuse(diag.RuleSchema, parsed.Root.Pos, message, root, parsed.Root.Name).
			WithHelp("check the path that leads here, and which application.path key is set")
		return
	}
	// A configuration is read from its bytes, a definition as UTF-8 text whatever it declares.
	if root == rootConfiguration {
		return
	}
	if parsed.BOM || parsed.Encoding == "UTF-16" {
		const message = "the file starts with a byte order mark, which the server treats as text before the XML (E0701)"
		findings.Refuse(diag.RuleServerEncoding, top, message).WithHelp("save it as UTF-8 without BOM").MarkRunnable()
	} else if garbled := parsed.BadEncoding; garbled != nil {
		findings.Warn(diag.RuleServerEncoding, garbled.Pos, "%s", garbled.Message).Help = garbled.Help
	}
	if root == rootDatasets && parsed.Root.Space == "" {
		return
	}
	schema.CheckRelease(parsed.Root, f.release, findings)
	for _, problem := range schema.Check(parsed.Root) {
		findings.Refuse(diag.RuleSchema, problem.Pos, "%s (E0701)", problem.Message).Help = problem.Help
	}
}

// open adds a document's findings, and returns its root if that can be used.
func (d *document) open(findings *diag.Findings) *xmltree.Element {
	for _, finding := range d.findings {
		findings.Add(finding)
	}
	return d.root
}

// located is a definition, its folder in the cluster, and the mounts under which it is found there.
type located struct {
	*document
	dir    Path
	mounts Mounts
}

// locate finds the definition that another refers to: under a mount, beside an application in the repository,
// or by the end of its path. With guess, a file of the project that has only its name in common is the last resort,
// and of several the one in the folder near. Without it, a path under a mount must match exactly.
func (f *files) locate(appPath Path, root string, mounts Mounts, near string, guess bool) (located, bool) {
	if found, ok := f.locateExactly(appPath, root, mounts); ok {
		return found, true
	}
	target := definitionAt(appPath, root)
	if mounts.Covers(target) && !guess {
		return located{}, false
	}
	if found, ok := f.locateByEnding(target, root, mounts); ok {
		return found, true
	}
	// If the repository has that very folder, or several such files, a namesake in the project is another file.
	_, hasFolder := f.beside(target.Dir(), mounts)
	fewest := 1
	if hasFolder || len(f.byEnding(target, mounts)) > 1 || !guess && target.Base() == standardName(root) {
		fewest = 2
	}
	return f.locateInProject(target, root, mounts, near, fewest)
}

// locateSubmitted is locate for the application of a submission file in the folder near.
// Nothing is known yet of where the project is in the cluster, so its own files come before the repository's.
func (f *files) locateSubmitted(appPath Path, root string, mounts Mounts, near string) (located, bool) {
	if found, ok := f.locateExactly(appPath, root, mounts); ok {
		return found, true
	}
	target := definitionAt(appPath, root)
	if found, ok := f.locateInProject(target, root, mounts, near, 1); ok {
		return found, true
	}
	if _, exists := f.tree.Stat(path.Join(near, target.Base())); exists {
		return located{}, false
	}
	return f.locateByEnding(target, root, mounts)
}

// definitionAt returns the file that an application path means, unless it names one that has no suffix.
func definitionAt(appPath Path, root string) Path {
	if path.Ext(string(appPath)) == ".xml" {
		return appPath
	}
	return appPath.Join(standardName(root))
}

func (f *files) locateExactly(appPath Path, root string, mounts Mounts) (located, bool) {
	for _, target := range []Path{appPath, definitionAt(appPath, root)} {
		if name, exists := f.beside(target, mounts); exists {
			if found, ok := f.locateShared(name, target, root, mounts); ok {
				return found, true
			}
		} else if d := f.at(target, mounts, root); d != nil {
			return located{d, target.Dir(), mounts}, true
		}
	}
	return located{}, false
}

// locateInProject takes the project's file whose path has the longest ending in common with target,
// which must be of fewest names at least, and of several the one in the folder near.
func (f *files) locateInProject(target Path, root string, mounts Mounts, near string, fewest int) (located, bool) {
	best := f.endingLike(target, root, fewest)
	if i := slices.IndexFunc(best, func(file string) bool { return path.Dir(file) == near }); i >= 0 {
		best = best[i : i+1]
	}
	if len(best) != 1 {
		return located{}, false
	}
	return located{f.inProject(best[0], root), target.Dir(), mounts.with(target.Dir(), path.Dir(best[0]))}, true
}
