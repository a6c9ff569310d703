package secret

import (
	"bytes"
	"iter"
	"path"
	"slices"
	"strings"
	"sync"
	"unicode/utf8"

	"flowrun/internal/lazyregexp"
)

// nameSet holds the ids, keys, variable names and parts of paths that are shown anyway.
// Masking a password inside one would break what reads it, and give the password away.
type nameSet struct {
	mutex sync.Mutex
	// unread waits until a secret is met in some text, which in most commands is never.
	unread []iter.Seq[string]
	names  map[string]bool
}

// MarkPublic says that names or paths are shown anyway. They are read later, and from any goroutine.
func (m *Masker) MarkPublic(names iter.Seq[string]) {
	m.public.mutex.Lock()
	defer m.public.mutex.Unlock()
	m.public.unread = append(m.public.unread, names)
}

func (s *nameSet) add(name string) {
	s.names = put(s.names, name, true)
	for part := range strings.FieldsFuncSeq(name, isNameSeparator) {
		s.names[part] = true
		s.names[strings.TrimSuffix(part, path.Ext(part))] = true
	}
}

func isNameSeparator(char rune) bool { return strings.ContainsRune(whiteSpace+`/\:`, char) }

// around reports whether text[start:end] is a name, and whether it is a part of a longer one.
func (s *nameSet) around(text []byte, start, end int) (isWhole, isPart bool) {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	for _, names := range s.unread {
		for name := range names {
			s.add(name)
		}
	}
	s.unread = nil
	const reach = 128
	goesOn := func(at int) bool { return text[at] > ' ' && strings.IndexByte(`/"'=,`, text[at]) < 0 }
	for from := start; from >= 0 && start-from < reach && (from == start || goesOn(from)); from-- {
		if !startsWord(text, from) && !bytes.HasSuffix(text[:from], []byte("-D")) {
			continue
		}
		for to := end; to <= len(text) && to-end < reach && (to == end || goesOn(to-1)); to++ {
			if !endsWord(text, to) || !s.names[string(text[from:to])] {
				continue
			}
			if to-from > end-start {
				return false, true
			}
			isWhole = true
		}
	}
	return isWhole, false
}

// isName reports whether text can be a key, a variable's name or an id.
func isName(text string) bool {
	isOther := func(char rune) bool { return char < utf8.RuneSelf && !isKeyChar(byte(char)) }
	return text != "" && text[0] != '-' && !strings.ContainsFunc(text, isOther)
}

// writtenName matches a reference, a name in XML, and a path that cannot be a login such as $USER/password.
var writtenName = lazyregexp.New(`\$\{([\w.-]+)|\bname="([\w.-]+)"|` +
	`(?:^|[\s=>"',])(?:\.{0,2}|(?:hdfs|s3[an]?|file|oss|gs):/|\$\{?[\w.]+\}?/[\w.=${}-]+)(/[\w./=${}-]+)|` +
	`\$\{?[\w.]+\}?/([\w.-]+)/`)

// writtenNames yields the references and paths in a definition or a script.
func writtenNames(text string) iter.Seq[string] {
	return func(yield func(string) bool) {
		for _, match := range writtenName().FindAllStringSubmatch(text, -1) {
			// Only the parts count, as a key in Base64 can read as a whole path.
			for part := range strings.FieldsFuncSeq(strings.Join(match[1:], "/"), isNameSeparator) {
				if !yield(part) {
					return
				}
			}
		}
	}
}

// definedNames yields the keys of a definition, and the jobs that it names, as a broken one gives no flow.
func definedNames(name, content string) iter.Seq[string] {
	return func(yield func(string) bool) {
		values := map[string][]string{}
		readFile(name, content, func(key, value string) { values[key] = append(values[key], value) }, func(word) {})
		jobs := strings.Join(slices.Concat(values["name"], values["dependencies"]), ",")
		for job := range strings.SplitSeq(jobs, ",") {
			values[strings.TrimSpace(job)] = []string{job}
		}
		keysOf(values)(yield)
	}
}

// keysOf leaves out a key without a value, which may be a password that has slipped onto a line of its own.
func keysOf(values map[string][]string) iter.Seq[string] {
	return func(yield func(string) bool) {
		for key, own := range values {
			if isName(key) && slices.Max(own) != "" && !yield(key) {
				return
			}
		}
	}
}
