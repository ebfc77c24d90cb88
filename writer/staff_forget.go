package writer

import (
	"context"
	"slices"
	"strings"

	"github.com/amulmemory/amul-memory/internal/memory"
	"github.com/amulmemory/amul-memory/internal/store"
	"github.com/amulmemory/amul-memory/schema"
	"github.com/amulmemory/amul-memory/writer/internal/account"
	"github.com/amulmemory/amul-memory/writer/internal/journal"
)

// Forget removes a memory for good, with its versions, chunks and quotes, and the standing-record
// values and held proposals that rest on the same turns. It returns the number of versions removed.
func (w *Writer) Forget(ctx context.Context, farmer, ref string) (versions int, err error) {
	if w.isZero() {
		return 0, errNoWriter
	}
	err = w.withMemory(ctx, farmer, ref, func(s *Session, lineage *memory.Lineage, ref string) error {
		family := lineage.Family(ref)
		c := new(journal.Change)
		if err := s.removeWhole(ctx, c, family, nil); err != nil {
			return err
		}
		versions = len(family)
		return s.state.Decide(ctx, "forget", ref, c)
	})
	return versions, err
}

// removeWhole adds to c the removal of a family of versions. Request holds the farmer's words that asked for it, if any.
func (s *Session) removeWhole(ctx context.Context, c *journal.Change, family []*store.Entry, request []schema.Evidence) error {
	var gone account.Removed
	for _, entry := range family {
		c.Remove(entry)
		gone.Memories = append(gone.Memories, entry.ID)
		gone.Turns = append(gone.Turns, entry.Turns...)
		if entry.Current() || entry.HiddenBy != "" {
			gone.Prose = append(gone.Prose, entry.Account)
			gone.Evidence = append(gone.Evidence, entry.Evidence...)
		}
	}
	for _, quote := range request {
		gone.Turns = append(gone.Turns, quote.Turn)
	}
	return s.leaveNoTrace(ctx, c, gone)
}

// leaveNoTrace adds to c all that keeps removed text from staying elsewhere, or from coming back.
func (s *Session) leaveNoTrace(ctx context.Context, c *journal.Change, gone account.Removed) error {
	s.clearProfile(c, gone)
	if err := s.clearHeld(ctx, c, gone); err != nil {
		return err
	}
	for _, turn := range slices.Compact(slices.Sorted(slices.Values(gone.Turns))) {
		journal.AddRecord(c, journal.TurnKey(s.farmer, turn), journal.TurnMark{State: journal.TurnForgotten})
	}
	if digests := removalDigests(s.farmer, strings.Join(gone.Prose, "\n"), gone.Evidence); len(digests) > 0 {
		s.state.Record.Removed = append(s.state.Record.Removed, journal.Removal{At: s.writer.journal.Now(), Digests: digests})
	}
	c.Scrub = true
	return nil
}

// clearProfile empties the fields of the standing record that rest on the same turns.
func (s *Session) clearProfile(c *journal.Change, gone account.Removed) {
	profile := cloneProfile(s.state.View.Profile())
	for field, evidence := range profile.Evidence {
		if gone.IsBehind(evidence) {
			delete(profile.Values, field)
			delete(profile.Evidence, field)
		}
	}
	for field, earlier := range s.state.Record.Replaced {
		if gone.IsBehind(earlier.Evidence) || profile.Values[field] == "" {
			s.state.Record.Replaced[field] = journal.ReplacedValue{RunID: earlier.RunID}
		}
	}
	if len(profile.Values) != len(s.state.View.Profile().Values) {
		s.setProfile(c, profile)
	}
}

// clearHeld drops the held proposals that rest on what was removed, and takes its words out of the others.
func (s *Session) clearHeld(ctx context.Context, c *journal.Change, gone account.Removed) error {
	held, err := s.writer.heldRecords(ctx, s.farmer)
	if err != nil {
		return err
	}
	isGone := func(id string) bool { return slices.Contains(gone.Memories, id) }
	for _, record := range held {
		it := record.Item
		switch {
		case slices.ContainsFunc(it.Result.Replaces, isGone), it.Memory != nil && slices.ContainsFunc(it.Memory.Replaces, isGone),
			it.Forget == nil && (gone.IsBehind(it.Result.Evidence) || slices.ContainsFunc(textsOf(it.fields()), gone.IsIn)):
			c.Drop = append(c.Drop, journal.HeldKey(s.farmer, it.ID))
		case it.Forget != nil && gone.Words != "": // it must stay, as it hides a memory, but its copy of the text must not
			if i := slices.IndexFunc(c.Entries(), func(e *store.Entry) bool { return e.HiddenBy == it.ID }); i >= 0 {
				record.Item.Result.Headline = c.Entries()[i].Headline
			}
			for i, quote := range it.Result.Evidence {
				if gone.IsIn(quote.Quote) {
					record.Item.Result.Evidence[i].Quote = account.RemovedText
				}
			}
			journal.AddRecord(c, journal.HeldKey(s.farmer, it.ID), record)
		default: // the assistant may have recalled the words in the turn that it cites
			if record.dropAnswers(gone.IsIn) {
				journal.AddRecord(c, journal.HeldKey(s.farmer, it.ID), record)
			}
		}
	}
	return nil
}
