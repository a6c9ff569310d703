package azkaban

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"strconv"
	"strings"

	"flowrun/flow"
	"flowrun/flow/diag"
	"flowrun/flow/java"
	"flowrun/flow/props"
	"flowrun/internal/phrase"
)

// MaxOutputSize is the most bytes that a job may write to $JOB_OUTPUT_PROP_FILE.
const MaxOutputSize = flow.MaxResolvedSize

// ParseOutput reads a job's output file: its first JSON value, which must be an object.
// After an error the server drops the whole output, and the job still succeeds.
func ParseOutput(content string) ([]props.Entry, error) {
	if java.Trim(content) == "" {
		return nil, nil
	}
	// Decoding the value whole first gives syntax errors an exact offset, and bounds the nesting.
	var object json.RawMessage
	if err := json.NewDecoder(strings.NewReader(content)).Decode(&object); err != nil {
		return nil, explainBadJSON(content, err)
	}
	if object[0] != '{' {
		return nil, errors.New(`it must be a JSON object, such as {"rows": 10}`)
	}
	decoder := json.NewDecoder(strings.NewReader(string(object)))
	decoder.UseNumber()
	if _, err := decoder.Token(); err != nil {
		return nil, err
	}
	members, err := readMembers(decoder)
	for _, member := range members {
		if member.Null {
			return nil, fmt.Errorf("the value of %q is null", member.Key)
		}
	}
	return members, err
}

func explainBadJSON(content string, err error) error {
	syntax, ok := errors.AsType[*json.SyntaxError](err)
	if errors.Is(err, io.ErrUnexpectedEOF) || !ok {
		return errors.New("the JSON ends too soon")
	}
	offset := max(int(syntax.Offset)-1, 0)
	at := diag.Advance(diag.Pos{Line: 1, Column: 1}, content[:offset])
	rest, _ := diag.CutLine(content[offset:])
	cause := fmt.Sprintf("the JSON is invalid, starting at %q", phrase.Shorten(rest, 30))
	if odd, pasted := diag.FindLookalike(rest); pasted && odd.Offset == 0 {
		cause = "it holds " + odd.Name
	}
	return fmt.Errorf(`%s, at line %d, column %d; write JSON such as {"rows": 10}`, cause, at.Line, at.Column)
}

// readMembers reads an object after its opening brace. A repeated key keeps its place and takes the last value.
func readMembers(decoder *json.Decoder) ([]props.Entry, error) {
	var members []props.Entry
	index := map[string]int{}
	for decoder.More() {
		key, _, err := readValue(decoder)
		if err != nil {
			return nil, err
		}
		value, null, err := readValue(decoder)
		if err != nil {
			return nil, err
		}
		if _, repeated := index[key]; !repeated {
			index[key] = len(members)
			members = append(members, props.Entry{})
		}
		members[index[key]] = props.Entry{Key: key, Value: value, Null: null}
	}
	_, err := decoder.Token()
	return members, err
}

// readValue returns a JSON value as Java would print it.
func readValue(decoder *json.Decoder) (text string, null bool, err error) {
	token, err := decoder.Token()
	switch token := token.(type) {
	case string:
		return token, false, nil
	case bool:
		return strconv.FormatBool(token), false, nil
	case json.Number:
		text, err = javaNumber(token)
		return text, false, err
	case json.Delim:
		text, err = readContainer(decoder, token)
		return text, false, err
	}
	return "null", true, err
}

func readContainer(decoder *json.Decoder, opening json.Delim) (string, error) {
	var items []string
	if opening == '{' {
		members, err := readMembers(decoder)
		for _, member := range members {
			items = append(items, member.Key+"="+member.Value)
		}
		return "{" + strings.Join(items, ", ") + "}", err
	}
	for decoder.More() {
		item, _, err := readValue(decoder)
		if err != nil {
			return "", err
		}
		items = append(items, item)
	}
	_, err := decoder.Token()
	return "[" + strings.Join(items, ", ") + "]", err
}

func javaNumber(number json.Number) (string, error) {
	if strings.ContainsAny(number.String(), ".eE") {
		// Out of range gives an infinity, as in Java.
		value, _ := number.Float64()
		return java.FormatDouble(value), nil
	}
	value, err := number.Int64()
	if err != nil {
		return "", fmt.Errorf("the number %s does not fit in 64 bits", phrase.Shorten(number.String(), 30))
	}
	return strconv.FormatInt(value, 10), nil
}
