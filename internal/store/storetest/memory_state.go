package storetest

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"slices"

	"github.com/amulmemory/amul-memory/internal/store"
)

func cloneRecord(r store.Record) store.Record {
	r.Data = bytes.Clone(r.Data)
	return r
}

func byKey(a, b store.Record) int {
	return cmp.Or(cmp.Compare(a.Kind, b.Kind), cmp.Compare(a.Farmer, b.Farmer), cmp.Compare(a.Name, b.Name))
}

func (m *memory) Records(ctx context.Context, keys []store.Key) (records []store.Record, err error) {
	err = m.locked(ctx, func() error {
		for _, key := range keys {
			if r, found := m.records[key]; found {
				records = append(records, cloneRecord(r))
			}
		}
		return nil
	})
	slices.SortFunc(records, byKey)
	return slices.CompactFunc(records, func(a, b store.Record) bool { return a.Key == b.Key }), err
}

func (m *memory) ScanRecords(ctx context.Context, kind store.Kind, farmer string, visit func(store.Record) error) error {
	var found []store.Record
	err := m.locked(ctx, func() error {
		for key, r := range m.records {
			if (kind == "" || key.Kind == kind) && (farmer == "" || key.Farmer == farmer) {
				found = append(found, r)
			}
		}
		return nil
	})
	if err != nil {
		return err
	}
	slices.SortFunc(found, byKey)
	for _, each := range found {
		if err := visit(cloneRecord(each)); err != nil {
			return err
		}
	}
	return nil
}

func (m *memory) ScanMarks(ctx context.Context, filter store.MarkFilter, visit func(store.Record) error) error {
	return m.ScanRecords(ctx, store.MarkKind, "", func(r store.Record) error {
		if !filter.Matches(r) {
			return nil
		}
		return visit(r)
	})
}

func (m *memory) PutRecords(ctx context.Context, records []store.Record) error {
	return m.fenced(ctx, func() error {
		for _, r := range records {
			if m.dimension == 0 {
				return errNotCreated
			}
			m.records[r.Key] = cloneRecord(r)
		}
		return nil
	})
}

func (m *memory) DeleteRecords(ctx context.Context, keys []store.Key) error {
	return m.fenced(ctx, func() error {
		for _, key := range keys {
			delete(m.records, key)
		}
		return nil
	})
}

func (m *memory) Swap(ctx context.Context, old string, next store.Record) (won bool, err error) {
	if next.Token == "" {
		return false, errors.New("a swap needs a token")
	}
	err = m.locked(ctx, func() error {
		if m.dimension == 0 {
			return errNotCreated
		}
		if stored, found := m.records[next.Key]; found == (old != "") && stored.Token == old {
			m.records[next.Key] = cloneRecord(next)
		}
		won = m.records[next.Key].Token == next.Token
		return nil
	})
	return won, err
}

func (m *memory) DeleteIf(ctx context.Context, key store.Key, token string) error {
	return m.locked(ctx, func() error {
		if m.records[key].Token == token {
			delete(m.records, key)
		}
		return nil
	})
}
