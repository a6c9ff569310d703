package secret

import (
	"bytes"
	"slices"
	"strings"
)

// matchScope says where a value is masked. The likelier the value is to occur by chance, the narrower its scope.
type matchScope int

const (
	// labelled is only where the text before it shows that it is a password.
	labelled matchScope = iota
	// alone is also where it is no part of a longer name or of a path.
	alone
	wholeWord
	anywhere
)

const (
	whiteSpace   = " \t\r\n"
	digits       = "0123456789"
	lowerLetters = "abcdefghijklmnopqrstuvwxyz"
)

func scopeOf(value string) matchScope {
	const short, long = 6, 8
	plain := strings.Trim(value, digits) == "" || strings.Trim(value, lowerLetters) == ""
	switch {
	case len(value) < short || plain && len(value) < long || isCommon(value):
		return labelled
	case plain && len(value) < 2*long:
		return alone
	case len(value) < long:
		return wholeWord
	}
	return anywhere
}

func isCommon(value string) bool {
	switch strings.ToLower(value) {
	case "password", "passwd", "secret", "default", "hadoop", "azkaban", "cloudera", "postgres", "oracle", "database",
		"localhost", "warehouse", "administrator", "username", "required", "optional", "disabled", "undefined",
		"succeeded", "failed", "success":
		return true
	}
	const counting = "1234567890"
	return strings.HasPrefix(counting, value) || strings.Trim(value, value[:1]) == ""
}

func endsWord(text []byte, end int) bool {
	return end == len(text) || !isAlphanumeric(text[end]) || !isAlphanumeric(text[end-1])
}

func startsWord(text []byte, start int) bool {
	if start == 0 || !isAlphanumeric(text[start-1]) || !isAlphanumeric(text[start]) {
		return true
	}
	// The letter may end a colour code, or an escape such as \n or %3D.
	return len(trimColor(text[:start])) < start ||
		start > 1 && text[start-2] == '\\' || start > 2 && text[start-3] == '%'
}

// startsName and endsName are false inside a compound such as load_users, db.host or /data/users.
func startsName(text []byte, start int) bool {
	joined := start > 0 && (text[start-1] == '/' || text[start-1] == '_') ||
		start > 1 && isKeyChar(text[start-1]) && !isAlphanumeric(text[start-1]) && isAlphanumeric(text[start-2])
	return startsWord(text, start) && !joined
}

func endsName(text []byte, end int) bool {
	joined := end < len(text) && (text[end] == '/' || text[end] == '_') ||
		end+1 < len(text) && isKeyChar(text[end]) && isAlphanumeric(text[end+1])
	return endsWord(text, end) && !joined
}

func trimColor(text []byte) []byte {
	if rest, ok := bytes.CutSuffix(text, []byte("m")); ok {
		if rest, ok = bytes.CutSuffix(bytes.TrimRight(rest, digits+";"), []byte("\x1b[")); ok {
			return rest
		}
	}
	return text
}

// isLabelled reports whether what stands before text[start:end], on its line, shows it to be a password.
func isLabelled(text []byte, start, end int) bool {
	const (
		maxLineSize  = 2048
		maxLabelSize = 128
		gaps         = " \t\"'\\=:,>"
	)
	if start == 0 || strings.IndexByte(gaps+"pm", text[start-1]) < 0 {
		return false
	}
	line := trimColor(text[max(start-maxLineSize, 0):start])
	label := bytes.TrimRight(line, gaps)
	gap := line[len(label):]
	if bytes.HasSuffix(label, []byte("-p")) {
		line = line[bytes.LastIndexByte(line, '\n')+1:]
		attached := len(bytes.Trim(gap, `"'\`)) == 0
		return containsAny(string(line), "beeline", "sshpass") ||
			attached && startsName(label, len(label)-len("-p"))
	}
	if len(gap) == 0 || len(bytes.TrimSpace(gap)) == 0 && !labelsAcrossSpace(label) {
		return false
	}
	before := string(label[max(len(label)-maxLabelSize, 0):])
	if string(gap) == ":" && end < len(text) && text[end] == '@' {
		_, user := keyBefore(before)
		return strings.HasSuffix(before[:user], "//")
	}
	if name, ok := strings.CutSuffix(before, "<value"); ok {
		before = strings.TrimSuffix(strings.TrimSpace(name), "</name>")
	}
	key, at := keyBefore(strings.TrimSuffix(before, " is"))
	if bytes.IndexByte(gap, ',') >= 0 && !strings.HasPrefix(before[at:], "-") {
		// In a list, only an option says something of the next item.
		return false
	}
	return isSecretKey(key) ||
		strings.EqualFold(key, "by") && strings.HasSuffix(strings.ToLower(before), "identified by")
}

// labelsAcrossSpace reports whether label can mark a password that follows it after only white space.
// It rules out most of a log quickly, and keeps a job called get_token from labelling the next column of a table.
func labelsAcrossSpace(label []byte) bool {
	start := len(label)
	for start > 0 && isAlphanumeric(label[start-1]) {
		start--
	}
	if start > 0 && (label[start-1] == '-' || label[start-1] == '.') {
		from, _ := nameAround(label, start)
		return label[from] == '-' || label[start-1] == '.'
	}
	if start > 0 && label[start-1] == '_' {
		return false
	}
	return slices.ContainsFunc([]string{"password", "passwd", "secret", "token", "is", "by"}, func(word string) bool {
		return len(word) == len(label)-start && strings.EqualFold(word, string(label[start:]))
	})
}
