package qdranttest

import (
	"encoding/json"
	"strconv"
	"strings"

	pb "github.com/qdrant/go-client/qdrant"
)

type object = map[string]any

// request has the fields of every REST body.
type request struct {
	Vectors      vectorsConfig      `json:"vectors"`
	Graph        *pb.HnswConfigDiff `json:"hnsw_config"`
	Vector       []string           `json:"vector"`
	FieldName    string             `json:"field_name"`
	FieldSchema  fieldSchema        `json:"field_schema"`
	IDs          []pointID          `json:"ids"`
	WithPayload  bool               `json:"with_payload"`
	WithVector   bool               `json:"with_vector"`
	Filter       *filter            `json:"filter"`
	Offset       pointID            `json:"offset"`
	Limit        *uint32            `json:"limit"`
	Points       json.RawMessage    `json:"points"`
	Payload      object             `json:"payload"`
	UpdateFilter *filter            `json:"update_filter"`
	UpdateMode   string             `json:"update_mode"`
}

func (c restCall) upsert() (*pb.UpsertPoints, error) {
	mode, known := map[string]pb.UpdateMode{
		"":            pb.UpdateMode_Upsert,
		"upsert":      pb.UpdateMode_Upsert,
		"insert_only": pb.UpdateMode_InsertOnly,
		"update_only": pb.UpdateMode_UpdateOnly,
	}[c.body.UpdateMode]
	if !known {
		return nil, invalid("Format error in JSON body: unknown variant `%s`", c.body.UpdateMode)
	}
	var points []struct {
		ID      pointID
		Payload object
		Vector  map[string][]float32
	}
	err := decode(c.body.Points, &points)
	req := &pb.UpsertPoints{
		CollectionName: c.collection,
		Wait:           c.wait,
		UpdateFilter:   c.body.UpdateFilter.message(),
		UpdateMode:     &mode,
	}
	for _, p := range points {
		given := &pb.PointStruct{Id: p.ID.id, Payload: fieldMessages(p.Payload)}
		if p.Vector != nil {
			vectors := map[string]*pb.Vector{}
			for name, data := range p.Vector {
				vectors[name] = pb.NewVectorDense(data)
			}
			given.Vectors = pb.NewVectorsMap(vectors)
		}
		req.Points = append(req.Points, given)
	}
	return req, err
}

func (c restCall) selector() (*pb.PointsSelector, error) {
	if c.body.Filter != nil {
		return pb.NewPointsSelectorFilter(c.body.Filter.message()), nil
	}
	var ids []pointID
	err := decode(c.body.Points, &ids)
	return pb.NewPointsSelectorIDs(idMessages(ids)), err
}

type vectorsConfig struct{ config *pb.VectorsConfig }

type vectorParams struct {
	Size     uint64 `json:"size"`
	Distance string `json:"distance"`
	OnDisk   *bool  `json:"on_disk,omitempty"`
}

func (p vectorParams) message() *pb.VectorParams {
	return &pb.VectorParams{Size: p.Size, Distance: pb.Distance(pb.Distance_value[p.Distance]), OnDisk: p.OnDisk}
}

func (v *vectorsConfig) changes() *pb.VectorsConfigDiff {
	changes := map[string]*pb.VectorParamsDiff{}
	for name, params := range v.config.GetParamsMap().GetMap() {
		changes[name] = &pb.VectorParamsDiff{OnDisk: params.OnDisk}
	}
	return pb.NewVectorsConfigDiffMap(changes)
}

func (v *vectorsConfig) UnmarshalJSON(data []byte) error {
	var named map[string]vectorParams
	if decode(data, &named) != nil {
		var single vectorParams
		err := decode(data, &single)
		v.config = pb.NewVectorsConfig(single.message())
		return err
	}
	params := map[string]*pb.VectorParams{}
	for name, p := range named {
		params[name] = p.message()
	}
	v.config = pb.NewVectorsConfigMap(params)
	return nil
}

type fieldSchema struct {
	kind   *pb.FieldType
	params *pb.PayloadIndexParams
}

func (f *fieldSchema) UnmarshalJSON(data []byte) error {
	var schema struct {
		Type     string
		IsTenant *bool `json:"is_tenant"`
		Graphs   *bool `json:"enable_hnsw"`
	}
	if decode(data, &schema.Type) != nil {
		if err := decode(data, &schema); err != nil {
			return err
		}
		f.params = pb.NewPayloadIndexParamsKeyword(&pb.KeywordIndexParams{IsTenant: schema.IsTenant})
	}
	f.kind = map[string]*pb.FieldType{
		"keyword":  pb.FieldType_FieldTypeKeyword.Enum(),
		"integer":  pb.FieldType_FieldTypeInteger.Enum(),
		"datetime": pb.FieldType_FieldTypeDatetime.Enum(),
	}[schema.Type]
	return nil
}

type pointID struct{ id *pb.PointId }

// UnmarshalJSON takes digits in quotes for a UUID, which they are not.
func (p *pointID) UnmarshalJSON(data []byte) error {
	if text, quoted := strings.CutPrefix(string(data), `"`); quoted {
		p.id = pb.NewIDUUID(strings.TrimSuffix(text, `"`))
		return nil
	}
	number, err := strconv.ParseUint(string(data), 10, 64)
	p.id = pb.NewIDNum(number)
	return err
}

