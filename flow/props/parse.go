package props

import (
	"strconv"
	"strings"
	"unicode/utf16"
	"unicode/utf8"

	"golang.org/x/text/encoding/charmap"

	"flowrun/flow/diag"
)

// BOM is the byte order mark that some editors put before UTF-8 text.
const BOM = "\uFEFF"

// File is what a properties file holds.
type File struct {
	Entries []Entry
	// BOM reports that the file began with a byte order mark, which is not part of the first key.
	BOM bool
	// BadEscapes are the places of \u escapes that Java refuses.
	BadEscapes []diag.Pos
	// NotUTF8 are the entries whose bytes are not UTF-8. They are read as Latin-1, as Java reads them.
	NotUTF8 []diag.Pos
}

// RefuseBadEscapes adds a finding for each of BadEscapes.
func (f File) RefuseBadEscapes(findings *diag.Findings) {
	for _, pos := range f.BadEscapes {
		findings.Refuse(diag.RuleSyntax, pos, `malformed \u escape: four hexadecimal digits must follow`).
			WithHelp(`a backslash starts an escape; in a path write \\ or /`)
	}
}

// Parse reads the syntax of java.util.Properties from UTF-8 text. Comments may be in any encoding.
func Parse(name, text string) File {
	var file File
	text, file.BOM = strings.CutPrefix(text, BOM)
	lines := lineReader{name: name, rest: text}
	for {
		line, ok := lines.nextLogical()
		if !ok {
			return file
		}
		file.add(line)
	}
}

func (f *File) add(line logicalLine) {
	keyEnd, valueStart := splitEntry(line.text)
	entry := Entry{KeyPos: line.pos(0), ValuePos: line.pos(valueStart)}
	key, value := line.text[:keyEnd], line.text[valueStart:]
	var badKey, badValue int
	entry.Key, badKey = unescape(key)
	entry.Value, badValue = unescape(value)
	entry.RawUnicode = !IsASCII(line.text)
	if entry.RawUnicode && !utf8.ValidString(line.text) {
		f.NotUTF8 = append(f.NotUTF8, entry.KeyPos)
		// Every byte is a Latin-1 character, so decoding cannot fail.
		key, _ = charmap.ISO8859_1.NewDecoder().String(key)
		value, _ = charmap.ISO8859_1.NewDecoder().String(value)
		// The offsets of bad escapes stay those of the bytes as written.
		entry.Key, _ = unescape(key)
		entry.Value, _ = unescape(value)
		entry.RawUnicode = false
	}
	switch {
	case badKey >= 0:
		f.BadEscapes = append(f.BadEscapes, line.pos(badKey))
	case badValue >= 0:
		f.BadEscapes = append(f.BadEscapes, line.pos(valueStart+badValue))
	}
	f.Entries = append(f.Entries, entry)
}

// IsASCII reports whether text reads the same in UTF-8 and in Latin-1.
func IsASCII(text string) bool {
	return strings.IndexFunc(text, func(r rune) bool { return r >= utf8.RuneSelf }) < 0
}

const blanks = " \t\f"

// logicalLine is a line with its continuations joined.
type logicalLine struct {
	text  string
	parts []linePart
}

type linePart struct {
	offset int
	start  diag.Pos
}

func (l logicalLine) pos(offset int) diag.Pos {
	offset = min(offset, len(l.text))
	part := l.parts[0]
	for _, later := range l.parts[1:] {
		if later.offset > offset {
			break
		}
		part = later
	}
	part.start.Column += utf8.RuneCountInString(l.text[part.offset:offset])
	return part.start
}

type lineReader struct {
	name string
	rest string
	line int
}

// next returns a physical line without its leading blanks, and where that text starts.
func (r *lineReader) next() (string, diag.Pos) {
	var line string
	line, r.rest = diag.CutLine(r.rest)
	r.line++
	text := strings.TrimLeft(line, blanks)
	return text, diag.Pos{File: r.name, Line: r.line, Column: len(line) - len(text) + 1}
}

func (r *lineReader) nextLogical() (logicalLine, bool) {
	for r.rest != "" {
		text, start := r.next()
		if text == "" || text[0] == '#' || text[0] == '!' {
			continue
		}
		var joined strings.Builder
		parts := []linePart{{0, start}}
		for continues(text) {
			joined.WriteString(text[:len(text)-1])
			text = ""
			if r.rest == "" {
				break
			}
			text, start = r.next()
			parts = append(parts, linePart{joined.Len(), start})
		}
		if joined.Len() > 0 {
			text = joined.String() + text
		}
		if text != "" {
			return logicalLine{text, parts}, true
		}
	}
	return logicalLine{}, false
}

func continues(line string) bool {
	return (len(line)-len(strings.TrimRight(line, `\`)))%2 == 1
}

func splitEntry(line string) (keyEnd, valueStart int) {
	for keyEnd < len(line) && !strings.ContainsRune("=:"+blanks, rune(line[keyEnd])) {
		if line[keyEnd] == '\\' {
			keyEnd++
		}
		keyEnd++
	}
	keyEnd = min(keyEnd, len(line))
	value := strings.TrimLeft(line[keyEnd:], blanks)
	if value != "" && (value[0] == '=' || value[0] == ':') {
		value = strings.TrimLeft(value[1:], blanks)
	}
	return keyEnd, len(line) - len(value)
}

// unescape also returns the offset of the first malformed \u escape, or -1.
func unescape(text string) (string, int) {
	bad := -1
	if !strings.Contains(text, `\`) {
		return text, bad
	}
	var out strings.Builder
	for i := 0; i < len(text); i++ {
		if text[i] != '\\' || i+1 == len(text) {
			out.WriteByte(text[i])
			continue
		}
		if r, size := unicodeEscape(text[i:]); size > 0 {
			out.WriteRune(r)
			i += size - 1
			continue
		}
		if text[i+1] == 'u' && bad < 0 {
			bad = i
		}
		i++
		if control := strings.IndexByte("tnrf", text[i]); control >= 0 {
			out.WriteByte("\t\n\r\f"[control])
		} else {
			out.WriteByte(text[i])
		}
	}
	return out.String(), bad
}

const unitSize = len(`\u0000`)

// unicodeEscape reads one \uXXXX, or a surrogate pair of them. Its size is 0 if text starts with neither.
func unicodeEscape(text string) (r rune, size int) {
	first, ok := utf16Unit(text)
	if !ok {
		return 0, 0
	}
	if second, ok := utf16Unit(text[unitSize:]); ok {
		if pair := utf16.DecodeRune(first, second); pair != utf8.RuneError {
			return pair, 2 * unitSize
		}
	}
	return first, unitSize
}

func utf16Unit(text string) (rune, bool) {
	if len(text) < unitSize || !strings.HasPrefix(text, `\u`) {
		return 0, false
	}
	unit, err := strconv.ParseUint(text[2:unitSize], 16, 16)
	return rune(unit), err == nil
}

// IsUTF16 reports whether content starts with the byte order mark of UTF-16, in which Java finds no keys.
func IsUTF16(content string) bool {
	return strings.HasPrefix(content, "\xFF\xFE") || strings.HasPrefix(content, "\xFE\xFF")
}
