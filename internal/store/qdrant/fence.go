package qdrant

import (
	"context"
	"crypto/rand"
	"fmt"
	"reflect"
	"slices"
	"time"

	pb "github.com/qdrant/go-client/qdrant"

	"github.com/amulmemory/amul-memory/internal/retry"
	"github.com/amulmemory/amul-memory/internal/store"
)

// A condition in Qdrant sees only the point itself, never the lease. So every write leaves a new stamp on its
// points, and a fenced write holds only where the stamp is still the one that it read while it had the lease.
// A fenced delete leaves a tombstone, or the id would look as it did before its first write.
const (
	stampField    = "dreamer_stamp"
	typeTombstone = "dreamer_tombstone"
	// absent stands for the stamp of an id that has no point. No point has it.
	absent = "absent"
	// writeTries allows for late writes that arrive between our read and our write.
	writeTries = 4
)

func tombstone(id *pb.PointId) *pb.PointStruct {
	return &pb.PointStruct{Id: id, Payload: payload{typeField: pb.NewValueString(typeTombstone)}, Vectors: pb.NewVectorsMap(nil)}
}

func isTombstone(p *pb.RetrievedPoint) bool {
	return p.GetPayload()[typeField].GetStringValue() == typeTombstone
}

// stampOf is "" for a point of another program or an earlier release.
func stampOf(p *pb.RetrievedPoint) string {
	if p == nil {
		return absent
	}
	return p.GetPayload()[stampField].GetStringValue()
}

func stamped(stamp string) clause {
	if stamp == "" {
		return clause{field: stampField}
	}
	return equals(stampField, stamp)
}

// revision gives what is to stand at an id in place of old, which is nil if there is none. Nil leaves it as it is.
type revision func(id *pb.PointId, old *pb.RetrievedPoint) *pb.PointStruct

// put stores the points, whatever stands at their ids.
func (c *collection) put(ctx context.Context, points []*pb.PointStruct) error {
	byID := map[string]*pb.PointStruct{}
	var ids []*pb.PointId
	for _, p := range points {
		if byID[idText(p.GetId())] == nil {
			ids = append(ids, p.GetId())
		}
		byID[idText(p.GetId())] = p
	}
	return c.revise(ctx, ids, func(id *pb.PointId, _ *pb.RetrievedPoint) *pb.PointStruct { return byID[idText(id)] })
}

// remove leaves tombstones under a fence, also for ids that have no point yet.
func (c *collection) remove(ctx context.Context, ids []*pb.PointId) error {
	if _, fenced := store.FenceOf(ctx); !fenced {
		return c.deleteIDs(ctx, ids)
	}
	return c.revise(ctx, ids, func(id *pb.PointId, _ *pb.RetrievedPoint) *pb.PointStruct { return tombstone(id) })
}

// revise writes until each id bears this call's stamp. Qdrant does not say whether a condition held, so it reads back.
func (c *collection) revise(ctx context.Context, ids []*pb.PointId, next revision) error {
	stamp := rand.Text()[:16]
	written := map[string]*pb.PointStruct{}
	for try := 0; ; try++ {
		stored, err := c.readForWrite(ctx, ids)
		if err != nil {
			return err
		}
		byOldStamp := map[string][]*pb.PointStruct{}
		var order []string // by last point, so that a record that vouches for those before it is written after them
		for _, id := range ids {
			old := stored[idText(id)]
			if stampOf(old) == stamp || alike(old, written[idText(id)]) {
				continue
			}
			point := next(id, old)
			if point == nil {
				continue
			}
			point.Payload[stampField] = pb.NewValueString(stamp)
			written[idText(id)] = point
			oldStamp := stampOf(old)
			byOldStamp[oldStamp] = append(byOldStamp[oldStamp], point)
			order = slices.DeleteFunc(order, func(s string) bool { return s == oldStamp })
			order = append(order, oldStamp)
		}
		if len(byOldStamp) == 0 {
			return c.dropUnnamedVectors(ctx, stored, written, stamp)
		}
		if try == writeTries {
			if err := c.overwrite(ctx, order, byOldStamp); err != nil {
				return err
			}
			return c.dropUnnamedVectors(ctx, stored, written, stamp)
		}
		for _, oldStamp := range order {
			if err := c.upsertOver(ctx, oldStamp, byOldStamp[oldStamp]); err != nil {
				return err
			}
		}
	}
}

