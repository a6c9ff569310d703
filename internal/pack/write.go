package pack

import (
	"archive/zip"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"flowrun/flow"
	"flowrun/internal/localfs"
	"flowrun/internal/source"
)

func (a *Archive) checkOutput() error {
	if a.options.Output == "" {
		return nil
	}
	name := a.options.Output
	if !isZipName(name) {
		return fmt.Errorf("the server takes only a name that ends in .zip, not %q", name)
	}
	existing, err := os.Stat(name)
	if errors.Is(err, os.ErrNotExist) {
		return nil
	} else if err != nil {
		return fmt.Errorf("cannot write %s: %w", name, localfs.Cause(err))
	}
	if !existing.Mode().IsRegular() {
		return fmt.Errorf("cannot write %s: it is not a file", name)
	}
	if input, err := os.Stat(a.from.Root); err == nil && os.SameFile(input, existing) {
		return fmt.Errorf("%s is the zip that is being packed; name another with -o", name)
	}
	return nil
}

// Result says what was written.
type Result struct {
	Output  string `json:"output"`
	Written bool   `json:"written"`
	// Files does not count folders, and Size is the zip's own, in bytes.
	Files   int    `json:"files"`
	Size    int64  `json:"size"`
	Largest []Item `json:"largest,omitempty"`
}

// Write writes the zip. If it fails or ctx ends, an existing output stays as it was.
func (a *Archive) Write(ctx context.Context) (Result, error) {
	size, err := a.replaceOutput(ctx)
	if err != nil {
		return Result{}, fmt.Errorf("cannot write %s: %w", a.options.Output, err)
	}
	result := Result{Output: a.options.Output, Written: true, Size: size, Largest: largest(a.Project.Tree.Files)}
	for _, file := range a.files {
		if !file.Mode.IsDir() {
			result.Files++
		}
	}
	return result, nil
}

func (a *Archive) replaceOutput(ctx context.Context) (int64, error) {
	name := a.options.Output
	if target, err := filepath.EvalSymlinks(name); err == nil {
		name = target
	}
	// os.CreateTemp would leave the zip readable by its owner alone, whatever the umask.
	dir, _ := filepath.Split(name)
	file, err := os.OpenFile(dir+".flowrun-"+rand.Text(), os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o666)
	if err != nil {
		return 0, localfs.Cause(err)
	}
	defer discard(file)
	if existing, err := os.Stat(name); err == nil {
		// Some file systems have no modes, and there is nothing to keep.
		_ = file.Chmod(existing.Mode().Perm())
	}
	comment := source.ZipComment(slices.Concat(a.from.PackedStubs, a.options.Settings.StubHashes()))
	if err := writeZip(contextWriter{ctx, file}, a.Project.Tree, comment); err != nil {
		return 0, err
	}
	size, err := file.Seek(0, io.SeekCurrent)
	if err := errors.Join(err, file.Sync(), file.Close()); err != nil {
		return 0, localfs.Cause(err)
	}
	return size, os.Rename(file.Name(), name)
}

// discard removes a temporary file, unless it has been renamed.
func discard(file *os.File) {
	_ = file.Close()
	_ = os.Remove(file.Name())
}

// contextWriter fails once its context has ended.
type contextWriter struct {
	ctx context.Context
	out io.Writer
}

func (s contextWriter) Write(data []byte) (int, error) {
	if err := context.Cause(s.ctx); err != nil {
		return 0, err
	}
	written, err := s.out.Write(data)
	return written, localfs.Cause(err)
}

func writeZip(out io.Writer, tree *flow.Tree, comment string) error {
	files := slices.Clone(tree.Files)
	for i, file := range files {
		if file.Mode.IsDir() {
			files[i].Path += "/"
		}
	}
	slices.SortFunc(files, func(a, b flow.File) int { return strings.Compare(a.Path, b.Path) })
	writer := zip.NewWriter(out)
	for _, file := range files {
		if err := writeEntry(writer, tree, file); err != nil {
			return fmt.Errorf("at %s: %w", file.Path, localfs.Cause(err))
		}
	}
	return errors.Join(writer.SetComment(comment), writer.Close())
}

func writeEntry(writer *zip.Writer, tree *flow.Tree, file flow.File) error {
	// Zip times start in 1980, and February is after that in every time zone.
	modified := time.Date(1980, time.February, 1, 0, 0, 0, 0, time.UTC)
	header := &zip.FileHeader{Name: file.Path, Method: zip.Deflate, Modified: modified}
	header.SetMode(file.Mode)
	entry, err := writer.CreateHeader(header)
	if err != nil || file.Mode.IsDir() {
		return err
	}
	content, err := tree.Open(file.Path)
	if err != nil {
		return err
	}
	defer content.Close()
	_, err = io.Copy(entry, content)
	return err
}
