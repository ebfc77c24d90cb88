package sqlite

import (
	"context"
	"database/sql"
	"encoding/json"
	"fmt"
	"maps"

	"github.com/amulmemory/amul-memory/internal/store"
)

// putPoint takes [row.putArguments]. A new point gets the next slot in its farmer's range; one that is
// replaced keeps its slot, so that a scan in progress does not meet it again.
const putPoint = `INSERT INTO points (slot, id, farmer, type, retired, payload, headline, expanded)
	VALUES ((SELECT coalesce(max(slot) + 1, ?1) FROM points WHERE slot BETWEEN ?1 AND ?2), ?3, ?4, ?5, ?6, ?7, ?8, ?9)
	ON CONFLICT (id) DO UPDATE SET slot = iif(slot BETWEEN ?1 AND ?2, slot, excluded.slot),
		farmer = ?4, type = ?5, retired = ?6, payload = ?7, headline = ?8, expanded = ?9`

const getPoint = selectPoints + `WHERE id = ?2`

type mutator struct{ s *Store }

func (m mutator) Put(ctx context.Context, points []store.Point) error {
	if len(points) == 0 {
		return nil
	}
	f, err := m.s.attachForWrite(ctx)
	if err != nil {
		return m.s.explain(err)
	}
	rows := make([]row, len(points))
	for i, p := range points {
		rows[i], err = newRow(p, f.dimension)
		if err != nil {
			return m.s.explain(err)
		}
	}
	return m.s.explain(execEach(ctx, f.writer, putPoint, rows, row.putArguments))
}

func (m mutator) Patch(ctx context.Context, ids []string, fields json.RawMessage) error {
	return m.patch(ctx, ids, fields, true)
}

func (m mutator) Retire(ctx context.Context, ids []string, fields json.RawMessage) error {
	return m.patch(ctx, ids, fields, false)
}

func (m mutator) patch(ctx context.Context, ids []string, fields json.RawMessage, vectors bool) error {
	f, err := m.s.attach(ctx)
	if f == nil || len(ids) == 0 {
		return m.s.explain(err)
	}
	return m.s.explain(f.patch(ctx, ids, fields, vectors))
}

// patch merges in Go: SQLite's json_patch drops nulls and merges nested objects.
func (f *file) patch(ctx context.Context, ids []string, object json.RawMessage, vectors bool) error {
	changes, err := splitObject(object)
	if err != nil {
		return err
	}
	get, err := f.writer.prepare(ctx, getPoint)
	if err != nil {
		return err
	}
	put, err := f.writer.prepare(ctx, putPoint)
	if err != nil {
		return err
	}
	return f.writer.transact(ctx, func(tx *sql.Tx) error {
		get := tx.StmtContext(ctx, get)
		put := tx.StmtContext(ctx, put)
		for _, id := range ids {
			found, err := collectFrom(ctx, get, scanRow, vectors, id)
			if err != nil {
				return err
			}
			if len(found) == 0 {
				continue
			}
			patched, err := withFields(found[0].Point, changes, f.dimension)
			if err != nil {
				return err
			}
			if _, err := put.ExecContext(ctx, patched.putArguments()...); err != nil {
				return err
			}
		}
		return nil
	})
}

func withFields(p store.Point, changes store.Fields, dimension int) (row, error) {
	fields, err := splitObject(p.Payload)
	if err != nil {
		return row{}, fmt.Errorf("point %s: %w", p.ID, err)
	}
	maps.Copy(fields, changes)
	p.Payload, err = json.Marshal(fields)
	if err != nil {
		return row{}, fmt.Errorf("point %s: %w", p.ID, err)
	}
	return newRow(p, dimension)
}

func (m mutator) Delete(ctx context.Context, ids []string) error {
	f, err := m.s.attach(ctx)
	if f == nil {
		return m.s.explain(err)
	}
	return m.s.explain(execEach(ctx, f.writer, `DELETE FROM points WHERE id = ?`, ids, func(id string) []any {
		return []any{id}
	}))
}
