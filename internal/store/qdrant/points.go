package qdrant

import (
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"math"
	"slices"
	"strconv"

	"github.com/google/uuid"
	pb "github.com/qdrant/go-client/qdrant"

	"github.com/amulmemory/amul-memory/internal/fault"
	"github.com/amulmemory/amul-memory/internal/store"
)

// Get implements [store.Reader].
func (s *Store) Get(ctx context.Context, ids []string, vectors bool) ([]store.Point, error) {
	found, err := s.memories.get(ctx, pointIDs(ids), vectors)
	if err != nil {
		return nil, err
	}
	found = slices.DeleteFunc(found, isTombstone)
	points := make([]store.Point, len(found))
	for i, p := range found {
		points[i], err = decodePoint(p)
		if err != nil {
			return nil, err
		}
	}
	return points, nil
}

// Scan implements [store.Reader]. A scan of several pages is no snapshot: an update between two pages can
// hide both versions of a memory. So a farmer's current points, if they fill a page, are read until no new one turns up.
func (s *Store) Scan(ctx context.Context, filter store.Filter, visit func(store.Point) error) error {
	var clauses []clause
	if filter.Farmer != "" {
		clauses = append(clauses, equals(farmerField, filter.Farmer))
	}
	if filter.RunID != "" {
		clauses = append(clauses, equals(runField, filter.RunID))
	}
	if len(filter.Types) > 0 {
		clauses = append(clauses, clause{field: typeField, oneOf: filter.Types})
	}
	if len(filter.NotTypes) > 0 {
		clauses = append(clauses, clause{field: typeField, oneOf: filter.NotTypes, negated: true})
	}
	if filter.CurrentOnly {
		clauses = append(clauses, clause{field: supersededField})
	}
	rescans := filter.Farmer != "" && filter.CurrentOnly && filter.Limit == 0
	seen := map[string]bool{}
	for pass := 1; ; pass++ {
		before := len(seen)
		err := s.memories.scan(ctx, clauses, filter.Vectors, filter.Limit, func(p *pb.RetrievedPoint) error {
			point, err := decodePoint(p)
			if err != nil || seen[point.ID] {
				return err
			}
			if rescans {
				seen[point.ID] = true
			}
			return visit(point)
		})
		if err != nil {
			return err
		}
		foundNoMore := len(seen) == before
		fitsOnePage := len(seen) < int(s.memories.page.Load())
		if foundNoMore || fitsOnePage || pass == maxPasses {
			return nil
		}
	}
}

const maxPasses = 3

// Mutator implements [store.Store].
func (s *Store) Mutator() store.Mutator { return mutator{s.memories} }

type mutator struct{ memories *collection }

func (m mutator) Put(ctx context.Context, points []store.Point) (err error) {
	encoded := make([]*pb.PointStruct, len(points))
	for i, p := range points {
		encoded[i], err = encodePoint(p)
		if err != nil {
			return err
		}
	}
	ctx, cancel := withWriteDeadline(ctx)
	defer cancel()
	if err := m.memories.put(ctx, encoded); err != nil {
		return err
	}
	return m.memories.indexNewKeys(ctx, encoded)
}

func (m mutator) Patch(ctx context.Context, ids []string, fields json.RawMessage) error {
	return m.patch(ctx, ids, fields, vectorNames)
}

func (m mutator) Retire(ctx context.Context, ids []string, fields json.RawMessage) error {
	return m.patch(ctx, ids, fields, nil)
}

// patch writes whole points, because Qdrant's own patch takes a null to mean "remove the field".
func (m mutator) patch(ctx context.Context, ids []string, fields json.RawMessage, keptVectors []string) error {
	values, err := parsePayload(fields)
	if err != nil {
		return fmt.Errorf("patch: %w", err)
	}
	ctx, cancel := withWriteDeadline(ctx)
	defer cancel()
	return m.memories.revise(ctx, pointIDs(ids), func(id *pb.PointId, old *pb.RetrievedPoint) *pb.PointStruct {
		if old == nil || isTombstone(old) {
			return nil
		}
		whole := payload{}
		maps.Copy(whole, old.GetPayload())
		maps.Copy(whole, values)
		vectors := map[string]*pb.Vector{}
		for _, name := range keptVectors {
			if vector := storedVector(old, name); len(vector) > 0 {
				vectors[name] = pb.NewVectorDense(vector)
			}
		}
		return &pb.PointStruct{Id: id, Payload: whole, Vectors: pb.NewVectorsMap(vectors)}
	})
}

