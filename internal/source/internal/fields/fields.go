// Package fields reads a JSON object or a line of CSV into the fields that turns, traces and observations have.
package fields

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	"github.com/tidwall/gjson"
)

// TurnsFileForm is the next step for a file that cannot be read.
const TurnsFileForm = `write one {"id", "farmer", "session", "time", "user", "assistant"} object a line`

// Column is a field that a turn, a trace or an observation may have.
type Column int

const (
	ID Column = iota
	Time
	Session

	Farmer
	User
	Assistant
	// Phone and Date stand in for the farmer and the time in a sheet.
	Phone
	Date
	// Question and Answer stand in for the user and the assistant.
	Question
	Answer
	// Message and Reply stand in for those in turn.
	Message
	Reply

	Name
	UserID
	Environment
	Tags
	Input
	Output
	Metadata

	TraceID
	TraceName
	Start
	Parent
	IsRoot
	Type

	columnCount
)

// columns holds the keys and headers as [ColumnOf] folds them.
var columns = map[string]Column{
	"id":                  ID,
	"turnid":              ID,
	"time":                Time,
	"timestamp":           Time,
	"session":             Session,
	"sessionid":           Session,
	"farmer":              Farmer,
	"farmerid":            Farmer,
	"user":                User,
	"question":            Question,
	"assistant":           Assistant,
	"answer":              Answer,
	"message":             Message,
	"query":               Message,
	"reply":               Reply,
	"response":            Reply,
	"datetime":            Time,
	"date":                Date,
	"phone":               Phone,
	"mobile":              Phone,
	"name":                Name,
	"userid":              UserID,
	"environment":         Environment,
	"tags":                Tags,
	"input":               Input,
	"output":              Output,
	"metadata":            Metadata,
	"traceid":             TraceID,
	"tracename":           TraceName,
	"starttime":           Start,
	"parentobservationid": Parent,
	"isrootobservation":   IsRoot,
	"type":                Type,
}

// ColumnOf reads a key or header whatever its case, spaces, hyphens, underscores and quotation marks.
func ColumnOf(key string) (Column, bool) {
	if c, ok := columns[key]; ok {
		return c, true
	}
	var buffer [32]byte
	folded := buffer[:0]
	for _, b := range []byte(strings.TrimSpace(key)) {
		if b >= 'A' && b <= 'Z' {
			b += 'a' - 'A'
		}
		if b != ' ' && b != '_' && b != '-' && b != '"' {
			folded = append(folded, b)
		}
	}
	c, ok := columns[string(folded)]
	return c, ok
}

var ownNames = []string{"id", "farmer", "session", "time", "user", "assistant"}

// Outranks reports whether key is a turns file's own name for a field, and other merely a synonym.
func Outranks(key, other string) bool {
	isOwn := func(key string) bool { return slices.Contains(ownNames, strings.ToLower(strings.TrimSpace(key))) }
	return isOwn(key) && !isOwn(other)
}

// Row is one JSON object or line of CSV, with the fields that we know. A CSV cell is a string.
type Row [columnCount]gjson.Result

// Kind is what a row holds.
type Kind int

const (
	TurnRow Kind = iota
	TraceRow
	ObservationRow
)

// Kind tells by the fields that the row has.
func (r *Row) Kind() Kind {
	switch {
	case r[Farmer].Exists() || r[User].Exists() || r[Question].Exists():
		return TurnRow
	case r[TraceID].Exists() && r[Start].Exists():
		return ObservationRow
	case r[Name].Exists() && r[Time].Exists() && (r[Input].Exists() || r[UserID].Exists() || r[Session].Exists()):
		return TraceRow
	}
	return TurnRow
}

// Fill reads a JSON object into r.
func (r *Row) Fill(object gjson.Result) (err error) {
	*r = Row{}
	if !object.IsObject() {
		return fmt.Errorf("expected a JSON object; %s", TurnsFileForm)
	}
	var keys [columnCount]string
	object.ForEach(func(key, value gjson.Result) bool {
		c, known := ColumnOf(key.Str)
		switch {
		case !known:
		case keys[c] == "" || Outranks(key.Str, keys[c]):
			r[c] = value
			keys[c] = key.Str
		case r[c].Raw != value.Raw && !Outranks(keys[c], key.Str):
			err = fmt.Errorf("field %q is there twice, with different values; keep one", keys[c])
		}
		return err == nil
	})
	return err
}

// Label returns a field that names or identifies something.
func (r *Row) Label(c Column) string { return strings.TrimSpace(r.Text(c)) }

// Text returns a field as it was written.
func (r *Row) Text(c Column) string {
	text, _ := TextOf(r[c])
	return text
}

// TextOf returns a string, or a number or truth value exactly as it was written.
func TextOf(value gjson.Result) (text string, ok bool) {
	switch value.Type {
	case gjson.String:
		return value.Str, true
	case gjson.Number, gjson.True, gjson.False:
		return value.Raw, true
	}
	return "", false
}

// Unwrap parses a string that holds JSON. Langfuse stores input, output and metadata as text; its
// traces route parses them, and its other routes and exports do so only in part.
func Unwrap(value gjson.Result) gjson.Result {
	for range 2 {
		inner := strings.TrimSpace(value.Str)
		if value.Type != gjson.String || inner == "" {
			break
		}
		mayBeJSON := inner == "null" || strings.Contains(`{["`, inner[:1])
		if !mayBeJSON || !IsJSON(inner) {
			break
		}
		value = gjson.Parse(inner)
	}
	return value
}

// At follows a path such as "input.query" or "metadata.amul.farmer_id" from the row.
func (r *Row) At(path string) gjson.Result {
	first, rest, _ := strings.Cut(path, ".")
	c, known := ColumnOf(first)
	if !known {
		return gjson.Result{}
	}
	return Descend(Unwrap(r[c]), rest)
}

// Descend follows a path in which a key may itself hold dots, and a negative index counts from the end.
func Descend(value gjson.Result, path string) (found gjson.Result) {
	if path == "" {
		return value
	}
	value = Unwrap(value)
	if value.IsArray() {
		first, rest, _ := strings.Cut(path, ".")
		items := value.Array()
		i, err := strconv.Atoi(first)
		if i < 0 {
			i += len(items)
		}
		if err != nil || i < 0 || i >= len(items) {
			return found
		}
		return Descend(items[i], rest)
	}
	if value.IsObject() {
		value.ForEach(func(key, item gjson.Result) bool {
			if rest, ok := strings.CutPrefix(path, key.Str); ok && (rest == "" || rest[0] == '.') {
				found = Descend(item, strings.TrimPrefix(rest, "."))
			}
			return !found.Exists()
		})
	}
	return found
}

// Tolerant leaves repeated keys and broken text to the code that can say more about them.
var Tolerant = json.JoinOptions(jsontext.AllowDuplicateNames(true), jsontext.AllowInvalidUTF8(true))

// IsJSON validates text, to a depth of 10,000 levels.
func IsJSON(text string) bool { return jsontext.Value(text).IsValid(Tolerant) }
