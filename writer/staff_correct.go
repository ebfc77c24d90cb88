package writer

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/amulmemory/amul-memory/internal/fault"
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
	// Text defaults to Headline. With neither, the account notes the new deadline and metadata, and the headline stays.
	Headline string
	// Corrects holds the wrong words of the account. They stay, marked with Text.
	Corrects []string
	// Status, if empty, stays as it is.
	Status schema.Status
	// Deadline is a day, as 2006-01-02, and Metadata holds the keys to set. [schema.None] clears either.
	// Only a turn said after the correction may change them again.
	Deadline string
	Metadata schema.Metadata
	// Seen, if set, is the version that the person read. If it is no longer current, the correction fails with [ErrChanged].
	Seen string
	// DryRun returns the version that would be written, and writes nothing.
	DryRun bool
}

// Correct writes a new version from a person's text, through the checks in code. The text is its
// own evidence, and the session count stays.
func (w *Writer) Correct(ctx context.Context, farmer, ref string, correction Correction) (result schema.Result, err error) {
	if w.isZero() {
		return schema.Result{}, errNoWriter
	}
	p := tidy(schema.Proposal{
		Headline:  correction.Headline,
		Status:    correction.Status,
		ExpiresAt: correction.Deadline,
		Metadata:  correction.Metadata,
	})
	written := account.Plain(cmp.Or(correction.Text, correction.Headline))
	statement := cmp.Or(written, fieldsInWords(p))
	if statement == "" {
		return result, fault.Input("a correction needs its text")
	}
	p.Account = account.TidyStatement(statement)
	p.Evidence = []schema.Citation{{Turn: 1, Quote: statement}}
	if err := checkStaffText(textsOf(proseFields(p))...); err != nil {
		return result, err
	}
	err = w.withMemoryOrPreview(ctx, farmer, ref, correction.DryRun, func(s *Session, lineage *memory.Lineage, ref string) error {
		current, err := s.editable(lineage, ref, distinct([]string{correction.Seen}, cleanRef)...)
		if err != nil {
			return err
		}
		if len(correction.Corrects) == 0 {
			current = memory.OpenPart(s.state.View.Current(), current)
		}
		if memory.IsClosedPart(current) && fieldsInWords(p) != "" {
			return fault.Input("that is an earlier part of the account; correct its words first, then the deadline or metadata")
		}
		if err := checkDeadline(p, current.Status, w.parts.Zone); err != nil {
			return err
		}
		for _, words := range correction.Corrects {
			p.Corrects = append(p.Corrects, account.AsSpelledIn(&current.Memory, words))
		}
		if endsWith(current, p, w.parts.Zone) { // given again after a failure that the journal made good
			result = saidAlready(current, schema.ActionUpdate)
			return nil
		}
		if p.Headline == "" && (written != "" || len(p.Corrects) > 0) {
			limit := w.parts.Limits.Headline
			p.Headline = cmp.Or(
				text.Clip(account.CorrectedHeadline(&current.Memory, p.Corrects, statement), limit),
				account.HeadlineWith(&current.Memory, p.Corrects, statement, limit),
			)
		}
		p.Replaces = []string{current.ID}
		// A person has the last word, whatever the clocks say.
		said := schema.Turn{User: statement + "\n" + p.Headline, Time: later(w.journal.Now(), current.LastChanged())}
		result, err = s.writeByHand(ctx, "correct", []schema.Turn{said}, tidy(p), current.ID)
		return err
	})
	return result, err
}

// fieldsInWords says what a proposal does to the deadline and the metadata.
func fieldsInWords(p schema.Proposal) string {
	var sentences []string
	switch p.ExpiresAt {
	case "":
	case schema.None:
		sentences = append(sentences, "There is no deadline now.")
	default:
		sentences = append(sentences, "The deadline is now "+p.ExpiresAt+".")
	}
	for _, key := range slices.Sorted(maps.Keys(p.Metadata)) {
		name := strings.ReplaceAll(key, "_", " ")
		if clears(p.Metadata, key) {
			sentences = append(sentences, "No "+name+" is recorded now.")
		} else {
			sentences = append(sentences, "The "+name+" is now "+strings.Join(p.Metadata.Texts(key), ", ")+".")
		}
	}
	return strings.Join(sentences, " ")
}

// checkDeadline refuses a person's deadline that cannot be read, or that a resolved matter would drop.
func checkDeadline(p schema.Proposal, status schema.Status, zone *time.Location) error {
	due, readable := deadline(p.ExpiresAt, zone)
	if !readable {
		return fault.Input("give the deadline as a day, such as 2026-10-31, or as none; %q is neither", p.ExpiresAt)
	}
	if !due.IsZero() && cmp.Or(p.Status, status) == schema.StatusResolved {
		return fault.Input("a resolved matter has no deadline; give it the status open or pending too")
	}
	return nil
}

// endsWith reports whether the last word on a memory is this very proposal of a person.
func endsWith(entry *store.Entry, p schema.Proposal, zone *time.Location) bool {
	story := account.Of(&entry.Memory)
	last := story[len(story)-1]
	body, _ := last.Body()
	unmarked := slices.ContainsFunc(p.Corrects, func(words string) bool {
		span, found := text.Find(entry.Account, strings.TrimRight(words, ".!?। "))
		return !found || !strings.HasPrefix(entry.Account[span.End:], " [corrected ")
	})
	return last.Origin.FromStaff && body == p.Account && !unmarked && hasFields(entry, p, zone) &&
		cmp.Or(p.Headline, entry.Headline) == entry.Headline && cmp.Or(p.Status, entry.Status) == entry.Status
}

// hasFields reports whether staff have given a memory the deadline and metadata of a proposal already.
func hasFields(entry *store.Entry, p schema.Proposal, zone *time.Location) bool {
	for field := range editsOf(p, time.Time{}) {
		if entry.StaffSet[field].IsZero() {
			return false
		}
	}
	wanted := schema.Metadata{}
	maps.Copy(wanted, entry.Metadata)
	setValues(wanted, p.Metadata, false)
	due, _ := deadline(p.ExpiresAt, zone) // checkDeadline has read it
	return (p.ExpiresAt == "" || due.Equal(entry.ExpiresAt)) && len(wanted) == len(entry.Metadata) && !differ(wanted, entry.Metadata)
}

func saidAlready(entry *store.Entry, action schema.Action) schema.Result {
	return schema.Result{
		Farmer:   entry.Farmer,
		Action:   action,
		Outcome:  schema.Accepted,
		Reason:   "it says that already",
		Headline: entry.Headline,
		Ref:      entry.ID,
		After:    &entry.Memory,
	}
}