// alike reports whether another writer has just stored what we sent, as farmers do who share a new key doc.
// To insist on our own stamp would undo theirs, and they ours, without end.
func alike(stored *pb.RetrievedPoint, sent *pb.PointStruct) bool {
	if stored == nil || sent == nil {
		return false
	}
	if hasStoredVector(stored) || len(sent.GetVectors().GetVectors().GetVectors()) > 0 {
		return false
	}
	theirs := plainObject(stored.GetPayload())
	ours := plainObject(sent.GetPayload())
	delete(theirs, stampField)
	delete(ours, stampField)
	return reflect.DeepEqual(theirs, ours)
}

// overwrite ends a contest for points that no lease guards: the last writer wins. Under a lease there should be no contest.
func (c *collection) overwrite(ctx context.Context, order []string, byOldStamp map[string][]*pb.PointStruct) error {
	if _, fenced := store.FenceOf(ctx); fenced {
		return fmt.Errorf("the store is %w: something else keeps writing the same points of %q", retry.ErrUnavailable, c.name)
	}
	var points []*pb.PointStruct
	for _, oldStamp := range order {
		points = append(points, byOldStamp[oldStamp]...)
	}
	return c.upsert(ctx, points, nil, nil)
}

// readForWrite returns the points by id, tombstones included, as they were while the lease was still held.
func (c *collection) readForWrite(ctx context.Context, ids []*pb.PointId) (map[string]*pb.RetrievedPoint, error) {
	found, err := c.get(ctx, ids, true)
	if err != nil {
		return nil, err
	}
	fence, fenced := store.FenceOf(ctx)
	if fenced && time.Now().After(fence.Until) {
		return nil, store.ErrFenced
	}
	stored := map[string]*pb.RetrievedPoint{}
	for _, p := range found {
		stored[idText(p.GetId())] = p
	}
	return stored, nil
}

// upsertOver needs the filter beside insert_only, because a server before 1.17 ignores the mode.
func (c *collection) upsertOver(ctx context.Context, oldStamp string, points []*pb.PointStruct) error {
	mode := pb.UpdateMode_UpdateOnly
	if oldStamp == absent {
		mode = pb.UpdateMode_InsertOnly
	}
	return c.upsert(ctx, points, filterOf([]clause{stamped(oldStamp)}), &mode)
}

// dropUnnamedVectors is needed because in an indexed segment, an upsert keeps a vector that it does not name.
func (c *collection) dropUnnamedVectors(
	ctx context.Context, stored map[string]*pb.RetrievedPoint, written map[string]*pb.PointStruct, stamp string,
) error {
	for _, name := range vectorNames {
		var ids []*pb.PointId
		for id, point := range written {
			named := point.GetVectors().GetVectors().GetVectors()[name] != nil
			if !named && len(storedVector(stored[id], name)) > 0 {
				ids = append(ids, point.GetId())
			}
		}
		if err := c.deleteVector(ctx, name, ids, stamped(stamp)); err != nil {
			return err
		}
	}
	return nil
}

// deleteUnlessChanged leaves no tombstone, and gives way to a write that came after its read.
func (c *collection) deleteUnlessChanged(ctx context.Context, id *pb.PointId) error {
	stored, err := c.readForWrite(ctx, []*pb.PointId{id})
	if err != nil || len(stored) == 0 {
		return err
	}
	return c.deleteWhere(ctx, pb.NewHasID(id), stamped(stampOf(stored[idText(id)])).condition())
}
