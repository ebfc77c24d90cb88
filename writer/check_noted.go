package writer

import (
	"slices"

	"github.com/amulmemory/amul-memory/internal/store"
	"github.com/amulmemory/amul-memory/schema"
	"github.com/amulmemory/amul-memory/writer/internal/account"
)

// checkNotNoted keeps a turn that is read again from doubling what staff added when it was missed.
// Their words have no quotes, so it goes by the wording.
func (d *Draft) checkNotNoted(p schema.Proposal, evidence []schema.Evidence) *refusal {
	wasRead := func(quote schema.Evidence) bool { return d.session.marks[quote.Turn].State != "" }
	if d.author != byProposer || len(p.Replaces) > 0 || !slices.ContainsFunc(evidence, wasRead) {
		return nil
	}
	proposed := newSaying(nil, account.Statement{Text: p.Account})
	for _, entry := range d.view.Current() {
		for _, note := range staffNotesIn(entry) {
			if proposed.terms.isPhraseIn(note.terms) && proposed.hasOnlyFiguresOf(note.prose) {
				return refuse(schema.CodeRepeat, "staff have noted that already, in memory %s; to add to it, name it in replaces", entry.ID).
					in("replaces", "")
			}
		}
	}
	return nil
}

func staffNotesIn(entry *store.Entry) (notes []*saying) {
	for _, statement := range account.Of(&entry.Memory) {
		if statement.Origin.FromStaff {
			notes = append(notes, newSaying(entry, statement))
		}
	}
	return notes
}
