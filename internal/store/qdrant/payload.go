package qdrant

import (
	"bytes"
	"encoding/json"
	"errors"
	"strconv"
	"strings"

	pb "github.com/qdrant/go-client/qdrant"
)

type (
	payload = map[string]*pb.Value
	// object is a JSON object on its way to or from encoding/json.
	object = map[string]any
)

func parsePayload(raw json.RawMessage) (payload, error) {
	decoder := json.NewDecoder(bytes.NewReader(raw))
	decoder.UseNumber()
	var fields object
	if decoder.Decode(&fields) != nil || fields == nil || len(bytes.TrimSpace(raw[decoder.InputOffset():])) > 0 {
		return nil, errors.New("its payload is not a JSON object")
	}
	return fieldValues(fields), nil
}

func fieldValues(fields object) payload {
	values := make(payload, len(fields))
	for name, field := range fields {
		values[name] = valueOf(field)
	}
	return values
}

func valueOf(decoded any) *pb.Value {
	switch v := decoded.(type) {
	case string:
		return pb.NewValueString(v)
	case bool:
		return pb.NewValueBool(v)
	case json.Number:
		return numberValue(v)
	case object:
		return pb.NewValueStruct(&pb.Struct{Fields: fieldValues(v)})
	case []any:
		items := make([]*pb.Value, len(v))
		for i, item := range v {
			items[i] = valueOf(item)
		}
		return pb.NewValueList(&pb.ListValue{Values: items})
	}
	return pb.NewValueNull()
}

// numberValue keeps as text an integer that neither 64-bit type can hold: rounded, it would be another figure.
func numberValue(n json.Number) *pb.Value {
	if integer, err := n.Int64(); err == nil {
		return pb.NewValueInt(integer)
	}
	float, err := n.Float64()
	if err != nil || !strings.ContainsAny(n.String(), ".eE") && strconv.FormatFloat(float, 'f', -1, 64) != n.String() {
		return pb.NewValueString(n.String())
	}
	return pb.NewValueDouble(float)
}

func plainObject(values payload) object {
	fields := make(object, len(values))
	for name, value := range values {
		fields[name] = plainValue(value)
	}
	return fields
}

func plainValue(value *pb.Value) any {
	switch v := value.GetKind().(type) {
	case *pb.Value_StringValue:
		return v.StringValue
	case *pb.Value_BoolValue:
		return v.BoolValue
	case *pb.Value_IntegerValue:
		return v.IntegerValue
	case *pb.Value_DoubleValue:
		digits := strconv.FormatFloat(v.DoubleValue, 'f', -1, 64)
		if _, err := strconv.ParseInt(digits, 10, 64); err == nil {
			return json.Number(digits + ".0") // without it, the next write would store an integer
		}
		return v.DoubleValue
	case *pb.Value_StructValue:
		return plainObject(v.StructValue.GetFields())
	case *pb.Value_ListValue:
		items := make([]any, len(v.ListValue.GetValues()))
		for i, item := range v.ListValue.GetValues() {
			items[i] = plainValue(item)
		}
		return items
	}
	return nil
}
