package writer

import (
	"slices"

	"github.com/amulmemory/amul-memory/internal/lang/matter"
	"github.com/amulmemory/amul-memory/internal/lang/text"
	"github.com/amulmemory/amul-memory/internal/store"
	"github.com/amulmemory/amul-memory/schema"
)

// checkRepeat refuses what is stored already, word for word. Whether other words tell the same
// matter is for the proposer to say: code only notes the likeness, so that it can be asked.
func (d *Draft) checkRepeat(it *item, p schema.Proposal, g grounds, before []*store.Entry) *refusal {
	if len(before) == 1 && len(p.Corrects) == 0 && !citesNewWords(g.evidence, &before[0].Memory) && tells(before[0], p.Account) {
		return refuseForGood(schema.CodeRepeat, "it repeats what memory %s holds, and cites no new words of the farmer", before[0].ID)
	}
	if len(before) > 0 {
		return nil
	}
	headline := text.Fold(p.Headline)
	for _, entry := range d.view.Current() {
		sameHeadline := text.Fold(entry.Headline) == headline
		nothingNew := !citesNewWords(g.evidence, &entry.Memory)
		if (!sameHeadline && !nothingNew) || !tells(entry, p.Account) || differ(p.Metadata, entry.Metadata) {
			continue
		}
		if nothingNew && (sameHeadline || !slices.Contains(d.made, entry.ID)) {
			return refuseForGood(schema.CodeRepeat, "it repeats memory %s, and cites no new words of the farmer", entry.ID)
		}
		if sameHeadline && entry.Status != schema.StatusResolved {
			return refuse(
				schema.CodeRepeat,
				"it repeats memory %s word for word; put that in replaces, to record that it was raised again",
				entry.ID,
			).in("replaces", "")
		}
	}
	if d.judging() {
		it.resembles = d.likestStored(p, g.evidence)
	}
	return nil
}

func tells(entry *store.Entry, prose string) bool {
	_, found := text.Find(entry.Account, prose)
	return found
}

// differ reports whether some key has another value in each.
func differ(a, b schema.Metadata) bool {
	for key := range a {
		if _, both := b[key]; both && !slices.Equal(a.Texts(key), b.Texts(key)) {
			return true
		}
	}
	return false
}

func citesNewWords(evidence []schema.Evidence, m *schema.Memory) bool {
	return slices.ContainsFunc(evidence, func(quote schema.Evidence) bool {
		if quote.ByAssistant || (len(m.Evidence) == 0 && slices.Contains(m.Turns, quote.Turn)) {
			return false
		}
		return !slices.ContainsFunc(m.Evidence, func(old schema.Evidence) bool {
			return old.Turn == quote.Turn && quoted(old.Quote, quote.Quote) != ""
		})
	})
}

// likestStored returns the id of the memory that a new one most resembles, or "". What this draft
// made is left out: the proposer had both in mind, and kept them apart.
func (d *Draft) likestStored(p schema.Proposal, evidence []schema.Evidence) string {
	if len(d.view.Current()) == 0 {
		return ""
	}
	sketch := matter.OfMemory(&schema.Memory{Headline: p.Headline, Account: p.Account, Metadata: p.Metadata, Evidence: evidence})
	likest := ""
	surest := 0.0
	for _, entry := range d.view.Current() {
		if slices.Contains(d.made, entry.ID) {
			continue
		}
		if sure := matter.Duplicate(sketch, matter.Cached(&entry.Memory)); sure > 0 && sure >= surest {
			likest = entry.ID
			surest = sure
		}
	}
	return likest
}

func sameMatterQuestion(it *item) Refusal {
	return refuse(schema.CodeRepeat, "it stands as a new memory, but resembles memory %s; "+
		"if they are one matter, propose it again with that in replaces, and otherwise leave it out", it.resembles).
		in("replaces", it.Memory.Headline).to(it)
}

// withdrawAnswered drops the new memory that was asked about, once the proposer has given it again in another form.
func (d *Draft) withdrawAnswered(answer *item) {
	if answer.Memory == nil {
		return
	}
	asked := slices.IndexFunc(d.items, func(it *item) bool {
		if it.resembles == "" || it.Round == answer.Round || !it.inEffect() {
			return false
		}
		joined := slices.Contains(answer.Result.Replaces, it.resembles)
		reworded := len(answer.Memory.Replaces) == 0 && answer.resembles == it.resembles
		return (joined || reworded) &&
			slices.ContainsFunc(answer.Turns, func(at int) bool { return slices.Contains(it.Turns, at) })
	})
	if asked >= 0 {
		d.items = slices.Delete(d.items, asked, asked+1)
		d.rebuild()
	}
}
