package writer

import (
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"time"

	"github.com/amulmemory/amul-memory/internal/memory"
	"github.com/amulmemory/amul-memory/internal/store"
)

// change is one all-or-nothing write to a farmer, as the journal holds it. Carrying it out twice
// gives the same store as once, so a write that was cut short is completed by doing it again.
type change struct {
	Format int `json:"format"`
	// Versions are new, successors first. One that is already stored is left as it is.
	Versions []store.Point `json:"versions,omitempty"`
	// Rewrites replace stored versions in place, and their chunks with them.
	Rewrites []store.Point `json:"rewrites,omitempty"`
	Restore  []relink      `json:"restore,omitempty"`
	Retire   []relink      `json:"retire,omitempty"`
	// DeleteChunks go before DeleteMemories, so that no chunk outlives its parent.
	DeleteChunks   []string     `json:"delete_chunks,omitempty"`
	DeleteMemories []string     `json:"delete_memories,omitempty"`
	Profile        *store.Point `json:"profile,omitempty"`
	// Records come last: a turn marked done has all its memories.
	Records []store.Record `json:"records,omitempty"`
	Drop    []store.Key    `json:"drop,omitempty"`
	// Scrub clears what was removed from the store's files too.
	Scrub bool `json:"scrub,omitempty"`

	// entries are Versions and Rewrites, decoded and embedded. A replay embeds them again.
	entries []*store.Entry
	// err is the first failure to encode a part; commit reports it.
	err error
}

// relink retires a stored version with its chunks, or with a zero At makes it current again.
type relink struct {
	ID         string    `json:"id"`
	Chunks     []string  `json:"chunks,omitempty"`
	At         time.Time `json:"at,omitzero"`
	Successor  string    `json:"successor,omitempty"`
	MergedInto string    `json:"merged_into,omitempty"`
	HiddenBy   string    `json:"hidden_by,omitempty"`
}

// longAgo retires a version whose real time of retiring is not known.
var longAgo = time.Unix(0, 0).UTC()

// relinkOf takes the links from entry, which must carry its chunk points.
func relinkOf(entry *store.Entry) relink {
	return relink{entry.ID, chunkIDs(entry), entry.SupersededAt, entry.SupersededBy, entry.MergedInto, entry.HiddenBy}
}

func chunkIDs(entry *store.Entry) []string {
	ids := make([]string, len(entry.ChunkPoints))
	for i, chunk := range entry.ChunkPoints {
		ids[i] = chunk.ID
	}
	return ids
}

// patches returns the fields to set on the version and on its chunks. An empty link is null, as the bot takes "" for set.
func (r relink) patches() (version, chunks json.RawMessage, err error) {
	at := ""
	if !r.At.IsZero() {
		at = r.At.Format(time.RFC3339Nano)
	}
	orNull := func(s string) *string {
		if s == "" {
			return nil
		}
		return &s
	}
	if chunks, err = json.Marshal(map[string]*string{"superseded_at": orNull(at)}); err != nil {
		return nil, nil, err
	}
	version, err = json.Marshal(map[string]*string{
		"superseded_at": orNull(at), "superseded_by": orNull(r.Successor), "merged_into": orNull(r.MergedInto), "hidden_by": orNull(r.HiddenBy),
	})
	return version, chunks, err
}

// addRecord adds a piece of bookkeeping to c.
func addRecord[T any](c *change, key store.Key, value T) {
	record, err := store.NewRecord(key, value)
	c.Records = append(c.Records, record)
	c.note(err)
}

func (c *change) note(err error) {
	if c.err == nil {
		c.err = err
	}
}

// pointOf encodes entry, keeping the fields of its payload that we do not know.
func (c *change) pointOf(entry *store.Entry) store.Point {
	point, err := store.EncodeMemory(entry.Memory, store.UnknownFields(entry.Payload))
	c.note(err)
	entry.Payload = point.Payload
	c.entries = append(c.entries, entry)
	return point
}

func (c *change) addVersion(entry *store.Entry) { c.Versions = append(c.Versions, c.pointOf(entry)) }

// rewrite puts next in the place of old, which must carry its chunk points.
func (c *change) rewrite(old, next *store.Entry) {
	c.Rewrites = append(c.Rewrites, c.pointOf(next))
	for _, chunk := range old.ChunkPoints {
		if chunk.Number < 1 || chunk.Number > len(next.Chunks) || chunk.ID != store.ChunkID(next.ID, chunk.Number) {
			c.DeleteChunks = append(c.DeleteChunks, chunk.ID)
		}
	}
}

// remove deletes entry, which must carry its chunk points.
func (c *change) remove(entry *store.Entry) {
	c.DeleteChunks = append(c.DeleteChunks, chunkIDs(entry)...)
	c.DeleteMemories = append(c.DeleteMemories, entry.ID)
}

// onlyMarksTurns reports whether c is safe to leave half done, and so needs no journal.
func (c *change) onlyMarksTurns() bool {
	return len(c.Versions)+len(c.Rewrites)+len(c.Restore)+len(c.Retire)+len(c.DeleteChunks)+len(c.DeleteMemories)+len(c.Drop) == 0 &&
		c.Profile == nil && !slices.ContainsFunc(c.Records, func(r store.Record) bool { return r.Kind != kindTurn && r.Kind != kindFarmer })
}

// decodeEntries fills entries from the points, for a change that was read from the journal.
func (c *change) decodeEntries() error {
	if c.Format > store.FormatVersion {
		return fmt.Errorf("the journal has format %d, and this release reads up to %d; upgrade dreamer", c.Format, store.FormatVersion)
	}
	for _, point := range slices.Concat(c.Versions, c.Rewrites) {
		memory, err := store.DecodeMemory(point)
		if err != nil {
			return err
		}
		c.entries = append(c.entries, &store.Entry{Memory: memory, Payload: point.Payload})
	}
	return nil
}

// layOver shows c in a view without writing it.
func (c *change) layOver(ctx context.Context, view *memory.View, reader store.Reader) error {
	for _, entry := range c.entries {
		view.Put(entry)
	}
	if len(c.Restore) > 0 {
		stored, err := store.Load(ctx, reader, store.Filter{Farmer: view.Farmer(), Vectors: true})
		if err != nil {
			return err
		}
		for _, entry := range stored.Entries {
			if slices.ContainsFunc(c.Restore, func(r relink) bool { return r.ID == entry.ID }) {
				view.Put(relinked(entry, relink{}))
			}
		}
	}
	retire := slices.Clone(c.Retire)
	for _, id := range c.DeleteMemories {
		retire = append(retire, relink{ID: id, At: longAgo, HiddenBy: "deleted"})
	}
	for _, link := range retire {
		if entry := view.Find(link.ID); entry != nil {
			view.Put(relinked(entry, link))
		}
	}
	if c.Profile == nil {
		return nil
	}
	profile, err := store.DecodeProfile(*c.Profile)
	view.SetProfile(profile)
	return err
}

// relinked returns a copy of entry with the links of link.
func relinked(entry *store.Entry, link relink) *store.Entry {
	next := *entry
	next.SupersededAt, next.SupersededBy, next.MergedInto, next.HiddenBy = link.At, link.Successor, link.MergedInto, link.HiddenBy
	return &next
}
