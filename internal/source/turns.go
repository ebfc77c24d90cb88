package source

import (
	"context"
	"errors"
	"iter"
	"slices"

	"github.com/amulmemory/amul-memory/internal/fault"
	"github.com/amulmemory/amul-memory/schema"
)

// Turns is a checked set of turns without repeats. Its methods other than Close are safe for
// concurrent use. Turns of one instant keep their source's order within a session; in every other
// respect the order does not depend on the source's.
type Turns struct {
	db      *turnDB
	tally   Tally
	farmers []string
}

// Collect reads all of src, so that bad input is found before anything is done with the rest.
// Repeats are dropped, and one id on two different turns is a [fault.ErrInput]. Close the result.
func Collect(ctx context.Context, src Source, q Query) (*Turns, error) {
	db, err := openTurnDB(cacheKiB)
	if err != nil {
		return nil, err
	}
	return collectInto(ctx, db, src, q)
}

// collectInto closes db if it fails.
func collectInto(ctx context.Context, db *turnDB, src Source, q Query) (*Turns, error) {
	t := &Turns{db: db}
	if err := t.fill(ctx, src, q); err != nil {
		return nil, errors.Join(err, t.Close())
	}
	return t, nil
}

func (t *Turns) fill(ctx context.Context, src Source, q Query) error {
	var kept, repeats int
	tally, err := src.Read(ctx, q, func(turn schema.Turn) error {
		added, err := t.db.add(turn)
		if err != nil {
			return err
		}
		if added {
			kept++
			return nil
		}
		repeats++
		earlier, err := t.db.withID(turn.ID)
		if err != nil {
			return err
		}
		return sameTurn(earlier, turn)
	})
	if err != nil {
		return err
	}
	for range repeats {
		tally.skip(SkipRepeated)
	}
	tally.Turns = kept
	t.tally = tally
	if err := t.db.exec(indexByFarmer); err != nil {
		return err
	}
	t.farmers, err = t.db.farmers()
	return err
}

func sameTurn(a, b schema.Turn) error {
	var differ string
	switch {
	case a.User != b.User || a.Assistant != b.Assistant:
		differ = "texts"
	case a.Farmer != b.Farmer:
		differ = "farmers"
	case !a.Time.Equal(b.Time):
		differ = "times"
	case a.Session != b.Session:
		differ = "sessions"
	default:
		return nil
	}
	return fault.Input(`field "id": %q is the id of two turns with different %s; give each turn its own id, or none`,
		withoutLongNumbers(a.ID), differ)
}

// Tally accounts for everything that the source met.
func (t *Turns) Tally() Tally { return t.tally }

// Len is the number of turns.
func (t *Turns) Len() int { return t.tally.Turns }

// Farmers returns the ids of those who have turns, sorted.
func (t *Turns) Farmers() []string { return slices.Clone(t.farmers) }

// Has reports whether a farmer has turns.
func (t *Turns) Has(farmer string) bool {
	_, found := slices.BinarySearch(t.farmers, farmer)
	return found
}

// Of returns the turns of one of [Turns.Farmers], oldest first.
func (t *Turns) Of(farmer string) ([]schema.Turn, error) { return t.db.ofFarmer(farmer) }

// All yields every turn, oldest first. It ends after an error.
func (t *Turns) All() iter.Seq2[schema.Turn, error] {
	return func(yield func(schema.Turn, error) bool) {
		err := t.db.each(func(turn schema.Turn) bool { return yield(turn, nil) }, selectAll)
		if err != nil {
			yield(schema.Turn{}, err)
		}
	}
}

// Close discards the turns.
func (t *Turns) Close() error { return t.db.close() }
