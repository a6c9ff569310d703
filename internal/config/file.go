package config

import (
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"flowrun/flow/props"
	"flowrun/internal/lazyregexp"
	"flowrun/internal/localfs"
	"flowrun/internal/source"
)

// FileName is what a settings file is called. The suffix may also be .yml.
const FileName = "flowrun.yaml"

// IsFileName reports whether a base name is that of a settings file.
func IsFileName(base string) bool { return base == FileName || base == "flowrun.yml" }

var (
	nearName    = lazyregexp.New(`(?i)^[._]?flow[-_ ]?run\.ya?ml(\.txt)?\s*$`)
	variantName = lazyregexp.New(`(?i)^[._#]?flow[-_ ]?run([._ -].*)?\.ya?ml($|[.~#_ -])`)
)

// mayBeSettings is a quick test, so that most names need no regular expression.
func mayBeSettings(base string) bool {
	return strings.Contains(strings.ToLower(base[:min(len(base), len(".flow"))]), "flow")
}

// isNearlyFileName reports whether a base name was surely meant to be that of a settings file, and is not.
func isNearlyFileName(base string) bool {
	return !IsFileName(base) && mayBeSettings(base) && nearName().MatchString(base)
}

// HoldsSettings reports whether a base name is that of a settings file, of a misspelt one, or of a variant
// such as flowrun.dev.yaml or flowrun.yaml.bak.
func HoldsSettings(base string) bool {
	return IsFileName(base) || mayBeSettings(base) && variantName().MatchString(base)
}

// File is one layer of settings.
type File struct {
	// Name leads to it from the current folder.
	Name string
	// dir is where its relative paths start.
	dir  string
	text string
	// shared means that it is not the project's own file.
	shared bool
	// found means that it is read even if no flag names it.
	found bool
}

// ReadFile reads and checks a file that the user named.
func ReadFile(name string) (File, error) {
	file, err := readFile(name, func() (io.ReadCloser, error) { return os.Open(name) })
	if err == nil {
		file.shared = true
		_, err = merge([]File{file})
	}
	return file, err
}

func readFile(name string, open func() (io.ReadCloser, error)) (File, error) {
	var text []byte
	content, err := open()
	if err == nil {
		defer content.Close()
		text, err = io.ReadAll(io.LimitReader(content, MaxSize+1))
	}
	if err != nil {
		return File{}, fmt.Errorf("cannot read %s: %w", name, localfs.Cause(err))
	}
	return File{Name: name, dir: localfs.Resolve(filepath.Dir(name)), text: string(text)}, nil
}

// RunParams returns the parameters for a project: those of flags, and those of the files that flags do not set.
func (c Config) RunParams(project *source.Source, flags *props.Layer) *props.Layer {
	var entries []props.Entry
	for _, file := range c.Files {
		// Every place in a finding is relative to its project, even that of a file outside it.
		name := file.nameFrom(project.Root)
		before := len(entries)
		for _, entry := range c.Params {
			if entry.KeyPos.File == file.Name && flags.Lookup(entry.Key) == nil {
				entry.KeyPos.File, entry.ValuePos.File = name, name
				entries = append(entries, entry)
			}
		}
		if len(entries) > before {
			project.Tree.Remember(name, file.text)
		}
	}
	return props.RunParams(append(entries, flags.Entries()...))
}

// SharedParams returns the parameters that come from other files than the project's own.
func (c Config) SharedParams() []props.Entry {
	return slices.DeleteFunc(slices.Clone(c.Params), func(entry props.Entry) bool {
		return !slices.ContainsFunc(c.Files, func(f File) bool { return f.shared && f.Name == entry.KeyPos.File })
	})
}

// nameFrom returns the path that leads to the file from a folder.
func (f File) nameFrom(root string) string {
	// Without a current folder both are empty, and the name stays as it is.
	absoluteRoot, _ := filepath.Abs(root)
	absoluteFile, _ := filepath.Abs(f.Name)
	if name, _ := localfs.Relative(absoluteFile, absoluteRoot); name != "" && name != "." {
		return name
	}
	return f.Name
}
