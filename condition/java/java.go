// Package java reproduces the behaviour of Java 8 that shows through in flow definitions:
// how numbers and dates are written, regular expressions and string hashes.
//
// An error means that Java would throw, unless it is an [*UnsupportedError].
package java

import "unicode/utf16"

// MaxResultSize is the most bytes of text that [ReplaceAll] builds.
const MaxResultSize = 1 << 20

// UnsupportedError reports input that Java accepts, but whose result this package cannot be sure of.
type UnsupportedError struct {
	Feature string // a noun phrase, such as "look-ahead in a regular expression"
}

func (e *UnsupportedError) Error() string {
	return "flowrun does not support " + e.Feature
}

// HashCode is String.hashCode, which decides the order of a HashMap's keys.
func HashCode(s string) int32 {
	var hash int32
	for _, unit := range utf16.Encode([]rune(s)) {
		hash = 31*hash + int32(unit)
	}
	return hash
}
