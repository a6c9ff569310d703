package secret

import (
	"bytes"
	"cmp"
	"encoding/binary"
	"math/bits"
	"slices"
	"strings"
	"sync"
)

// hintTable drives a shift-or search for many words at once, two characters at a step. The words are dealt into
// groups. For each pair of characters the table has a bit for each group and each of three steps,
// which is clear if a word of the group can have that pair there. So it may find too much, but never too little.
type hintTable [foldPair + 1]uint32

const (
	groups, steps = 10, 3
	// foldChar makes a letter upper case. Any other character stays unlike a letter, if it is ASCII.
	foldChar = 0x5f
	foldPair = foldChar<<8 | foldChar
)

// hints holds up to five characters of each word that some form of a secret needs. A space matches any non-letter.
var hints = sync.OnceValue(func() *hintTable {
	words := []string{
		"pass", "pwd ", "psw ", "pswd", " pw ", "bpw ", "secre", "token", "key ", "reden", "tifie", "creds", " sas ",
		" sig ", "beare", "horiz", "hook", "kinit", "i_aut",
	}
	for _, c := range clients {
		for _, program := range c.programs {
			words = append(words, (program + " ")[:min(len(program)+1, 5)])
		}
	}
	// A short word matches anything at its last step, and so does its group.
	slices.SortFunc(words, func(a, b string) int { return cmp.Or(len(a)-len(b), strings.Compare(a, b)) })
	return newHintTable(slices.Compact(words))
})

func newHintTable(words []string) *hintTable {
	// allowed has the bits of each pair of a word, in which ? is any character.
	allowed := map[string]uint32{}
	for i, word := range words {
		// A word may start at either character of a pair.
		for odd, padded := range []string{word + "??", "?" + word + "?"} {
			group := i*(groups/2)/len(words)*2 + odd
			for step := range steps {
				allowed[padded[2*step:2*step+2]] |= 1 << ((steps-1-step)*groups + group)
			}
		}
	}
	table := &hintTable{}
	for _, second := range folded('?') {
		row := table[int(second)<<8:][:foldChar+1]
		for first := range row {
			row[first] = 1<<(groups*steps) - 1
		}
	}
	for pair, own := range allowed {
		for _, second := range folded(pair[1]) {
			for _, first := range folded(pair[0]) {
				table[int(second)<<8|int(first)] &^= own
			}
		}
	}
	return table
}

// folded returns all that a character of a hint stands for, as foldChar leaves it.
func folded(char byte) []byte {
	const others = "\x00\x01\x02\x03\x04\x05\x06\x07\x08\x09\x0a\x0b\x0c\x0d\x0e\x0f" +
		"\x10\x11\x12\x13\x14\x15\x16\x17\x18\x19\x1a\x1b\x1c\x1d\x1e\x1f@[\\]^_"
	switch char {
	case ' ':
		return []byte(others)
	case '?':
		return []byte(others + "ABCDEFGHIJKLMNOPQRSTUVWXYZ")
	}
	return []byte{char & foldChar}
}

const (
	blockSize = 8
	// ended has the bits of the words that can end in one block.
	ended = 1<<(blockSize/2*groups) - 1
)

// next returns an offset in the first hint from from on, or -1.
func (t *hintTable) next(text []byte, from int) int {
	// No word has begun before the first step.
	size, failed := t.skipBlocks(text[from:], 1<<((steps-1)*groups)-1)
	at := from + size
	if len(text)-at < blockSize {
		// The last steps of a hint may lie beyond the text.
		var last [2 * blockSize]byte
		copy(last[:], text[at:])
		if size, failed = t.skipBlocks(last[:], failed); size == len(last) {
			return -1
		}
		at += size
	}
	// The middle step is inside the word.
	return at + bits.TrailingZeros64(^failed)/groups*2 - 2
}

// skipBlocks stops at the first block in which a hint ends, or after the last whole one.
// failed has a bit for each group and pair at which none ends. All that a job prints passes through this loop.
func (t *hintTable) skipBlocks(text []byte, failed uint64) (int, uint64) {
	at := 0
	for ; at <= len(text)-blockSize; at += blockSize {
		block := text[at : at+blockSize : at+blockSize]
		failed |= t.pair(block) | t.pair(block[2:])<<groups | t.pair(block[4:])<<(2*groups) |
			t.pair(block[6:])<<(3*groups)
		if failed&ended != ended {
			break
		}
		failed >>= blockSize / 2 * groups
	}
	return at, failed
}

func (t *hintTable) pair(text []byte) uint64 {
	return uint64(t[uint(binary.LittleEndian.Uint16(text))&foldPair])
}

// mayHoldSecret is a quick test that rules out most text.
func mayHoldSecret(text string) bool {
	return hints().next([]byte(" "+text), 0) >= 0 || containsAny(text, "_X", "@")
}

// suspectLines returns the lines of text that have a word which some form of a secret needs, in any order.
func suspectLines(text []byte) (lines []span) {
	add := func(at int) (end int) {
		end = len(text)
		if size := bytes.IndexByte(text[at:], '\n'); size >= 0 {
			end = at + size
		}
		lines = append(lines, span{bytes.LastIndexByte(text[:at], '\n') + 1, end})
		return end
	}
	// A log repeats its words, and judging one takes far longer than looking it up.
	judged := map[string]bool{}
	table := hints()
	// The search starts with the first word, as a hint may include the character before one.
	// Those hints are short, so the rest of a line without breaks or spaces is spared that.
	const longWord = 256
	at := 0
	if _, end := nameAround(text[:min(len(text), longWord)], 0); end == longWord {
		at = table.next(text, 0)
	}
	for ; at >= 0 && at+1 < len(text); at = table.next(text, at) {
		start, end := nameAround(text, at+1)
		suspect, known := judged[string(text[start:end])]
		if !known {
			name := string(text[start:end])
			suspect = isSuspect(name)
			judged[name] = suspect
		}
		// In jdbc:mysql://host, no client is started.
		if suspect && !bytes.HasPrefix(text[end:], []byte("://")) {
			end = add(start)
		}
		at = max(end, at+1)
	}
	for at := 0; ; at++ {
		offset := bytes.IndexByte(text[min(at, len(text)):], '@')
		if offset < 0 {
			return lines
		}
		mark := at + offset - 1
		for mark >= at && text[mark] != ' ' && text[mark] != '\n' && text[mark] != ':' && text[mark] != '/' {
			mark--
		}
		if mark >= at && (text[mark] == ':' || text[mark] == '/') {
			at = add(mark)
		} else {
			at += offset
		}
	}
}

func nameAround(text []byte, at int) (start, end int) {
	for start = at; start > 0 && isKeyChar(text[start-1]); {
		start--
	}
	for end = at; end < len(text) && isKeyChar(text[end]); {
		end++
	}
	return start, end
}

func isSuspect(name string) bool {
	key, _ := keyBefore(name)
	lower := strings.ToLower(key)
	return namesSecret(key) || clientNamed(key) != nil || strings.Contains(key, "hook") ||
		slices.Contains([]string{"identified", "authorization", "proxy-authorization", "bearer", "kinit", "sig"}, lower)
}
