package secret

import (
	"slices"
	"strings"

	"flowrun/flow/shell"
	"flowrun/runner/event"
)

// Call returns a masked copy. The arguments are read as one command, since one may show what the next is.
func (m *Masker) Call(call event.Call) event.Call {
	m.mutex.RLock()
	defer m.mutex.RUnlock()
	call.Args = m.arguments(call.Program, call.Args)
	sql := []byte(call.SQL)
	forms := collect(func(found finder) { found.sql(word{text: call.SQL}) })
	call.SQL = string(replace(sql, append(m.find(sql, 0, nil), m.outsideNames(sql, forms)...)))
	return call
}

func (m *Masker) arguments(program string, args []string) []string {
	if program == "hive" {
		// Since Hive 3 it starts beeline, and takes its -p.
		program = "beeline"
	}
	command := append([]string{program}, args...)
	line, words := []byte(strings.Join(command, " ")), wordsOf(command)
	for i := 1; i < len(words); i++ {
		words[i].start = words[i-1].end() + len(" ")
	}
	forms := collect(func(found finder) { found.command(words, shell.QueryOf(command).Texts) })
	spans := merge(append(m.find(line, len(program), nil), m.outsideNames(line, forms)...))
	masked := slices.Clone(args)
	for i, arg := range words[1:] {
		for len(spans) > 0 && spans[0].end <= arg.start {
			spans = spans[1:]
		}
		var own []span
		for _, s := range spans {
			if s.start >= arg.end() {
				break
			}
			own = append(own, span{max(s.start, arg.start) - arg.start, min(s.end, arg.end()) - arg.start})
		}
		masked[i] = string(replace([]byte(arg.text), own))
	}
	return masked
}

// command looks at the words of a command, some of which end in one of queries.
func (found finder) command(words []word, queries []string) {
	words = slices.Clone(words)
	for i, arg := range words {
		// A query of one word could be the end of any argument.
		isQuery := func(query string) bool {
			return strings.HasSuffix(arg.text, query) && strings.ContainsAny(query, whiteSpace)
		}
		if q := slices.IndexFunc(queries, isQuery); q >= 0 {
			found.sql(arg.from(len(arg.text) - len(queries[q])))
			words[i] = word{}
		} else {
			arg.suspectLines(found.code)
		}
	}
	found.args(words, 0)
}

// sql leaves alone what has no quotes, such as a.token=b.token, except where SQL needs none.
func (found finder) sql(text word) {
	text.suspectLines(func(line word) {
		found.code(line)
		if comment := line.after("--"); comment.text != "" {
			found.text(comment, 0)
		}
		for rest := line; rest.text != ""; rest = rest.after(";") {
			if needsNoQuotes(rest.until(";").text) {
				// A semicolon with no space after it may be part of a URL.
				statement, _, _ := strings.Cut(rest.text, "; ")
				found.statement(rest.slice(0, len(statement)))
				rest = rest.from(len(statement))
			}
		}
	})
}

// statement also knows beeline's !connect URL USER PASSWORD.
func (found finder) statement(statement word) {
	found.text(statement, 0)
	if words := statement.split(); len(words) > 3 && words[0].text == "!connect" {
		found(words[3])
	}
}

// suspectLines calls visit with each line that may hold a secret.
func (w word) suspectLines(visit func(line word)) {
	at := 0
	for line := range strings.Lines(w.text) {
		if mayHoldSecret(line) || strings.Contains(line, "!connect") {
			visit(w.slice(at, at+len(line)))
		}
		at += len(line)
	}
}
