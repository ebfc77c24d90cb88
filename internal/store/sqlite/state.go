package sqlite

import (
	"context"
	"database/sql"
	"errors"

	"github.com/amulmemory/amul-memory/internal/store"
)

// recordPageSize is smaller than a page of points, because a record may hold a whole plan.
const recordPageSize = 128

const (
	selectRecords = `SELECT kind, farmer, name, token, data FROM records `
	getRecords    = selectRecords + `WHERE (kind, farmer, name) IN (SELECT value ->> 0, value ->> 1, value ->> 2 FROM ` +
		`json_each(?))`
	kindPage   = selectRecords + `WHERE kind = ?1 AND (farmer, name) >= (?2, ?3) ORDER BY farmer, name LIMIT ?4 + 0`
	farmerPage = selectRecords + `WHERE kind = ?1 AND farmer = ?2 AND name >= ?3 ORDER BY name LIMIT ?4 + 0`
	// listKinds hops from kind to kind in the index, where DISTINCT might read all of it.
	listKinds = `WITH RECURSIVE kinds (kind) AS (
		SELECT min(kind) FROM records
		UNION ALL SELECT (SELECT min(kind) FROM records WHERE kind > kinds.kind) FROM kinds WHERE kind IS NOT NULL)
		SELECT kind FROM kinds WHERE kind IS NOT NULL`

	// These take [recordArguments].
	insertRecord  = `INSERT INTO records (kind, farmer, name, token, data) VALUES (?1, ?2, ?3, ?4, ?5) `
	putRecord     = insertRecord + `ON CONFLICT DO UPDATE SET token = ?4, data = ?5`
	swapFromNone  = insertRecord + `ON CONFLICT DO UPDATE SET token = token WHERE token = ?4`
	swapFromToken = `UPDATE records SET token = ?4, data = iif(token = ?6, ?5, data)` + withKey + ` AND token IN (?4, ?6)`

	withKey = ` WHERE kind = ?1 AND farmer = ?2 AND name = ?3`
)

func keyArguments(k store.Key) []any { return []any{string(k.Kind), k.Farmer, k.Name} }

func recordArguments(r store.Record) []any {
	return append(keyArguments(r.Key), r.Token, []byte(r.Data))
}

func scanRecord(rows *sql.Rows) (store.Record, error) {
	var r store.Record
	err := rows.Scan((*string)(&r.Kind), &r.Farmer, &r.Name, &r.Token, (*[]byte)(&r.Data))
	return r, err
}

// Records implements [store.State].
func (s *Store) Records(ctx context.Context, keys []store.Key) ([]store.Record, error) {
	f, err := s.attach(ctx)
	if f == nil || len(keys) == 0 {
		return nil, s.explain(err)
	}
	list := make([][3]string, len(keys))
	for i, k := range keys {
		list[i] = [3]string{string(k.Kind), k.Farmer, k.Name}
	}
	records, err := collect(ctx, f.readers, scanRecord, getRecords, jsonList(list))
	return records, s.explain(err)
}

// ScanRecords implements [store.State].
func (s *Store) ScanRecords(ctx context.Context, kind store.Kind, farmer string, visit func(store.Record) error) error {
	f, err := s.attach(ctx)
	if f == nil {
		return s.explain(err)
	}
	kinds := []store.Kind{kind}
	if kind == "" {
		kinds, err = collect(ctx, f.readers, func(rows *sql.Rows) (k store.Kind, err error) {
			err = rows.Scan(&k)
			return k, err
		}, listKinds)
		if err != nil {
			return s.explain(err)
		}
	}
	query := farmerPage
	if farmer == "" {
		query = kindPage
	}
	for _, kind := range kinds {
		if err := s.scanKind(ctx, f, query, store.Key{Kind: kind, Farmer: farmer}, visit); err != nil {
			return err
		}
	}
	return nil
}

// scanKind reads one record more than it visits: the key at which the next page starts.
func (s *Store) scanKind(ctx context.Context, f *file, query string, from store.Key, visit func(store.Record) error) error {
	for {
		page, err := collect(ctx, f.readers, scanRecord, query, append(keyArguments(from), recordPageSize+1)...)
		if err != nil {
			return s.explain(err)
		}
		for _, record := range page[:min(len(page), recordPageSize)] {
			if err := visit(record); err != nil {
				return err
			}
		}
		if len(page) <= recordPageSize {
			return nil
		}
		from = page[recordPageSize].Key
	}
}

// PutRecords implements [store.State].
func (s *Store) PutRecords(ctx context.Context, records []store.Record) error {
	if len(records) == 0 {
		return nil
	}
	f, err := s.attachForWrite(ctx)
	if err != nil {
		return s.explain(err)
	}
	return s.explain(execEach(ctx, f.writer, putRecord, records, recordArguments))
}

// DeleteRecords implements [store.State].
func (s *Store) DeleteRecords(ctx context.Context, keys []store.Key) error {
	f, err := s.attach(ctx)
	if f == nil {
		return s.explain(err)
	}
	return s.explain(execEach(ctx, f.writer, `DELETE FROM records`+withKey, keys, keyArguments))
}

// Swap implements [store.State]. Each of its statements touches a row just when next.Token is then stored.
func (s *Store) Swap(ctx context.Context, old string, next store.Record) (bool, error) {
	if next.Token == "" {
		return false, s.explain(errors.New("a swap needs a token"))
	}
	query := swapFromNone
	args := recordArguments(next)
	if old != "" {
		query = swapFromToken
		args = append(args, old)
	}
	f, err := s.attachForWrite(ctx)
	if err != nil {
		return false, s.explain(err)
	}
	touched, err := f.writer.exec(ctx, query, args...)
	return touched == 1, s.explain(err)
}

// DeleteIf implements [store.State].
func (s *Store) DeleteIf(ctx context.Context, key store.Key, token string) error {
	f, err := s.attach(ctx)
	if f == nil {
		return s.explain(err)
	}
	_, err = f.writer.exec(ctx, `DELETE FROM records`+withKey+` AND token = ?4`, append(keyArguments(key), token)...)
	return s.explain(err)
}
