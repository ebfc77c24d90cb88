package bot

import (
	"encoding/json"
	"maps"
	"regexp"
	"slices"
	"strings"
)

// label is what JSON says that a value is. It has several readings where a key such as "value" or
// "number" says too little alone.
type label []string

var (
	wordBreak = regexp.MustCompile(`([a-z])([A-Z])|_`)
	vagueKey  = regexp.MustCompile(`(?i)^(values?|val|text|data|number|num|no|id|code)$`)
	namingKey = regexp.MustCompile(`(?i)^(name|key|label|field|type|title)$`)
	plainName = regexp.MustCompile(`^[\pL\pM _./-]{1,60}$`)
)

// child labels the value at key in an object. A vague key is also read after the key above it, and
// after the name beside it.
func (l label) child(key string, object map[string]any) label {
	words := func(s string) string { return wordBreak.ReplaceAllString(s, "$1 $2") }
	if !vagueKey.MatchString(key) {
		return label{words(key)}
	}
	outer := slices.Clone(l[:min(len(l), 1)])
	for _, sibling := range slices.Sorted(maps.Keys(object)) {
		if name, ok := object[sibling].(string); ok && namingKey.MatchString(sibling) && plainName.MatchString(name) {
			outer = append(outer, words(name))
		}
	}
	var readings label
	for _, name := range outer {
		readings = append(readings, name, name+" "+key)
	}
	return append(readings, key)
}

// readings are the words to put before the value, so that package guard knows what it is.
func (l label) readings() []string {
	if len(l) == 0 {
		return []string{""}
	}
	prefixes := make([]string, len(l))
	for i, name := range l {
		prefixes[i] = name + ": "
	}
	return prefixes
}

// rewrite passes every key, string and number of JSON through change, also where a string is itself
// JSON, whose escapes would hide it. Anything else is one text.
func rewrite(s string, l label, change func(label, string) string) string {
	var value any
	decoder := json.NewDecoder(strings.NewReader(s))
	decoder.UseNumber()
	if !json.Valid([]byte(s)) || decoder.Decode(&value) != nil {
		return strings.TrimSpace(change(l, s))
	}
	return encode(rewriteValue(value, l, change))
}

func rewriteValue(value any, l label, change func(label, string) string) any {
	switch value := value.(type) {
	case map[string]any:
		changed := make(map[string]any, len(value))
		for _, key := range slices.Sorted(maps.Keys(value)) {
			changed[change(label{}, key)] = rewriteValue(value[key], l.child(key, value), change)
		}
		return changed
	case []any:
		for i, item := range value {
			value[i] = rewriteValue(item, l, change)
		}
	case string:
		if strings.ContainsAny(value, "{[") && json.Valid([]byte(value)) {
			return rewrite(value, l, change)
		}
		return change(l, value)
	case json.Number:
		if changed := change(l, value.String()); changed != value.String() {
			return changed
		}
	}
	return value
}
