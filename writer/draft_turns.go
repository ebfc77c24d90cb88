package writer

import (
	"slices"
	"strings"

	"github.com/amulmemory/amul-memory/internal/lang/figure"
	"github.com/amulmemory/amul-memory/internal/lang/guard"
	"github.com/amulmemory/amul-memory/internal/lang/text"
	"github.com/amulmemory/amul-memory/schema"
)

// Turns returns the batch as a proposer may see it: secrets masked, a person's illness and planted instructions cut.
func (d *Draft) Turns() []schema.Turn {
	if d == nil {
		return nil
	}
	return d.turns
}

// Earlier returns the turn just before the batch, masked, or nil. It explains the first turn, and cannot be cited.
func (d *Draft) Earlier() *schema.Turn {
	if d == nil {
		return nil
	}
	return d.earlier
}

// earlierTurn is the index of the turn before the batch.
const earlierTurn = -1

func (d *Draft) turn(at int) schema.Turn {
	if at == earlierTurn {
		return *d.earlier
	}
	return d.turns[at]
}

// turnBefore returns the index of the turn that a turn follows in its session.
func (d *Draft) turnBefore(at int) (before int, found bool) {
	for before = at - 1; before >= 0; before-- {
		if d.turns[before].Session == d.turns[at].Session {
			return before, true
		}
	}
	return earlierTurn, d.earlier != nil && d.earlier.Session == d.turns[at].Session
}

// questionBefore returns the index of the turn before, if the assistant asked something in it.
func (d *Draft) questionBefore(at int) (before int, found bool) {
	before, found = d.turnBefore(at)
	return before, found && strings.Contains(d.turn(before).Assistant, "?")
}

// IsSmallTalk reports whether the batch holds only greetings, none of which answers a question.
func (d *Draft) IsSmallTalk() bool {
	if d.usable() != nil {
		return false
	}
	for at, turn := range d.Turns() {
		if !text.IsSmallTalk(turn.User) || d.mayBeConsent(at) {
			return false
		}
	}
	return true
}

// mayBeConsent reports whether an "ok" may have accepted an offer: it follows a question, and the answer gives a reference.
func (d *Draft) mayBeConsent(at int) bool {
	_, asked := d.questionBefore(at)
	return asked &&
		slices.ContainsFunc(figure.Claims(d.turns[at].Assistant), func(f figure.Figure) bool { return f.Kind == figure.Identifier })
}

// takeEarlier masks the turn before the batch. One that a person had removed stays unread.
func (d *Draft) takeEarlier(turn schema.Turn) {
	s := d.session
	if turn.ID == "" || s.isRemovedWhole(turn) {
		return
	}
	turn = s.removals().Blank(turn)
	cleaned := guard.CleanTurn(turn, s.previous[turn.ID].Assistant)
	d.secrets = append(d.secrets, distinct(cleaned.Secrets, squeezed)...)
	d.earlier = new(d.withoutSecretsIn(cleaned.Turn))
	d.earlier.Farmer = s.farmer
}

// withPlanted returns the farmer's words in a turn, with the sentences that were cut as planted.
func (d *Draft) withPlanted(at int) string {
	return strings.Join(append([]string{d.turns[at].User}, d.planted[at]...), "\n")
}
