package writer

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"github.com/amulmemory/amul-memory/internal/fault"
	"github.com/amulmemory/amul-memory/internal/lang/guard"
	"github.com/amulmemory/amul-memory/internal/lang/text"
	"github.com/amulmemory/amul-memory/internal/memory"
	"github.com/amulmemory/amul-memory/internal/store"
	"github.com/amulmemory/amul-memory/schema"
	"github.com/amulmemory/amul-memory/writer/internal/account"
)

// Correction is a person's word on a memory.
type Correction struct {
	// Text is added to the account, dated today and marked as from staff.
	Text string
	// Headline defaults to the old one with the right figure, date or name put in, or else followed by Text.
	// Text defaults to Headline.
	Headline string
	// Corrects holds the wrong words of the account. They stay, marked with Text.
	Corrects []string
	// Status, if empty, stays as it is.
	Status schema.Status
	// DryRun returns the version that would be written, and writes nothing.
	DryRun bool
}

// Correct writes a new version from a person's text, through the checks in code. The text is its
// own evidence, and the session count stays.
func (w *Writer) Correct(ctx context.Context, farmer, ref string, correction Correction) (result schema.Result, err error) {
	if w.isZero() {
		return schema.Result{}, errNoWriter
	}
	statement := account.Plain(cmp.Or(correction.Text, correction.Headline))
	if statement == "" {
		return result, fault.Input("a correction needs its text")
	}
	headline := cmp.Or(correction.Headline, text.Clip(account.OneLine(statement), w.parts.Limits.Headline))
	// As a farmer's words would be masked: a rescan alone lets a bare Aadhaar number pass for a tag.
	if len(guard.CleanTurn(schema.Turn{User: statement + "\n" + headline}, "").Secrets) > 0 {
		return result, fault.Input("nothing was written, because it holds something private; " +
			"leave that out, or say what the number is, as in \"tag 3401...\"")
	}
	err = w.withMemoryOrPreview(ctx, farmer, ref, correction.DryRun, func(s *Session, lineage *memory.Lineage, ref string) error {
		current := s.state.View.Find(currentOf(lineage, ref))
		if current == nil {
			return fault.Input("that memory is hidden, because the farmer asked to have it forgotten; see held list")
		}
		correction.Corrects = slices.Clone(correction.Corrects)
		for i, words := range correction.Corrects {
			correction.Corrects[i] = account.AsSpelledIn(&current.Memory, words)
		}
		if correction.Headline == "" {
			limit := w.parts.Limits.Headline
			headline = cmp.Or(
				text.Clip(account.CorrectedHeadline(&current.Memory, correction.Corrects, statement), limit),
				account.HeadlineWith(&current.Memory, correction.Corrects, statement, limit),
			)
		}
		correction.Text = statement
		if endsWith(current, correction) { // given again after a failure that the journal made good
			result = schema.Result{
				Farmer: s.farmer, Action: schema.ActionUpdate, Outcome: schema.Accepted, Reason: "it says that already",
				Headline: current.Headline, Ref: current.ID, After: &current.Memory,
			}
			return nil
		}
		// A person has the last word, whatever the clocks say.
		said := schema.Turn{User: statement + "\n" + headline, Time: later(w.journal.Now(), current.LastChanged())}
		it := &item{Memory: new(tidy(schema.Proposal{
			Replaces: []string{current.ID}, Headline: headline, Account: statement, Corrects: correction.Corrects,
			Status: correction.Status, Evidence: []schema.Citation{{Turn: 1, Quote: statement}},
		}))}
		d, err := s.draftByHand(ctx, byStaff, []schema.Turn{said}, it, current.ID)
		result = it.Result
		result.Evidence = nil
		if err != nil {
			return err
		}
		result.After = d.results()[0].After
		if correction.DryRun {
			return nil
		}
		return s.state.Decide(ctx, "correct", current.ID, d.change)
	})
	return result, err
}

// endsWith reports whether the last word on a memory is this very correction.
func endsWith(entry *store.Entry, c Correction) bool {
	story := account.Of(&entry.Memory)
	last := story[len(story)-1]
	body, _ := last.Body()
	unmarked := slices.ContainsFunc(c.Corrects, func(words string) bool {
		span, found := text.Find(entry.Account, strings.TrimRight(words, ".!?। "))
		return !found || !strings.HasPrefix(entry.Account[span.End:], " [corrected ")
	})
	return last.Origin.FromStaff && body == account.TidyStatement(c.Text) && !unmarked &&
		cmp.Or(account.OneLine(c.Headline), entry.Headline) == entry.Headline && cmp.Or(c.Status, entry.Status) == entry.Status
}
