package oozie

import (
	"strings"

	"flowrun/internal/lazyregexp"
)

// This file cuts the texts of an action that hold several arguments.

var (
	// quotedWord is a run of plain characters, escaped ones and quoted parts.
	quotedWord = lazyregexp.New(`(?s)(?:[^\s\\'"]|\\.|'[^']*'|"(?:[^\\"]|\\.)*")+`)
	quoting    = lazyregexp.New(`(?s)\\.|'[^']*'|"(?:[^\\"]|\\.)*"`)
	escaped    = lazyregexp.New(`(?s)\\(.)`)
)

// splitQuoted cuts at spaces outside quotes, and removes quotes and backslashes. It expands nothing.
func splitQuoted(text string) (args []string, closed bool) {
	for _, word := range quotedWord().FindAllString(text, -1) {
		args = append(args, quoting().ReplaceAllStringFunc(word, unquote))
	}
	return args, strings.TrimSpace(quotedWord().ReplaceAllString(text, "")) == ""
}

func unquote(part string) string {
	switch part[0] {
	case '\\':
		return part[1:]
	case '"':
		return escaped().ReplaceAllString(part[1:len(part)-1], "$1")
	}
	return part[1 : len(part)-1]
}

var (
	sparkOption  = lazyregexp.New(`(?:^|\s)(--[A-Za-z0-9.][A-Za-z0-9.-]*)=?`)
	whollyQuoted = lazyregexp.New(`^(?:[A-Za-z0-9.]+=)?"[^"]+"$`)
	sparkWord    = lazyregexp.New(`(?:[^\s"]|"[^"]*"?)+`)
)

// splitSparkWords cuts at spaces outside double quotes, which vanish.
func splitSparkWords(text string) []string {
	var args []string
	for _, word := range sparkWord().FindAllString(text, -1) {
		if bare := strings.ReplaceAll(word, `"`, ""); bare != "" {
			args = append(args, bare)
		}
	}
	return args
}

// splitSparkOptions cuts at each --option, so that a value may hold spaces.
func splitSparkOptions(text string) []string {
	var args []string
	addValue := func(value string) {
		value = strings.TrimSpace(value)
		if whollyQuoted().MatchString(value) {
			args = append(args, strings.ReplaceAll(value, `"`, ""))
		} else if value != "" {
			args = append(args, value)
		}
	}
	from := 0
	for _, match := range sparkOption().FindAllStringSubmatchIndex(text, -1) {
		addValue(text[from:match[0]])
		args = append(args, text[match[2]:match[3]])
		from = match[1]
	}
	addValue(text[from:])
	return args
}
