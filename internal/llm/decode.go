package llm

import (
	"cmp"
	"encoding/json"
	"fmt"
	"math"
	"reflect"
	"slices"
	"strconv"
	"strings"

	"github.com/tidwall/gjson"
)

// Decode reads a model's JSON object as the struct T. It forgives these slips of form, wherever
// T's shape leaves no doubt:
//   - a boolean, number, list or object in a string, a number in place of a string, and 1.0 for 1;
//   - "null" for nothing, and one item in place of a list;
//   - strings and keys that keep their quote marks or Gemma's, and keys in another case.
//
// In a list of objects, what cannot be read is left zero, so that the caller rejects that item and not
// its neighbours. Elsewhere it is a [ShapeError], as is a required field that is missing. A required list
// may be left out if another list has items and every key is known. Items that are only under an unknown key are an error.
func Decode[T any](raw json.RawMessage) (T, error) {
	var decoded, zero T
	if !json.Valid(raw) {
		return zero, ShapeError{Want: "one JSON object"}
	}
	if nestsTooDeep(raw) {
		return zero, ShapeError{Want: fmt.Sprintf("JSON of at most %d levels", maxNesting)}
	}
	if err := readObject(reflect.ValueOf(&decoded).Elem(), gjson.ParseBytes(raw), false); err != nil {
		return zero, err
	}
	return decoded, nil
}

// ShapeError is an [ErrMalformed] that says what a field must be.
type ShapeError struct {
	// Field is empty for the answer as a whole.
	Field   string
	Want    string
	Missing bool
}

// Advice says how to mend the answer.
func (e ShapeError) Advice() string {
	switch {
	case e.Field == "":
		return "it must be " + e.Want
	case e.Missing:
		return e.Field + " is missing; it must be " + e.Want
	}
	return e.Field + " has the wrong type; it must be " + e.Want
}

func (e ShapeError) Error() string { return fmt.Sprintf("%v: %s", ErrMalformed, e.Advice()) }

func (ShapeError) Unwrap() error { return ErrMalformed }

// property is a field of a struct as JSON has it.
type property struct {
	reflect.StructField
	name     string
	required bool
}

func propertiesOf(t reflect.Type) []property {
	var properties []property
	for _, field := range reflect.VisibleFields(t) {
		tag := strings.Split(field.Tag.Get("json"), ",")
		if field.Anonymous || !field.IsExported() || tag[0] == "-" {
			continue
		}
		optional := slices.Contains(tag[1:], "omitempty") || slices.Contains(tag[1:], "omitzero")
		properties = append(properties, property{field, cmp.Or(tag[0], field.Name), !optional})
	}
	return properties
}

// readObject fills the struct v. Within a list it fails only if given is no object.
func readObject(v reflect.Value, given gjson.Result, inList bool) error {
	given = unwrapped(given)
	if !given.IsObject() {
		return ShapeError{Want: "one JSON object"}
	}
	properties := propertiesOf(v.Type())
	values := map[string]gjson.Result{}
	allKnown := true
	misplaced := false
	for key, value := range given.ForEach {
		name := strings.TrimSpace(unquoted(key.Str))
		at := slices.IndexFunc(properties, func(p property) bool { return strings.EqualFold(p.name, name) })
		if at < 0 {
			allKnown = false
			misplaced = misplaced || value.IsArray() && len(value.Array()) > 0
			continue
		}
		values[properties[at].name] = value
	}

	hasItems := false
	for _, p := range properties {
		field := v.FieldByIndex(p.Index)
		read := readValueInto(field, values[p.name], inList)
		isList := field.Kind() == reflect.Slice
		// Prose in place of an optional list of objects stays as an empty item, for the caller to reject.
		forgiven := inList || !p.required && isList && p.Type.Elem().Kind() == reflect.Struct
		if !read && !forgiven {
			return ShapeError{Field: p.name, Want: wanted(p.Type)}
		}
		hasItems = hasItems || read && isList && field.Len() > 0
	}
	if inList {
		return nil
	}
	for _, p := range properties {
		value := values[p.name]
		if p.required && p.Type.Kind() == reflect.Slice && misplaced && !hasItems {
			return ShapeError{Field: p.name, Want: wanted(p.Type), Missing: true}
		}
		if !p.required || !isNothing(value, p.Type) {
			continue
		}
		saysNone := value.Exists() && isNull(value)
		if p.Type.Kind() == reflect.Slice && allKnown && (hasItems || saysNone) {
			continue
		}
		return ShapeError{Field: p.name, Want: wanted(p.Type), Missing: true}
	}
	return nil
}

// readValueInto sets v, and reports whether given could be read.
func readValueInto(v reflect.Value, given gjson.Result, inList bool) bool {
	if v.Type() == reflect.TypeFor[json.RawMessage]() && given.Exists() {
		v.SetBytes(appendUnquoted(nil, given))
		return true
	}
	if isNothing(given, v.Type()) {
		return true
	}
	if _, own := reflect.TypeAssert[json.Unmarshaler](v.Addr()); own || v.Kind() == reflect.Interface {
		return json.Unmarshal(appendUnquoted(nil, given), v.Addr().Interface()) == nil
	}
	switch v.Kind() {
	case reflect.Pointer:
		target := reflect.New(v.Type().Elem())
		if !readValueInto(target.Elem(), given, inList) {
			return false
		}
		v.Set(target)
		return true
	case reflect.Struct:
		return readObject(v, given, inList) == nil
	case reflect.Slice:
		return readList(v, given)
	case reflect.Map:
		return readMap(v, unwrapped(given), inList)
	}
	return readScalar(v, given)
}

