package writer

import (
	"slices"

	"github.com/amulmemory/amul-memory/internal/store"
	"github.com/amulmemory/amul-memory/schema"
	"github.com/amulmemory/amul-memory/writer/internal/account"
	"github.com/amulmemory/amul-memory/writer/internal/journal"
)

// goesWith reports whether a held proposal goes with a removal.
func (it *item) goesWith(gone account.Removed) bool {
	isGone := func(id string) bool { return slices.Contains(gone.Memories, id) }
	switch {
	case slices.ContainsFunc(it.Result.Replaces, isGone), it.Memory != nil && slices.ContainsFunc(it.Memory.Replaces, isGone):
		return true
	case it.Forget != nil:
		return false
	case slices.ContainsFunc(textsOf(it.fields()), gone.IsIn):
		return true
	}
	// One from the same turn stays only if it is plainly another matter. An instruction is no matter of its own.
	sameWords := func(quote schema.Evidence) bool {
		return slices.Contains(gone.Turns, quote.Turn) && (len(quotesOfTurn(gone.Evidence, quote.Turn)) == 0 || gone.IsQuotedBy(quote))
	}
	return gone.IsBehind(it.Result.Evidence) &&
		(it.Result.Code == schema.CodeOrder || slices.ContainsFunc(it.Result.Evidence, sameWords))
}

// clearHeld drops the held proposals that rest on what was removed, and takes its words out of the others.
func (s *Session) clearHeld(r *removal, held []heldRecord, removed journal.Removal) {
	for _, record := range held {
		key := journal.HeldKey(s.farmer, record.Item.ID)
		switch {
		case record.Item.goesWith(r.gone):
			r.change.Drop = append(r.change.Drop, key)
			r.report.Held++
		case record.clear(r.gone, removed, r.change.Entries()):
			journal.AddRecord(&r.change, key, record)
		}
	}
}

// clear takes removed words out of a proposal that stays, and reports whether it may have changed.
func (r *heldRecord) clear(gone account.Removed, removed journal.Removal, rewritten []*store.Entry) (changed bool) {
	result := &r.Item.Result
	if r.Item.Forget != nil { // it must stay, as it hides a memory, but its copy of the text must not
		if i := slices.IndexFunc(rewritten, func(e *store.Entry) bool { return e.HiddenBy == r.Item.ID }); i >= 0 {
			result.Headline = rewritten[i].Headline
		}
		for i, quote := range result.Evidence {
			if gone.IsIn(quote.Quote) {
				result.Evidence[i].Quote = account.RemovedText
			}
		}
		return gone.Words != ""
	}
	changed = r.dropAnswers(gone.IsIn) // the assistant may have recalled the words in the turn that it cites
	for number, turn := range r.Turns {
		r.Turns[number] = journal.Removals{removed}.Blank(turn)
		changed = changed || r.Turns[number] != turn
	}
	return changed
}
