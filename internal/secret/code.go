package secret

import "strings"

func readCode(text string, found finder) {
	word{text: text}.suspectLines(func(line word) {
		found.code(line)
		if needsNoQuotes(line.text) {
			found.statement(line)
		}
	})
}

// needsNoQuotes reports whether a statement of SQL, or a command to its client, can hold a password without them.
func needsNoQuotes(statement string) bool {
	lower := strings.ToLower(strings.TrimSpace(statement))
	first, _, _ := strings.Cut(lower, " ")
	key, _, _ := strings.Cut(lower, "=")
	isSetting := first == "set" && strings.Contains(key, ".")
	return isSetting || first == "connect" || first == "conn" || strings.Contains(lower, "identified by") ||
		strings.HasPrefix(first, "!") || strings.HasPrefix(first, `\`)
}

// code looks at the strings in a line of a program, of SQL or of JSON. What has no quotes there is an expression.
func (found finder) code(line word) {
	previous := ""
	// A list of strings may be a command.
	var list []word
	line.literals(func(before string, literal word) {
		label := strings.TrimSpace(before)
		if strings.HasSuffix(label, "[") {
			list = append(list, word{text: ";"}, literal)
		} else if label == "," && list != nil {
			list = append(list, literal)
		}
		key, assigns := strings.CutSuffix(strings.TrimSuffix(label, ">"), "=")
		if !assigns {
			key, assigns = strings.CutSuffix(label, ":")
		}
		key = strings.Trim(key, whiteSpace+"]")
		if key == "" {
			key = previous
		}
		switch lower := strings.ToLower(label); {
		case assigns && isLabel(key), introducesPassword(lower),
			// As in getenv("DB_PASSWORD", "default"), which a list of column names resembles.
			label == "," && isLabel(previous) && looksRandom(literal.text):
			found(literal)
		default:
			found.text(literal, 0)
		}
		previous = ""
		if isName(literal.text) {
			previous = literal.text
		}
	})
	found.args(list, 0)
}

// introducesPassword reports whether SQL, in lower case, is followed by a password.
func introducesPassword(sql string) bool {
	return hasAnySuffix(sql, "identified by", "_password by", "with password", "login password", "encrypted password")
}
