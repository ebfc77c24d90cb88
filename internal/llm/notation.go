package llm

import (
	"bytes"
	"encoding/json"
	"io"
	"strings"
)

// readValue reads the object or list that s starts with, in JSON or in Gemma's notation, and
// returns it as JSON. It never supplies a missing end.
func readValue(s string) (value json.RawMessage, rest string, err error) {
	s = strings.TrimSpace(s)
	if !strings.HasPrefix(s, "{") && !strings.HasPrefix(s, "[") {
		return nil, "", errBrokenCall
	}
	source := &notation{rest: s}
	if json.NewDecoder(source).Decode(&value) != nil {
		return nil, "", errBrokenCall
	}
	if nestsTooDeep(value) {
		return nil, "", errTooDeep
	}
	return value, source.rest, nil
}

func nestsTooDeep(value json.RawMessage) bool {
	tokens := json.NewDecoder(bytes.NewReader(value))
	tokens.UseNumber()
	for depth := 0; depth <= maxNesting; {
		token, err := tokens.Token()
		if err != nil {
			return false
		}
		switch token {
		case json.Delim('{'), json.Delim('['):
			depth++
		case json.Delim('}'), json.Delim(']'):
			depth--
		}
	}
	return true
}

// notation reads Gemma's notation as JSON. It hands over one token at a time, so that rest is what
// follows the value when a decoder stops.
type notation struct {
	token string
	rest  string
}

func (n *notation) Read(into []byte) (int, error) {
	if n.token == "" {
		token, size := nextToken(n.rest)
		if size == 0 {
			return 0, io.EOF
		}
		n.token = token
		n.rest = n.rest[size:]
	}
	copied := copy(into, n.token)
	n.token = n.token[copied:]
	return copied, nil
}

const gemmaQuote = `<|"|>`

// gemmaQuotes delimit strings, which have no escapes, in Gemma 4 and FunctionGemma.
var gemmaQuotes = []string{gemmaQuote, "<escape>"}

// nextToken returns the JSON for the start of s, and the bytes of s that it stands for: none if s
// is empty or starts a string that does not end.
func nextToken(s string) (token string, size int) {
	if s == "" {
		return "", 0
	}
	for _, mark := range gemmaQuotes {
		if inside, ok := strings.CutPrefix(s, mark); ok {
			content, _, closed := strings.Cut(inside, mark)
			if !closed {
				return "", 0
			}
			return string(quote(content)), len(content) + 2*len(mark)
		}
	}
	switch s[0] {
	case '"':
		var literal json.RawMessage
		if json.NewDecoder(strings.NewReader(s)).Decode(&literal) != nil {
			return "", 0
		}
		return string(literal), len(literal)
	case ',':
		if next := strings.TrimLeft(s[1:], " \t\r\n"); strings.HasPrefix(next, "}") || strings.HasPrefix(next, "]") {
			return " ", 1 // a trailing comma
		}
	}
	size = strings.IndexAny(s, "{}[],:\"< \t\r\n")
	if size <= 0 {
		return s[:1], 1
	}
	if strings.HasPrefix(strings.TrimLeft(s[size:], " "), ":") {
		return string(quote(s[:size])), size // a bare key
	}
	return s[:size], size
}
