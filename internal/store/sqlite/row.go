package sqlite

import (
	"database/sql"
	"encoding/binary"
	"encoding/json"
	"errors"
	"fmt"
	"hash/crc32"
	"math"

	"github.com/amulmemory/amul-memory/internal/store"
)

// slots returns the range of row numbers that holds a farmer's points. SQLite keeps rows in that
// order, so they lie together however many other farmers wrote in between. Farmers may share a range.
func slots(farmer string) (first, last int64) {
	first = int64(crc32.ChecksumIEEE([]byte(farmer))) << 31
	return first, first + 1<<31 - 1
}

// row is a point with the columns that filters use.
type row struct {
	store.Point
	slot    int64
	farmer  string
	typ     string
	retired bool
}

func newRow(p store.Point, dimension int) (row, error) {
	for _, vector := range [][]float32{p.Headline, p.Expanded} {
		if len(vector) != 0 && len(vector) != dimension {
			return row{}, fmt.Errorf("point %s has a %d-dimension vector, and the store holds %d", p.ID, len(vector), dimension)
		}
	}
	fields, err := splitObject(p.Payload)
	if err != nil {
		return row{}, fmt.Errorf("point %s: %w", p.ID, err)
	}
	r := row{Point: p}
	// As in Qdrant, a farmer_id or type that is missing or no string matches no filter.
	_ = json.Unmarshal(fields["farmer_id"], &r.farmer)
	_ = json.Unmarshal(fields["type"], &r.typ)
	var superseded store.Time
	_ = json.Unmarshal(fields["superseded_at"], &superseded)
	r.retired = superseded.Set
	return r, nil
}

func splitObject(object json.RawMessage) (store.Fields, error) {
	var fields store.Fields
	if json.Unmarshal(object, &fields) != nil || fields == nil {
		return nil, errors.New("the payload is not a JSON object")
	}
	return fields, nil
}

func (r row) putArguments() []any {
	first, last := slots(r.farmer)
	return []any{first, last, r.ID, r.farmer, r.typ, r.retired, string(r.Payload), packVector(r.Headline), packVector(r.Expanded)}
}

// selectPoints begins every query whose rows [scanRow] reads. Parameter 1 asks for the vectors.
const selectPoints = `SELECT slot, id, payload, iif(?1, headline, NULL), iif(?1, expanded, NULL) FROM points `

func scanRow(rows *sql.Rows) (row, error) {
	var r row
	var headline, expanded sql.RawBytes
	err := rows.Scan(&r.slot, &r.ID, (*[]byte)(&r.Payload), &headline, &expanded)
	r.Headline = unpackVector(headline)
	r.Expanded = unpackVector(expanded)
	return r, err
}

// packVector gives little-endian float32s, or NULL.
func packVector(vector []float32) any {
	if len(vector) == 0 {
		return nil
	}
	blob := make([]byte, 4*len(vector))
	for i, x := range vector {
		binary.LittleEndian.PutUint32(blob[4*i:], math.Float32bits(x))
	}
	return blob
}

func unpackVector(blob []byte) []float32 {
	if len(blob) == 0 {
		return nil
	}
	vector := make([]float32, len(blob)/4)
	for i := range vector {
		vector[i] = math.Float32frombits(binary.LittleEndian.Uint32(blob[4*i:]))
	}
	return vector
}
