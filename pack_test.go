package main

import (
	"archive/zip"
	"fmt"
	"io/fs"
	"os"
	"strconv"
	"strings"

	"github.com/rogpeppe/go-internal/testscript"
)

// scriptEntries prints the names in a zip in their order, or with ENTRY, that entry's bytes.
func scriptEntries(ts *testscript.TestScript, args []string) {
	archive, err := zip.OpenReader(ts.MkAbs(args[0]))
	ts.Check(err)
	defer archive.Close()
	var out strings.Builder
	if len(args) > 1 {
		content, err := fs.ReadFile(archive, args[1])
		ts.Check(err)
		out.Write(content)
	} else {
		for _, entry := range archive.File {
			out.WriteString(entry.Name + "\n")
		}
	}
	_, err = fmt.Fprint(ts.Stdout(), out.String())
	ts.Check(err)
}

// scriptWrite writes a file from a Go string, for bytes that a script cannot hold or would not show.
func scriptWrite(ts *testscript.TestScript, args []string) {
	content, err := strconv.Unquote(`"` + args[1] + `"`)
	ts.Check(err)
	ts.Check(os.WriteFile(ts.MkAbs(args[0]), []byte(content), 0o666))
}
