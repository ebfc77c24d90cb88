package qdrant

import (
	"encoding/json"
	"fmt"

	pb "github.com/qdrant/go-client/qdrant"
)

// restID is a point's id in JSON: a number or a UUID string.
type restID struct{ id *pb.PointId }

func (r restID) MarshalJSON() ([]byte, error) {
	if uuid := r.id.GetUuid(); uuid != "" {
		return json.Marshal(uuid)
	}
	return json.Marshal(r.id.GetNum())
}

func (r *restID) UnmarshalJSON(data []byte) error {
	var number uint64
	var uuid string
	switch {
	case string(data) == "null":
	case json.Unmarshal(data, &number) == nil:
		r.id = pb.NewIDNum(number)
	case json.Unmarshal(data, &uuid) == nil:
		r.id = pb.NewIDUUID(uuid)
	default:
		return errNoResult
	}
	return nil
}

func restIDs(ids []*pb.PointId) []restID {
	converted := make([]restID, len(ids))
	for i, id := range ids {
		converted[i] = restID{id}
	}
	return converted
}

func restSelector(selector *pb.PointsSelector) object {
	if filter := selector.GetFilter(); filter != nil {
		return object{"filter": restFilter(filter)}
	}
	return object{"points": restIDs(selector.GetPoints().GetIds())}
}

func restFilter(filter *pb.Filter) object {
	converted := object{}
	for name, conditions := range map[string][]*pb.Condition{"must": filter.GetMust(), "must_not": filter.GetMustNot()} {
		var list []object
		for _, c := range conditions {
			list = append(list, restCondition(c))
		}
		if list != nil {
			converted[name] = list
		}
	}
	return converted
}

// restCondition knows the conditions that this package builds.
func restCondition(c *pb.Condition) object {
	match := c.GetField().GetMatch()
	switch {
	case c.GetHasId() != nil:
		return object{"has_id": restIDs(c.GetHasId().GetHasId())}
	case c.GetIsEmpty() != nil:
		return object{"is_empty": object{"key": c.GetIsEmpty().GetKey()}}
	case match.GetKeywords() != nil:
		return object{"key": c.GetField().GetKey(), "match": object{"any": match.GetKeywords().GetStrings()}}
	}
	return object{"key": c.GetField().GetKey(), "match": object{"value": match.GetKeyword()}}
}

type restPoint struct {
	ID      restID
	Payload json.RawMessage
	Vector  struct{ Headline, Expanded []float32 }
}

func retrievedPoints(points []restPoint) ([]*pb.RetrievedPoint, error) {
	retrieved := make([]*pb.RetrievedPoint, len(points))
	for i, p := range points {
		if p.ID.id == nil {
			return nil, errNoResult
		}
		vectors := map[string]*pb.VectorOutput{}
		for name, vector := range map[string][]float32{headlineVector: p.Vector.Headline, expandedVector: p.Vector.Expanded} {
			vectors[name] = &pb.VectorOutput{Vector: &pb.VectorOutput_Dense{Dense: &pb.DenseVector{Data: vector}}}
		}
		retrieved[i] = &pb.RetrievedPoint{
			Id: p.ID.id,
			Vectors: &pb.VectorsOutput{
				VectorsOptions: &pb.VectorsOutput_Vectors{Vectors: &pb.NamedVectorsOutput{Vectors: vectors}},
			},
		}
		if len(p.Payload) > 0 && string(p.Payload) != "null" {
			var err error
			retrieved[i].Payload, err = parsePayload(p.Payload)
			if err != nil {
				return nil, fmt.Errorf("point %s: %w", idText(p.ID.id), err)
			}
		}
	}
	return retrieved, nil
}

// restInfo is the part of a collection's description that we read.
type restInfo struct {
	Config *struct {
		Params struct{ Vectors map[string]json.RawMessage }
		Graph  struct {
			M        *uint64
			PayloadM *uint64 `json:"payload_m"`
		} `json:"hnsw_config"`
	}
	PayloadSchema map[string]struct {
		Params struct {
			IsTenant *bool `json:"is_tenant"`
		}
	} `json:"payload_schema"`
}

func (r restInfo) message() (*pb.CollectionInfo, error) {
	if r.Config == nil {
		return nil, errNoResult
	}
	named := map[string]*pb.VectorParams{}
	vectors := pb.NewVectorsConfigMap(named)
	for name, raw := range r.Config.Params.Vectors {
		var params struct {
			Size   uint64
			OnDisk *bool `json:"on_disk"`
		}
		if json.Unmarshal(raw, &params) != nil { // these are the settings of one unnamed vector, not names
			vectors = pb.NewVectorsConfig(&pb.VectorParams{})
			break
		}
		named[name] = &pb.VectorParams{Size: params.Size, OnDisk: params.OnDisk}
	}
	indexed := map[string]*pb.PayloadSchemaInfo{}
	for field, index := range r.PayloadSchema {
		params := pb.NewPayloadIndexParamsKeyword(&pb.KeywordIndexParams{IsTenant: index.Params.IsTenant})
		indexed[field] = &pb.PayloadSchemaInfo{Params: params}
	}
	return &pb.CollectionInfo{
		Config: &pb.CollectionConfig{
			Params:     &pb.CollectionParams{VectorsConfig: vectors},
			HnswConfig: &pb.HnswConfigDiff{M: r.Config.Graph.M, PayloadM: r.Config.Graph.PayloadM},
		},
		PayloadSchema: indexed,
	}, nil
}
