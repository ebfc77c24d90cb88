package sqlite

import (
	"context"
	"errors"

	"github.com/amulmemory/amul-memory/internal/store"
)

var errPastGroup = errors.New("the group has ended")

// ScanGroup implements [store.GroupScanner]. A group's names are side by side in the primary key.
func (s *Store) ScanGroup(ctx context.Context, kind store.Kind, group string, visit func(store.Record) error) error {
	f, err := s.attach(ctx)
	if f == nil {
		return s.explain(err)
	}
	err = s.scanKind(ctx, f, farmerPage, store.Key{Kind: kind, Name: store.GroupedName(group, "")}, func(record store.Record) error {
		if record.Group() != group {
			return errPastGroup
		}
		return visit(record)
	})
	if errors.Is(err, errPastGroup) {
		return nil
	}
	return err
}
