package load

import (
	"slices"
	"strings"

	"golang.org/x/text/encoding/charmap"

	"flowrun/flow/azkaban"
	"flowrun/flow/diag"
	"flowrun/flow/props"
)

// The server reads .job and .properties files as Latin-1, and flowrun as UTF-8.
// This file reports where that makes a difference.

func (j *jobLoader) readProperties(file string) ([]props.Entry, bool) {
	content, ok := j.read(file)
	if !ok {
		return nil, false
	}
	if props.IsUTF16(content) {
		j.tree.Remember(file, "")
		report := j.Warn
		if strings.HasSuffix(file, ".job") {
			report = j.Refuse
		}
		report(diag.RuleServerEncoding, diag.Pos{File: file},
			"the file is saved as UTF-16, in which the server finds no keys").
			WithHelp("save it as UTF-8 without a byte order mark")
		return nil, false
	}
	parsed := props.Parse(file, content)
	parsed.RefuseBadEscapes(j.Findings)
	for _, pos := range parsed.NotUTF8 {
		j.Warn(diag.RuleServerEncoding, pos,
			"this key or value is not UTF-8, so it is read as Latin-1, with each byte as one character").
			WithHelp("if the file is GBK or another encoding, save it as UTF-8")
	}
	if parsed.BOM && len(parsed.Entries) > 0 && parsed.Entries[0].KeyPos.Line == 1 {
		j.recordKeyLostToBOM(parsed.Entries)
	}
	j.checkEntries(parsed.Entries)
	return parsed.Entries, true
}

func (j *jobLoader) recordKeyLostToBOM(entries []props.Entry) {
	first := entries[0]
	if slices.ContainsFunc(entries[1:], func(later props.Entry) bool { return later.Key == first.Key }) {
		return
	}
	j.lostToBOM[first.KeyPos] = true
	if first.Key != azkaban.KeyType && first.Key != azkaban.KeyFlowName {
		j.Warn(diag.RuleServerEncoding, first.KeyPos,
			"the file starts with a byte order mark, so the server loses the key %q", first.Key).
			WithHelp("save the file as UTF-8 without BOM; %s", azkaban.PackHelp)
	}
}

// checkRequiredKeyBOM refuses a job if a BOM hides its only definition of a required key from the server.
func (j *jobLoader) checkRequiredKeyBOM(job *azkaban.Definition, entry *props.Entry, format string) {
	if !j.lostToBOM[entry.KeyPos] {
		return
	}
	for _, layer := range job.Written() {
		for _, other := range layer.Entries() {
			if other.Key == entry.Key && !j.lostToBOM[other.KeyPos] {
				j.Warn(diag.RuleServerEncoding, entry.KeyPos,
					"the file starts with a byte order mark, so the server takes %q from %s", entry.Key, other.KeyPos).
					WithHelp("save the file as UTF-8 without BOM; %s", azkaban.PackHelp)
				return
			}
		}
	}
	j.Refuse(diag.RuleServerEncoding, entry.KeyPos,
		format+" for the server, because a byte order mark becomes part of that key", job.Name).
		WithHelp("save the file as UTF-8 without BOM; %s", azkaban.PackHelp).MarkRunnable()
}

// checkASCIIName refuses a name beyond ASCII, which the server decodes differently in a file and in its name.
func (j *jobLoader) checkASCIIName(job *azkaban.Definition, entry *props.Entry, name string) {
	if !entry.RawUnicode || props.IsASCII(name) {
		return
	}
	if _, pasted := diag.FindLookalike(name); !pasted {
		j.Refuse(diag.RuleServerEncoding, entry.ValuePos,
			"job %q names %q, which the server reads as Latin-1 and so cannot find", job.Name, name).
			WithHelp("write it as %s; %s", escaped(name), azkaban.PackHelp).MarkRunnable()
	}
}

// checkEntries makes the checks that need only one file. Keys that name jobs are left to checkASCIIName.
func (j *jobLoader) checkEntries(entries []props.Entry) {
	first := make(map[string]*props.Entry, len(entries))
	warned := false
	for i := range entries {
		entry := &entries[i]
		j.checkLineEnd(entries, i)
		if earlier := first[entry.Key]; earlier != nil && earlier.Value != entry.Value {
			j.reportDuplicateKey(azkaban.Word{Text: entry.Key, Pos: entry.KeyPos}, earlier.KeyPos)
		}
		first[entry.Key] = entry
		namesJobs := entry.Key == azkaban.KeyDependencies || entry.Key == azkaban.KeyFlowName
		if _, pasted := diag.FindLookalike(entry.Key); entry.RawUnicode && !namesJobs && !pasted && !warned {
			warned = true
			j.warnLatin1(entry)
		}
	}
}

func (j *jobLoader) warnLatin1(entry *props.Entry) {
	text := entry.Key + "=" + entry.Value
	start := strings.IndexFunc(text, func(r rune) bool { return r > '~' })
	if start < 0 {
		return
	}
	sample := string([]rune(text[start:])[:1])
	// Every byte is a Latin-1 character, so decoding cannot fail.
	garbled, _ := charmap.ISO8859_1.NewDecoder().String(sample)
	j.Warn(diag.RuleServerEncoding, j.tree.Find(entry.KeyPos, sample, 2*len(text)),
		"the server reads this file as Latin-1, so %q reaches the job as %q", sample, garbled).
		WithHelp("write non-ASCII text as escapes, here %s; %s", escaped(sample), azkaban.PackHelp)
}

func escaped(text string) string {
	var out []byte
	for _, r := range text {
		if r > '~' {
			out = props.AppendUnicodeEscape(out, r)
		} else {
			out = append(out, byte(r))
		}
	}
	return string(out)
}
