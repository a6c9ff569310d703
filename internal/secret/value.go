package secret

import (
	"path"
	"slices"
	"strings"

	"flowrun/internal/lazyregexp"
)

// isNoSecret reports whether what stands in a password's place only says where it comes from, or that there is none.
func isNoSecret(value string) bool {
	switch strings.ToLower(value) {
	case "", "true", "false", "null", "none":
		return true
	}
	// Oozie gives beeline DUMMY when an action has no password.
	return value == "DUMMY" || strings.Trim(value, "*") == "" || isPlaceholder(value) || isPath(value)
}

// template matches the placeholders of a shell, of printf, of Python and Jinja, and of a usage message.
var template = lazyregexp.New(`^(?:\$[@*]|%(?:\(\w+\))?s|\{[\w.\[\]'"]*\}|\{\{[^{}]*(?:\}\})?|<[\w-]+>)$`)

func isPlaceholder(value string) bool {
	return strings.Contains(value, "${") && strings.Contains(value, "}") ||
		strings.HasPrefix(value, "$(") || strings.HasPrefix(value, "`") || isVariable(value) ||
		strings.IndexAny(value, "$%{<") == 0 && template().MatchString(value)
}

// isVariable tells $DB_PASS, $pass and $1 from a password such as $ecret1.
func isVariable(value string) bool {
	name, ok := strings.CutPrefix(value, "$")
	return ok && strings.Trim(strings.ToLower(name), lowerLetters+digits+"_") == "" &&
		(!strings.ContainsAny(name, lowerLetters) || !strings.ContainsAny(name, digits))
}

// isPath tells the file that holds a key from a key in Base64, which has slashes too, but capitals and no dot.
func isPath(value string) bool {
	local := strings.TrimPrefix(strings.TrimPrefix(strings.TrimPrefix(value, "file://"), "hdfs://"), "~")
	if !strings.Contains(local, "/") || !isName(strings.ReplaceAll(local, "/", "")) {
		return false
	}
	if suffix := path.Ext(local); len(suffix) > 1 && strings.Trim(suffix, lowerLetters) == "." {
		return true
	}
	return (local[0] == '/' || local[0] == '.') && strings.Count(local, "/") > 1 &&
		(strings.Contains(local, ".") || local == strings.ToLower(local))
}

// looksRandom reports whether a value is unlike any word or number.
func looksRandom(value string) bool {
	const shortest = 6
	return len(value) >= shortest && strings.ContainsAny(value, digits+"!@#$%^&*+") &&
		strings.ContainsAny(strings.ToLower(value), lowerLetters) && !strings.ContainsAny(value, whiteSpace)
}

// isProse reports whether a word goes on a sentence about an option, as in "--password is required".
func isProse(arg string) bool {
	return slices.Contains([]string{
		"is", "was", "must", "and", "or", "not", "to", "on", "in", "with", "for", "option", "argument", "flag",
		"requires", "required", "instead", "can", "cannot",
	}, strings.TrimRight(arg, ".,"))
}
