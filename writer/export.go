package writer

import (
	"bufio"
	"cmp"
	"context"
	"encoding/json"
	"io"
	"maps"
	"slices"
	"strings"

	"github.com/amulmemory/amul-memory/internal/store"
	"github.com/amulmemory/amul-memory/schema"
)

// recordTypePrefix marks our bookkeeping in an export.
const recordTypePrefix = "dreamer_"

// exportedRecord is the payload of a piece of bookkeeping in an export.
type exportedRecord struct {
	Type   string          `json:"type"`
	Farmer string          `json:"farmer,omitempty"`
	Name   string          `json:"name,omitempty"`
	Data   json.RawMessage `json:"data"`
	Format int             `json:"format_version"`
}

// Export writes one {"id", "payload"} a line: every point in the stored format, then the
// bookkeeping other than leases. Order and spelling are the same on every store. With a farmer
// named, it writes his alone. It only reads, and holds one farmer in memory at a time.
func (w *Writer) Export(ctx context.Context, out io.Writer, farmer string) error {
	everyone, err := w.inventory(ctx, schema.FarmerID(farmer))
	if err != nil {
		return err
	}
	buffered := bufio.NewWriter(out)
	lines := json.NewEncoder(buffered)
	lines.SetEscapeHTML(false)
	err = w.eachPortion(ctx, everyone, func(points []store.Point) error {
		for _, point := range points {
			// Decoding and encoding again sorts the keys, which stores keep in orders of their own.
			payload, err := decodeJSON(point.Payload)
			if err != nil {
				return err
			}
			if err := lines.Encode(map[string]any{"id": point.ID, "payload": payload}); err != nil {
				return err
			}
		}
		return nil
	})
	return cmp.Or(err, buffered.Flush())
}

// inventory is who is in a store, with the few points and records that belong to no farmer.
type inventory struct {
	farmers []string
	points  []store.Point
	records []store.Record
}

// inventory takes stock of the whole store, or of what belongs with one farmer.
func (w *Writer) inventory(ctx context.Context, only string) (found inventory, err error) {
	db := w.parts.Store
	farmers, keyDocs := map[string]bool{}, map[string]bool{}
	err = db.Scan(ctx, store.Filter{Farmer: only}, func(p store.Point) error {
		header, _ := store.DecodeHeader(p) // a point that cannot be read is still carried
		if header.Farmer == "" {
			found.points = append(found.points, store.Point{ID: p.ID, Payload: p.Payload})
		}
		if farmers[header.Farmer] = true; only != "" && header.IsMemory() {
			memory, _ := store.DecodeMemory(p)
			for key := range memory.Metadata {
				keyDocs[store.KeyDocID(key)] = true
			}
		}
		return nil
	})
	if err != nil {
		return found, err
	}
	if only != "" {
		found.farmers = []string{only}
		if found.points, err = db.Get(ctx, slices.Collect(maps.Keys(keyDocs)), false); err == nil {
			found.records, err = db.Records(ctx, []store.Key{erasureKey(only)})
		}
		return found, err
	}
	err = db.ScanRecords(ctx, "", "", func(r store.Record) error {
		if farmers[r.Farmer] = true; r.Farmer == "" && r.Kind != kindLease {
			found.records = append(found.records, r)
		}
		return nil
	})
	delete(farmers, "")
	found.farmers = slices.Sorted(maps.Keys(farmers))
	return found, err
}

// eachPortion visits each farmer's points, then the shared ones, then the bookkeeping in the same order.
func (w *Writer) eachPortion(ctx context.Context, stock inventory, visit func([]store.Point) error) error {
	db := w.parts.Store
	for _, farmer := range stock.farmers {
		var points []store.Point
		err := db.Scan(ctx, store.Filter{Farmer: farmer}, func(p store.Point) error { points = append(points, p); return nil })
		if err == nil {
			err = visit(parentsFirst(points))
		}
		if err != nil {
			return err
		}
	}
	if err := visit(parentsFirst(stock.points)); err != nil {
		return err
	}
	for _, farmer := range stock.farmers {
		var records []store.Record
		if err := db.ScanRecords(ctx, "", farmer, func(r store.Record) error { records = append(records, r); return nil }); err != nil {
			return err
		}
		if err := visitRecords(records, visit); err != nil {
			return err
		}
	}
	return visitRecords(stock.records, visit)
}

// parentsFirst orders one farmer's points: each version, oldest first, with its chunks after it; then the rest.
func parentsFirst(points []store.Point) []store.Point {
	type place struct {
		parent string
		number int
	}
	places, said := map[string]place{}, map[string]string{}
	for _, p := range points {
		header, _ := store.DecodeHeader(p)
		if places[p.ID] = (place{parent: cmp.Or(header.Episode, p.ID), number: header.Number}); header.IsMemory() {
			memory, _ := store.DecodeMemory(p)
			said[p.ID] = memory.LastSaid.UTC().Format("2006-01-02T15:04:05.000")
		}
	}
	return slices.SortedFunc(slices.Values(points), func(a, b store.Point) int {
		x, y := places[a.ID], places[b.ID]
		return cmp.Or(strings.Compare(cmp.Or(said[x.parent], "~"), cmp.Or(said[y.parent], "~")),
			strings.Compare(x.parent, y.parent), x.number-y.number, strings.Compare(a.ID, b.ID))
	})
}

func visitRecords(records []store.Record, visit func([]store.Point) error) error {
	slices.SortFunc(records, func(a, b store.Record) int {
		return cmp.Or(cmp.Compare(a.Kind, b.Kind), strings.Compare(a.Name, b.Name))
	})
	points := make([]store.Point, len(records))
	for i, r := range records {
		payload, err := json.Marshal(exportedRecord{recordTypePrefix + string(r.Kind), r.Farmer, r.Name, r.Data, store.FormatVersion})
		if err != nil {
			return err
		}
		points[i] = store.Point{ID: r.ID(), Payload: payload}
	}
	return visit(points)
}
