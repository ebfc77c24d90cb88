package store

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"github.com/amulmemory/amul-memory/schema"
)

// Entry is a version of a memory with what is stored around it. Treat it as read-only once shared.
type Entry struct {
	schema.Memory
	// Payload is the stored JSON, fields that we do not know included.
	Payload json.RawMessage
	// HeadlineVector embeds the summary.
	HeadlineVector []float32
	// AccountVector is set only on foreign entries without chunks.
	AccountVector []float32
	// ChunkPoints are the chunk points that were found, by number. Some may be missing in the middle of a write.
	ChunkPoints []ChunkPoint
}

// ChunkPoint is a stored chunk.
type ChunkPoint struct {
	ID string
	schema.Chunk
	Retired bool
	Vector  []float32
}

// ChunkVector returns the vector of the chunk with that number, or nil.
func (e *Entry) ChunkVector(number int) []float32 {
	i, found := slices.BinarySearchFunc(e.ChunkPoints, number, func(c ChunkPoint, n int) int { return c.Number - n })
	if !found {
		return nil
	}
	return e.ChunkPoints[i].Vector
}

// Holdings is what the collection holds of one farmer.
type Holdings struct {
	// Entries are in the order of [ByAge].
	Entries []*Entry
	Profile schema.Profile
	// ProfilePayload is nil if no standing record is stored.
	ProfilePayload json.RawMessage
	// Orphans are the ids of chunks whose parent the filter did not find.
	Orphans []string
}

// Load reads and decodes the points of filter.Farmer in one scan.
func Load(ctx context.Context, r Reader, filter Filter) (Holdings, error) {
	var held Holdings
	if filter.Farmer == "" {
		return held, nil // an empty Farmer would select everyone's
	}
	chunks := map[string][]ChunkPoint{}
	err := r.Scan(ctx, filter, func(p Point) error {
		header, err := DecodeHeader(p)
		if err != nil {
			return err
		}
		switch {
		case header.Type == TypeChunk:
			chunks[header.Episode] = append(chunks[header.Episode], ChunkPoint{
				ID:      p.ID,
				Chunk:   schema.Chunk{Number: header.Number, Start: header.Start, End: header.End},
				Retired: header.SupersededAt.Set,
				Vector:  p.Expanded,
			})
		case header.Type == TypeProfile && p.ID == ProfileID(filter.Farmer):
			held.Profile, err = DecodeProfile(p)
			held.ProfilePayload = p.Payload
		case header.IsMemory():
			entry := &Entry{Payload: p.Payload, HeadlineVector: p.Headline, AccountVector: p.Expanded}
			entry.Memory, err = DecodeMemory(p)
			held.Entries = append(held.Entries, entry)
		}
		return err
	})
	if err != nil {
		return Holdings{}, fmt.Errorf("read memories: %w", err)
	}
	for _, entry := range held.Entries {
		entry.ChunkPoints = chunks[entry.ID]
		slices.SortFunc(entry.ChunkPoints, func(a, b ChunkPoint) int { return a.Number - b.Number })
		delete(chunks, entry.ID)
	}
	for _, orphans := range chunks {
		for _, orphan := range orphans {
			held.Orphans = append(held.Orphans, orphan.ID)
		}
	}
	slices.Sort(held.Orphans)
	slices.SortFunc(held.Entries, ByAge)
	return held, nil
}

// ByAge orders entries by their last change, oldest first, and the same way on every store.
func ByAge(a, b *Entry) int {
	return cmp.Or(
		a.LastChanged().Compare(b.LastChanged()),
		len(a.Account)-len(b.Account),
		strings.Compare(a.Headline, b.Headline),
		strings.Compare(a.ID, b.ID),
	)
}
