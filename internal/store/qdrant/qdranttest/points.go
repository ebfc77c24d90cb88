package qdranttest

import (
	"context"
	"fmt"
	"maps"
	"math"
	"slices"

	"github.com/google/uuid"
	pb "github.com/qdrant/go-client/qdrant"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"
)

type point struct {
	id      *pb.PointId
	payload map[string]*pb.Value
	vectors map[string]*pb.VectorOutput
}

// sortKey identifies a point, and orders integers before UUIDs, as a scroll does.
func sortKey(id *pb.PointId) (string, error) {
	if number, ok := id.GetPointIdOptions().(*pb.PointId_Num); ok {
		return fmt.Sprintf("#%020d", number.Num), nil
	}
	parsed, err := uuid.Parse(id.GetUuid())
	if err != nil {
		return "", invalid("Unable to parse UUID: %s", id.GetUuid())
	}
	return parsed.String(), nil
}

func sortKeys(ids []*pb.PointId) (keys []string, err error) {
	keys = make([]string, len(ids))
	for i, id := range ids {
		keys[i], err = sortKey(id)
		if err != nil {
			return nil, err
		}
	}
	slices.Sort(keys)
	return slices.Compact(keys), nil
}

func (p *point) retrieved(payload *pb.WithPayloadSelector, vectors *pb.WithVectorsSelector) *pb.RetrievedPoint {
	out := &pb.RetrievedPoint{Id: p.id}
	if payload.GetEnable() {
		out.Payload = p.payload
	}
	if vectors.GetEnable() {
		out.Vectors = &pb.VectorsOutput{
			VectorsOptions: &pb.VectorsOutput_Vectors{Vectors: &pb.NamedVectorsOutput{Vectors: p.vectors}},
		}
	}
	return out
}

type pointService struct {
	pb.UnimplementedPointsServer
	*Server
}

// done says "completed" only to a request that waits, as Qdrant does.
func done(wait bool) *pb.PointsOperationResponse {
	if wait {
		return &pb.PointsOperationResponse{Result: &pb.UpdateResult{Status: pb.UpdateStatus_Completed}}
	}
	return &pb.PointsOperationResponse{Result: &pb.UpdateResult{Status: pb.UpdateStatus_Acknowledged}}
}

func (s pointService) CreateFieldIndex(_ context.Context, req *pb.CreateFieldIndexCollection) (*pb.PointsOperationResponse, error) {
	c, err := s.find(req.GetCollectionName())
	if err != nil {
		return nil, err
	}
	kind, known := map[pb.FieldType]pb.PayloadSchemaType{
		pb.FieldType_FieldTypeKeyword: pb.PayloadSchemaType_Keyword, pb.FieldType_FieldTypeInteger: pb.PayloadSchemaType_Integer,
		pb.FieldType_FieldTypeDatetime: pb.PayloadSchemaType_Datetime,
	}[req.GetFieldType()]
	if !known || req.FieldType == nil {
		return nil, invalid("Bad request: Can't auto-detect field type, please specify `field_schema` in the request")
	}
	c.indexes[req.GetFieldName()] = &pb.PayloadSchemaInfo{DataType: kind, Params: req.GetFieldIndexParams()}
	return done(req.GetWait()), nil
}

func (s pointService) Get(_ context.Context, req *pb.GetPoints) (*pb.GetResponse, error) {
	c, err := s.find(req.GetCollectionName())
	if err != nil {
		return nil, err
	}
	keys, err := sortKeys(req.GetIds())
	reply := &pb.GetResponse{}
	for _, key := range keys {
		if p := c.points[key]; p != nil {
			reply.Result = append(reply.Result, p.retrieved(req.GetWithPayload(), req.GetWithVectors()))
		}
	}
	return reply, err
}

func (s pointService) Scroll(_ context.Context, req *pb.ScrollPoints) (*pb.ScrollResponse, error) {
	c, err := s.find(req.GetCollectionName())
	if err != nil {
		return nil, err
	}
	limit := int(req.GetLimit())
	if req.Limit == nil {
		limit = 10
	} else if limit < 1 {
		return nil, invalid("Validation error in JSON body: [scroll_request.limit: value 0 invalid, must be 1 or larger]")
	}
	if err := checkLimit("limit", limit, s.options.Strict.MaxLimit); err != nil {
		return nil, err
	}
	keys, err := s.matching(c, req.GetFilter())
	if err != nil {
		return nil, err
	}
	if req.Offset != nil {
		from, err := sortKey(req.Offset)
		if err != nil {
			return nil, err
		}
		first, _ := slices.BinarySearch(keys, from)
		keys = keys[first:]
	}
	reply := &pb.ScrollResponse{}
	if len(keys) > limit {
		reply.NextPageOffset = c.points[keys[limit]].id
		keys = keys[:limit]
	}
	for _, key := range keys {
		reply.Result = append(reply.Result, c.points[key].retrieved(req.GetWithPayload(), req.GetWithVectors()))
	}
	return reply, nil
}

