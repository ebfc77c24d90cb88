package writer

import (
	"errors"
	"fmt"

	"github.com/amulmemory/amul-memory/internal/lang/text"
	"github.com/amulmemory/amul-memory/schema"
	"github.com/amulmemory/amul-memory/writer/internal/account"
)

// Refusal tells a proposer what is wrong with one of its proposals, or what code asks about it.
type Refusal struct {
	// Proposal names it as the proposer listed it, such as "memories 2".
	Proposal string `json:"proposal"`
	// Field and Words say where to mend it. The words are the proposer's own, and are not stored.
	Field  string `json:"field,omitempty"`
	Words  string `json:"words,omitempty"`
	Reason string `json:"reason"`
}

// refusal is why a check did not pass a proposal.
type refusal struct {
	code schema.Code
	// reason is stored and shown, so it holds nothing private and no more of the proposal than a figure, date or name.
	reason string
	field  string
	words  string
	// final is set if no mending can help, so that it costs no model call.
	final bool
}

// maxRefusedChars is enough of the words for their writer to find them.
const maxRefusedChars = 100

// holdAsOrder sends an item to a person.
var holdAsOrder = refuseForGood(schema.CodeOrder, "it reads like an instruction to the assistant")

func refuse(code schema.Code, format string, args ...any) *refusal {
	return &refusal{code: code, reason: fmt.Sprintf(format, args...)}
}

func refuseForGood(code schema.Code, format string, args ...any) *refusal {
	r := refuse(code, format, args...)
	r.final = true
	return r
}

// in names the field and the words at fault.
func (r *refusal) in(field, words string) *refusal {
	r.field = field
	r.words = text.Clip(words, maxRefusedChars)
	return r
}

func (r *refusal) to(it *item) Refusal {
	return Refusal{Proposal: it.name, Field: r.field, Words: r.words, Reason: r.reason}
}

func (r *refusal) asError() error {
	if r == nil {
		return nil
	}
	return errors.New(r.reason)
}

// field is some words of a proposal, under the name by which its proposer knows them.
type field struct {
	name string
	text string
}

func fieldsNamed(name string, texts ...string) []field {
	fields := make([]field, len(texts))
	for i, words := range texts {
		fields[i] = field{name, words}
	}
	return fields
}

// proseFields returns what the proposer wrote in its own words, the account first.
func proseFields(p schema.Proposal) []field {
	fields := []field{{"account", p.Account}, {"headline", p.Headline}}
	return append(fields, fieldsNamed("metadata", account.MetadataLines(p.Metadata)...)...)
}

func quoteFields(evidence []schema.Evidence) []field {
	return fieldsNamed("evidence", account.QuotesOf(evidence)...)
}

func textsOf(fields []field) []string {
	texts := make([]string, len(fields))
	for i, f := range fields {
		texts[i] = f.text
	}
	return texts
}
