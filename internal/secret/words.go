package secret

import "strings"

// word is a piece of text that has lost its quotes, and knows where it was written.
type word struct {
	text string
	// start is the offset of text, unless places holds that of each byte.
	start  int
	places []int
}

func wordsOf(args []string) []word {
	words := make([]word, len(args))
	for i, arg := range args {
		words[i].text = arg
	}
	return words
}

func (w word) place(i int) int {
	if w.places == nil {
		return w.start + i
	}
	return w.places[i]
}

// end is the offset after a word that has no places.
func (w word) end() int { return w.start + len(w.text) }

func (w word) slice(from, to int) word {
	if w.places == nil {
		return word{text: w.text[from:to], start: w.start + from}
	}
	return word{text: w.text[from:to], places: w.places[from:to]}
}

func (w word) from(start int) word { return w.slice(start, len(w.text)) }

// until returns what comes before the first of chars.
func (w word) until(chars string) word {
	if end := strings.IndexAny(w.text, chars); end >= 0 {
		return w.slice(0, end)
	}
	return w
}

// after returns what follows the first separator, or nothing.
func (w word) after(separator string) word {
	if _, rest, ok := strings.Cut(w.text, separator); ok {
		return w.from(len(w.text) - len(rest))
	}
	return word{}
}

// pick returns the bytes at the given offsets, which rise.
func (w word) pick(offsets []int) word {
	if len(offsets) == 0 {
		return word{}
	}
	if first, last := offsets[0], offsets[len(offsets)-1]; last-first == len(offsets)-1 {
		return w.slice(first, last+1)
	}
	text, places := make([]byte, len(offsets)), make([]int, len(offsets))
	for i, offset := range offsets {
		text[i] = w.text[offset]
		places[i] = w.place(offset)
	}
	return word{text: string(text), places: places}
}

// split cuts a command at spaces outside quotes, and a list such as ['a', 'b'] into its items.
// Unlike a shell it accepts anything, since it also reads logs and broken files.
func (w word) split() (words []word) {
	var kept []int
	var quote byte
	started := false
	flush := func() {
		if started {
			words = append(words, w.pick(kept))
		}
		kept = kept[:0]
		started = false
	}
	text := w.text
	isOneOf := func(at int, chars string) bool { return at == len(text) || strings.IndexByte(chars, text[at]) >= 0 }
	for i := 0; i < len(text); i++ {
		switch char := text[i]; {
		case char == '\\' && quote != '\'' && i+1 < len(text) && text[i+1] == '"':
			i++
			kept = append(kept, i)
			started = true
		case quote != 0 && char == quote:
			quote = 0
			if isOneOf(i+1, ",]})") {
				flush()
				i++
			}
		case quote != 0:
			kept = append(kept, i)
		case char == '"' || char == '\'':
			if i > 0 && isOneOf(i-1, "[(") {
				flush()
			}
			quote = char
			started = true
		case isOneOf(i, whiteSpace) || char == '\\' && isOneOf(i+1, whiteSpace):
			flush()
		case char == ';' && isOneOf(i+1, whiteSpace):
			flush()
			words = append(words, w.slice(i, i+1))
		default:
			kept = append(kept, i)
			started = true
		}
	}
	flush()
	return words
}

// literals calls visit with each string in a line of code, without its quotes, and the code since the last one.
func (w word) literals(visit func(before string, literal word)) {
	text, done := w.text, 0
	for start := 0; start < len(text); start++ {
		// Python puts a command's list in quotes of its own.
		if text[start] != '"' && text[start] != '\'' || strings.HasPrefix(text[start:], "'['") {
			continue
		}
		end := start + 1
		for ; end < len(text) && text[end] != text[start]; end++ {
			if text[end] == '\\' {
				end++
			}
		}
		if end >= len(text) {
			return
		}
		visit(text[done:start], w.slice(start+1, end))
		done = end + 1
		start = end
	}
}
