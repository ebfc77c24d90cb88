package writer

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"github.com/amulmemory/amul-memory/internal/fault"
	"github.com/amulmemory/amul-memory/internal/lang/guard"
	"github.com/amulmemory/amul-memory/internal/lang/text"
	"github.com/amulmemory/amul-memory/internal/store"
	"github.com/amulmemory/amul-memory/schema"
)

// Correction is a person's word on a memory.
type Correction struct {
	// Text is added to the account, dated today and marked as from staff.
	Text string
	// Headline defaults to the old one with the right figure, date or name put in, or else to Text. Text defaults to Headline.
	Headline string
	// Corrects holds the wrong words of the account. They stay, marked with Text.
	Corrects []string
	// Status, if empty, stays as it is.
	Status schema.Status
}

// Correct writes a new version from a person's text, through the checks in code. The text is its
// own evidence, and the session count stays.
func (w *Writer) Correct(ctx context.Context, farmer, ref string, correction Correction) (result schema.Result, err error) {
	statement := plain(cmp.Or(correction.Text, correction.Headline))
	if statement == "" {
		return result, fault.Input("a correction needs its text")
	}
	headline := cmp.Or(correction.Headline, text.Clip(oneLine(statement), w.parts.Settings.Limits.Headline))
	// As a farmer's words would be masked: a rescan alone lets a bare Aadhaar number pass for a tag.
	if len(guard.CleanTurn(schema.Turn{User: statement + "\n" + headline}, "").Secrets) > 0 {
		return result, fault.Input("nothing was written, because it holds something private; leave that out, or say what the number is, as in \"tag 3401...\"")
	}
	err = w.withMemory(ctx, farmer, ref, func(s *Session, family []*store.Entry, ref string) error {
		current := s.view.Find(s.currentOf(family, ref))
		if current == nil {
			return fault.Input("that memory is hidden, because the farmer asked to have it forgotten; see held list")
		}
		if correction.Headline == "" {
			headline = cmp.Or(correctedHeadline(&current.Memory, correction.Corrects, statement), headline)
			headline = text.Clip(headline, w.parts.Settings.Limits.Headline)
		}
		if endsWith(current, Correction{statement, correction.Headline, correction.Corrects, correction.Status}) { // given again after a failure that the journal made good
			result = schema.Result{
				Farmer: s.farmer, Action: schema.ActionUpdate, Outcome: schema.Accepted, Reason: "it says that already",
				Headline: current.Headline, Ref: current.ID, After: &current.Memory,
			}
			return nil
		}
		said := schema.Turn{User: strings.Join([]string{statement, headline}, "\n"), Time: w.now()}
		if current.LastSaid.After(said.Time) { // a person has the last word, whatever the clocks say
			said.Time = current.LastSaid
		}
		it := &item{Memory: new(tidy(schema.Proposal{
			Replaces: []string{current.ID}, Headline: headline, Account: statement, Corrects: correction.Corrects,
			Status: correction.Status, Evidence: []schema.Citation{{Turn: 1, Quote: statement}},
		}))}
		result, err = s.writeByHand(ctx, byStaff, []schema.Turn{said}, it, current.ID)
		result.Evidence = nil
		return err
	})
	return result, err
}

// endsWith reports whether the last word on a memory is this very correction.
func endsWith(entry *store.Entry, c Correction) bool {
	story := accountOf(&entry.Memory)
	body, label := story[len(story)-1].body()
	unmarked := slices.ContainsFunc(c.Corrects, func(words string) bool {
		span, found := text.Find(entry.Account, strings.TrimRight(words, ".!?। "))
		return !found || !strings.HasPrefix(entry.Account[span.End:], " [corrected ")
	})
	return strings.Contains(label, "from staff") && body == tidyStatement(c.Text) && !unmarked &&
		cmp.Or(oneLine(c.Headline), entry.Headline) == entry.Headline && cmp.Or(c.Status, entry.Status) == entry.Status
}

// SetReplyUse says whether replies may use the farmer's memories. Learning never touches the flag,
// so this needs no lease: an opt-out does not wait for a run.
func (w *Writer) SetReplyUse(ctx context.Context, farmer string, on bool) error {
	if farmer = schema.FarmerID(farmer); farmer == "" {
		return fault.Input("no farmer is named")
	}
	if err := w.ensureStore(ctx); err != nil {
		return err
	}
	stored, err := w.parts.Store.Get(ctx, []string{store.SettingsID(farmer)}, false)
	if err != nil {
		return err
	}
	point, err := store.EncodeSettings(farmer, on, append(stored, store.Point{})[0].Payload)
	if err != nil {
		return err
	}
	return w.parts.Store.Mutator().Put(ctx, []store.Point{point})
}
