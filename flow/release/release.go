// Package release reads a server's version and tells whether that release has a behaviour.
// It is the only place that compares version numbers; each engine lists its behaviours in a table of its own.
package release

import (
	"errors"
	"fmt"
	"math"
	"strconv"

	"flowrun/internal/lazyregexp"
)

// number orders releases: three decimal digits each for the major, minor and patch version.
type number int

// master comes after every release.
const master number = math.MaxInt32

func numberOf(major, minor, patch int) number { return number((major*1000+minor)*1000 + patch) }

func (n number) String() string {
	if n == master {
		return "master"
	}
	return fmt.Sprintf("%d.%d.%d", n/1000/1000, n/1000%1000, n%1000)
}

// Version is a release number or master. The zero value means that the user stated none.
type Version struct {
	number number
	text   string
}

var versionForm = lazyregexp.New(`^(\d{1,3})\.(\d{1,3})(?:\.(\d{1,3}))?(?:[-.][\w.-]+)?$`)

// Parse reads a version. A vendor's ending, as in 4.1.0-cdh5.16.2, is shown but does not count.
func Parse(text string) (Version, error) {
	if text == "master" {
		return Version{master, text}, nil
	}
	match := versionForm().FindStringSubmatch(text)
	if match == nil {
		return Version{}, errors.New("write a release number such as 3.84.4 or 5.2.1, or master")
	}
	var parts [3]int
	for i := range parts {
		// The pattern lets only digits through, and a missing patch version is 0.
		parts[i], _ = strconv.Atoi(match[i+1])
	}
	return Version{numberOf(parts[0], parts[1], parts[2]), text}, nil
}

// V is the version of that number.
func V(major, minor, patch int) Version {
	n := numberOf(major, minor, patch)
	return Version{n, n.String()}
}

// String is the version as the user wrote it.
func (v Version) String() string { return v.text }

// SameRelease reports whether two versions differ at most in a vendor's ending.
func (v Version) SameRelease(other Version) bool { return v.number == other.number }

// Behaviour is something that a run of consecutive releases does.
type Behaviour struct {
	// first is the first release that has it, and gone the first that no longer does, or 0.
	first, gone number
}

// Since is a behaviour of that release and all later ones.
func Since(major, minor, patch int) Behaviour { return Behaviour{first: numberOf(major, minor, patch)} }

// Before is a behaviour of the releases before that one.
func Before(major, minor, patch int) Behaviour { return Behaviour{}.Before(major, minor, patch) }

// Before ends the behaviour with that release, which is the first to lack it.
func (b Behaviour) Before(major, minor, patch int) Behaviour {
	b.gone = numberOf(major, minor, patch)
	return b
}

// Unreleased is a behaviour that only master has.
func Unreleased() Behaviour { return Behaviour{first: master} }

// First names the first release with the behaviour.
func (b Behaviour) First() string { return b.first.String() }

// Engine is a server program with the range of its releases that a user may state.
type Engine struct {
	Name string
	// Last is the last release, which is the default.
	Oldest, Last Version
}

// Release is the one release of an engine that a command follows.
type Release struct {
	engine  Engine
	version Version
	stated  bool
}

// Release is the stated release, or the last if none is stated.
func (e Engine) Release(stated Version) Release {
	if stated == (Version{}) {
		return Release{engine: e, version: e.Last}
	}
	return Release{engine: e, version: stated, stated: true}
}

// Check returns an error for a version outside the engine's range, which is often that of the other engine.
func (r Release) Check() error {
	e, n := r.engine, r.version.number
	if n == master || e.Oldest.number <= n && n <= e.Last.number {
		return nil
	}
	return fmt.Errorf("flowrun does not know %s; it knows %s %s to %s, and master", r, e.Name, e.Oldest, e.Last)
}

// String is the engine and its version, as a verdict and a run show them.
func (r Release) String() string { return r.engine.Name + " " + r.version.text }

// Has reports whether the release has the behaviour.
func (r Release) Has(b Behaviour) bool {
	return b.first <= r.version.number && (b.gone == 0 || r.version.number < b.gone)
}

// Hint is for a result that the behaviour, or its lack, decided. It says on which releases the result differs and
// how to state one, or is empty if the user has stated one.
func (r Release) Hint(b Behaviour) string {
	if r.stated {
		return ""
	}
	var others string
	switch {
	case r.Has(b) && b.gone != 0:
		others = b.gone.String()
	case r.Has(b):
		others = "before " + b.first.String()
	case b.first == 0:
		others = "before " + b.gone.String()
	default:
		others = b.first.String()
	}
	return fmt.Sprintf("%s %s differs here; see --server-version", r.engine.Name, others)
}

// WithHint adds the behaviour's Hint, if there is one, to a help text or a reason, which may be empty.
func (r Release) WithHint(text string, b Behaviour) string {
	hint := r.Hint(b)
	if text == "" || hint == "" {
		return text + hint
	}
	return text + " (" + hint + ")"
}
