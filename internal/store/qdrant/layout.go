package qdrant

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"

	pb "github.com/qdrant/go-client/qdrant"

	"github.com/amulmemory/amul-memory/internal/fault"
	"github.com/amulmemory/amul-memory/internal/retry"
	"github.com/amulmemory/amul-memory/internal/store"
)

const (
	headlineVector = "headline"
	expandedVector = "expanded"

	farmerField     = "farmer_id"
	typeField       = "type"
	supersededField = "superseded_at"
	runField        = "run_id"
)

var vectorNames = []string{headlineVector, expandedVector}

// graphPerFarmer is Qdrant's advice for many small tenants: every search names a farmer, so a global graph is never used.
func graphPerFarmer() *pb.HnswConfigDiff {
	return &pb.HnswConfigDiff{M: new(uint64(0)), PayloadM: new(uint64(16))}
}

type index struct {
	field string
	kind  pb.FieldType
}

// memoryIndexes cover our filters and the reply bot's.
var memoryIndexes = []index{
	{farmerField, pb.FieldType_FieldTypeKeyword},
	{typeField, pb.FieldType_FieldTypeKeyword},
	{supersededField, pb.FieldType_FieldTypeDatetime},
	{"episode_id", pb.FieldType_FieldTypeKeyword},
	{"status", pb.FieldType_FieldTypeKeyword},
	{"merged_into", pb.FieldType_FieldTypeKeyword},
	{"chunk_count", pb.FieldType_FieldTypeInteger},
	{"source_ts", pb.FieldType_FieldTypeDatetime},
	{runField, pb.FieldType_FieldTypeKeyword},
	{stampField, pb.FieldType_FieldTypeKeyword},
}

var stateIndexes = []index{
	{farmerField, pb.FieldType_FieldTypeKeyword},
	{kindField, pb.FieldType_FieldTypeKeyword},
	{tokenField, pb.FieldType_FieldTypeKeyword},
	{stateField, pb.FieldType_FieldTypeKeyword},
	{runField, pb.FieldType_FieldTypeKeyword},
	{stampField, pb.FieldType_FieldTypeKeyword},
}

// Describe implements [store.Store].
func (s *Store) Describe(ctx context.Context) (store.Description, error) {
	description := store.Description{Location: s.location}
	info, err := s.memories.info(ctx)
	if err != nil || info == nil {
		return description, err
	}
	description.Exists = true
	description.Dimension, err = s.dimension(info)
	return description, err
}

func (s *Store) dimension(info *pb.CollectionInfo) (int, error) {
	named := vectorsOf(info).GetParamsMap().GetMap()
	headline := named[headlineVector].GetSize()
	expanded := named[expandedVector].GetSize()
	if headline == 0 || headline != expanded {
		return 0, fault.Input("collection %q has %s, but memories need vectors %q and %q of one size; "+
			"set QDRANT_COLLECTION to another name",
			s.memories.name, describeVectors(vectorsOf(info)), headlineVector, expandedVector)
	}
	return int(headline), nil
}

func vectorsOf(info *pb.CollectionInfo) *pb.VectorsConfig {
	return info.GetConfig().GetParams().GetVectorsConfig()
}

func hasVectors(vectors *pb.VectorsConfig) bool {
	return vectors.GetParams() != nil || len(vectors.GetParamsMap().GetMap()) > 0
}

func describeVectors(vectors *pb.VectorsConfig) string {
	if !hasVectors(vectors) {
		return "no vectors"
	}
	if vectors.GetParams() != nil {
		return "one unnamed vector"
	}
	named := vectors.GetParamsMap().GetMap()
	list := "vectors"
	for _, name := range slices.Sorted(maps.Keys(named)) {
		list += fmt.Sprintf(" %q (%d)", name, named[name].GetSize())
	}
	return list
}

// Create implements [store.Store]. It adds missing indexes too. Whatever exists is checked before anything is made.
func (s *Store) Create(ctx context.Context, dimension int) error {
	if dimension < 1 {
		return fmt.Errorf("create collection %q: a vector cannot have %d dimensions", s.memories.name, dimension)
	}
	memories, err := s.memories.info(ctx)
	if err != nil {
		return err
	}
	state, err := s.state.info(ctx)
	if err != nil {
		return err
	}
	if err := s.checkLayout(memories, state, dimension); err != nil {
		return err
	}
	if _, err := s.writableVersion(ctx); err != nil {
		return err
	}
	if memories == nil {
		params := &pb.VectorParams{Size: uint64(dimension), Distance: pb.Distance_Cosine, OnDisk: new(true)}
		memories, err = s.memories.create(ctx, map[string]*pb.VectorParams{headlineVector: params, expandedVector: params})
		if err != nil {
			return err
		}
	}
	if state == nil {
		state, err = s.state.create(ctx, nil)
		if err != nil {
			return err
		}
	}
	if err := s.checkLayout(memories, state, dimension); err != nil { // another process may have been first
		return err
	}
	if err := s.memories.addIndexes(ctx, memories, memoryIndexes); err != nil {
		return err
	}
	return s.state.addIndexes(ctx, state, stateIndexes)
}

