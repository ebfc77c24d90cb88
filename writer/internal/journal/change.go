package journal

import (
	"cmp"
	"encoding/json"
	"slices"

	"github.com/amulmemory/amul-memory/internal/store"
	"github.com/amulmemory/amul-memory/internal/store/audit"
	"github.com/amulmemory/amul-memory/schema"
)

// format is the newest form of a journalled change. Format 1 has no Erasure, Keys, Copies, Patches or Next.
const format = 2

// moveFormat is that of a change with a Move, which an earlier release must refuse rather than pass over.
const moveFormat = 3

// Change is one all-or-nothing write to a farmer, as the journal holds it. Carrying it out twice
// gives the same store as once, so a write that was cut short is completed by doing it again.
type Change struct {
	Format int `json:"format"`
	// Erasure is the mark of an erasure. It is written first, so that no turn is learned again once its own mark has gone.
	Erasure *store.Record `json:"erasure,omitempty"`
	// Move, if set, is all of the change but its Records. It is journalled under both numbers.
	Move *Move `json:"move,omitempty"`
	// Keys are metadata keys that get a key doc if they have none. Those of Versions and Rewrites always do.
	Keys []string `json:"keys,omitempty"`
	// Versions are new, successors first. One that is already stored is left as it is.
	Versions []store.Point `json:"versions,omitempty"`
	// Rewrites replace stored versions in place, and their chunks with them.
	Rewrites []store.Point `json:"rewrites,omitempty"`
	// Copies are points from a file or another store, written as they are.
	Copies  []Copy       `json:"copies,omitempty"`
	Profile *store.Point `json:"profile,omitempty"`
	Restore []Relink     `json:"restore,omitempty"`
	Retire  []Relink     `json:"retire,omitempty"`
	// Patches take from versions that stay their links to those that are deleted.
	Patches []Patch `json:"patches,omitempty"`
	// Withhold keeps from the bot the memories that were hidden before. Those that c hides always are.
	Withhold bool `json:"withhold,omitempty"`
	// DeleteChunks go before DeleteMemories, so that no chunk outlives its parent.
	DeleteChunks   []string `json:"delete_chunks,omitempty"`
	DeleteMemories []string `json:"delete_memories,omitempty"`
	// Drop and Records come last: a turn marked done has all its memories.
	Drop    []store.Key    `json:"drop,omitempty"`
	Records []store.Record `json:"records,omitempty"`
	// Scrub clears what was removed from the store's files too.
	Scrub bool `json:"scrub,omitempty"`
	// Next is a journal that came with the Copies. It takes this change's place, for the next writer to complete.
	Next json.RawMessage `json:"next,omitempty"`
	// CatchingUp marks a write of a reindex into its copy, and EndsOptOut one that found the farmer opted out there.
	CatchingUp bool `json:"catching_up,omitempty"`
	EndsOptOut bool `json:"ends_opt_out,omitempty"`

	// replyUse is the farmer's flag. It is written alone, and never journalled.
	replyUse *store.Point
	// entries are Versions and Rewrites, decoded and embedded. A replay embeds them again.
	entries []*store.Entry
	// stored holds the Versions that a replay found written.
	stored map[string]bool
	// restored holds the vectors made for Restore.
	restored Vectors
	// err is the first failure to encode a part; the commit reports it.
	err error
}

// Copy is a point with the text that its vector embeds, if it has one.
type Copy struct {
	store.Point
	Text    string `json:"text,omitempty"`
	IsChunk bool   `json:"is_chunk,omitempty"`
}

// Entries returns the versions that c adds or rewrites.
func (c *Change) Entries() []*store.Entry { return c.entries }

// AddRecord adds a piece of bookkeeping to c.
func AddRecord[T any](c *Change, key store.Key, value T) {
	record, err := store.NewRecord(key, value)
	c.Records = append(c.Records, record)
	c.err = cmp.Or(c.err, err)
}

// AddVersion adds a new version.
func (c *Change) AddVersion(entry *store.Entry) { c.Versions = append(c.Versions, c.pointOf(entry)) }

// Rewrite puts next in the place of old, which must carry its chunk points.
func (c *Change) Rewrite(old, next *store.Entry) {
	c.Rewrites = append(c.Rewrites, c.pointOf(next))
	for _, chunk := range old.ChunkPoints {
		if chunk.Number < 1 || chunk.Number > len(next.Chunks) || chunk.ID != store.ChunkID(next.ID, chunk.Number) {
			c.DeleteChunks = append(c.DeleteChunks, chunk.ID)
		}
	}
}

// Remove deletes entry, which must carry its chunk points.
func (c *Change) Remove(entry *store.Entry) {
	c.DeleteChunks = append(c.DeleteChunks, chunkIDs(entry)...)
	c.DeleteMemories = append(c.DeleteMemories, entry.ID)
}

// SetProfile writes a standing record, keeping the fields of the old payload that we do not know.
func (c *Change) SetProfile(farmer string, profile schema.Profile, old json.RawMessage) {
	point, err := store.EncodeProfile(farmer, profile, old)
	c.Profile = &point
	c.err = cmp.Or(c.err, err)
}

// pointOf encodes entry, keeping the fields of its payload that we do not know.
func (c *Change) pointOf(entry *store.Entry) store.Point {
	point, err := store.EncodeMemory(entry.Memory, store.UnknownFields(entry.Payload))
	c.err = cmp.Or(c.err, err)
	entry.Payload = point.Payload
	c.entries = append(c.entries, entry)
	return point
}

// isSafeHalfDone reports whether each part of c can stand without the rest, so that c needs no journal.
func (c *Change) isSafeHalfDone() bool {
	points := len(c.Versions) + len(c.Rewrites) + len(c.Copies) + len(c.Restore) + len(c.Retire) + len(c.Patches)
	removals := len(c.DeleteChunks) + len(c.DeleteMemories) + len(c.Drop)
	if points+removals > 0 || c.Profile != nil || c.Erasure != nil || c.Next != nil || c.CatchingUp {
		return false
	}
	return !slices.ContainsFunc(c.Records, func(r store.Record) bool {
		return r.Kind != KindTurn && r.Kind != KindFarmer && r.Kind != KindCopied && r.Kind != KindErasure && r.Kind != audit.Kind
	})
}

// points returns what c puts, in two batches: the chunks must follow their parents.
func (c *Change) points() (parents, chunks []store.Point, err error) {
	for _, entry := range c.entries {
		if !c.stored[entry.ID] {
			parents = append(parents, store.Point{ID: entry.ID, Payload: entry.Payload, Headline: entry.HeadlineVector})
		}
		for _, chunk := range entry.ChunkPoints {
			point, err := store.EncodeChunk(&entry.Memory, chunk.Chunk)
			if err != nil {
				return nil, nil, err
			}
			point.Expanded = chunk.Vector
			chunks = append(chunks, point)
		}
	}
	for _, copied := range c.Copies {
		if copied.IsChunk {
			chunks = append(chunks, copied.Point)
		} else {
			parents = append(parents, copied.Point)
		}
	}
	for _, point := range []*store.Point{c.Profile, c.replyUse} {
		if point != nil {
			chunks = append(chunks, *point)
		}
	}
	dropRetiredVectors(parents)
	dropRetiredVectors(chunks)
	return parents, chunks, nil
}

func dropRetiredVectors(points []store.Point) {
	for i, point := range points {
		if isRetired(point) {
			points[i] = store.Point{ID: point.ID, Payload: point.Payload}
		}
	}
}

func isRetired(point store.Point) bool {
	header, _ := store.DecodeHeader(point) // one that cannot be read keeps its vectors
	return header.SupersededAt.Set
}
