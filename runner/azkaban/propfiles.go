package azkaban

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"syscall"

	"flowrun/flow/azkaban"
	"flowrun/flow/diag"
	"flowrun/flow/props"
	"flowrun/internal/lazyregexp"
	"flowrun/internal/localfs"
	"flowrun/internal/phrase"
)

// jobFiles are the files through which a job reads its properties and gives its output.
type jobFiles struct{ props, output string }

// writeFiles returns files that must be given to removeFiles, even after an error.
func (a *attempt) writeFiles() (jobFiles, error) {
	const usualSize = 2 << 10
	header := a.settings.Run.Start.AppendFormat(make([]byte, 0, usualSize), "#Mon Jan 02 15:04:05 MST 2006\n")
	content := a.launch.AppendProps(header)
	if a.memory != nil {
		return a.memory.take(content)
	}
	// The node's index keeps the names apart, so the job's name may be cut down to what is safe.
	prefix := filepath.Join(cmp.Or(a.settings.TempDir, a.launch.Dir), localfs.FileStem(a.node.Name))
	suffix := fmt.Sprintf("_%d_%d_tmp", a.node.Index, a.number)
	files := jobFiles{props: prefix + "_job_props" + suffix, output: prefix + "_output" + suffix}
	return files, files.write(content)
}

func (a *attempt) removeFiles(files jobFiles) {
	if a.memory != nil {
		a.memory.release(files)
	} else {
		files.remove()
	}
}

func (f jobFiles) write(properties []byte) error {
	if err := writePrivate(f.props, properties); err != nil {
		return err
	}
	return writePrivate(f.output, nil)
}

// writePrivate is os.WriteFile with O_NONBLOCK, which saves the four system calls that switch it on and off.
func writePrivate(name string, content []byte) error {
	file, err := os.OpenFile(name, os.O_WRONLY|os.O_CREATE|os.O_TRUNC|syscall.O_NONBLOCK, 0o600)
	if err != nil {
		return err
	}
	if len(content) > 0 {
		_, err = file.Write(content)
	}
	return cmp.Or(err, file.Close())
}

var jobFileName = lazyregexp.New(`_(job_props|output)_\d+_\d+_tmp$`)

// IsJobFile reports whether a file has the name of a job's property file.
func IsJobFile(name string) bool {
	return strings.HasSuffix(name, "_tmp") && jobFileName().MatchString(name)
}

// remove takes no notice of errors: the job may have deleted the files itself.
func (f jobFiles) remove() {
	_ = os.Remove(f.props)
	_ = os.Remove(f.output)
}

func explainFileError(err error, dir string) *diag.Problem {
	if errors.Is(err, fs.ErrNotExist) {
		return diag.Problemf(diag.Pos{}, "its working directory is gone: %s", dir).
			WithHelp("an earlier job deleted it; the jobs of a run share one folder")
	}
	return diag.Problemf(diag.Pos{}, "cannot write the job's property files: %v", err)
}

func readOutput(name string) ([]props.Entry, error) {
	info, err := os.Stat(name)
	switch {
	case err != nil || !info.Mode().IsRegular():
		return nil, errors.New("the job deleted or replaced the file")
	case info.Size() == 0:
		return nil, nil
	case info.Size() > azkaban.MaxOutputSize:
		return nil, fmt.Errorf("the file is larger than %s, flowrun's limit", phrase.Size(azkaban.MaxOutputSize))
	}
	content, err := localfs.ReadHead(name, azkaban.MaxOutputSize)
	if err != nil {
		return nil, err
	}
	return azkaban.ParseOutput(content)
}
