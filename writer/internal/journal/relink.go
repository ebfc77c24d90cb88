package journal

import (
	"context"
	"encoding/json"
	"time"

	"github.com/amulmemory/amul-memory/internal/store"
)

// Relink retires a stored version with its chunks, or with a zero At makes it current again.
type Relink struct {
	ID         string    `json:"id"`
	Chunks     []string  `json:"chunks,omitempty"`
	At         time.Time `json:"at,omitzero"`
	Successor  string    `json:"successor,omitempty"`
	MergedInto string    `json:"merged_into,omitempty"`
	HiddenBy   string    `json:"hidden_by,omitempty"`
}

// LongAgo retires a version whose real time of retiring is not known.
var LongAgo = time.Unix(0, 0).UTC()

// Retiring stores the links that entry has been given. It must carry its chunk points.
func Retiring(entry *store.Entry) Relink {
	return Relink{
		ID:         entry.ID,
		Chunks:     chunkIDs(entry),
		At:         entry.SupersededAt,
		Successor:  entry.SupersededBy,
		MergedInto: entry.MergedInto,
		HiddenBy:   entry.HiddenBy,
	}
}

// Restoring makes entry current again. It must carry its chunk points.
func Restoring(entry *store.Entry) Relink { return Relink{ID: entry.ID, Chunks: chunkIDs(entry)} }

// Relinked returns a copy of entry with the links of link.
func Relinked(entry *store.Entry, link Relink) *store.Entry {
	next := *entry
	next.SupersededAt = link.At
	next.SupersededBy = link.Successor
	next.MergedInto = link.MergedInto
	next.HiddenBy = link.HiddenBy
	return &next
}

func chunkIDs(entry *store.Entry) []string {
	ids := make([]string, len(entry.ChunkPoints))
	for i, chunk := range entry.ChunkPoints {
		ids[i] = chunk.ID
	}
	return ids
}

// fields returns what the link sets on the version, and on its chunks.
func (r Relink) fields() (version, chunks json.RawMessage) {
	var at *string
	if !r.At.IsZero() {
		at = new(r.At.Format(time.RFC3339Nano))
	}
	chunks, _ = json.Marshal(map[string]*string{"superseded_at": at}) // strings always encode
	version, _ = json.Marshal(map[string]*string{
		"superseded_at": at,
		"superseded_by": orNull(r.Successor),
		"merged_into":   orNull(r.MergedInto),
		"hidden_by":     orNull(r.HiddenBy),
	})
	return version, chunks
}

// retire keeps the chunks from being current while their version is not.
func (r Relink) retire(ctx context.Context, points store.Mutator) error {
	version, chunks := r.fields()
	if len(r.Chunks) > 0 {
		if err := points.Retire(ctx, r.Chunks, chunks); err != nil {
			return err
		}
	}
	return points.Retire(ctx, []string{r.ID}, version)
}

// orNull is needed because the bot takes "" for a link that is set.
func orNull(link string) *string {
	if link == "" {
		return nil
	}
	return &link
}
