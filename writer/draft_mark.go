package writer

import (
	"slices"

	"github.com/amulmemory/amul-memory/internal/lang/text"
	"github.com/amulmemory/amul-memory/schema"
	"github.com/amulmemory/amul-memory/writer/internal/journal"
)

// newMark starts the mark of a turn that this draft has read.
func (d *Draft) newMark(turn schema.Turn, state journal.TurnState) journal.TurnMark {
	options := d.session.options
	return journal.TurnMark{
		State:      state,
		Time:       turn.Time,
		RunID:      options.RunID,
		Model:      options.Model,
		PromptHash: options.PromptHash,
		RecordedAt: d.at,
		Cuts:       d.noteCuts(turn.ID),
	}
}

// markOf says what became of a turn. It stays listed if a proposal on it was rejected and not mended.
func (d *Draft) markOf(at int) journal.TurnMark {
	mark := d.newMark(d.turns[at], journal.TurnDone)
	earlier := d.session.marks[d.turns[at].ID]
	mark.Versions = slices.Clone(earlier.Versions)
	mark.Fields = slices.Clone(earlier.Fields)
	for _, it := range d.items {
		cites := slices.Contains(it.Turns, at)
		if cites && slices.Contains(d.made, it.ID) {
			mark.Versions = append(mark.Versions, it.ID)
		}
		switch outcome := it.Result.Outcome; {
		case outcome == schema.Accepted && cites && it.Profile != nil:
			mark.Fields = append(mark.Fields, it.Profile.Field)
		case outcome == schema.Held && cites:
			mark.Unaccepted = append(mark.Unaccepted, journal.Unaccepted{Code: it.Result.Code, Held: it.ID})
		case outcome == schema.Rejected && (cites || len(it.Turns) == 0):
			rejection := journal.Unaccepted{Code: it.Result.Code, Mended: d.isMended(it, at)}
			// Last, because the mark's reason is that of the last rejection.
			mark.Unaccepted = slices.DeleteFunc(mark.Unaccepted, func(u journal.Unaccepted) bool { return u == rejection })
			mark.Unaccepted = append(mark.Unaccepted, rejection)
			if !rejection.Mended {
				mark.State = journal.TurnRejected
				mark.Reason = it.Result.Reason
			}
		}
	}
	return mark
}

// isMended reports whether a later proposal on the turn stands in the place of a rejected one.
func (d *Draft) isMended(it *item, at int) bool {
	return slices.ContainsFunc(d.items, func(later *item) bool {
		return later.Round > it.Round && later.inEffect() && (len(it.Turns) == 0 || slices.Contains(later.Turns, at))
	})
}

// Unkept explains the turns of the batch that no accepted proposal cites.
func (d *Draft) Unkept() []Explanation {
	if d == nil {
		return nil
	}
	var unkept []Explanation
	for at, turn := range d.turns {
		keeps := func(it *item) bool { return it.Result.Outcome == schema.Accepted && slices.Contains(it.Turns, at) }
		if slices.ContainsFunc(d.items, keeps) {
			continue
		}
		mark := d.markOf(at)
		findings := rejectionsOf(mark)
		for _, it := range d.items {
			if it.Result.Outcome == schema.Held && slices.Contains(it.Turns, at) {
				findings = append(findings, Finding{Fate: FateHeld, Code: string(it.Result.Code), Reason: it.Result.Reason})
			}
		}
		explained := explanationOf(turn.ID, mark)
		explained.Said = text.Clip(turn.User, maxSaidChars)
		explained.conclude(findings, mark)
		unkept = append(unkept, explained)
	}
	return unkept
}
