package qdranttest

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"

	pb "github.com/qdrant/go-client/qdrant"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"
	"google.golang.org/protobuf/proto"
)

type collection struct {
	vectors *pb.VectorsConfig
	graph   *pb.HnswConfigDiff
	indexes map[string]*pb.PayloadSchemaInfo
	// points are by sortKey. A stored point is replaced, never changed, so an answer may share it.
	points map[string]*point
}

func (s *Server) names() []string { return slices.Sorted(maps.Keys(s.collections)) }

func (s *Server) find(name string) (*collection, error) {
	if c := s.collections[name]; c != nil {
		return c, nil
	}
	return nil, status.Errorf(codes.NotFound, "Not found: Collection `%s` doesn't exist!", name)
}

// since reports whether the server is that version or a later one.
func (s *Server) since(major, minor, patch int) bool {
	var v [3]int
	_, err := fmt.Sscanf(s.options.Version, "%d.%d.%d", &v[0], &v[1], &v[2])
	return err != nil || slices.Compare(v[:], []int{major, minor, patch}) >= 0
}

type rootService struct {
	pb.UnimplementedQdrantServer
	*Server
}

func (s rootService) HealthCheck(context.Context, *pb.HealthCheckRequest) (*pb.HealthCheckReply, error) {
	if s.options.HideVersion {
		return nil, status.Error(codes.Unimplemented, "no such route")
	}
	return &pb.HealthCheckReply{Title: "qdrant - vector search engine", Version: s.options.Version}, nil
}

type collectionService struct {
	pb.UnimplementedCollectionsServer
	*Server
}

func (s collectionService) List(context.Context, *pb.ListCollectionsRequest) (*pb.ListCollectionsResponse, error) {
	reply := &pb.ListCollectionsResponse{}
	for name := range s.collections {
		reply.Collections = append(reply.Collections, &pb.CollectionDescription{Name: name})
	}
	return reply, nil
}

func (s collectionService) Get(_ context.Context, req *pb.GetCollectionInfoRequest) (*pb.GetCollectionInfoResponse, error) {
	c, err := s.find(req.GetCollectionName())
	if err != nil {
		return nil, err
	}
	return &pb.GetCollectionInfoResponse{Result: &pb.CollectionInfo{
		Config:        &pb.CollectionConfig{Params: &pb.CollectionParams{VectorsConfig: c.vectors}, HnswConfig: c.graph},
		PayloadSchema: maps.Clone(c.indexes),
	}}, nil
}

func (s collectionService) Create(_ context.Context, req *pb.CreateCollection) (*pb.CollectionOperationResponse, error) {
	name := req.GetCollectionName()
	if s.collections[name] != nil {
		return nil, status.Errorf(codes.AlreadyExists, "Wrong input: Collection `%s` already exists!", name)
	}
	for vector, params := range req.GetVectorsConfig().GetParamsMap().GetMap() {
		if params.GetSize() < 1 || params.GetSize() > 65536 || params.GetDistance() == pb.Distance_UnknownDistance {
			return nil, invalid("Validation error: vector %s needs a distance, and a size from 1 to 65536", vector)
		}
	}
	s.collections[name] = &collection{
		vectors: req.GetVectorsConfig(),
		graph:   cmp.Or(req.GetHnswConfig(), &pb.HnswConfigDiff{M: new(uint64(16))}),
		indexes: map[string]*pb.PayloadSchemaInfo{},
		points:  map[string]*point{},
	}
	return &pb.CollectionOperationResponse{Result: true}, nil
}

func (s collectionService) Update(_ context.Context, req *pb.UpdateCollection) (*pb.CollectionOperationResponse, error) {
	c, err := s.find(req.GetCollectionName())
	if err != nil {
		return nil, err
	}
	vectors := proto.CloneOf(c.vectors)
	for name, change := range req.GetVectorsConfig().GetParamsMap().GetMap() {
		params := vectors.GetParamsMap().GetMap()[name]
		if params == nil {
			return nil, invalid("Wrong input: Not existing vector name error: %s", name)
		}
		params.OnDisk = change.OnDisk
	}
	c.vectors = vectors
	c.graph = cmp.Or(req.GetHnswConfig(), c.graph)
	return &pb.CollectionOperationResponse{Result: true}, nil
}

func (s collectionService) Delete(_ context.Context, req *pb.DeleteCollection) (*pb.CollectionOperationResponse, error) {
	existed := s.collections[req.GetCollectionName()] != nil
	delete(s.collections, req.GetCollectionName())
	return &pb.CollectionOperationResponse{Result: existed}, nil
}
