package cli

import (
	"cmp"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"flowrun/flow/shell"
)

// oozieClientHint takes a command line that flowrun has refused. If it was meant for Oozie's client,
// the error says how to write it for flowrun. Otherwise it is nil.
func oozieClientHint(words []string) error {
	command := "run"
	var file string
	var params []string
	isOozie := false
	for i := 0; i < len(words); i++ {
		switch word := words[i]; {
		case (word == "-config" || word == "--config") && i+1 < len(words) && isOozieConfig(words[i+1]):
			isOozie = true
			i++
			file = words[i]
		case word == "-oozie" || word == "-doas" || word == "-auth":
			isOozie = true
			i++
		case word == "-run" || word == "-submit":
			isOozie = true
		case word == "-dryrun":
			isOozie = true
			params = append(params, "--dry-run")
		case word == "-D" && i+1 < len(words):
			i++
			params = append(params, "-p", words[i])
		case strings.HasPrefix(word, "-D"):
			params = append(params, "-p", word[len("-D"):])
		case i == 0 && slices.Contains([]string{"validate", "list", "graph", "schedule"}, word):
			command = word
		}
	}
	if !isOozie {
		return nil
	}
	line := slices.Concat([]string{"flowrun", command, cmp.Or(file, "job.properties")}, params)
	return fmt.Errorf("that is how Oozie's client is called; with flowrun, write: %s", shell.Join(line))
}

func isOozieConfig(name string) bool {
	return filepath.Ext(name) == ".properties" || filepath.Ext(name) == ".xml"
}
