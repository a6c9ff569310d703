package workspace

import (
	"errors"
	"io"
	"io/fs"
	"os"
)

type openFunc func(name string) (io.ReadCloser, error)

// copyContent makes a new file. Before each chunk it tells proceed how many bytes are done, and gives up on an error.
func copyContent(open openFunc, root *os.Root, name string, mode fs.FileMode, proceed func(done int64) error) error {
	if err := proceed(0); err != nil {
		return err
	}
	from, err := open(name)
	if err != nil {
		return err
	}
	defer from.Close()
	var to *os.File
	cloned := false
	if file, ok := from.(*os.File); ok {
		to, cloned, err = createClone(file, root, name, mode.Perm()|0o600)
	} else {
		to, err = create(root, name, mode.Perm()|0o600)
	}
	if err != nil {
		return err
	}
	if content, ok := from.(inMemory); ok {
		_, err = content.WriteTo(to)
	} else if !cloned {
		err = copyChunks(to, from, proceed)
	}
	return errors.Join(err, to.Close())
}

// create never replaces a file, which where case is ignored could be another of the project's.
func create(root *os.Root, name string, perm fs.FileMode) (*os.File, error) {
	return root.OpenFile(name, os.O_WRONLY|os.O_CREATE|os.O_EXCL, perm)
}

func copyChunks(to io.Writer, from io.Reader, proceed func(done int64) error) error {
	const chunkSize = 32 << 20
	for done := int64(chunkSize); ; done += chunkSize {
		_, err := io.CopyN(to, from, chunkSize)
		if errors.Is(err, io.EOF) {
			return nil
		}
		// Which system call did the copying is of no use to the reader.
		if call, ok := errors.AsType[*os.SyscallError](err); ok {
			return call.Err
		}
		if err == nil {
			err = proceed(done)
		}
		if err != nil {
			return err
		}
	}
}
