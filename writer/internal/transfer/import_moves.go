package transfer

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"time"

	"github.com/amulmemory/amul-memory/internal/store"
	"github.com/amulmemory/amul-memory/internal/store/moves"
	"github.com/amulmemory/amul-memory/schema"
	"github.com/amulmemory/amul-memory/writer/internal/journal"
)

// knownMoves are the changes of number that a file tells of, and those of the store once it has taken them in.
type knownMoves struct {
	inFile moves.All
	stored moves.All
}

func isMove(record store.Record) bool { return record.Kind == moves.Kind }

func checkMoves(record store.Record) error {
	away, err := store.Decode[moves.Away](record)
	if err != nil {
		return err
	}
	for _, move := range away {
		isWhole := moves.Key(move.From) == record.Key && move.To != move.From && move.To == schema.FarmerID(move.To)
		if record.Farmer != "" || move.At.IsZero() || (!move.IsErased() && !isWhole) {
			return errors.New("its change of number is not as export wrote it; export it again")
		}
	}
	return nil
}

// importMoves makes, in their order, the moves that are news to the store. It comes before the file's
// removals, which know a farmer by his latest number.
func (t *Transfer) importMoves(ctx context.Context, records []store.Record, known *knownMoves) (removed int, err error) {
	type moveAway struct {
		moves.Move
		key store.Key
	}
	var news []moveAway
	for _, record := range records {
		if err := known.inFile.Add(record); err != nil {
			return 0, err
		}
	}
	for key, away := range known.inFile {
		for _, move := range away {
			if !known.stored[key].Has(move) {
				news = append(news, moveAway{Move: move, key: key})
			}
		}
	}
	slices.SortFunc(news, func(a, b moveAway) int { return cmp.Or(a.At.Compare(b.At), cmp.Compare(a.key.Name, b.key.Name)) })
	numbers := map[store.Key]string{}
	if len(news) > 0 {
		inventory, err := TakeInventory(ctx, t.Journal.Store, "")
		if err != nil {
			return 0, err
		}
		for _, farmer := range inventory.Farmers {
			numbers[moves.Key(farmer)] = farmer
		}
	}
	for _, move := range news {
		number, isStored := numbers[move.key]
		if !isStored {
			continue
		}
		versions, err := t.redoMove(ctx, number, move.Move)
		if err != nil {
			return removed, err
		}
		removed += versions
		if !move.IsErased() {
			numbers[moves.Key(move.To)] = move.To
		}
	}
	return removed, t.storeMoves(ctx, known)
}

// redoMove moves what the store has under a number, or removes it if the farmer has been erased since.
func (t *Transfer) redoMove(ctx context.Context, number string, move moves.Move) (removed int, err error) {
	if move.IsErased() {
		err := t.withLease(ctx, number, func(lease *journal.Lease) error {
			removed, err = t.purgeStored(ctx, lease, past{farmer: number, erasure: journal.ErasureMark{Until: move.At}}, nil)
			return err
		})
		return removed, err
	}
	return 0, t.Journal.Move(ctx, journal.Move{Move: move, ProfileChars: t.ProfileChars}, func() (bool, error) {
		held, err := readSnapshot(ctx, t.Journal.Store, store.Filter{Farmer: number}, Inventory{})
		return !held.begins().After(move.At), err
	})
}

func (t *Transfer) storeMoves(ctx context.Context, known *knownMoves) error {
	c := new(journal.Change)
	for key, away := range known.inFile {
		joined := known.stored[key].With(away...)
		same := func(a, b moves.Move) bool { return a.At.Equal(b.At) && a.To == b.To && a.ErasedAt.Equal(b.ErasedAt) }
		if !slices.EqualFunc(joined, known.stored[key], same) {
			known.stored[key] = joined
			journal.AddRecord(c, key, joined)
		}
	}
	if len(c.Records) == 0 {
		return nil
	}
	return t.withLease(ctx, "", func(lease *journal.Lease) error { return lease.Commit(ctx, c) })
}

// begins returns the time of the oldest thing in a snapshot, or zero if nothing is dated.
func (s snapshot) begins() time.Time {
	var times []time.Time
	for _, memory := range s.memories {
		times = append(times, cmp.Or(memory.FirstSaid, memory.StaffWroteAt, memory.RecordedAt))
	}
	for _, record := range s.records {
		times = append(times, journal.TimeOf(record))
	}
	times = slices.DeleteFunc(times, time.Time.IsZero)
	if len(times) == 0 {
		return time.Time{}
	}
	return slices.MinFunc(times, time.Time.Compare)
}

// follow gives a file's copy of a number to the farmer who has moved from it since the file was made.
// If he has been erased too, only an opt-out is left of it.
func (k *knownMoves) follow(number string, given snapshot) (owner string, _ snapshot, err error) {
	since := k.inFile[moves.Key(number)].Last().At.Add(time.Nanosecond)
	if begins := given.begins(); begins.After(since) {
		since = begins
	}
	owner = k.stored.Owner(number, since)
	if owner == number {
		return number, given, nil
	}
	if owner == "" {
		isOther := func(p store.Point) bool { return p.ID != store.SettingsID(number) || !isOptOut(p) }
		given, err = newSnapshot(slices.DeleteFunc(slices.Clone(given.points), isOther), nil)
		return number, given, err
	}
	points := make([]store.Point, len(given.points))
	for i, point := range given.points {
		points[i], err = journal.RenumberPoint(point, number, owner)
		if err != nil {
			return "", given, err
		}
	}
	records := slices.DeleteFunc(slices.Clone(given.records), isJournal) // its turns are read again
	for i, record := range records {
		records[i], err = journal.RenumberRecord(record, owner)
		if err != nil {
			return "", given, err
		}
	}
	given, err = newSnapshot(points, records)
	return owner, given, err
}

// movesOf returns the records of the moves away from a farmer's number, and of those that brought him to it.
func movesOf(ctx context.Context, db store.Store, farmer string) ([]store.Record, error) {
	all, err := moves.Load(ctx, db)
	if err != nil || len(all) == 0 {
		return nil, err
	}
	his := moves.All{}
	if away, found := all[moves.Key(farmer)]; found {
		his[moves.Key(farmer)] = away
	}
	for _, move := range all.Of(farmer) {
		his[moves.Key(move.From)] = his[moves.Key(move.From)].With(move)
	}
	var records []store.Record
	for key, away := range his {
		record, err := store.NewRecord(key, away)
		if err != nil {
			return nil, err
		}
		records = append(records, record)
	}
	return records, nil
}
