package writer

import (
	"context"
	"strings"

	"github.com/amulmemory/amul-memory/internal/fault"
	"github.com/amulmemory/amul-memory/internal/source"
	"github.com/amulmemory/amul-memory/internal/store/moves"
	"github.com/amulmemory/amul-memory/schema"
	"github.com/amulmemory/amul-memory/writer/internal/account"
	"github.com/amulmemory/amul-memory/writer/internal/journal"
)

// Moved says what a change of number takes along, and what it finds.
type Moved struct {
	From   string `json:"from"`
	To     string `json:"to"`
	DryRun bool   `json:"dry_run"`
	// Already is set if this move had been made, and there was nothing more to do.
	Already bool `json:"already"`
	// Moved counts what the old number had, and Joined what the new one had.
	Moved  journal.Counts `json:"moved"`
	Joined journal.Counts `json:"joined"`
	// FieldsLeft are the fields of the standing record that do not follow: the new number has a later value, or no room.
	FieldsLeft []string `json:"fields_left"`
	// ReplyUse and Learning are the stricter settings, which both numbers get.
	ReplyUse bool `json:"memory_enabled"`
	Learning bool `json:"learning"`
}

// MoveFarmer gives a farmer a new number. His memories keep their refs and history, and join any that are there, as do
// his standing record, held items and turn marks. Removals and opt-outs bind both numbers, and the stricter wins.
//
// What was said from the old number until now is his under the new one: a run learns it there, once, and erasing him
// covers it. What is said from it later starts afresh. If the move fails, the next writer of either number completes it.
func (w *Writer) MoveFarmer(ctx context.Context, from, to string, dryRun bool) (moved Moved, err error) {
	if w.isZero() {
		return Moved{}, errNoWriter
	}
	move := journal.Move{
		Move:         moves.Move{From: schema.FarmerID(from), To: schema.FarmerID(to)},
		ProfileChars: w.parts.Profile.MaxTotalChars,
	}
	if err := checkNumbers(move.From, move.To); err != nil {
		return Moved{}, err
	}
	// A look without the leases, so that a wrong number creates no store.
	before, err := w.foresee(ctx, move)
	if err != nil || dryRun {
		before.DryRun = dryRun
		return before, err
	}
	err = w.journal.Move(ctx, move, func() (bool, error) {
		if err := checkExpected(ctx, move.From); err != nil {
			return false, err
		}
		moved, err = w.foresee(ctx, move)
		return !moved.Already, err
	})
	if moved.Already { // the journal may have done the rest just now
		return before, err
	}
	return moved, err
}

func checkNumbers(from, to string) error {
	switch {
	case from == "" || to == "":
		return fault.Input("a move needs the old number and the new one")
	case from == to:
		return fault.Input("the old number and the new one are the same")
	case source.IsAnonymous(to):
		return fault.Input("%q names no farmer; give his new phone number or id", to)
	case source.IsPhone(from) && !source.IsPhone(to) && strings.Trim(to, "0123456789 -") == "":
		return fault.Input("the new number %q does not have ten digits; check it", to)
	}
	return nil
}

func (w *Writer) foresee(ctx context.Context, move journal.Move) (Moved, error) {
	outlook, err := w.journal.Foresee(ctx, move)
	if err != nil {
		return Moved{}, err
	}
	moved := Moved{
		From:       move.From,
		To:         move.To,
		FieldsLeft: listed(outlook.FieldsLeft),
		ReplyUse:   outlook.ReplyUse,
		Learning:   outlook.Learning,
	}
	moved.Moved, err = w.journal.Count(ctx, move.From)
	if err != nil {
		return Moved{}, err
	}
	moved.Joined, err = w.journal.Count(ctx, move.To)
	if err != nil {
		return Moved{}, err
	}
	switch {
	case moved.Moved != journal.Counts{}, outlook.HasArrived:
	case outlook.Left.To == move.To:
		moved.Already = true
	case !outlook.Left.IsErased():
		day := account.Day(outlook.Left.At, w.parts.Zone)
		return Moved{}, fault.Input("the farmer of the old number moved to another on %s; move him from that one", day)
	case !outlook.HasSettings:
		return Moved{}, fault.Input("the store has nothing under the old number; check it, and that it comes first")
	}
	return moved, nil
}
