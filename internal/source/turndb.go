package source

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"hash/crc32"
	"sync"
	"time"

	_ "modernc.org/sqlite" // the driver

	"github.com/amulmemory/amul-memory/schema"
)

// cacheKiB is how much of the turns stays in memory. Sorting may take as much again.
const cacheKiB = 8 << 10

// The tables are made in a transaction that is never committed, since nothing is to be kept.
const createTurns = `
	PRAGMA page_size = 16384;
	PRAGMA cache_size = -%d;
	PRAGMA journal_mode = OFF;
	BEGIN;
	CREATE TABLE turns (
		id          TEXT UNIQUE,
		farmer      TEXT,
		nanoseconds INTEGER,
		session_sum INTEGER, -- a checksum, which orders ties between sessions
		session     TEXT,
		user        TEXT,
		assistant   TEXT
	)`

const (
	insertTurn    = `INSERT OR IGNORE INTO turns VALUES (?, ?, ?, ?, ?, ?, ?)`
	indexByFarmer = `CREATE INDEX by_farmer ON turns (farmer, nanoseconds, session_sum)`
	selectFarmers = `SELECT DISTINCT farmer FROM turns ORDER BY farmer`

	selectTurns    = `SELECT id, farmer, nanoseconds, session, user, assistant FROM turns`
	selectByID     = selectTurns + ` WHERE id = ?`
	selectByFarmer = selectTurns + ` WHERE farmer = ? ORDER BY nanoseconds, session_sum, rowid`
	selectAll      = selectTurns + ` ORDER BY nanoseconds, farmer, session_sum, rowid`
)

// turnDB keeps turns in a temporary SQLite database. SQLite holds it in memory as far as its cache
// goes, and beyond that in an owner-only file without a name, so no chat text outlives the process.
//
// Its statements take no context: one that was interrupted would cost the connection, and with it the turns.
type turnDB struct {
	pool   *sql.DB
	conn   *sql.Conn
	insert *sql.Stmt
	// byFarmer is prepared once, and so serves one reader at a time.
	byFarmer *sql.Stmt
	reading  sync.Mutex
}

func openTurnDB(cacheKiB int) (*turnDB, error) {
	ctx := context.Background()
	pool, err := sql.Open("sqlite", "") // the empty name asks for a temporary database
	if err != nil {
		return nil, tempError(err)
	}
	conn, err := pool.Conn(ctx)
	if err != nil {
		return nil, errors.Join(tempError(err), pool.Close())
	}
	db := &turnDB{pool: pool, conn: conn}
	if err := db.exec(fmt.Sprintf(createTurns, cacheKiB)); err != nil {
		return nil, errors.Join(err, db.close())
	}
	db.insert, err = conn.PrepareContext(ctx, insertTurn)
	if err != nil {
		return nil, errors.Join(tempError(err), db.close())
	}
	db.byFarmer, err = conn.PrepareContext(ctx, selectByFarmer)
	if err != nil {
		return nil, errors.Join(tempError(err), db.close())
	}
	return db, nil
}

func tempError(err error) error {
	if err == nil {
		return nil
	}
	return fmt.Errorf("keep turns in a temporary file: %w; set TMPDIR to a writable folder with room for them", err)
}

func (db *turnDB) exec(statement string) error {
	_, err := db.conn.ExecContext(context.Background(), statement)
	return tempError(err)
}

// add reports false, and adds nothing, if the turn's id is taken.
func (db *turnDB) add(turn schema.Turn) (bool, error) {
	sessionSum := int64(crc32.ChecksumIEEE([]byte(turn.Session)))
	result, err := db.insert.ExecContext(context.Background(),
		turn.ID, turn.Farmer, turn.Time.UnixNano(), sessionSum, turn.Session, turn.User, turn.Assistant)
	if err != nil {
		return false, tempError(err)
	}
	added, err := result.RowsAffected()
	return added == 1, tempError(err)
}

// each calls visit with the turns of a query, until it returns false.
func (db *turnDB) each(visit func(schema.Turn) bool, query string, args ...any) error {
	rows, err := db.conn.QueryContext(context.Background(), query, args...)
	if err != nil {
		return tempError(err)
	}
	return visitRows(rows, visit)
}

func (db *turnDB) ofFarmer(farmer string) ([]schema.Turn, error) {
	db.reading.Lock()
	defer db.reading.Unlock()
	rows, err := db.byFarmer.QueryContext(context.Background(), farmer)
	if err != nil {
		return nil, tempError(err)
	}
	var turns []schema.Turn
	err = visitRows(rows, func(turn schema.Turn) bool {
		turns = append(turns, turn)
		return true
	})
	return turns, err
}

func visitRows(rows *sql.Rows, visit func(schema.Turn) bool) error {
	defer func() { _ = rows.Close() }()
	var turn schema.Turn
	var nanoseconds int64
	for rows.Next() {
		if err := rows.Scan(&turn.ID, &turn.Farmer, &nanoseconds, &turn.Session, &turn.User, &turn.Assistant); err != nil {
			return tempError(err)
		}
		turn.Time = time.Unix(0, nanoseconds).UTC()
		if !visit(turn) {
			return nil
		}
	}
	return tempError(rows.Err())
}

func (db *turnDB) withID(id string) (schema.Turn, error) {
	var found schema.Turn
	keep := func(turn schema.Turn) bool {
		found = turn
		return false
	}
	err := db.each(keep, selectByID, id)
	return found, err
}

func (db *turnDB) farmers() ([]string, error) {
	rows, err := db.conn.QueryContext(context.Background(), selectFarmers)
	if err != nil {
		return nil, tempError(err)
	}
	defer func() { _ = rows.Close() }()
	var farmers []string
	for rows.Next() {
		var farmer string
		if err := rows.Scan(&farmer); err != nil {
			return nil, tempError(err)
		}
		farmers = append(farmers, farmer)
	}
	return farmers, tempError(rows.Err())
}

// close may be called twice.
func (db *turnDB) close() error {
	_ = db.conn.Close() // it only hands the connection back to the pool
	return db.pool.Close()
}
