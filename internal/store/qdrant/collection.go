package qdrant

import (
	"context"
	"fmt"
	"slices"
	"sync/atomic"
	"unicode/utf8"

	pb "github.com/qdrant/go-client/qdrant"
	"google.golang.org/protobuf/proto"

	"github.com/amulmemory/amul-memory/internal/config"
	"github.com/amulmemory/amul-memory/internal/retry"
)

const (
	// pagePoints is large because only one page is read at one moment, and most farmers should fit in it.
	pagePoints  = 1000
	batchPoints = 256
	// batchBytes counts protobuf. JSON is at worst six times as long, which is still under Qdrant's 32 MiB.
	batchBytes = 4 << 20
)

// collection reads and writes in pages and batches, and words the errors. A missing one reads as empty.
type collection struct {
	server transport
	name   string
	key    config.Secret
	// page and batch shrink for good when the server refuses that many points.
	page  atomic.Int64
	batch atomic.Int64
}

func newCollection(server transport, name string, key config.Secret) *collection {
	c := &collection{server: server, name: name, key: key}
	c.page.Store(pagePoints)
	c.batch.Store(batchPoints)
	return c
}

func (c *collection) explain(verb string, err error) error {
	return explain(err, fmt.Sprintf("%s collection %q", verb, c.name), c.key)
}

// explainUnlessMissing is for requests that have nothing to do in a missing collection.
func (c *collection) explainUnlessMissing(verb string, err error) error {
	if isMissing(err) {
		return nil
	}
	return c.explain(verb, err)
}

// info returns nil for a missing collection.
func (c *collection) info(ctx context.Context) (*pb.CollectionInfo, error) {
	info, err := c.server.info(ctx, c.name)
	return info, c.explainUnlessMissing("open", err)
}

func (c *collection) get(ctx context.Context, ids []*pb.PointId, vectors bool) ([]*pb.RetrievedPoint, error) {
	var found []*pb.RetrievedPoint
	err := inBatches(ids, &c.page, func(ids []*pb.PointId) error {
		points, err := c.server.get(ctx, &pb.GetPoints{
			CollectionName: c.name, Ids: ids, WithPayload: pb.NewWithPayload(true), WithVectors: pb.NewWithVectors(vectors),
		})
		found = append(found, points...)
		return err
	})
	if err != nil {
		return nil, c.explainUnlessMissing("read", err)
	}
	return found, nil
}

// scan visits the points, tombstones aside, that pass all clauses;
// at most limit, unless that is zero. Where strict mode
// refuses a clause, as for want of an index, it is tested here, so that reading needs no write.
func (c *collection) scan(ctx context.Context, clauses []clause, vectors bool, limit int, visit func(*pb.RetrievedPoint) error) error {
	for _, each := range clauses {
		if !each.negated && len(each.oneOf) == 1 && !utf8.ValidString(each.oneOf[0]) {
			return nil // no stored text can equal it, and protobuf cannot carry it
		}
	}
	var ours []clause
	var offset *pb.PointId
	visited := 0
	for {
		size := int(c.page.Load())
		if limit > 0 && len(ours) == 0 && offset == nil { // a later page follows tombstones, and there may be many
			size = min(size, limit-visited)
		}
		page, err := c.server.scroll(ctx, &pb.ScrollPoints{
			CollectionName: c.name, Filter: filterOf(clauses), Offset: offset, Limit: new(uint32(size)),
			WithPayload: pb.NewWithPayload(true), WithVectors: pb.NewWithVectors(vectors),
		})
		if smaller := smallerSize(err, size); smaller > 0 && !refusesFilter(err) {
			c.page.Store(int64(smaller))
			continue
		}
		if i := refusedClause(err, clauses); i >= 0 {
			ours = append(ours, clauses[i])
			clauses = slices.Concat(clauses[:i], clauses[i+1:])
			continue
		}
		if err != nil && offset == nil {
			return c.explainUnlessMissing("read", err)
		}
		if err != nil { // a collection that vanished between pages was not empty
			return c.explain("read", err)
		}
		for _, p := range page.GetResult() {
			if isTombstone(p) {
				continue
			}
			if slices.ContainsFunc(ours, func(each clause) bool { return !each.holds(p.GetPayload()) }) {
				continue
			}
			if err := visit(p); err != nil {
				return err
			}
			visited++
			if visited == limit {
				return nil
			}
		}
		if page.NextPageOffset == nil {
			return nil
		}
		if proto.Equal(page.NextPageOffset, offset) {
			return c.explain("read", fmt.Errorf("the server gave the page at %s twice", idText(offset)))
		}
		offset = page.NextPageOffset
	}
}

