package writer

import (
	"context"
	"maps"
	"slices"
	"strings"

	"github.com/amulmemory/amul-memory/internal/lang/text"
	"github.com/amulmemory/amul-memory/internal/store"
	"github.com/amulmemory/amul-memory/schema"
)

// Forget removes a memory for good, with its versions, chunks and quotes, and the standing-record
// values and held proposals that rest on the same turns. It returns the number of versions removed.
func (w *Writer) Forget(ctx context.Context, farmer, ref string) (versions int, err error) {
	err = w.withMemory(ctx, farmer, ref, func(s *Session, family []*store.Entry, ref string) error {
		c := new(change)
		if err := s.removeWhole(ctx, c, family, nil); err != nil {
			return err
		}
		versions = len(family)
		return s.decide(ctx, "forget", ref, c)
	})
	return versions, err
}

// removeWhole adds to c the removal of a family of versions. Request holds the farmer's words that asked for it, if any.
func (s *Session) removeWhole(ctx context.Context, c *change, family []*store.Entry, request []schema.Evidence) error {
	var gone removed
	for _, entry := range family {
		c.remove(entry)
		gone.memories, gone.turns = append(gone.memories, entry.ID), append(gone.turns, entry.Turns...)
		if entry.Current() || entry.HiddenBy != "" {
			gone.prose, gone.evidence = append(gone.prose, entry.Account), append(gone.evidence, entry.Evidence...)
		}
	}
	for _, quote := range request {
		gone.turns = append(gone.turns, quote.Turn)
	}
	return s.leaveNoTrace(ctx, c, gone)
}

// removed is what a person took out.
type removed struct {
	// memories are the versions that are deleted whole.
	memories []string
	turns    []string
	prose    []string
	evidence []schema.Evidence
	// words are what the person named, if only some text goes.
	words string
}

func (r removed) isIn(prose string) bool {
	return r.words != "" && len(text.FindAll(prose, r.words)) > 0
}

// leaveNoTrace adds to c all that keeps removed text from staying elsewhere, or from coming back.
func (s *Session) leaveNoTrace(ctx context.Context, c *change, gone removed) error {
	turns := map[string]bool{}
	for _, turn := range gone.turns {
		turns[turn] = true
	}
	restsOnThem := func(evidence []schema.Evidence) bool {
		return slices.ContainsFunc(evidence, func(quote schema.Evidence) bool { return turns[quote.Turn] })
	}

	profile := cloneProfile(s.view.Profile())
	for field, evidence := range profile.Evidence {
		if restsOnThem(evidence) {
			delete(profile.Values, field)
			delete(profile.Evidence, field)
		}
	}
	for field, earlier := range s.record.Replaced {
		if restsOnThem(earlier.Evidence) || profile.Values[field] == "" {
			s.record.Replaced[field] = replacedValue{RunID: earlier.RunID}
		}
	}
	if len(profile.Values) != len(s.view.Profile().Values) {
		s.setProfile(c, profile)
	}

	held, err := s.writer.heldRecords(ctx, s.farmer)
	if err != nil {
		return err
	}
	isGone := func(id string) bool { return slices.Contains(gone.memories, id) }
	for _, record := range held {
		it := record.Item
		switch {
		case slices.ContainsFunc(it.Result.Replaces, isGone), it.Memory != nil && slices.ContainsFunc(it.Memory.Replaces, isGone),
			it.Forget == nil && (restsOnThem(it.Result.Evidence) || slices.ContainsFunc(textsOf(it.fields()), gone.isIn)):
			c.Drop = append(c.Drop, heldKey(s.farmer, it.ID))
		case it.Forget != nil && gone.words != "": // it must stay, as it hides a memory, but its copy of the text must not
			if i := slices.IndexFunc(c.entries, func(e *store.Entry) bool { return e.HiddenBy == it.ID }); i >= 0 {
				record.Item.Result.Headline = c.entries[i].Headline
			}
			for i, quote := range it.Result.Evidence {
				if gone.isIn(quote.Quote) {
					record.Item.Result.Evidence[i].Quote = removedAccount
				}
			}
			addRecord(c, heldKey(s.farmer, it.ID), record)
		default: // the assistant may have recalled the words in the turn that it cites
			if record.dropAnswers(gone.isIn) {
				addRecord(c, heldKey(s.farmer, it.ID), record)
			}
		}
	}

	for _, turn := range slices.Sorted(maps.Keys(turns)) {
		addRecord(c, turnKey(s.farmer, turn), turnMark{State: turnForgotten})
	}
	if digests := removalDigests(s.farmer, strings.Join(gone.prose, "\n"), gone.evidence); len(digests) > 0 {
		s.record.Removed = append(s.record.Removed, removal{s.writer.now(), digests})
	}
	c.Scrub = true
	return nil
}
