package writer

import (
	"cmp"
	"context"
	"slices"

	"github.com/amulmemory/amul-memory/internal/fault"
	"github.com/amulmemory/amul-memory/internal/lang/text"
	"github.com/amulmemory/amul-memory/schema"
	"github.com/amulmemory/amul-memory/writer/internal/account"
)

// Addition is a fact that was missed, in a person's words.
type Addition struct {
	// Text is the account, dated today and marked as from staff.
	Text string
	// Headline defaults to Text, and Status to n/a.
	Headline string
	Status   schema.Status
	// Deadline is a day, as 2006-01-02.
	Deadline string
	Metadata schema.Metadata
	// DryRun returns the memory that would be written, and writes nothing.
	DryRun bool
}

// Add records a new memory from a person's text. It has no quotes, and counts as no session of the farmer.
func (w *Writer) Add(ctx context.Context, farmer string, addition Addition) (result schema.Result, err error) {
	if w.isZero() {
		return schema.Result{}, errNoWriter
	}
	statement := account.TidyStatement(account.Plain(addition.Text))
	if statement == "" {
		return result, fault.Input("a new memory needs its text")
	}
	p := tidy(schema.Proposal{
		Headline:  cmp.Or(account.OneLine(addition.Headline), text.Clip(account.OneLine(statement), w.parts.Limits.Headline)),
		Account:   statement,
		Status:    addition.Status,
		ExpiresAt: addition.Deadline,
		Metadata:  addition.Metadata,
		Evidence:  []schema.Citation{{Turn: 1, Quote: statement}},
	})
	if err := checkStaffText(textsOf(proseFields(p))...); err != nil {
		return result, err
	}
	if err := checkDeadline(p, schema.StatusNone, w.parts.Zone); err != nil {
		return result, err
	}
	err = w.withAnyFarmer(ctx, farmer, addition.DryRun, func(s *Session) error {
		for _, entry := range slices.Backward(s.state.View.Current()) {
			if len(entry.Statements) == 1 && endsWith(entry, p, w.parts.Zone) {
				result = saidAlready(entry, schema.ActionCreate)
				return nil
			}
			if text.Fold(entry.Headline) == text.Fold(p.Headline) && tells(entry, statement) && !differ(p.Metadata, entry.Metadata) {
				return fault.Input("memory %s says that already; change it with correct", entry.ID)
			}
		}
		result, err = s.writeByHand(ctx, "add", []schema.Turn{{User: statement, Time: s.staffTime()}}, p, "")
		return err
	})
	return result, err
}
