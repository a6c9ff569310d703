package pack

import (
	"cmp"
	"maps"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"flowrun/flow"
	"flowrun/flow/diag"
	"flowrun/internal/config"
)

// listOmitted names what was not picked, and how to get it in.
func (a *Archive) listOmitted() {
	countByName := map[string]int{}
	for name := range a.omitted {
		countByName[path.Base(name)]++
	}
	for _, name := range slices.Sorted(maps.Keys(a.omitted)) {
		why := a.omitted[name]
		why.include = a.patternFor(name, why.isDir, countByName[name] > 1)
		a.omitted[name] = why
		change := Change{diag.Pos{File: name}, why.reason}
		if why.held {
			a.HeldBack = append(a.HeldBack, Omission{change, why.include})
		} else {
			a.LeftOut = append(a.LeftOut, change)
		}
	}
	slices.SortFunc(a.LeftOut, func(x, y Change) int { return diag.ComparePos(x.Pos, y.Pos) })
}

// SettingsFile is the project's own, or the one beside a zip. It need not exist yet.
func (a *Archive) SettingsFile() string {
	dir := a.from.Root
	if a.from.Zip {
		dir = filepath.Dir(dir)
	}
	for _, name := range a.options.Settings.FileNames() {
		if filepath.Dir(name) == filepath.Clean(dir) && config.IsFileName(filepath.Base(name)) {
			return name
		}
	}
	return filepath.Join(dir, config.FileName)
}

// patternFor returns a pattern for one path. A bare name would also match files of that name in other folders.
func (a *Archive) patternFor(name string, isDir, nameIsShared bool) string {
	anchored := nameIsShared || strings.Contains(name, "/") || strings.HasPrefix(name, "!")
	switch {
	case anchored && a.from.Zip:
		name = filepath.Base(a.from.Root) + "/" + name
	case anchored && (!strings.Contains(name, "/") || strings.HasPrefix(name, "!")):
		name = "/" + name
	}
	if isDir {
		name += "/"
	}
	return strings.NewReplacer(`\`, `\\`, "*", `\*`, "?", `\?`, "[", `\[`).Replace(name)
}

// Item is a file in the zip, or a folder at its top, whose name ends in a slash. Its size is before compression.
type Item struct {
	File string `json:"file"`
	Size int64  `json:"size"`
}

// largest also weighs the folders that hold several files, as many small ones can outweigh any one.
func largest(files []flow.File) []Item {
	var items []Item
	sizes, counts := map[string]int64{}, map[string]int{}
	for _, file := range files {
		if file.Mode.IsDir() {
			continue
		}
		items = append(items, Item{file.Path, file.Size})
		if top, _, inFolder := strings.Cut(file.Path, "/"); inFolder {
			sizes[top] += file.Size
			counts[top]++
		}
	}
	for top, size := range sizes {
		if counts[top] > 1 {
			items = append(items, Item{top + "/", size})
		}
	}
	slices.SortFunc(items, func(x, y Item) int {
		return cmp.Or(cmp.Compare(y.Size, x.Size), strings.Compare(x.File, y.File))
	})
	const shown = 5
	return items[:min(len(items), shown)]
}
