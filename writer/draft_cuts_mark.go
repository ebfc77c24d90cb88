package writer

import (
	"slices"

	"github.com/amulmemory/amul-memory/writer/internal/journal"
)

// cutsByTurn returns, by turn id, what the marks record of the cuts.
func (d *Draft) cutsByTurn() map[string][]journal.Cut {
	if d.cuts.shown == nil {
		return d.cuts.planned
	}
	byTurn := map[string][]journal.Cut{}
	for _, p := range d.cuts.places {
		turn := d.cuts.shown[p.at]
		cut := journal.Cut{Kind: p.kind, Assistant: p.assistant, Start: p.Start, End: p.End, Of: len(sideOf(turn, p.assistant))}
		if p.at != earlierTurn && !slices.Contains(byTurn[turn.ID], cut) {
			byTurn[turn.ID] = append(byTurn[turn.ID], cut)
		}
	}
	return byTurn
}

// noteCuts returns a turn's cuts, those of earlier readings included, and keeps them for the session's later batches.
func (d *Draft) noteCuts(turn string) []journal.Cut {
	mark := d.session.marks[turn]
	for _, cut := range d.cutsByTurn()[turn] {
		if !slices.Contains(mark.Cuts, cut) {
			mark.Cuts = append(mark.Cuts, cut)
			d.session.marks[turn] = mark
		}
	}
	return mark.Cuts
}

// cutEarlier takes from the turn before the batch what was cut when it was read.
func (d *Draft) cutEarlier() {
	if d.earlier == nil || len(d.session.marks[d.earlier.ID].Cuts) == 0 {
		return
	}
	d.keepShown()
	for _, cut := range d.session.marks[d.earlier.ID].Cuts {
		said := sideOf(*d.earlier, cut.Assistant)
		p := cutPlace{at: earlierTurn, assistant: cut.Assistant, kind: cut.Kind}
		p.End = len(said) // all of it, if it is masked otherwise than it was then
		if cut.Of == len(said) && 0 <= cut.Start && cut.Start < cut.End && cut.End <= len(said) {
			p.Start = cut.Start
			p.End = cut.End
		}
		d.cuts.places = append(d.cuts.places, p)
	}
	d.cutTurns()
}
