package shell

import (
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

// Code returns a script without its comments and layout, but with its #! line. Of two scripts that give the same,
// a shell does the same. One that the parser would misread is returned as it is.
func Code(script string) string {
	// To the parser a carriage return is white space, and to a shell it is not.
	if strings.Contains(script, "\r") {
		return script
	}
	file, err := syntax.NewParser().Parse(strings.NewReader(script), "")
	var code strings.Builder
	if strings.HasPrefix(script, "#!") {
		shebang, _, _ := strings.Cut(script, "\n")
		code.WriteString(shebang + "\n")
	}
	if err != nil || syntax.NewPrinter(syntax.Minify(true)).Print(&code, file) != nil {
		return script
	}
	return code.String()
}
