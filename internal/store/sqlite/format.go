package sqlite

import (
	"context"
	"database/sql"
	"errors"
	"fmt"

	"github.com/amulmemory/amul-memory/internal/fault"
	"github.com/amulmemory/amul-memory/internal/store"
)

const (
	applicationID = 0x416d756c // "Amul"
	// formatVersion is that of the tables. Payloads carry their own.
	formatVersion = 2
)

// isSingle picks the few points that are neither memories nor chunks. A query must spell it the same way as the index.
const isSingle = `type NOT IN ('memory', 'memory_chunk')`

// A point's farmer, type and retired repeat what its payload says, for the filters. For slot, see [slots].
const tables = `
CREATE TABLE settings (dimension INTEGER NOT NULL) STRICT;

CREATE TABLE points (
	slot     INTEGER PRIMARY KEY,
	id       TEXT NOT NULL UNIQUE,
	farmer   TEXT NOT NULL,
	type     TEXT NOT NULL,
	retired  INTEGER NOT NULL,
	payload  TEXT NOT NULL,
	headline BLOB,
	expanded BLOB
) STRICT;
CREATE INDEX points_current ON points (farmer) WHERE retired = 0;
CREATE INDEX points_single ON points (type) WHERE ` + isSingle + `;

CREATE TABLE records (
	kind   TEXT NOT NULL,
	farmer TEXT NOT NULL,
	name   TEXT NOT NULL,
	token  TEXT NOT NULL,
	data   BLOB,
	PRIMARY KEY (kind, farmer, name)
) STRICT;
`

// What format 2 indexes. A query that spells one of these the same way also works, by a scan, on a file of format 1.
const (
	pointRun  = `(payload ->> '$.run_id')`
	ofMark    = `iif(kind = '` + string(store.MarkKind) + `' AND json_valid(CAST(data AS TEXT)), CAST(data AS TEXT) ->> `
	markState = ofMark + `'$.state', NULL)`
	markRun   = ofMark + `'$.run_id', NULL)`
)

// toFormat2 follows [tables]. Stale says that free pages may hold deleted text, which format 1 did not overwrite.
const toFormat2 = `
ALTER TABLE settings ADD COLUMN stale INTEGER NOT NULL DEFAULT 1;
CREATE INDEX points_run ON points (` + pointRun + `) WHERE ` + pointRun + ` IS NOT NULL;
CREATE INDEX marks_state ON records (` + markState + `) WHERE ` + markState + ` IS NOT NULL;
CREATE INDEX marks_run ON records (` + markRun + `) WHERE ` + markRun + ` IS NOT NULL;
PRAGMA user_version = 2;
`

func isCurrentFormat(ctx context.Context, db rowReader) (bool, error) {
	var version int
	err := db.QueryRowContext(ctx, `PRAGMA user_version`).Scan(&version)
	return version == formatVersion, err
}

// migrate brings a file of format 1 up to date, in one transaction.
func (f *file) migrate(ctx context.Context) error {
	current, err := isCurrentFormat(ctx, f.readers.db)
	if err != nil || current {
		return err
	}
	return f.writer.transact(ctx, func(tx *sql.Tx) error {
		current, err := isCurrentFormat(ctx, tx) // another process may have been first
		if err != nil || current {
			return err
		}
		_, err = tx.ExecContext(ctx, toFormat2)
		return err
	})
}

type rowReader interface {
	QueryRowContext(ctx context.Context, query string, args ...any) *sql.Row
}

// readFormat returns the size of the store's vectors, or 0 for a database that is still empty.
func readFormat(ctx context.Context, db rowReader) (dimension int, err error) {
	var application, version, objects int
	err = db.QueryRowContext(ctx, `SELECT application_id, user_version, (SELECT count(*) FROM sqlite_schema)
		FROM pragma_application_id, pragma_user_version`).Scan(&application, &version, &objects)
	switch {
	case err != nil:
		return 0, err
	case application == 0 && version == 0 && objects == 0:
		return 0, nil
	case application != applicationID:
		return 0, fault.Input("it is another program's database; set MEMORY_DB to another file")
	case version > formatVersion:
		return 0, fault.Input("it has format %d, and this release reads up to %d; upgrade dreamer", version, formatVersion)
	}
	err = db.QueryRowContext(ctx, `SELECT dimension FROM settings`).Scan(&dimension)
	return dimension, err
}

// writeFormat makes a store of an empty file, unless another process is first.
func writeFormat(ctx context.Context, path string, dimension int) (err error) {
	maker, err := newPool(path, 1)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, maker.close()) }()
	err = untilFree(ctx, func(ctx context.Context) error {
		_, err := maker.db.ExecContext(ctx, `PRAGMA journal_mode = WAL`)
		return err
	})
	if err != nil {
		return err
	}
	return maker.transact(ctx, func(tx *sql.Tx) error {
		if existing, err := readFormat(ctx, tx); err != nil || existing != 0 {
			return err
		}
		_, err := tx.ExecContext(ctx, tables+toFormat2+fmt.Sprintf(
			`INSERT INTO settings VALUES (%d, 0); PRAGMA application_id = %d;`, dimension, applicationID))
		return err
	})
}