func idMessages(ids []pointID) (messages []*pb.PointId) {
	for _, p := range ids {
		messages = append(messages, p.id)
	}
	return messages
}

func idJSON(id *pb.PointId) any {
	switch v := id.GetPointIdOptions().(type) {
	case *pb.PointId_Num:
		return v.Num
	case *pb.PointId_Uuid:
		return v.Uuid
	}
	return nil
}

type filter struct {
	Must    []condition
	MustNot []condition `json:"must_not"`
}

type condition struct {
	Key   string
	Match struct {
		Value *string
		Any   []string
	}
	HasID   []pointID             `json:"has_id"`
	IsEmpty *struct{ Key string } `json:"is_empty"`
}

func (f *filter) message() *pb.Filter {
	if f == nil {
		return nil
	}
	return &pb.Filter{Must: conditionMessages(f.Must), MustNot: conditionMessages(f.MustNot)}
}

func conditionMessages(conditions []condition) (messages []*pb.Condition) {
	for _, c := range conditions {
		switch {
		case c.HasID != nil:
			messages = append(messages, pb.NewHasID(idMessages(c.HasID)...))
		case c.IsEmpty != nil:
			messages = append(messages, pb.NewIsEmpty(c.IsEmpty.Key))
		case c.Match.Value != nil:
			messages = append(messages, pb.NewMatchKeyword(c.Key, *c.Match.Value))
		default:
			messages = append(messages, pb.NewMatchKeywords(c.Key, c.Match.Any...))
		}
	}
	return messages
}

func fieldMessages(fields object) map[string]*pb.Value {
	values := map[string]*pb.Value{}
	for name, field := range fields {
		values[name] = valueMessage(field)
	}
	return values
}

func valueMessage(decoded any) *pb.Value {
	switch v := decoded.(type) {
	case string:
		return pb.NewValueString(v)
	case bool:
		return pb.NewValueBool(v)
	case json.Number:
		if integer, err := v.Int64(); err == nil {
			return pb.NewValueInt(integer)
		}
		float, _ := v.Float64() // rounding is what Qdrant does too
		return pb.NewValueDouble(float)
	case object:
		return pb.NewValueStruct(&pb.Struct{Fields: fieldMessages(v)})
	case []any:
		list := &pb.ListValue{}
		for _, item := range v {
			list.Values = append(list.Values, valueMessage(item))
		}
		return pb.NewValueList(list)
	}
	return pb.NewValueNull()
}

func fieldsJSON(values map[string]*pb.Value) object {
	fields := object{}
	for name, value := range values {
		fields[name] = valueJSON(value)
	}
	return fields
}

func valueJSON(value *pb.Value) any {
	switch v := value.GetKind().(type) {
	case *pb.Value_StringValue:
		return v.StringValue
	case *pb.Value_BoolValue:
		return v.BoolValue
	case *pb.Value_IntegerValue:
		return v.IntegerValue
	case *pb.Value_DoubleValue:
		return json.Number(strconv.FormatFloat(v.DoubleValue, 'e', -1, 64))
	case *pb.Value_StructValue:
		return fieldsJSON(v.StructValue.GetFields())
	case *pb.Value_ListValue:
		items := []any{}
		for _, item := range v.ListValue.GetValues() {
			items = append(items, valueJSON(item))
		}
		return items
	}
	return nil
}

func pointsJSON(points []*pb.RetrievedPoint) []object {
	list := []object{}
	for _, p := range points {
		out := object{"id": idJSON(p.GetId())}
		if p.Payload != nil {
			out["payload"] = fieldsJSON(p.Payload)
		}
		if p.Vectors != nil {
			vectors := map[string][]float32{}
			for name, vector := range p.Vectors.GetVectors().GetVectors() {
				vectors[name] = vector.GetDense().GetData()
			}
			out["vector"] = vectors
		}
		list = append(list, out)
	}
	return list
}

func infoJSON(info *pb.CollectionInfo) object {
	plain := func(p *pb.VectorParams) vectorParams {
		return vectorParams{p.GetSize(), p.GetDistance().String(), p.OnDisk}
	}
	config := info.GetConfig().GetParams().GetVectorsConfig()
	named := object{}
	indexes := object{}
	params := object{"vectors": named}
	for name, p := range config.GetParamsMap().GetMap() {
		named[name] = plain(p)
	}
	if single := config.GetParams(); single != nil {
		params["vectors"] = plain(single)
	}
	for field, index := range info.GetPayloadSchema() {
		kind := strings.ToLower(index.GetDataType().String())
		described := object{"data_type": kind}
		if index.GetParams().GetKeywordIndexParams().GetIsTenant() {
			described["params"] = object{"type": kind, "is_tenant": true}
		}
		indexes[field] = described
	}
	graph := info.GetConfig().GetHnswConfig()
	return object{"status": "green", "config": object{"params": params, "hnsw_config": graph}, "payload_schema": indexes}
}
