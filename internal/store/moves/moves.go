// Package moves knows whose a turn is once farmers have changed their numbers.
//
// What was said from a number until a move is the mover's, wherever he has gone since. What is said
// from it later starts afresh, because a phone company gives old numbers to other people.
package moves

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"time"

	"github.com/amulmemory/amul-memory/internal/lang/text"
	"github.com/amulmemory/amul-memory/internal/store"
)

// Kind is the kind of the record that lists the moves away from one number.
const Kind store.Kind = "moved"

// Key names that record. It outlives an erasure, so it holds a digest.
func Key(number string) store.Key { return store.Key{Kind: Kind, Name: text.Digest(number)} }

// Move is one change of number. Once the farmer is erased it keeps only its times.
type Move struct {
	From string    `json:"from,omitempty"`
	To   string    `json:"to,omitempty"`
	At   time.Time `json:"at"`
	// ErasedAt closes the old number's unread turns until then too, since he may have gone on using it.
	ErasedAt time.Time `json:"erased_at,omitzero"`
}

// IsErased reports whether the farmer who moved has been erased.
func (m Move) IsErased() bool { return m.To == "" }

// Away lists the moves away from one number, oldest first.
type Away []Move

// Since returns the first move at or after a time.
func (a Away) Since(t time.Time) (move Move, found bool) {
	i := slices.IndexFunc(a, func(m Move) bool { return !m.At.Before(t) })
	if i < 0 {
		return Move{}, false
	}
	return a[i], true
}

// Last returns the latest move, or a zero one.
func (a Away) Last() Move {
	if len(a) == 0 {
		return Move{}
	}
	return a[len(a)-1]
}

// Has reports whether a move is among them, erased or not.
func (a Away) Has(move Move) bool {
	return slices.ContainsFunc(a, func(m Move) bool { return m.At.Equal(move.At) })
}

// With returns the list with more moves, each once. Of two copies the erased one stays.
func (a Away) With(more ...Move) Away {
	all := slices.Clone(a)
	for _, move := range more {
		i := slices.IndexFunc(all, func(m Move) bool { return m.At.Equal(move.At) })
		if i < 0 {
			all = append(all, move)
		} else if move.IsErased() && !move.ErasedAt.Before(all[i].ErasedAt) {
			all[i] = move
		}
	}
	slices.SortFunc(all, func(x, y Move) int { return x.At.Compare(y.At) })
	return all
}

// All holds the moves of a store or a file, by their [Key].
type All map[store.Key]Away

// Load reads every move.
func Load(ctx context.Context, state store.State) (All, error) {
	all := All{}
	if err := state.ScanRecords(ctx, Kind, "", all.Add); err != nil {
		return nil, fmt.Errorf("read the changes of number: %w", err)
	}
	return all, nil
}

// Add takes in a record of [Kind].
func (all All) Add(record store.Record) error {
	away, err := store.Decode[Away](record)
	all[record.Key] = all[record.Key].With(away...)
	return err
}

// Owner returns today's number of whoever had a number at a time, or "" if he has moved and been erased.
func (all All) Owner(number string, t time.Time) string {
	for len(all) > 0 && number != "" {
		move, moved := all[Key(number)].Since(t)
		if !moved {
			break
		}
		number = move.To
		t = move.At.Add(time.Nanosecond)
	}
	return number
}

// Of returns the moves that have brought a farmer to his number, oldest first.
func (all All) Of(farmer string) Away {
	var his Away
	for _, away := range all {
		for _, move := range away {
			if !move.IsErased() && all.Owner(move.From, move.At) == farmer {
				his = append(his, move)
			}
		}
	}
	slices.SortFunc(his, func(x, y Move) int { return x.At.Compare(y.At) })
	return his
}

// Former returns the numbers that a farmer has left, but not those that a farmer has moved to since.
func (all All) Former(farmer string) []string {
	var numbers []string
	for _, move := range all.Of(farmer) {
		if len(all.Of(move.From)) == 0 && !slices.Contains(numbers, move.From) {
			numbers = append(numbers, move.From)
		}
	}
	return numbers
}

// WithFormer returns a set of farmers with the numbers that they had before.
func (all All) WithFormer(farmers map[string]bool) map[string]bool {
	wider := maps.Clone(farmers)
	for _, away := range all {
		for _, move := range away {
			if !move.IsErased() && farmers[all.Owner(move.From, move.At)] {
				wider[move.From] = true
			}
		}
	}
	return wider
}
