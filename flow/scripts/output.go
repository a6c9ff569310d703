package scripts

import (
	"encoding/json"
	"errors"
	"strings"

	"flowrun/flow/diag"
	"flowrun/flow/shell"
	"flowrun/internal/lazyregexp"
)

// OutputVariable names the file to which an Azkaban job writes its output.
const OutputVariable = "JOB_OUTPUT_PROP_FILE"

var (
	unexpandedOutput = lazyregexp.New(`^'[^']*(\$\{?[A-Za-z_(]\w*)[^']*'$`)
	propertyOutput   = lazyregexp.New(`^[\w.]+=`)
)

// checkOutput looks at what code writes to the output file.
func (c *Checker) checkOutput(s site, code *code) {
	if !code.Read[OutputVariable] {
		return
	}
	isFirst := true
	for _, write := range code.Writes {
		if strings.Trim(code.Expand(write.File), "${}") == OutputVariable {
			c.checkWrite(s, code, write, isFirst || !write.Appends)
			isFirst = false
		}
	}
}

func (c *Checker) checkWrite(s site, code *code, write shell.Write, startsFile bool) {
	lookalike, pasted := diag.FindLookalike(write.Source)
	variable := unexpandedOutput().FindStringSubmatch(write.Source)
	switch {
	case pasted && strings.ContainsRune(diag.CurlyQuotes, lookalike.Char) && !strings.Contains(write.Source, `"`):
		c.warn(s, diag.RuleCurlyQuotes, c.at(code, write.Offset+lookalike.Offset),
			"curly quotes are not JSON, so the server drops this job's whole output").
			WithHelp("%s", lookalike.Fix)
	case variable != nil && !strings.HasPrefix(variable[1], "${") && variable[1] != "$(":
		c.warn(s, diag.RuleBadOutput, c.at(code, write.Offset),
			"in single quotes the shell does not expand %s, so that text is what the job outputs", variable[1]).
			WithHelp(`use double quotes: echo "{\"key\": \"%s\"}"`, variable[1])
	case propertyOutput().MatchString(write.Text):
		c.warn(s, diag.RuleBadOutput, c.at(code, write.Offset),
			"the output file must contain JSON, so the server drops key=value lines").
			WithHelp(`write: echo '{"key": "value"}'`)
	case startsFile && !mayStartObject(write.Text):
		c.warn(s, diag.RuleBadOutput, c.at(code, write.Offset),
			"what the shell writes here is not a JSON object, so the server drops this job's whole output").
			WithHelp(`write: echo '{"key": "value"}'`)
	}
}

// mayStartObject judges text up to the first thing that only the shell can fill in.
func mayStartObject(text string) bool {
	known := strings.TrimSpace(text[:strings.IndexAny(text+"$", "$`\\")])
	if known == "" {
		return true
	}
	var value json.RawMessage
	_, malformed := errors.AsType[*json.SyntaxError](json.NewDecoder(strings.NewReader(known)).Decode(&value))
	return known[0] == '{' && !malformed
}
