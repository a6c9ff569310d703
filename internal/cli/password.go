package cli

import (
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"

	"golang.org/x/term"

	"flowrun/internal/config"
	"flowrun/internal/output/console"
	"flowrun/internal/record"
	"flowrun/internal/remote"
)

const passwordVariable = "FLOWRUN_PASSWORD"

func (c *invocation) sessionFile(settings config.Remote) remote.SessionFile {
	home, err := record.FindHome(c.getenv)
	if err != nil {
		return remote.SessionFile{}
	}
	learn := func(session string) { c.secrets.Learn("token", session) }
	return remote.NewSessionFile(filepath.Join(string(home), "sessions"), settings.URL, settings.User, learn)
}

func (c *invocation) askPassword(settings config.Remote) (password string, err error) {
	password = c.password
	if password == "" {
		prompt := console.EscapeControls(fmt.Sprintf("Password of %s at %s: ", settings.User, settings.URL))
		password, err = readPassword(prompt)
	}
	// A password that is the user's name is no secret, and masking it would damage the logs.
	if password != settings.User {
		c.secrets.Learn("password", password)
	}
	return password, err
}

// readPassword uses raw mode, in which Ctrl-C is a key and so cannot leave the terminal without its echo.
func readPassword(prompt string) (string, error) {
	stdin := int(os.Stdin.Fd())
	state, err := term.MakeRaw(stdin)
	if err != nil {
		return "", errors.New("there is no terminal on which to ask for the password; set " + passwordVariable)
	}
	defer func() { _ = term.Restore(stdin, state) }()
	password, err := term.NewTerminal(struct {
		io.Reader
		io.Writer
	}{os.Stdin, os.Stderr}, "").ReadPassword(prompt)
	if err != nil {
		_, _ = os.Stderr.WriteString("\r\n")
		return "", errors.New("no password was given")
	}
	return password, nil
}
