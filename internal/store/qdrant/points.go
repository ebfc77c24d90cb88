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
	// In an indexed segment, an upsert keeps a vector that it does not name. Asking beforehand costs
	// little, since most points are new, and spares reading back all that we wrote.
	stale, err := m.staleVectors(ctx, points)
	if err != nil {
		return err
	}
	if err := m.memories.upsert(ctx, encoded, nil, nil); err != nil || len(stale) == 0 {
		return err
	}
	stale, err = m.staleVectors(ctx, points)
	if err != nil {
		return err
	}
	for name, ids := range stale {
		if err := m.memories.deleteVector(ctx, name, ids); err != nil {
			return err
		}
	}
	return nil
}

// staleVectors returns, by vector name, the stored points that have that vector although the given ones do not.
func (m mutator) staleVectors(ctx context.Context, points []store.Point) (map[string][]*pb.PointId, error) {
	wanted := map[string]store.Point{}
	for _, p := range points {
		wanted[p.ID] = p
	}
	stored, err := m.memories.get(ctx, pointIDs(slices.Collect(maps.Keys(wanted))), true)
	if err != nil {
		return nil, err
	}
	stale := map[string][]*pb.PointId{}
	for _, p := range stored {
		for name, vector := range namedVectors(wanted[idText(p.GetId())]) {
			if len(vector) == 0 && len(storedVector(p, name)) > 0 {
				stale[name] = append(stale[name], p.GetId())
			}
		}
	}
	return stale, nil
}

func (m mutator) Patch(ctx context.Context, ids []string, fields json.RawMessage) error {
	values, err := parsePayload(fields)
	if err != nil {
		return fmt.Errorf("patch: %w", err)
	}
	ctx, cancel := withWriteDeadline(ctx)
	defer cancel()
	if err := m.memories.setPayload(ctx, pointIDs(ids), values); err != nil {
		return err
	}
	maps.DeleteFunc(values, func(_ string, value *pb.Value) bool { return !isNull(value) })
	if len(values) == 0 {
		return nil
	}
	return m.restoreNulls(ctx, ids, values)
}

// restoreNulls follows a patch, in which Qdrant takes a null to mean "remove the field". Only a whole
// payload can hold one. Filters see no difference, so the bot has the patch's effect before this step.
func (m mutator) restoreNulls(ctx context.Context, ids []string, nulls payload) error {
	points, err := m.memories.get(ctx, pointIDs(ids), false)
	if err != nil {
		return err
	}
	for _, p := range points {
		whole := maps.Clone(nulls)
		maps.Copy(whole, p.GetPayload())
		if len(whole) == len(p.GetPayload()) {
			continue
		}
		if err := m.memories.overwritePayload(ctx, p.GetId(), whole); err != nil {
			return err
		}
	}
	return nil
}

func (m mutator) Delete(ctx context.Context, ids []string) error {
	ctx, cancel := withWriteDeadline(ctx)
	defer cancel()
	return m.memories.deleteIDs(ctx, pointIDs(ids))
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
	fields, err := json.Marshal(plainObject(p.GetPayload()))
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
