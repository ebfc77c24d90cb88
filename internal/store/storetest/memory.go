package storetest

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync"
	"sync/atomic"

	"github.com/amulmemory/amul-memory/internal/fault"
	"github.com/amulmemory/amul-memory/internal/store"
)

var (
	errNotCreated = errors.New("write to a store that has not been created")
	errNoObject   = errors.New("the payload is not a JSON object")
	storesMade    atomic.Int64
)

// InMemory returns an empty store that lives in this process. Like the real ones, it wants Create before
// the first write. It scans in the order of ids. Close does nothing, so that several runs can share it.
func InMemory() store.Store {
	return &memory{
		location: fmt.Sprint("memory:", storesMade.Add(1)),
		points:   map[string]*held{}, byFarmer: map[string]map[string]*held{}, records: map[store.Key]store.Record{},
	}
}

type memory struct {
	location string

	mu        sync.Mutex
	dimension int
	points    map[string]*held
	byFarmer  map[string]map[string]*held
	records   map[store.Key]store.Record
}

// held is a stored point. It is replaced, never changed.
type held struct {
	store.Point
	farmer, typ string
	runID       string
	retired     bool
}

func (h *held) matches(f store.Filter) bool {
	return (len(f.Types) == 0 || slices.Contains(f.Types, h.typ)) && !slices.Contains(f.NotTypes, h.typ) &&
		(!f.CurrentOnly || !h.retired) && (f.RunID == "" || f.RunID == h.runID)
}

func clonePoint(p store.Point, vectors bool) store.Point {
	clone := store.Point{ID: p.ID, Payload: bytes.Clone(p.Payload)}
	if vectors {
		clone.Headline = append([]float32(nil), p.Headline...)
		clone.Expanded = append([]float32(nil), p.Expanded...)
	}
	return clone
}

// locked runs do unless ctx has ended.
func (m *memory) locked(ctx context.Context, do func() error) error {
	if err := ctx.Err(); err != nil {
		return err
	}
	m.mu.Lock()
	defer m.mu.Unlock()
	return do()
}

// fenced is locked for a write.
func (m *memory) fenced(ctx context.Context, do func() error) error {
	return m.locked(ctx, func() error {
		fence, fenced := store.FenceOf(ctx)
		if fenced && !fence.HeldWith(m.records[fence.Lease].Token) {
			return store.ErrFenced
		}
		return do()
	})
}

func (m *memory) Describe(ctx context.Context) (d store.Description, err error) {
	err = m.locked(ctx, func() error {
		d = store.Description{Location: m.location, Exists: m.dimension != 0, Dimension: m.dimension}
		return nil
	})
	return d, err
}

func (m *memory) Create(ctx context.Context, dimension int) error {
	return m.locked(ctx, func() error {
		if m.dimension != 0 && m.dimension != dimension {
			return fault.Input("the store holds %d-dimension vectors, and the embedder gives %d", m.dimension, dimension)
		}
		m.dimension = dimension
		return nil
	})
}

func (m *memory) Mutator() store.Mutator { return memoryMutator{m} }

func (m *memory) Close() error { return nil }

func (m *memory) Get(ctx context.Context, ids []string, vectors bool) (points []store.Point, err error) {
	err = m.locked(ctx, func() error {
		for _, id := range slices.Compact(slices.Sorted(slices.Values(ids))) {
			if h := m.points[id]; h != nil {
				points = append(points, clonePoint(h.Point, vectors))
			}
		}
		return nil
	})
	return points, err
}

func (m *memory) Scan(ctx context.Context, filter store.Filter, visit func(store.Point) error) error {
	var found []*held
	err := m.locked(ctx, func() error {
		among := m.points
		if filter.Farmer != "" {
			among = m.byFarmer[filter.Farmer]
		}
		for _, h := range among {
			if h.matches(filter) {
				found = append(found, h)
			}
		}
		return nil
	})
	if err != nil {
		return err
	}
	slices.SortFunc(found, func(a, b *held) int { return strings.Compare(a.ID, b.ID) })
	if filter.Limit > 0 {
		found = found[:min(len(found), filter.Limit)]
	}
	for _, each := range found {
		if err := visit(clonePoint(each.Point, filter.Vectors)); err != nil {
			return err
		}
	}
	return nil
}

type memoryMutator struct{ *memory }

func (m memoryMutator) Put(ctx context.Context, points []store.Point) error {
	return m.fenced(ctx, func() error {
		for _, p := range points {
			if err := m.put(clonePoint(p, true)); err != nil {
				return fmt.Errorf("point %s: %w", p.ID, err)
			}
		}
		return nil
	})
}

func (m *memory) put(p store.Point) error {
	if m.dimension == 0 {
		return errNotCreated
	}
	for _, vector := range [][]float32{p.Headline, p.Expanded} {
		if vector != nil && len(vector) != m.dimension {
			return fmt.Errorf("it has a %d-dimension vector, and the store holds %d", len(vector), m.dimension)
		}
	}
	var fields store.Fields
	if json.Unmarshal(p.Payload, &fields) != nil || fields == nil {
		return errNoObject
	}
	h := &held{Point: p, retired: !slices.Contains([]string{"", "null", "[]"}, string(fields["superseded_at"]))}
	_ = json.Unmarshal(fields["farmer_id"], &h.farmer) // what is no string matches no filter
	_ = json.Unmarshal(fields["type"], &h.typ)
	_ = json.Unmarshal(fields["run_id"], &h.runID)
	m.remove(p.ID)
	if m.byFarmer[h.farmer] == nil {
		m.byFarmer[h.farmer] = map[string]*held{}
	}
	m.points[p.ID] = h
	m.byFarmer[h.farmer][p.ID] = h
	return nil
}

func (m *memory) remove(id string) {
	if h := m.points[id]; h != nil {
		delete(m.points, id)
		delete(m.byFarmer[h.farmer], id)
	}
}

func (m memoryMutator) Patch(ctx context.Context, ids []string, object json.RawMessage) error {
	return m.patch(ctx, ids, object, true)
}

func (m memoryMutator) Retire(ctx context.Context, ids []string, object json.RawMessage) error {
	return m.patch(ctx, ids, object, false)
}

func (m memoryMutator) patch(ctx context.Context, ids []string, object json.RawMessage, vectors bool) error {
	var changes store.Fields
	if json.Unmarshal(object, &changes) != nil || changes == nil {
		return errNoObject
	}
	return m.fenced(ctx, func() (err error) {
		for _, id := range ids {
			if m.points[id] == nil {
				continue
			}
			p := clonePoint(m.points[id].Point, vectors)
			var fields store.Fields
			if err = json.Unmarshal(p.Payload, &fields); err != nil {
				return err
			}
			maps.Copy(fields, changes)
			p.Payload, err = json.Marshal(fields)
			if err != nil {
				return err
			}
			if err = m.put(p); err != nil {
				return err
			}
		}
		return nil
	})
}

func (m memoryMutator) Delete(ctx context.Context, ids []string) error {
	return m.fenced(ctx, func() error {
		for _, id := range ids {
			m.remove(id)
		}
		return nil
	})
}

func (m memoryMutator) Scrub(ctx context.Context) error { return ctx.Err() }
