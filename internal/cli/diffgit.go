package cli

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"flowrun/internal/engine"
	"flowrun/internal/localfs"
	"flowrun/internal/source"
)

// loadOperand loads a path or a revision. The project is nil if the revision lacks it, and cleanUp never is.
func (c *invocation) loadOperand(operand, other string) (project *engine.Project, cleanUp func(), err error) {
	temp := ""
	cleanUp = func() {
		if project != nil {
			project.Source.Close()
		}
		// What cannot be removed is left to the system, with the other temporary files.
		_ = os.RemoveAll(temp)
	}
	if !strings.HasPrefix(operand, gitPrefix) {
		project, err = c.load(operand)
		return project, cleanUp, err
	}
	if temp, err = os.MkdirTemp("", "flowrun-diff-"); err != nil {
		return nil, cleanUp, err
	}
	name, err := c.export(operand, other, localfs.Resolve(temp))
	if err != nil {
		return nil, cleanUp, fmt.Errorf("%s: %w", operand, err)
	}
	if _, err := os.Stat(name); !errors.Is(err, fs.ErrNotExist) {
		if project, err = c.load(name); err != nil {
			return nil, cleanUp, fmt.Errorf("%s: %w", operand, err)
		}
		if project.Kind != "" || project.Tree.Zip || len(project.Source.Definitions()) > 0 {
			return project, cleanUp, nil
		}
	}
	c.complain("%s has no project at that path", operand)
	return nil, cleanUp, nil
}

// export writes a revision below temp, and returns the project's path in there.
func (c *invocation) export(operand, other, temp string) (string, error) {
	revision, name := cutRevision(operand)
	if strings.HasPrefix(other, gitPrefix) {
		_, otherName := cutRevision(other)
		name = cmp.Or(name, otherName)
	}
	local := localfs.Resolve(".")
	if name == "" && other != serverOperand && !strings.HasPrefix(other, gitPrefix) {
		local = localfs.Resolve(other)
	}
	git, err := source.FindGit(local, c.Env)
	if err != nil {
		return "", err
	}
	// As in git, a path starts at the top of the repository unless it starts with a dot.
	if first, _, _ := strings.Cut(name, "/"); first == "." || first == ".." || filepath.IsAbs(name) {
		local = localfs.Resolve(name)
	} else if name != "" {
		local = filepath.Join(git.Root, name)
	}
	inside, found := localfs.Inside(local, git.Root)
	if !found {
		return "", fmt.Errorf("%s is outside the repository", name)
	}
	// A project may be known by its folder's name.
	dir := filepath.Join(temp, filepath.Base(git.Root))
	signals := watchSignals()
	defer signals.release()
	err = git.Export(signals.ctx, revision, dir)
	if code, interrupted := signals.exitCode(); interrupted {
		return "", code
	}
	return filepath.Join(dir, inside), err
}

// cutRevision splits git:REV:PATH. A revision such as main@{10:30} has colons of its own.
func cutRevision(operand string) (revision, name string) {
	text, depth := strings.TrimPrefix(operand, gitPrefix), 0
	for i, char := range text {
		switch {
		case char == '{':
			depth++
		case char == '}':
			depth--
		case char == ':' && depth == 0:
			return text[:i], text[i+1:]
		}
	}
	return text, ""
}
