// Package java reproduces the behaviour of Java 8 that shows through in flow definitions:
// how numbers and dates are written, regular expressions and string hashes.
//
// An error means that Java would throw, unless it is an [*UnsupportedError].
package java

import (
	"strings"
	"time"
	"unicode/utf16"
)

// MaxResultSize is the most bytes of text that [ReplaceAll] builds.
const MaxResultSize = 1 << 20

// UnsupportedError reports input that Java accepts, but whose result this package cannot be sure of.
type UnsupportedError struct {
	Feature string // a noun phrase, such as "look-ahead in a regular expression"
}

func (e *UnsupportedError) Error() string {
	return "flowrun does not support " + e.Feature
}

// Trim is String.trim: it removes blanks and control characters, and leaves Unicode's other spaces.
func Trim(s string) string {
	return strings.TrimFunc(s, func(r rune) bool { return r <= ' ' })
}

// DaysIn is the length of a month, which may lie outside 1 to 12 as in [time.Date].
func DaysIn(year int, month time.Month) int {
	return time.Date(year, month+1, 0, 0, 0, 0, 0, time.UTC).Day()
}

// HashCode is String.hashCode, which decides the order of a HashMap's keys.
func HashCode(s string) int32 {
	var hash int32
	var units [2]uint16
	for _, char := range s {
		for _, unit := range utf16.AppendRune(units[:0], char) {
			hash = 31*hash + int32(unit)
		}
	}
	return hash
}

// WallClock returns the time in UTC that reads the same as t does in its own zone.
func WallClock(t time.Time) time.Time {
	_, offset := t.Zone()
	return t.UTC().Add(time.Duration(offset) * time.Second)
}