func (s pointService) Upsert(_ context.Context, req *pb.UpsertPoints) (*pb.PointsOperationResponse, error) {
	c, err := s.find(req.GetCollectionName())
	if err != nil {
		return nil, err
	}
	if len(req.GetPoints()) == 0 {
		return nil, invalid("Bad request: Empty update request")
	}
	if err := checkLimit("upsert limit", len(req.GetPoints()), s.options.Strict.MaxBatch); err != nil {
		return nil, err
	}
	condition := req.GetUpdateFilter()
	mode := req.GetUpdateMode()
	if !s.since(1, 17, 0) {
		mode = pb.UpdateMode_Upsert
	}
	if !s.since(1, 15, 4) {
		condition = nil
	}
	accepted := map[string]*point{}
	for _, given := range req.GetPoints() {
		key, err := sortKey(given.GetId())
		if err != nil {
			return nil, err
		}
		vectors, err := c.storedVectors(given.GetVectors())
		if err != nil {
			return nil, err
		}
		old := c.points[key]
		if old != nil { // as in an indexed segment, a vector that is not named stays
			kept := maps.Clone(old.vectors)
			maps.Copy(kept, vectors)
			vectors = kept
		}
		if old == nil && mode != pb.UpdateMode_UpdateOnly ||
			old != nil && mode != pb.UpdateMode_InsertOnly && passes(key, old, condition) {
			accepted[key] = &point{given.GetId(), given.GetPayload(), vectors}
		}
	}
	maps.Copy(c.points, accepted)
	return done(req.GetWait()), nil
}

func (c *collection) storedVectors(given *pb.Vectors) (map[string]*pb.VectorOutput, error) {
	if given.GetVectors() == nil {
		return nil, invalid("Format error in JSON body: missing field `vector`")
	}
	stored := map[string]*pb.VectorOutput{}
	for name, vector := range given.GetVectors().GetVectors() {
		params := c.vectors.GetParamsMap().GetMap()[name]
		data := vector.GetDense().GetData()
		if params == nil {
			return nil, invalid("Wrong input: Not existing vector name error: %s", name)
		}
		if uint64(len(data)) != params.GetSize() {
			return nil, invalid("Wrong input: Vector dimension error: expected dim: %d, got %d for vector '%s'",
				params.GetSize(), len(data), name)
		}
		if params.GetDistance() == pb.Distance_Cosine {
			data = unitLength(data)
		}
		stored[name] = &pb.VectorOutput{Vector: &pb.VectorOutput_Dense{Dense: &pb.DenseVector{Data: data}}}
	}
	return stored, nil
}

func unitLength(vector []float32) []float32 {
	var squares float64
	for _, x := range vector {
		squares += float64(x) * float64(x)
	}
	if squares == 0 || math.Abs(squares-1) <= 1e-6 {
		return vector
	}
	scaled := make([]float32, len(vector))
	for i, x := range vector {
		scaled[i] = float32(float64(x) / math.Sqrt(squares))
	}
	return scaled
}

// SetPayload takes a null to mean "remove the field", as Qdrant does.
func (s pointService) SetPayload(_ context.Context, req *pb.SetPayloadPoints) (*pb.PointsOperationResponse, error) {
	return s.changePayload(req, func(old map[string]*pb.Value) map[string]*pb.Value {
		merged := map[string]*pb.Value{}
		maps.Copy(merged, old)
		for name, value := range req.GetPayload() {
			merged[name] = value
			if isNull(value) {
				delete(merged, name)
			}
		}
		return merged
	})
}

func (s pointService) OverwritePayload(_ context.Context, req *pb.SetPayloadPoints) (*pb.PointsOperationResponse, error) {
	return s.changePayload(req, func(map[string]*pb.Value) map[string]*pb.Value { return req.GetPayload() })
}

func (s pointService) changePayload(
	req *pb.SetPayloadPoints, change func(map[string]*pb.Value) map[string]*pb.Value,
) (*pb.PointsOperationResponse, error) {
	c, keys, err := s.selected(req.GetCollectionName(), req.GetPointsSelector())
	if err != nil {
		return nil, err
	}
	for _, key := range keys {
		old := c.points[key]
		if old == nil {
			return nil, status.Errorf(codes.NotFound, "Not found: No point with id %s found", key)
		}
		c.points[key] = &point{old.id, change(old.payload), old.vectors}
	}
	return done(req.GetWait()), nil
}

func (s pointService) DeleteVectors(_ context.Context, req *pb.DeletePointVectors) (*pb.PointsOperationResponse, error) {
	c, keys, err := s.selected(req.GetCollectionName(), req.GetPointsSelector())
	if err != nil {
		return nil, err
	}
	for _, key := range keys {
		if old := c.points[key]; old != nil {
			kept := maps.Clone(old.vectors)
			maps.DeleteFunc(kept, func(name string, _ *pb.VectorOutput) bool {
				return slices.Contains(req.GetVectors().GetNames(), name)
			})
			c.points[key] = &point{old.id, old.payload, kept}
		}
	}
	return done(req.GetWait()), nil
}

func (s pointService) Delete(_ context.Context, req *pb.DeletePoints) (*pb.PointsOperationResponse, error) {
	c, keys, err := s.selected(req.GetCollectionName(), req.GetPoints())
	if err != nil {
		return nil, err
	}
	for _, key := range keys {
		delete(c.points, key)
	}
	return done(req.GetWait()), nil
}

func (s pointService) selected(name string, selector *pb.PointsSelector) (c *collection, keys []string, err error) {
	c, err = s.find(name)
	switch {
	case err != nil:
	case selector.GetFilter() != nil:
		keys, err = s.matching(c, selector.GetFilter())
	case len(selector.GetPoints().GetIds()) == 0:
		err = invalid("Bad request: Empty update request")
	default:
		keys, err = sortKeys(selector.GetPoints().GetIds())
	}
	return c, keys, err
}