func (m mutator) Delete(ctx context.Context, ids []string) error {
	ctx, cancel := withWriteDeadline(ctx)
	defer cancel()
	fence, fenced := store.FenceOf(ctx)
	flag := store.SettingsID(fence.Farmer)
	// The bot fetches the reply-use flag by its id, and would take a tombstone for it.
	if fenced && slices.Contains(ids, flag) {
		if err := m.memories.deleteUnlessChanged(ctx, pointID(flag)); err != nil {
			return err
		}
		ids = slices.DeleteFunc(slices.Clone(ids), func(id string) bool { return id == flag })
	}
	return m.memories.remove(ctx, pointIDs(ids))
}

// Scrub can do nothing: Qdrant has no call that rewrites its log and segments now.
func (mutator) Scrub(context.Context) error { return nil }

// pointID takes only the spellings that Qdrant gives back, so that a point has one id. Others give nil.
func pointID(id string) *pb.PointId {
	if number, err := strconv.ParseUint(id, 10, 64); err == nil && strconv.FormatUint(number, 10) == id {
		return pb.NewIDNum(number)
	}
	if parsed, err := uuid.Parse(id); err == nil && parsed.String() == id {
		return pb.NewIDUUID(id)
	}
	return nil
}

// pointIDs leaves out repeats and ids of the wrong form.
func pointIDs(ids []string) []*pb.PointId {
	var valid []*pb.PointId
	for _, id := range slices.Compact(slices.Sorted(slices.Values(ids))) {
		if parsed := pointID(id); parsed != nil {
			valid = append(valid, parsed)
		}
	}
	return valid
}

func idText(id *pb.PointId) string {
	if id.GetUuid() != "" {
		return id.GetUuid()
	}
	return strconv.FormatUint(id.GetNum(), 10)
}

func encodePoint(p store.Point) (*pb.PointStruct, error) {
	id := pointID(p.ID)
	if id == nil {
		return nil, fault.Input("point id %.60q: Qdrant needs a UUID in lower case, or an unsigned integer", p.ID)
	}
	fields, err := parsePayload(p.Payload)
	if err != nil {
		return nil, fmt.Errorf("point %s: %w", p.ID, err)
	}
	vectors := map[string]*pb.Vector{}
	for name, vector := range namedVectors(p) {
		if slices.ContainsFunc(vector, func(x float32) bool { return math.IsNaN(float64(x)) || math.IsInf(float64(x), 0) }) {
			return nil, fmt.Errorf("point %s: its %s vector holds a value that is not a number", p.ID, name)
		}
		if len(vector) > 0 {
			vectors[name] = pb.NewVectorDense(vector)
		}
	}
	return &pb.PointStruct{Id: id, Payload: fields, Vectors: pb.NewVectorsMap(vectors)}, nil
}

func decodePoint(p *pb.RetrievedPoint) (store.Point, error) {
	id := idText(p.GetId())
	plain := plainObject(p.GetPayload())
	delete(plain, stampField)
	fields, err := json.Marshal(plain)
	if err != nil {
		return store.Point{}, fmt.Errorf("point %s is damaged: %w", id, err)
	}
	return store.Point{
		ID:       id,
		Payload:  fields,
		Headline: storedVector(p, headlineVector),
		Expanded: storedVector(p, expandedVector),
	}, nil
}

func namedVectors(p store.Point) map[string][]float32 {
	return map[string][]float32{headlineVector: p.Headline, expandedVector: p.Expanded}
}

func storedVector(p *pb.RetrievedPoint, name string) []float32 {
	return p.GetVectors().GetVectors().GetVectors()[name].GetDenseVector().GetData()
}

func hasStoredVector(p *pb.RetrievedPoint) bool {
	return len(storedVector(p, headlineVector))+len(storedVector(p, expandedVector)) > 0
}