func readList(v reflect.Value, given gjson.Result) bool {
	list := unwrapped(given)
	if !list.IsArray() {
		v.Set(reflect.MakeSlice(v.Type(), 1, 1))
		return readValueInto(v.Index(0), given, true)
	}
	ofObjects := v.Type().Elem().Kind() == reflect.Struct
	allRead := true
	for _, item := range list.ForEach {
		if !ofObjects && isNull(item) {
			continue
		}
		element := reflect.New(v.Type().Elem()).Elem()
		allRead = readValueInto(element, item, true) && allRead
		v.Set(reflect.Append(v, element))
	}
	return allRead || ofObjects
}

func readMap(v reflect.Value, given gjson.Result, inList bool) bool {
	if !given.IsObject() {
		return false
	}
	entries := reflect.MakeMap(v.Type())
	for key, value := range given.ForEach {
		element := reflect.New(v.Type().Elem()).Elem()
		if !readValueInto(element, value, inList) {
			return false
		}
		entries.SetMapIndex(reflect.ValueOf(unquoted(key.Str)).Convert(v.Type().Key()), element)
	}
	v.Set(entries)
	return true
}

// largestExact is the largest whole number up to which a float64 holds them all.
const largestExact = 1 << 53

func readScalar(v reflect.Value, given gjson.Result) bool {
	written := given.Raw
	if given.Type == gjson.String {
		written = unquoted(given.Str)
	}
	if v.Kind() == reflect.String {
		if given.Type != gjson.String && given.Type != gjson.Number {
			return false
		}
		v.SetString(written)
		return true
	}
	written = strings.ToLower(strings.TrimSpace(written))
	if v.Kind() == reflect.Bool {
		v.SetBool(written == "true")
		return written == "true" || written == "false"
	}
	number, err := strconv.ParseFloat(written, 64)
	switch {
	case err != nil, math.IsNaN(number), math.Abs(number) > largestExact:
		return false
	case v.CanFloat():
		v.SetFloat(number)
		return true
	case v.CanInt() && number == math.Trunc(number) && !v.OverflowInt(int64(number)):
		v.SetInt(int64(number))
		return true
	}
	return false
}

// isNothing reports whether given stands for no value of type t.
func isNothing(given gjson.Result, t reflect.Type) bool {
	blank := given.Type == gjson.String && strings.TrimSpace(unquoted(given.Str)) == ""
	return isNull(given) || blank && t.Kind() != reflect.String
}

func isNull(given gjson.Result) bool {
	return given.Type == gjson.Null || given.Type == gjson.String && strings.TrimSpace(unquoted(given.Str)) == "null"
}

// unwrapped returns the list or object that a string holds, or else given.
func unwrapped(given gjson.Result) gjson.Result {
	if given.Type != gjson.String {
		return given
	}
	for _, written := range []string{given.Str, unquoted(given.Str)} {
		if value, rest, err := readValue(written); err == nil && strings.TrimSpace(rest) == "" {
			return gjson.ParseBytes(value)
		}
	}
	return given
}

// gemmaMarks removes Gemma's quote mark, also where only a part of it is left.
var gemmaMarks = strings.NewReplacer(gemmaQuote, "", `<|"`, "", `"|>`, "")

// unquoted removes the marks that a server's parser left around a string.
func unquoted(s string) string {
	s = gemmaMarks.Replace(s)
	if len(s) < 2 || s[0] != s[len(s)-1] || s[0] != '"' && s[0] != '\'' {
		return s
	}
	var decoded string
	if json.Unmarshal([]byte(s), &decoded) == nil {
		return decoded
	}
	mark := s[:1]
	inner := s[1 : len(s)-1]
	// In `"Gauri" and "Kali"` the first mark is closed before another opens.
	before, _, found := strings.Cut(inner, mark+" ")
	if found && !strings.Contains(before, " "+mark) && strings.Contains(inner, " "+mark) {
		return s
	}
	return inner
}

// appendUnquoted appends given as JSON, with all its keys and strings [unquoted].
func appendUnquoted(out []byte, given gjson.Result) []byte {
	switch {
	case isNull(given):
		return append(out, "null"...)
	case given.Type == gjson.String && unquoted(given.Str) != given.Str:
		return append(out, quote(unquoted(given.Str))...)
	case given.Type != gjson.JSON:
		return append(out, given.Raw...)
	}
	brackets := "[]"
	if given.IsObject() {
		brackets = "{}"
	}
	out = append(out, brackets[0])
	start := len(out)
	for key, value := range given.ForEach {
		if len(out) > start {
			out = append(out, ',')
		}
		if given.IsObject() {
			out = append(out, quote(unquoted(key.Str))...)
			out = append(out, ':')
		}
		out = appendUnquoted(out, value)
	}
	return append(out, brackets[1])
}

// wanted words a type for a model.
func wanted(t reflect.Type) string {
	switch t.Kind() {
	case reflect.Pointer:
		return wanted(t.Elem())
	case reflect.Slice:
		return "a list, perhaps [], with each item " + wanted(t.Elem())
	case reflect.Struct, reflect.Map:
		return "an object"
	case reflect.String:
		return "a string"
	case reflect.Bool:
		return "true or false"
	case reflect.Float32, reflect.Float64:
		return "a number"
	}
	return "a whole number"
}
