// Package gnudate makes the system's GNU date print what it would if the clock stood at another time.
// It never parses a date itself: it asks GNU date what a string leaves to the clock, and fills that in.
package gnudate

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"os/exec"
	"path/filepath"
	"slices"
	"time"
)

// Find returns the first GNU date in the folders of a PATH. Homebrew calls it gdate, and Ubuntu gnudate where
// its date is that of uutils, which has another parser and does not count.
func Find(path []string) (string, error) {
	for _, dir := range path {
		if !filepath.IsAbs(dir) {
			continue // it would mean another folder in each job
		}
		for _, name := range []string{"date", "gdate", "gnudate"} {
			program := filepath.Join(dir, name)
			version, err := exec.Command(program, "--version").Output()
			if err == nil && bytes.Contains(version, []byte("(GNU coreutils)")) {
				return program, nil
			}
		}
	}
	return "", errors.New("there is no GNU date in PATH, as date, gdate or gnudate; " +
		`install GNU coreutils (on macOS: "brew install coreutils")`)
}

// Args returns the arguments with which gnuDate prints what it would print for args if the clock stood at now.
// tz is the caller's TZ variable, or nil if that is not set. What GNU date refuses, it refuses with the result too.
func Args(ctx context.Context, gnuDate string, args []string, tz *string, now time.Time) ([]string, error) {
	o := readOptions(args)
	switch {
	case o.sets:
		return nil, errors.New("date was asked to set this machine's clock, which flowrun does not allow")
	case o.noClock:
		return args, nil
	case o.file:
		return nil, errors.New("date -f cannot follow the run's clock; give each date with -d")
	case o.date == nil:
		return append([]string{"-d", timestamp(now)}, args...), nil
	}
	if o.utc {
		tz = new("UTC0")
	}
	arg := args[o.date.index]
	text := arg[o.date.offset:]
	fixed, err := program{path: gnuDate, tz: tz}.pin(ctx, text, now)
	if err != nil {
		return nil, fmt.Errorf("date -d %q: %w", text, err)
	}
	args = slices.Clone(args)
	args[o.date.index] = arg[:o.date.offset] + fixed
	return args, nil
}

// timestamp writes t as GNU date reads it, where the sign holds for the fraction too.
func timestamp(t time.Time) string {
	seconds, nanos := t.Unix(), t.Nanosecond()
	switch {
	case nanos == 0:
		return fmt.Sprintf("@%d", seconds)
	case seconds < 0:
		return fmt.Sprintf("@-%d.%09d", -seconds-1, 1e9-nanos)
	}
	return fmt.Sprintf("@%d.%09d", seconds, nanos)
}
