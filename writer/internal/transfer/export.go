package transfer

import (
	"bufio"
	"cmp"
	"context"
	"encoding/json"
	"io"
	"slices"
	"strings"

	"github.com/amulmemory/amul-memory/internal/memory/fit"
	"github.com/amulmemory/amul-memory/internal/store"
	"github.com/amulmemory/amul-memory/writer/internal/rawjson"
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

// Export writes each farmer's points, then the shared ones, then the bookkeeping in the same order.
func (t *Transfer) Export(ctx context.Context, out io.Writer, farmer string) error {
	inventory, err := TakeInventory(ctx, t.Journal.Store, farmer)
	if err != nil {
		return err
	}
	if farmer != "" { // his export too says whose it is
		mark, err := t.Journal.Store.Records(ctx, []store.Key{fit.AssistantKey})
		if err != nil {
			return err
		}
		inventory.Records = append(inventory.Records, mark...)
	}
	buffered := bufio.NewWriter(out)
	lines := json.NewEncoder(buffered)
	lines.SetEscapeHTML(false)
	err = export(ctx, t.Journal.Store, inventory, lines)
	return cmp.Or(err, buffered.Flush())
}

func export(ctx context.Context, db store.Store, inventory Inventory, lines *json.Encoder) error {
	for _, farmer := range inventory.Farmers {
		points, err := readPoints(ctx, db, store.Filter{Farmer: farmer})
		if err != nil {
			return err
		}
		if err := exportPoints(lines, parentsFirst(points)); err != nil {
			return err
		}
	}
	if err := exportPoints(lines, parentsFirst(inventory.Points)); err != nil {
		return err
	}
	for _, farmer := range inventory.Farmers {
		records, err := readRecords(ctx, db, farmer)
		if err != nil {
			return err
		}
		if err := exportRecords(lines, records); err != nil {
			return err
		}
	}
	return exportRecords(lines, slices.DeleteFunc(inventory.Records, func(r store.Record) bool { return r.Kind.IsKey() }))
}

func exportPoints(lines *json.Encoder, points []store.Point) error {
	for _, point := range points {
		// Decoding and encoding again sorts the keys, which stores keep in orders of their own.
		payload, err := rawjson.Decode(point.Payload)
		if err != nil {
			return err
		}
		if err := lines.Encode(map[string]any{"id": point.ID, "payload": payload}); err != nil {
			return err
		}
	}
	return nil
}

func exportRecords(lines *json.Encoder, records []store.Record) error {
	slices.SortFunc(records, func(a, b store.Record) int {
		return cmp.Or(cmp.Compare(a.Kind, b.Kind), strings.Compare(a.Name, b.Name))
	})
	points := make([]store.Point, len(records))
	for i, r := range records {
		payload, err := json.Marshal(exportedRecord{
			Type:   recordTypePrefix + string(r.Kind),
			Farmer: r.Farmer,
			Name:   r.Name,
			Data:   r.Data,
			Format: store.RecordFormat,
		})
		if err != nil {
			return err
		}
		points[i] = store.Point{ID: r.ID(), Payload: payload}
	}
	return exportPoints(lines, points)
}

// parentsFirst orders one farmer's points: each version, oldest first, with its chunks after it; then the rest.
func parentsFirst(points []store.Point) []store.Point {
	const afterAnyTime = "~"
	parents := map[string]string{}
	numbers := map[string]int{}
	changed := map[string]string{}
	for _, p := range points {
		header, _ := store.DecodeHeader(p) // a point that cannot be read goes with the rest
		parents[p.ID] = cmp.Or(header.Episode, p.ID)
		numbers[p.ID] = header.Number
		if header.IsMemory() {
			memory, _ := store.DecodeMemory(p)
			changed[p.ID] = memory.LastChanged().UTC().Format("2006-01-02T15:04:05.000")
		}
	}
	timeOf := func(p store.Point) string { return cmp.Or(changed[parents[p.ID]], afterAnyTime) }
	return slices.SortedFunc(slices.Values(points), func(a, b store.Point) int {
		return cmp.Or(
			strings.Compare(timeOf(a), timeOf(b)),
			strings.Compare(parents[a.ID], parents[b.ID]),
			cmp.Compare(numbers[a.ID], numbers[b.ID]),
			strings.Compare(a.ID, b.ID),
		)
	})
}
