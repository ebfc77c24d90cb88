package store

import (
	"context"
	"encoding/json"
	"fmt"
)

// Kind names a sort of bookkeeping record. The package that owns a kind declares it.
type Kind string

// Key identifies a record. Farmer is empty for a record that belongs to no farmer, or must not name him.
type Key struct {
	Kind   Kind   `json:"kind"`
	Farmer string `json:"farmer,omitempty"`
	Name   string `json:"name,omitempty"`
}

// ID returns the UUID that stands for the key in Qdrant and in exports.
func (k Key) ID() string {
	return DeriveID(fmt.Sprintf("amul-memory-state:%s:%d:%s:%s", k.Kind, len(k.Farmer), k.Farmer, k.Name))
}

// Record is one piece of bookkeeping, which the reply bot never sees.
type Record struct {
	Key
	// Data is JSON. A store returns it byte for byte.
	Data json.RawMessage `json:"data"`
	// Token is what [State.Swap] compares. Other records leave it empty.
	Token string `json:"-"`
}

// State keeps the bookkeeping. As with points, a missing store reads as empty, writes can be
// repeated, and a write that returned nil is seen by the next read.
type State interface {
	// Records returns the records that exist among keys, in any order.
	Records(ctx context.Context, keys []Key) ([]Record, error)
	// ScanRecords calls visit for each record of that kind and farmer, in any order. An empty kind
	// or farmer matches all. As with [Reader.Scan], visit may itself use the store.
	ScanRecords(ctx context.Context, kind Kind, farmer string, visit func(Record) error) error
	// ScanMarks is ScanRecords for the turn marks that pass the filter, which it finds by an index.
	ScanMarks(ctx context.Context, filter MarkFilter, visit func(Record) error) error
	PutRecords(ctx context.Context, records []Record) error
	DeleteRecords(ctx context.Context, keys []Key) error
	// Swap stores next only if the stored record's token is old; an empty old asks that there be
	// no record. It reports whether next.Token, which must not be empty, is stored afterwards,
	// so a repeat of a swap that succeeded succeeds. Of concurrent swaps from one token, one wins.
	Swap(ctx context.Context, old string, next Record) (bool, error)
	// DeleteIf removes the record if its token is the given one.
	DeleteIf(ctx context.Context, key Key, token string) error
}

// NewRecord encodes value as a record.
func NewRecord[T any](key Key, value T) (Record, error) {
	data, err := json.Marshal(value)
	if err != nil {
		return Record{}, fmt.Errorf("encode %s record: %w", key.Kind, err)
	}
	return Record{Key: key, Data: data}, nil
}

// Decode is the reverse of [NewRecord].
func Decode[T any](record Record) (T, error) {
	var value T
	if err := json.Unmarshal(record.Data, &value); err != nil {
		return value, fmt.Errorf("%s record %s is damaged: %w", record.Kind, record.ID(), err)
	}
	return value, nil
}

// Lookup reads and decodes one record. A missing one gives the zero value and false.
func Lookup[T any](ctx context.Context, state State, key Key) (value T, found bool, err error) {
	records, err := state.Records(ctx, []Key{key})
	if err != nil || len(records) == 0 {
		return value, false, err
	}
	value, err = Decode[T](records[0])
	return value, err == nil, err
}
