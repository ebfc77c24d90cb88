package qdrant

import (
	"context"
	"fmt"
	"maps"
	"slices"

	pb "github.com/qdrant/go-client/qdrant"

	"github.com/amulmemory/amul-memory/internal/store"
)

var _ store.Aligner = (*Store)(nil)

// difference is one way in which the collections differ from new ones.
type difference struct {
	what string
	mend func(context.Context) error
}

// Differences implements [store.Aligner].
func (s *Store) Differences(ctx context.Context) ([]string, error) {
	found, err := s.differences(ctx)
	var phrases []string
	for _, each := range found {
		phrases = append(phrases, each.what)
	}
	return phrases, err
}

// Align implements [store.Aligner]. Qdrant rebuilds its segments afterwards, in the background.
func (s *Store) Align(ctx context.Context) (dropped int, err error) {
	if _, err := s.writableVersion(ctx); err != nil {
		return 0, err
	}
	found, err := s.differences(ctx)
	if err != nil {
		return 0, err
	}
	for _, each := range found {
		if err := each.mend(ctx); err != nil {
			return 0, err
		}
	}
	return s.memories.dropRetiredVectors(ctx)
}

func (s *Store) differences(ctx context.Context) ([]difference, error) {
	memories, err := s.memories.info(ctx)
	if err != nil || memories == nil {
		return nil, err
	}
	keys, err := s.memories.filterKeys(ctx)
	if err != nil {
		return nil, err
	}
	found := s.memories.tenantDifferences(memories)
	found = append(found, s.memories.unindexed(missingIndexes(memories, memoryIndexes))...)
	found = append(found, s.memories.unindexed(missingKeyIndexes(memories, keys))...)

	state, err := s.state.info(ctx)
	if err != nil || state == nil {
		return found, err
	}
	found = append(found, s.state.unindexed(missingIndexes(state, stateIndexes))...)
	err = s.state.scan(ctx, unlabelledMarks, false, 1, func(*pb.RetrievedPoint) error {
		found = append(found, difference{"some turn marks are not indexed by state and run", s.state.labelMarks})
		return nil
	})
	return found, err
}

func (c *collection) tenantDifferences(info *pb.CollectionInfo) []difference {
	var found []difference
	named := vectorsOf(info).GetParamsMap().GetMap()
	if slices.ContainsFunc(vectorNames, func(name string) bool { return !named[name].GetOnDisk() }) {
		found = append(found, difference{"its vectors are held in memory", c.layOutForTenants})
	}
	graph := info.GetConfig().GetHnswConfig()
	if graph.GetM() != 0 || graph.GetPayloadM() == 0 {
		found = append(found, difference{"its graph is global, not one for each farmer", c.layOutForTenants})
	}
	farmers := info.GetPayloadSchema()[farmerField]
	if farmers != nil && !farmers.GetParams().GetKeywordIndexParams().GetIsTenant() {
		mend := func(ctx context.Context) error {
			return c.addIndex(ctx, index{farmerField, pb.FieldType_FieldTypeKeyword})
		}
		found = append(found, difference{"farmer_id is not indexed as the tenant", mend})
	}
	return found
}

func (c *collection) unindexed(missing []index) []difference {
	var found []difference
	for _, want := range missing {
		mend := func(ctx context.Context) error { return c.addIndex(ctx, want) }
		found = append(found, difference{fmt.Sprintf("%s has no index on %s", c.name, want.field), mend})
	}
	return found
}

func (c *collection) layOutForTenants(ctx context.Context) error {
	onDisk := &pb.VectorParamsDiff{OnDisk: new(true)}
	vectors := map[string]*pb.VectorParamsDiff{headlineVector: onDisk, expandedVector: onDisk}
	return c.explain("reconfigure", c.server.reconfigure(ctx, &pb.UpdateCollection{
		CollectionName: c.name,
		HnswConfig:     graphPerFarmer(),
		VectorsConfig:  pb.NewVectorsConfigDiffMap(vectors),
	}))
}

func (c *collection) labelMarks(ctx context.Context) error {
	label := func(id *pb.PointId, old *pb.RetrievedPoint) *pb.PointStruct {
		if old == nil || isTombstone(old) {
			return nil
		}
		fields := maps.Clone(old.GetPayload())
		addLabels(fields, decodeRecord(old))
		return &pb.PointStruct{Id: id, Payload: fields, Vectors: pb.NewVectorsMap(nil)}
	}
	return c.scanInBatches(ctx, unlabelledMarks, func(points []*pb.RetrievedPoint) error {
		return c.revise(ctx, idsOf(points), label)
	})
}

func (c *collection) dropRetiredVectors(ctx context.Context) (dropped int, err error) {
	retired := clause{field: supersededField, negated: true}
	err = c.scanInBatches(ctx, []clause{retired}, func(points []*pb.RetrievedPoint) error {
		points = slices.DeleteFunc(points, func(p *pb.RetrievedPoint) bool { return !hasStoredVector(p) })
		for _, name := range vectorNames {
			if err := c.deleteVector(ctx, name, idsOf(points), retired); err != nil {
				return err
			}
		}
		dropped += len(points)
		return nil
	})
	return dropped, err
}

// scanInBatches gives the points with their vectors. The last batch may be empty.
func (c *collection) scanInBatches(ctx context.Context, clauses []clause, visit func([]*pb.RetrievedPoint) error) error {
	var batch []*pb.RetrievedPoint
	err := c.scan(ctx, clauses, true, 0, func(p *pb.RetrievedPoint) error {
		batch = append(batch, p)
		if len(batch) < batchPoints {
			return nil
		}
		full := batch
		batch = nil
		return visit(full)
	})
	if err != nil {
		return err
	}
	return visit(batch)
}

func idsOf(points []*pb.RetrievedPoint) []*pb.PointId {
	ids := make([]*pb.PointId, len(points))
	for i, p := range points {
		ids[i] = p.GetId()
	}
	return ids
}
