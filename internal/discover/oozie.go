package discover

import (
	"io"
	"os"
	"slices"
	"strings"

	"flowrun/flow/oozie"
)

// oozieFiles reports whether the folder itself holds a submission file, and a workflow, coordinator or bundle.
func (f folder) oozieFiles() (submits, defines bool) {
	for _, name := range slices.Concat(f.withSuffix(".properties"), f.withSuffix(".xml")) {
		head := readHead(name)
		submits = submits || oozie.IsSubmission(name, head)
		defines = defines || strings.HasSuffix(name, ".xml") && strings.HasSuffix(oozie.SniffRoot(name, head), "-app")
	}
	return submits, defines
}

// readHead takes a file that cannot be read for one that holds nothing.
func readHead(name string) string {
	file, err := os.Open(name)
	if err != nil {
		return ""
	}
	defer file.Close()
	head, _ := io.ReadAll(io.LimitReader(file, oozie.SniffSize))
	return string(head)
}