// refusedClause returns the position of a clause that strict mode wants left out, or -1.
func refusedClause(err error, clauses []clause) int {
	if refusesFilter(err) {
		return len(clauses) - 1 // the most selective comes first
	}
	match := refusedWith(err, indexRequired)
	return slices.IndexFunc(clauses, func(c clause) bool { return match != nil && c.field == match[1] })
}

// upsert stores the points; only those that pass the condition and the mode, if these are not nil.
func (c *collection) upsert(ctx context.Context, points []*pb.PointStruct, condition *pb.Filter, mode *pb.UpdateMode) error {
	return c.explain("write to", inBatches(points, &c.batch, func(points []*pb.PointStruct) error {
		return completed(c.server.upsert(ctx, &pb.UpsertPoints{
			CollectionName: c.name,
			Points:         points,
			UpdateFilter:   condition,
			UpdateMode:     mode,
			Wait:           new(true),
			Ordering:       strong(),
		}))
	}))
}

// deleteVector takes the named vector from those of ids that pass the clause.
func (c *collection) deleteVector(ctx context.Context, name string, ids []*pb.PointId, only clause) error {
	return c.explain("write to", inBatches(ids, &c.batch, func(ids []*pb.PointId) error {
		filter := filterOf([]clause{only})
		filter.Must = append(filter.Must, pb.NewHasID(ids...))
		return completed(c.server.deleteVectors(ctx, &pb.DeletePointVectors{
			CollectionName: c.name,
			Vectors:        &pb.VectorsSelector{Names: []string{name}},
			PointsSelector: pb.NewPointsSelectorFilter(filter),
			Wait:           new(true),
			Ordering:       strong(),
		}))
	}))
}

func (c *collection) deleteIDs(ctx context.Context, ids []*pb.PointId) error {
	return c.explainUnlessMissing("delete from", inBatches(ids, &c.batch, func(ids []*pb.PointId) error {
		return c.delete(ctx, pb.NewPointsSelectorIDs(ids))
	}))
}

func (c *collection) deleteWhere(ctx context.Context, conditions ...*pb.Condition) error {
	return c.explainUnlessMissing("delete from", c.delete(ctx, pb.NewPointsSelectorFilter(&pb.Filter{Must: conditions})))
}

func (c *collection) delete(ctx context.Context, selector *pb.PointsSelector) error {
	return completed(c.server.delete(ctx,
		&pb.DeletePoints{CollectionName: c.name, Points: selector, Wait: new(true), Ordering: strong()}))
}

// strong sends writes through one fixed replica, so that all replicas judge a condition alike.
func strong() *pb.WriteOrdering { return &pb.WriteOrdering{Type: pb.WriteOrderingType_Strong} }

func completed(status pb.UpdateStatus, err error) error {
	if err == nil && status != pb.UpdateStatus_Completed {
		return fmt.Errorf("the store is %w: Qdrant took the write but did not finish it (status %s)",
			retry.ErrUnavailable, status)
	}
	return err
}

// inBatches sends the items in order, and lowers most when the server refuses a batch for its size.
func inBatches[Item proto.Message](items []Item, most *atomic.Int64, send func([]Item) error) error {
	for len(items) > 0 {
		count := 1
		bytes := proto.Size(items[0])
		limit := min(len(items), int(most.Load()))
		for ; count < limit; count++ {
			bytes += proto.Size(items[count])
			if bytes > batchBytes {
				break
			}
		}
		err := send(items[:count])
		if smaller := smallerSize(err, count); smaller > 0 {
			most.Store(int64(smaller))
			continue
		}
		if err != nil {
			return err
		}
		items = items[count:]
	}
	return nil
}
