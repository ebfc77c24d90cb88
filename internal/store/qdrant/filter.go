package qdrant

import (
	"slices"

	pb "github.com/qdrant/go-client/qdrant"
)

// clause is one condition on a top-level field. We can test it ourselves where the server will not.
type clause struct {
	field string
	// oneOf are the wanted values. With none, the field must be empty: missing, null or [].
	oneOf   []string
	negated bool
}

func equals(field, value string) clause { return clause{field: field, oneOf: []string{value}} }

func (c clause) condition() *pb.Condition {
	switch len(c.oneOf) {
	case 0:
		return pb.NewIsEmpty(c.field)
	case 1:
		return pb.NewMatchKeyword(c.field, c.oneOf[0])
	}
	return pb.NewMatchKeywords(c.field, c.oneOf...)
}

// holds judges as Qdrant does, to which a list has each of its items as a value.
func (c clause) holds(p payload) bool {
	var values []*pb.Value
	switch v := p[c.field].GetKind().(type) {
	case nil, *pb.Value_NullValue:
	case *pb.Value_ListValue:
		values = v.ListValue.GetValues()
	default:
		values = []*pb.Value{p[c.field]}
	}
	if len(c.oneOf) == 0 {
		return (len(values) == 0) != c.negated
	}
	return c.negated != slices.ContainsFunc(values, func(v *pb.Value) bool {
		text, ok := v.GetKind().(*pb.Value_StringValue)
		return ok && slices.Contains(c.oneOf, text.StringValue)
	})
}

// filterOf returns nil for no clauses.
func filterOf(clauses []clause) *pb.Filter {
	if len(clauses) == 0 {
		return nil
	}
	filter := &pb.Filter{}
	for _, c := range clauses {
		if c.negated {
			filter.MustNot = append(filter.MustNot, c.condition())
		} else {
			filter.Must = append(filter.Must, c.condition())
		}
	}
	return filter
}
