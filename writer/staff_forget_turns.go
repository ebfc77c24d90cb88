package writer

import (
	"context"
	"slices"
	"strings"

	"github.com/amulmemory/amul-memory/internal/lang/text"
	"github.com/amulmemory/amul-memory/internal/memory"
	"github.com/amulmemory/amul-memory/internal/store"
	"github.com/amulmemory/amul-memory/schema"
	"github.com/amulmemory/amul-memory/writer/internal/account"
	"github.com/amulmemory/amul-memory/writer/internal/blank"
	"github.com/amulmemory/amul-memory/writer/internal/journal"
)

// survivor is something that stays after a removal, with the quotes behind it.
type survivor struct {
	prose    string
	evidence []schema.Evidence
}

// otherMatters returns the statements and held proposals that the removal leaves.
func (r *removal) otherMatters(lineage *memory.Lineage, held []heldRecord) []survivor {
	var matters []survivor
	for _, entry := range lineage.Versions() {
		if !isNewest(entry) || slices.Contains(r.gone.Memories, entry.ID) {
			continue
		}
		if i := slices.IndexFunc(r.change.Entries(), func(e *store.Entry) bool { return e.ID == entry.ID }); i >= 0 {
			entry = r.change.Entries()[i]
		}
		for _, statement := range account.Of(&entry.Memory) {
			body, _ := statement.Body()
			matters = append(matters, survivor{prose: body, evidence: statement.Evidence})
		}
	}
	for _, record := range held {
		if record.Item.Forget == nil && !record.Item.goesWith(r.gone) {
			matters = append(matters, survivor{prose: record.Item.Result.Headline, evidence: record.Item.Result.Evidence})
		}
	}
	return matters
}

// staffSentences returns those of staff's that go, as if quoted. They name no turn, though an earlier one may say the same.
func (r *removal) staffSentences(lineage *memory.Lineage) (sentences []schema.Evidence) {
	gone := strings.Join(r.gone.Prose, "\n")
	for _, entry := range lineage.Versions() {
		if !isNewest(entry) || !r.touches(entry.ID) {
			continue
		}
		for _, note := range staffNotesIn(entry) {
			for _, sentence := range text.Sentences(note.prose) {
				if strings.Contains(gone, sentence) {
					sentences = append(sentences, schema.Evidence{Quote: sentence})
				}
			}
		}
	}
	return sentences
}

func quotesOfTurn(evidence []schema.Evidence, turn string) []schema.Evidence {
	return slices.DeleteFunc(slices.Clone(evidence), func(quote schema.Evidence) bool { return quote.Turn != turn })
}

// recordRemoval says what must never be read again, and marks the turns. A turn that gave nothing else
// goes whole, since a quote seldom covers all that was said of a matter. Any other loses only its spans.
func (s *Session) recordRemoval(ctx context.Context, r *removal, lineage *memory.Lineage, others []survivor) (journal.Removal, error) {
	record := journal.Removal{At: s.writer.journal.Now(), Versions: r.gone.Memories, Places: r.places, Statements: r.statements}
	var turns []schema.Turn
	for _, id := range slices.Compact(slices.Sorted(slices.Values(r.gone.Turns))) {
		turns = append(turns, schema.Turn{ID: id})
	}
	if err := s.readMarks(ctx, turns); err != nil {
		return record, err
	}
	touched := slices.Clone(record.Versions)
	for _, place := range record.Places {
		touched = append(touched, place.Version)
	}
	record.Pruned = s.pruned.Before(touched)
	removedQuotes := r.staffSentences(lineage)
	for _, turn := range turns {
		key := journal.TurnKey(s.farmer, turn.ID)
		mark, marked := s.marks[turn.ID]
		gone, kept := r.divideTurn(turn.ID, others)
		removedQuotes = append(removedQuotes, gone...)
		spans := blank.Spans{Turn: turn.ID, Gone: blank.Anchors(gone), Kept: blank.Anchors(kept)}
		unfinished := marked && mark.State != journal.TurnDone
		if len(spans.Gone) == 0 || mark.State == journal.TurnForgotten || (len(kept) == 0 && !unfinished) {
			record.Turns = append(record.Turns, turn.ID)
			journal.AddRecord(&r.change, key, journal.TurnMark{State: journal.TurnForgotten})
			continue
		}
		record.Spans = append(record.Spans, spans)
		if marked {
			mark.Versions = slices.DeleteFunc(mark.Versions, func(id string) bool { return slices.Contains(record.Versions, id) })
			mark = mark.WithoutReasons()
			journal.AddRecord(&r.change, key, mark)
		}
	}
	record.Digests = sentenceDigests(s.farmer, removedQuotes)
	return record, nil
}

// divideTurn returns the words of a turn that are removed, and those that other matters rest on.
func (r *removal) divideTurn(turn string, others []survivor) (gone, kept []schema.Evidence) {
	var stays string
	for _, other := range others {
		if quotes := quotesOfTurn(other.evidence, turn); len(quotes) > 0 {
			kept = append(kept, quotes...)
			stays += other.prose + "\n"
		}
	}
	gone = quotesOfTurn(r.gone.Evidence, turn)
	if len(kept) == 0 || r.gone.Words != "" { // a redaction has divided its quotes already
		return gone, kept
	}
	// A model may quote the whole message for each of its matters.
	spared, taken := account.Apportion(gone, strings.Join(r.gone.Prose, "\n"), stays)
	if len(taken) == 0 {
		return gone, kept
	}
	return taken, append(kept, spared...)
}

// clearOtherQuotes takes the removed spans out of the quotes of other memories. Their text stays, and so do their vectors.
func (s *Session) clearOtherQuotes(ctx context.Context, r *removal, removed journal.Removal) error {
	if len(removed.Spans) == 0 {
		return nil
	}
	stored, err := store.Load(ctx, s.parts.Store, store.Filter{Farmer: s.farmer, Vectors: true})
	if err != nil {
		return err
	}
	var rewritten []*store.Entry
	for _, entry := range stored.Entries {
		left := journal.Removals{removed}.BlankQuotes(entry.Evidence)
		if slices.Equal(left, entry.Evidence) || r.touches(entry.ID) {
			continue
		}
		next := *entry
		next.Evidence = left
		r.change.Rewrite(entry, &next)
		rewritten = append(rewritten, &next)
	}
	if s.options.DryRun {
		return nil
	}
	return s.writer.journal.Embed(ctx, rewritten, stored.Entries)
}

// touches reports whether the removal deletes or rewrites a version.
func (r *removal) touches(id string) bool {
	return slices.Contains(r.gone.Memories, id) ||
		slices.ContainsFunc(r.change.Entries(), func(rewritten *store.Entry) bool { return rewritten.ID == id })
}
