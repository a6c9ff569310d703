package cli

import (
	"bytes"
	"fmt"
	"io"
	"os"
	"path/filepath"

	"flowrun/flow"
)

// writeFile writes to the file that a flag names, if it is set.
func (c call) writeFile(flag string, write func(io.Writer) error) error {
	name := c.flags.String(flag)
	if name == "" {
		return nil
	}
	var content bytes.Buffer
	err := write(&content)
	if err == nil {
		err = os.MkdirAll(filepath.Dir(name), 0o777)
	}
	if err == nil {
		err = os.WriteFile(name, []byte(c.secrets.Text(content.String())), 0o666)
	}
	if err != nil {
		return fmt.Errorf("cannot write --%s %s: %w", flag, name, flow.Cause(err))
	}
	return nil
}