// checkLayout passes a collection that does not exist, whose info is nil.
func (s *Store) checkLayout(memories, state *pb.CollectionInfo, dimension int) error {
	if hasVectors(vectorsOf(state)) {
		return fault.Input("collection %q has %s, so it is not dreamer's bookkeeping; set QDRANT_COLLECTION to another name",
			s.state.name, describeVectors(vectorsOf(state)))
	}
	if memories == nil {
		return nil
	}
	stored, err := s.dimension(memories)
	if err != nil {
		return err
	}
	if stored != dimension {
		return fault.Input("collection %q holds %d-dimension vectors, the embedder gives %d; "+
			"use the original embedder or a new collection",
			s.memories.name, stored, dimension)
	}
	return nil
}

// create returns the collection as it then is, whoever made it.
func (c *collection) create(ctx context.Context, vectors map[string]*pb.VectorParams) (*pb.CollectionInfo, error) {
	req := &pb.CreateCollection{CollectionName: c.name, VectorsConfig: pb.NewVectorsConfigMap(vectors)}
	if len(vectors) > 0 {
		req.HnswConfig = graphPerFarmer()
	}
	err := c.server.create(ctx, req)
	if err != nil && refusedWith(err, alreadyExists) == nil {
		return nil, c.explain("create", err)
	}
	policy := requestPolicy
	policy.Service = fmt.Sprintf("collection %q", c.name)
	policy.Timeout = policy.Deadline
	return retry.Do(ctx, policy, func(ctx context.Context) (*pb.CollectionInfo, error) {
		info, err := c.info(ctx)
		if err == nil && info == nil { // a node of a cluster may not know of it yet
			err = retry.Transient(errors.New("the server says that it exists, but does not serve it"), 0)
		}
		return info, err
	})
}

// missingIndexes passes a field that has an index of any kind: the reply bot may rely on it.
func missingIndexes(info *pb.CollectionInfo, wanted []index) []index {
	return slices.DeleteFunc(slices.Clone(wanted), func(want index) bool { return info.GetPayloadSchema()[want.field] != nil })
}

func (c *collection) addIndexes(ctx context.Context, info *pb.CollectionInfo, wanted []index) error {
	for _, want := range missingIndexes(info, wanted) {
		if err := c.addIndex(ctx, want); err != nil {
			return err
		}
	}
	return nil
}

func (c *collection) addIndex(ctx context.Context, want index) error {
	err := completed(c.server.index(ctx, &pb.CreateFieldIndexCollection{
		CollectionName:   c.name,
		FieldName:        want.field,
		FieldType:        &want.kind,
		FieldIndexParams: want.params(),
		Wait:             new(true),
		Ordering:         strong(),
	}))
	return c.explain("index "+want.field+" in", err)
}

// params gives only farmer_id a graph for each value. By default every indexed field gets them.
func (i index) params() *pb.PayloadIndexParams {
	switch {
	case i.field == farmerField:
		return pb.NewPayloadIndexParamsKeyword(&pb.KeywordIndexParams{IsTenant: new(true)})
	case i.kind == pb.FieldType_FieldTypeInteger:
		return pb.NewPayloadIndexParamsInt(&pb.IntegerIndexParams{EnableHnsw: new(false)})
	case i.kind == pb.FieldType_FieldTypeDatetime:
		return pb.NewPayloadIndexParamsDatetime(&pb.DatetimeIndexParams{EnableHnsw: new(false)})
	}
	return pb.NewPayloadIndexParamsKeyword(&pb.KeywordIndexParams{EnableHnsw: new(false)})
}

// Collections lists, sorted, the server's collections that the key may see. It changes nothing.
func (s *Store) Collections(ctx context.Context) ([]string, error) {
	names, err := s.server.collections(ctx)
	slices.Sort(names)
	return names, explain(err, "list collections", s.memories.key)
}

// Drop deletes both collections with all that they hold. It is for scratch stores.
func (s *Store) Drop(ctx context.Context) error {
	// Bookkeeping goes first: left alone, it would call turns done whose memories are gone.
	for _, c := range []*collection{s.state, s.memories} {
		if err := c.explainUnlessMissing("drop", s.server.drop(ctx, c.name)); err != nil {
			return err
		}
	}
	return nil
}
