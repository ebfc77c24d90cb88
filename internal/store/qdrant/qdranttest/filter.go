package qdranttest

import (
	"slices"

	pb "github.com/qdrant/go-client/qdrant"
)

// matching returns the sorted keys of the points that pass the filter, if strict mode allows it.
func (s *Server) matching(c *collection, filter *pb.Filter) ([]string, error) {
	for _, condition := range slices.Concat(filter.GetMust(), filter.GetMustNot()) {
		if err := s.checkCondition(c, condition); err != nil {
			return nil, err
		}
	}
	var keys []string
	for key, p := range c.points {
		if passes(key, p, filter) {
			keys = append(keys, key)
		}
	}
	slices.Sort(keys)
	return keys, nil
}

func (s *Server) checkCondition(c *collection, condition *pb.Condition) error {
	strict := s.options.Strict
	field := condition.GetField().GetKey() + condition.GetIsEmpty().GetKey()
	if condition.GetHasId() == nil && condition.GetIsEmpty() == nil && keywords(condition) == nil {
		return invalid("qdranttest does not know this condition: %v", condition)
	}
	if _, err := sortKeys(condition.GetHasId().GetHasId()); err != nil {
		return err
	}
	index := c.indexes[field]
	usable := index != nil && (condition.GetIsEmpty() != nil || index.GetDataType() == pb.PayloadSchemaType_Keyword)
	if strict.RequireIndexes && field != "" && !usable {
		return invalid("Bad request: Index required but not found for %q of one of the following types: [keyword]. "+
			"Help: Create an index for this key or use a different filter.", field)
	}
	size := len(condition.GetHasId().GetHasId()) + len(keywords(condition))
	if strict.MaxConditionSize > 0 && size > strict.MaxConditionSize {
		return invalid("Bad request: Condition size limit reached (%d > %d). Help: Reduce the size of your condition.",
			size, strict.MaxConditionSize)
	}
	return nil
}

func checkLimit(name string, value, limit int) error {
	if limit > 0 && value > limit {
		return invalid("Bad request: Limit exceeded %d > %d for %q. Help: Reduce the %[3]q parameter to or below %[2]d.",
			value, limit, name)
	}
	return nil
}

func passes(key string, p *point, filter *pb.Filter) bool {
	holds := func(condition *pb.Condition) bool { return holds(key, p, condition) }
	fails := func(condition *pb.Condition) bool { return !holds(condition) }
	return !slices.ContainsFunc(filter.GetMust(), fails) && !slices.ContainsFunc(filter.GetMustNot(), holds)
}

func holds(key string, p *point, condition *pb.Condition) bool {
	switch {
	case condition.GetHasId() != nil:
		return slices.ContainsFunc(condition.GetHasId().GetHasId(), func(id *pb.PointId) bool {
			other, err := sortKey(id)
			return err == nil && other == key
		})
	case condition.GetIsEmpty() != nil:
		return len(valuesOf(p.payload[condition.GetIsEmpty().GetKey()])) == 0
	}
	return slices.ContainsFunc(valuesOf(p.payload[condition.GetField().GetKey()]), func(value *pb.Value) bool {
		text, ok := value.GetKind().(*pb.Value_StringValue)
		return ok && slices.Contains(keywords(condition), text.StringValue)
	})
}

func keywords(condition *pb.Condition) []string {
	match := condition.GetField().GetMatch()
	if one, ok := match.GetMatchValue().(*pb.Match_Keyword); ok {
		return []string{one.Keyword}
	}
	return match.GetKeywords().GetStrings()
}

func valuesOf(value *pb.Value) []*pb.Value {
	switch {
	case value == nil || isNull(value):
		return nil
	case value.GetListValue() != nil:
		return value.GetListValue().GetValues()
	}
	return []*pb.Value{value}
}

func isNull(value *pb.Value) bool {
	_, null := value.GetKind().(*pb.Value_NullValue)
	return null
}
