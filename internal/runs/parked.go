package runs

import (
	"context"
	"slices"

	"github.com/amulmemory/amul-memory/internal/store"
)

const (
	// kindBlocked lists the turns that are parked or may become so, so that counting them need not read every turn's mark.
	// Whether one is parked is for its mark to say.
	kindBlocked store.Kind = "blocked"
	// kindMark is the writer's record of what became of a turn.
	kindMark store.Kind = "turn"

	keysAtOnce = 256
)

// mark is what is needed here of a turn's mark.
type mark struct {
	State  string `json:"state"`
	Blocks int    `json:"blocks"`
}

func (m mark) isParked() bool { return m.State == "parked" }

func (m mark) isBlocked() bool { return m.isParked() || m.Blocks > 0 }

// BlockedTurn names a turn that a run could not check.
type BlockedTurn struct{ Farmer, ID string }

func keysOf(kind store.Kind, turns []BlockedTurn) []store.Key {
	keys := make([]store.Key, len(turns))
	for i, turn := range turns {
		keys[i] = store.Key{Kind: kind, Farmer: turn.Farmer, Name: turn.ID}
	}
	return keys
}

// NoteBlocked lists turns. It comes before their marks are written, so that a crash hides none.
func NoteBlocked(ctx context.Context, state store.State, turns []BlockedTurn) error {
	for keys := range slices.Chunk(keysOf(kindBlocked, turns), keysAtOnce) {
		records := make([]store.Record, len(keys))
		for i, key := range keys {
			records[i] = store.Record{Key: key, Data: []byte("{}")}
		}
		if err := state.PutRecords(ctx, records); err != nil {
			return err
		}
	}
	return nil
}

// CountParked returns how many of the turns are parked.
func CountParked(ctx context.Context, state store.State, turns []BlockedTurn) (int, error) {
	parked, _, err := readMarks(ctx, state, turns)
	return parked, err
}

// readMarks counts the turns that are parked, and returns those that have since been learned or removed.
func readMarks(ctx context.Context, state store.State, turns []BlockedTurn) (parked int, cleared []BlockedTurn, err error) {
	for keys := range slices.Chunk(keysOf(kindMark, turns), keysAtOnce) {
		records, err := state.Records(ctx, keys)
		if err != nil {
			return 0, nil, err
		}
		for _, record := range records {
			mark, err := store.Decode[mark](record)
			switch {
			case err != nil: // check reports a damaged mark
			case mark.isParked():
				parked++
			case mark.State != "pending":
				cleared = append(cleared, BlockedTurn{Farmer: record.Farmer, ID: record.Name})
			}
		}
	}
	return parked, cleared, nil
}

// isListed reports whether a run has completed the list of blocked turns. Those of format 1 kept none.
func isListed(past []Run) bool {
	return slices.ContainsFunc(past, func(run Run) bool { return run.ParkedInAll != nil })
}

func blockedTurns(ctx context.Context, state store.State, listed bool) ([]BlockedTurn, error) {
	kind := kindMark
	if listed {
		kind = kindBlocked
	}
	var turns []BlockedTurn
	err := state.ScanRecords(ctx, kind, "", func(record store.Record) error {
		mark, _ := store.Decode[mark](record) // check reports a damaged mark
		if listed || mark.isBlocked() {
			turns = append(turns, BlockedTurn{Farmer: record.Farmer, ID: record.Name})
		}
		return nil
	})
	return turns, err
}

// Finish stores the record of a run that has ended, with the count of all parked turns, and brings their list up to date.
// The record is stored even if they cannot be counted.
func Finish(ctx context.Context, state store.State, run *Run) error {
	parked, uncounted := relistBlocked(ctx, state)
	if uncounted == nil {
		run.ParkedInAll = &parked
	}
	if err := Save(ctx, state, *run); err != nil {
		return err
	}
	return uncounted
}

func relistBlocked(ctx context.Context, state store.State) (parked int, err error) {
	past, err := List(ctx, state)
	if err != nil {
		return 0, err
	}
	listed := isListed(past)
	turns, err := blockedTurns(ctx, state, listed)
	if err != nil {
		return 0, err
	}
	if !listed {
		if err := NoteBlocked(ctx, state, turns); err != nil {
			return 0, err
		}
	}
	parked, cleared, err := readMarks(ctx, state, turns)
	if err != nil || len(cleared) == 0 {
		return parked, err
	}
	return parked, state.DeleteRecords(ctx, keysOf(kindBlocked, cleared))
}
