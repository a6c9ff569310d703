package props

import (
	"fmt"
	"strings"
	"unicode/utf16"
)

// AppendEntry appends one line as java.util.Properties.store writes it.
func AppendEntry(out []byte, key, value string) []byte {
	out = appendEscaped(out, key, true)
	out = append(out, '=')
	out = appendEscaped(out, value, false)
	return append(out, '\n')
}

func appendEscaped(out []byte, text string, isKey bool) []byte {
	for i, r := range text {
		switch r {
		case '\\', '=', ':', '#', '!':
			out = append(out, '\\', byte(r))
		case '\t', '\n', '\r', '\f':
			out = append(out, '\\', "tnrf"[strings.IndexRune("\t\n\r\f", r)])
		case ' ':
			if isKey || i == 0 {
				out = append(out, '\\')
			}
			out = append(out, ' ')
		default:
			if r < ' ' || r > '~' {
				out = AppendUnicodeEscape(out, r)
			} else {
				out = append(out, byte(r))
			}
		}
	}
	return out
}

// AppendUnicodeEscape appends r as \uXXXX, or as two of those beyond the basic plane.
func AppendUnicodeEscape(out []byte, r rune) []byte {
	for _, unit := range utf16.AppendRune(nil, r) {
		out = fmt.Appendf(out, `\u%04X`, unit)
	}
	return out
}
