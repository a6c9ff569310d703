//go:build !unix

package runner

import (
	"context"
	"errors"
	"math"
)

// Here, no process is ever started.

type groups struct{}

func newGroups(LocalOptions) *groups { return &groups{} }

func runMark(string) string { return "" }

func (*groups) stopLeftovers() []string { return nil }

// Run fails.
func (*Host) Run(context.Context, Process) error { return errors.ErrUnsupported }

// KillSurvivors finds none.
func KillSurvivors(string) {}

// MostSlots knows no limit.
func MostSlots() int { return math.MaxInt }
