// Package oozie is the client of a real server.
package oozie

import "flowrun/internal/remote"

// New makes no call yet.
func New(remote.Options) remote.Server { return nil }
