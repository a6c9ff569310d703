package cli

import (
	"errors"

	"flowrun/internal/diff"
	"flowrun/internal/engine"
)

// serverSide returns the server's copy of a local project, and a function that cleans up.
func (c *invocation) serverSide(_ *engine.Project) (diff.Side, func(), error) {
	return diff.Side{}, nil, errors.New("the server's copy cannot be read yet")
}
