package console

import (
	"bytes"
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/amulmemory/amul-memory/internal/lang/text"
	"github.com/amulmemory/amul-memory/internal/runs"
	"github.com/amulmemory/amul-memory/schema"
)

// This file puts what is stored for programs into words for people.

const quotedChars = 160

func quoted(words string) string { return "“" + text.Clip(words, quotedChars) + "”" }

// keyWords is for a field of the standing record, or a key of a memory's details.
func keyWords(key string) string { return capital(strings.ReplaceAll(key, "_", " ")) }

func statusWords(status schema.Status) string {
	if status == schema.StatusNone || status == "" {
		return "a fact"
	}
	return string(status)
}

// headlineOf rewords "field: value", which is the headline of a proposal for the standing record.
func headlineOf(result schema.Result) string {
	field, value, found := strings.Cut(result.Headline, ": ")
	isField := result.Action == schema.ActionProfile || result.Ref == "" && field == strings.ToLower(field)
	if !found || !isField || strings.Contains(field, " ") {
		return result.Headline
	}
	return keyWords(field) + ": " + value
}

// detailWords takes any JSON, because other programs store details too.
func detailWords(stored json.RawMessage) string {
	var value any
	decoder := json.NewDecoder(bytes.NewReader(stored))
	decoder.UseNumber()
	_ = decoder.Decode(&value) // what cannot be read shows as none
	return valueWords(value)
}

func valueWords(value any) string {
	var parts []string
	switch value := value.(type) {
	case nil:
	case bool:
		return map[bool]string{true: "yes", false: "no"}[value]
	case []any:
		for _, item := range value {
			parts = append(parts, valueWords(item))
		}
	case map[string]any:
		for _, key := range slices.Sorted(maps.Keys(value)) {
			parts = append(parts, strings.ReplaceAll(key, "_", " ")+" "+valueWords(value[key]))
		}
	default:
		return fmt.Sprint(value)
	}
	return cmp.Or(strings.Join(parts, ", "), "none")
}

// reasonWords says why a proposal was not accepted. The writer's own reason is worded for a model.
func reasonWords(result schema.Result) string {
	if result.Code == schema.CodeLeftOut || codeWords[result.Code] == "" {
		return withoutAdvice(result.Reason)
	}
	return codeWords[result.Code]
}

// withoutAdvice keeps only what happened, of a message that goes on to say what to do.
func withoutAdvice(message string) string {
	happened, _, _ := strings.Cut(plain(message), "; ")
	return happened
}

var actorNames = map[string]string{"MEMORY_ADMIN_TOKEN": "the shared admin key", "MEMORY_INTERNAL_TOKEN": "the shared read key"}

func actorWords(name string) string { return cmp.Or(actorNames[name], name) }

var jobNames = map[string]string{
	"agent":             "a model, with look-ups",
	"pipeline":          "a model",
	"extractive":        "no model",
	runs.JobConsolidate: "tidying up",
	runs.JobRelearn:     "reading again",
	runs.JobApply:       "a plan",
}

func jobWords(job string) string { return cmp.Or(jobNames[job], job) }
