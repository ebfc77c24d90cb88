package qdrant

import (
	"context"

	pb "github.com/qdrant/go-client/qdrant"

	"github.com/amulmemory/amul-memory/internal/store"
)

// groupField shares the index of the marks' runs. No mark is in a group.
const groupField = runField

// ScanGroup implements [store.GroupScanner].
func (s *Store) ScanGroup(ctx context.Context, kind store.Kind, group string, visit func(store.Record) error) error {
	clauses := []clause{equals(groupField, group), equals(kindField, string(kind))}
	return s.state.scan(ctx, clauses, false, 0, func(p *pb.RetrievedPoint) error { return visit(decodeRecord(p)) })
}
