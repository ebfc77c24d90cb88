package account

import (
	"slices"
	"strings"

	"github.com/amulmemory/amul-memory/internal/lang/names"
	"github.com/amulmemory/amul-memory/internal/lang/text"
	"github.com/amulmemory/amul-memory/schema"
)

// nameField is the field of the standing record that holds the farmer's name. Any account may use that without being about it.
const nameField = "name_used"

// Removed is what a person took out.
type Removed struct {
	// Memories are the versions that are deleted whole.
	Memories []string
	Turns    []string
	Prose    []string
	Evidence []schema.Evidence
	// Words are what the person named, if only some text goes.
	Words string
}

// IsIn reports whether prose holds the words that the person named.
func (r Removed) IsIn(prose string) bool {
	return r.Words != "" && len(Find(prose, r.Words)) > 0
}

// IsBehind reports whether any of the evidence is from a turn that supported what was removed.
func (r Removed) IsBehind(evidence []schema.Evidence) bool {
	return slices.ContainsFunc(evidence, func(quote schema.Evidence) bool { return slices.Contains(r.Turns, quote.Turn) })
}

// IsQuotedBy reports whether a quote holds all of a removed one.
func (r Removed) IsQuotedBy(quote schema.Evidence) bool {
	return r.IsIn(quote.Quote) || slices.ContainsFunc(sentencesOf(r.Evidence), func(gone schema.Evidence) bool {
		_, found := text.Find(quote.Quote, gone.Quote)
		return found && gone.Turn == quote.Turn
	})
}

// Spares returns the quotes that are left of a field of the standing record, and whether the field stays.
// One from the same turn as what was removed stays if it plainly says something else.
func (r Removed) Spares(field, value string, evidence []schema.Evidence) (left []schema.Evidence, stays bool) {
	if r.IsIn(value) {
		return nil, false
	}
	if !r.IsBehind(evidence) {
		return evidence, true
	}
	prose := strings.Join(r.Prose, "\n")
	if field != nameField && speaksOf(value, prose, "") {
		return nil, false
	}
	for _, quote := range evidence {
		quoted := slices.ContainsFunc(r.Evidence, func(gone schema.Evidence) bool { return gone.Turn == quote.Turn })
		switch {
		case !slices.Contains(r.Turns, quote.Turn), quoted && !r.IsQuotedBy(quote):
		case field == nameField:
			quote.Quote = nameIn(quote.Quote, value)
		default:
			return nil, false
		}
		if quote.Quote != "" {
			left = append(left, quote)
		}
	}
	return left, true
}

// nameIn returns the first word of a quote that is part of the name, or "".
func nameIn(quote, name string) string {
	for word := range strings.FieldsSeq(quote) {
		word = strings.Trim(word, ".,;!?।")
		if slices.ContainsFunc(strings.Fields(name), names.In(word).Has) {
			return word
		}
	}
	return ""
}
