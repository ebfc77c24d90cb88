package transfer

import (
	"context"
	"encoding/json"
	"slices"

	"github.com/amulmemory/amul-memory/internal/store"
	"github.com/amulmemory/amul-memory/writer/internal/journal"
)

// maxChangeBytes keeps a journal record, which is one request to the store, small however much a farmer has.
const maxChangeBytes = 1 << 20

// changesFor embeds the given points of a snapshot, and returns the changes that write them and then the records.
// There is one change at least, and parents come before any chunk.
func (t *Transfer) changesFor(
	ctx context.Context, s snapshot, points []store.Point, records []store.Record, known journal.Vectors,
) ([]*journal.Change, error) {
	var parents, chunks []journal.Copy
	for _, point := range points {
		copied := journal.Copy{Point: point, Text: s.texts[point.ID], IsChunk: s.isChunk(point.ID)}
		if copied.IsChunk {
			chunks = append(chunks, copied)
		} else {
			parents = append(parents, copied)
		}
	}
	copies := slices.Concat(parents, chunks)
	if err := t.Journal.EmbedCopies(ctx, copies, known); err != nil {
		return nil, err
	}

	changes := []*journal.Change{{}}
	used := 0
	withRoom := func(size int) *journal.Change {
		if used > 0 && used+size > maxChangeBytes {
			changes = append(changes, new(journal.Change))
			used = 0
		}
		used += size
		return changes[len(changes)-1]
	}
	for _, copied := range copies {
		c := withRoom(len(copied.Payload) + len(copied.Text))
		c.Copies = append(c.Copies, copied)
	}
	var unfinished json.RawMessage
	for _, record := range records {
		if isJournal(record) {
			unfinished = record.Data
			continue
		}
		c := withRoom(len(record.Data) + len(record.Name))
		c.Records = append(c.Records, record)
	}
	changes[len(changes)-1].Next = unfinished
	return changes, nil
}

func isJournal(record store.Record) bool {
	return record.Farmer != "" && record.Key == journal.Key(record.Farmer)
}

func commitAll(ctx context.Context, lease *journal.Lease, changes []*journal.Change) error {
	for _, c := range changes {
		if err := lease.Commit(ctx, c); err != nil {
			return err
		}
	}
	return nil
}
