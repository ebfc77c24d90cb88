package qdrant

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"unicode/utf8"

	pb "github.com/qdrant/go-client/qdrant"

	"github.com/amulmemory/amul-memory/internal/store"
)

// The fields of a record, besides farmerField.
const (
	kindField  = "kind"
	nameField  = "name"
	tokenField = "token"
	// stateField and runField repeat the [store.Labels] of a turn mark.
	stateField = "state"
	// dataField holds the JSON as text, so that it comes back byte for byte.
	dataField = "data"
)

// Records implements [store.State].
func (s *Store) Records(ctx context.Context, keys []store.Key) ([]store.Record, error) {
	found, err := s.state.get(ctx, recordIDs(keys), false)
	var records []store.Record
	for _, p := range slices.DeleteFunc(found, isTombstone) {
		records = append(records, decodeRecord(p))
	}
	return records, err
}

// ScanRecords implements [store.State].
func (s *Store) ScanRecords(ctx context.Context, kind store.Kind, farmer string, visit func(store.Record) error) error {
	var clauses []clause
	if farmer != "" {
		clauses = append(clauses, equals(farmerField, farmer))
	}
	if kind != "" {
		clauses = append(clauses, equals(kindField, string(kind)))
	}
	return s.state.scan(ctx, clauses, false, 0, func(p *pb.RetrievedPoint) error { return visit(decodeRecord(p)) })
}

// unlabelledMarks selects the marks of an earlier release, which the indexes cannot find before [Store.Align].
var unlabelledMarks = []clause{equals(kindField, string(store.MarkKind)), {field: stateField}}

// ScanMarks implements [store.State].
func (s *Store) ScanMarks(ctx context.Context, filter store.MarkFilter, visit func(store.Record) error) error {
	labelled := clause{field: stateField, oneOf: filter.States}
	if filter.RunID != "" {
		labelled = equals(runField, filter.RunID)
	}
	if len(labelled.oneOf) == 0 {
		return nil
	}
	for _, clauses := range [][]clause{unlabelledMarks, {labelled}} {
		err := s.state.scan(ctx, clauses, false, 0, func(p *pb.RetrievedPoint) error {
			record := decodeRecord(p)
			if !filter.Matches(record) {
				return nil
			}
			return visit(record)
		})
		if err != nil {
			return err
		}
	}
	return nil
}

// PutRecords implements [store.State].
func (s *Store) PutRecords(ctx context.Context, records []store.Record) (err error) {
	points := make([]*pb.PointStruct, len(records))
	for i, record := range records {
		points[i], err = encodeRecord(record)
		if err != nil {
			return err
		}
	}
	ctx, cancel := withWriteDeadline(ctx)
	defer cancel()
	return s.state.put(ctx, points)
}

// DeleteRecords implements [store.State].
func (s *Store) DeleteRecords(ctx context.Context, keys []store.Key) error {
	ctx, cancel := withWriteDeadline(ctx)
	defer cancel()
	return s.state.remove(ctx, recordIDs(keys))
}

// Swap implements [store.State] with a conditional upsert. Qdrant does not say whether the condition
// held, so the record is read back.
func (s *Store) Swap(ctx context.Context, old string, next store.Record) (bool, error) {
	if next.Token == "" {
		return false, errors.New("swap: the new token is empty")
	}
	point, err := encodeRecord(next)
	if err != nil {
		return false, err
	}
	ctx, cancel := withWriteDeadline(ctx)
	defer cancel()
	known, err := s.writableVersion(ctx)
	if err != nil {
		return false, err
	}
	if known.before(updateModeSince) {
		// Such a server ignores the mode, and would insert a record that has been deleted.
		token, exists, err := s.storedToken(ctx, next.Key)
		if err != nil || exists != (old != "") || token != old {
			return token == next.Token, err
		}
	}
	condition := filterOf([]clause{equals(tokenField, old)})
	mode := pb.UpdateMode_UpdateOnly
	if old == "" { // no stored point passes this filter, and an absent one is not asked
		condition = &pb.Filter{MustNot: []*pb.Condition{pb.NewHasID(point.Id)}}
		mode = pb.UpdateMode_InsertOnly
	}
	if err := s.state.upsert(ctx, []*pb.PointStruct{point}, condition, &mode); err != nil {
		return false, err
	}
	token, _, err := s.storedToken(ctx, next.Key)
	return token == next.Token, err
}

func (s *Store) storedToken(ctx context.Context, key store.Key) (token string, exists bool, err error) {
	records, err := s.Records(ctx, []store.Key{key})
	if err != nil || len(records) == 0 {
		return "", false, err
	}
	return records[0].Token, true, nil
}

// DeleteIf implements [store.State].
func (s *Store) DeleteIf(ctx context.Context, key store.Key, token string) error {
	ctx, cancel := withWriteDeadline(ctx)
	defer cancel()
	return s.state.deleteWhere(ctx, pb.NewHasID(pb.NewIDUUID(key.ID())), equals(tokenField, token).condition())
}

func recordIDs(keys []store.Key) []*pb.PointId {
	ids := make([]string, len(keys))
	for i, key := range keys {
		ids[i] = key.ID()
	}
	return pointIDs(ids)
}

func encodeRecord(r store.Record) (*pb.PointStruct, error) {
	fields := payload{}
	for name, text := range map[string]string{
		kindField: string(r.Kind), farmerField: r.Farmer, nameField: r.Name, tokenField: r.Token, dataField: string(r.Data),
	} {
		if !utf8.ValidString(text) {
			return nil, fmt.Errorf("record %s: its %s is not UTF-8", r.ID(), name)
		}
		fields[name] = pb.NewValueString(text)
	}
	addLabels(fields, r)
	return &pb.PointStruct{Id: pb.NewIDUUID(r.ID()), Payload: fields, Vectors: pb.NewVectorsMap(nil)}, nil
}

func addLabels(fields payload, r store.Record) {
	if group := r.Group(); group != "" {
		fields[groupField] = pb.NewValueString(group)
	}
	if r.Kind != store.MarkKind {
		return
	}
	labels := store.LabelsOf(r)
	fields[stateField] = pb.NewValueString(labels.State)
	fields[runField] = pb.NewValueString(labels.RunID)
}

func decodeRecord(p *pb.RetrievedPoint) store.Record {
	text := func(field string) string { return p.GetPayload()[field].GetStringValue() }
	record := store.Record{
		Key:   store.Key{Kind: store.Kind(text(kindField)), Farmer: text(farmerField), Name: text(nameField)},
		Token: text(tokenField),
	}
	if data := text(dataField); data != "" {
		record.Data = json.RawMessage(data)
	}
	return record
}
