package cli

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"flowrun/internal/engine"
	"flowrun/internal/localfs"
)

// resultFile is a file that a flag asks for. Its name is "" if the flag is not given.
type resultFile struct{ flag, name string }

func fileFlag(to *resultFile, name, usage string) flag {
	to.flag = name
	return textFlag(&to.name, name, aFile, usage)
}

func (f resultFile) explain(err error) error {
	return fmt.Errorf("cannot write --%s %s: %w", f.flag, f.name, localfs.Cause(err))
}

// write does nothing if the file is not wanted. Masking the finished text could damage it,
// so encode must mask each value first.
func (f resultFile) write(encode func(io.Writer) error) error {
	if f.name == "" {
		return nil
	}
	var content bytes.Buffer
	err := encode(&content)
	if err == nil {
		err = os.MkdirAll(filepath.Dir(f.name), 0o777)
	}
	if err == nil {
		err = os.WriteFile(f.name, content.Bytes(), 0o666)
	}
	if err != nil {
		return f.explain(err)
	}
	return nil
}

// checkFiles finds out now, and not after an hour's run, whether the files that flags name can be written.
func (c *invocation) checkFiles(project *engine.Project, files ...resultFile) error {
	taken := map[string]string{}
	for _, file := range files {
		name := file.name
		if name == "" {
			continue
		}
		absolute, err := filepath.Abs(name)
		switch {
		case err != nil:
		case taken[absolute] != "":
			err = fmt.Errorf("--%s names the same file", taken[absolute])
		case c.defines(project, name):
			err = errors.New("it is one of the project's own files")
		default:
			err = probe(name)
		}
		if err != nil {
			return file.explain(err)
		}
		taken[absolute] = file.flag
	}
	return nil
}

// defines reports whether the project was read from a file, under any of its names.
func (c *invocation) defines(project *engine.Project, name string) bool {
	target, err := os.Stat(name)
	if err != nil || project == nil {
		return false
	}
	own := append(project.Config.FileNames(), project.Source.Root)
	for file := range project.Tree.Texts() {
		own = append(own, project.Source.Display(file))
	}
	return slices.ContainsFunc(own, func(file string) bool {
		info, err := os.Stat(file)
		return err == nil && !info.IsDir() && os.SameFile(info, target)
	})
}

// probe makes a file's folder and tries to open the file for writing, but leaves it as it was.
func probe(name string) error {
	if err := os.MkdirAll(filepath.Dir(name), 0o777); err != nil {
		return err
	}
	if info, err := os.Stat(name); err == nil && info.Mode()&fs.ModeNamedPipe != 0 {
		// Its reader would take the closing for the end.
		return nil
	}
	existed := localfs.Exists(name)
	file, err := os.OpenFile(name, os.O_WRONLY|os.O_CREATE, 0o666)
	if err != nil {
		return err
	}
	if err = file.Close(); err == nil && !existed {
		err = os.Remove(name)
	}
	return err
}
