// Package azkaban is the client of a real server.
package azkaban

import "flowrun/internal/remote"

// New makes no call yet.
func New(remote.Options) remote.Server { return nil }
