// Package store defines what SQLite and Qdrant both provide, and the one mapping between memories
// and stored points. A store knows points and records; what they mean is decided here, once.
package store

import (
	"context"
	"encoding/json"
	"errors"
)

// FormatVersion is the version of the memories that this release writes, and the newest that it reads.
const FormatVersion = 2

// RecordFormat is the version that an export gives its bookkeeping lines. It is apart from
// [FormatVersion], so that the export of an untouched store stays the same from release to release.
const RecordFormat = 1

// ErrNotFound means that the farmer has no memory with that reference.
var ErrNotFound = errors.New("no such memory")

// Point is one entry of the collection that the reply bot reads.
type Point struct {
	// ID is a UUID, or the digits of an integer id that another program chose.
	ID string `json:"id"`
	// Payload is a JSON object. A store keeps every field and value, but not their order or spacing.
	Payload json.RawMessage `json:"payload"`
	// Headline and Expanded are the named vectors; either may be nil. A store may scale them to unit length.
	Headline []float32 `json:"-"`
	Expanded []float32 `json:"-"`
}

// Filter selects points. The zero value selects all, without vectors.
type Filter struct {
	// Farmer, unless empty, must equal farmer_id.
	Farmer string
	// Types, unless empty, must hold type.
	Types []string
	// NotTypes must not hold type. A point without a type passes.
	NotTypes []string
	// RunID, unless empty, must equal run_id.
	RunID string
	// CurrentOnly wants superseded_at missing or null.
	CurrentOnly bool
	// Vectors asks for the vectors too.
	Vectors bool
	// Limit, unless zero, stops after that many points.
	Limit int
}

// Reader reads points. It never writes, and a store that does not exist yet reads as empty.
// A store that cannot be reached is an error, never an empty result.
type Reader interface {
	// Get returns the points that exist among ids, in any order. An id of the wrong form finds nothing.
	Get(ctx context.Context, ids []string, vectors bool) ([]Point, error)
	// Scan calls visit for each matching point, in any order, and returns visit's first error.
	// Memory use does not grow with the store, and visit may itself use the store.
	Scan(ctx context.Context, filter Filter, visit func(Point) error) error
}

// Mutator changes points. The writer's journal alone may use it. Every call can be repeated without
// further effect, and once it returns nil, a Reader sees the change. A call need not be atomic.
type Mutator interface {
	// Put stores the points, replacing the payload and vectors of any with the same id.
	Put(ctx context.Context, points []Point) error
	// Patch sets the top-level fields of the given JSON object on those of ids that exist.
	// Other fields and the vectors stay. A null is stored as null.
	Patch(ctx context.Context, ids []string, fields json.RawMessage) error
	// Retire is Patch, and also drops the vectors: nothing searches a retired point.
	Retire(ctx context.Context, ids []string, fields json.RawMessage) error
	// Delete removes those of ids that exist.
	Delete(ctx context.Context, ids []string) error
	// Scrub removes what was deleted or replaced, records included, from the store's files, where it can.
	Scrub(ctx context.Context) error
}

// Store is an open SQLite file or pair of Qdrant collections. It is safe for concurrent use.
type Store interface {
	Reader
	State
	// Describe reports on the store without creating or changing it.
	Describe(ctx context.Context) (Description, error)
	// Create makes whatever is missing of the store, for vectors of the given size. It must come
	// before the first write. An existing store with another size is an error.
	Create(ctx context.Context, dimension int) error
	// Mutator gives the means to change points. A test holds that only the writer's journal calls it.
	Mutator() Mutator
	Close() error
}

// Description is what can be known of a store without reading its points.
type Description struct {
	// Location tells this store from others, and holds no key: an absolute path, or a URL and a collection.
	Location string
	Exists   bool
	// Dimension is the size of its vectors, or 0 if it does not exist.
	Dimension int
}

// Aligner is a store that an earlier release or another program may have laid out less well than a new one.
type Aligner interface {
	// Differences says, a phrase each, how the store differs from a new one. It only reads.
	Differences(ctx context.Context) ([]string, error)
	// Align mends the differences and drops the vectors of retired points, whose number it returns.
	// No text changes, and others may write meanwhile.
	Align(ctx context.Context) (dropped int, err error)
}
