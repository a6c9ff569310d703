// Package diff compares two versions of a project by what they mean.
package diff

import (
	"flowrun/internal/config"
	"flowrun/internal/engine"
)

// Side is one version of a project. Without a Project it is an empty one.
type Side struct {
	Project *engine.Project
	// Schedules are those of the settings, or those that a server has.
	Schedules []config.Schedule
}

// Change is one difference. It holds no secret.
type Change struct {
	Flow string `json:"flow"`
	Job  string `json:"job,omitempty"`
	What string `json:"what"`
	// Before is nil for what is new, and After for what is gone.
	Before *string `json:"before,omitempty"`
	After  *string `json:"after,omitempty"`
}

// Compare lists what differs.
func Compare(before, after Side) []Change { return nil }
