package cli

import (
	"slices"
	"testing"

	"github.com/amulmemory/amul-memory/internal/runs"
	"github.com/amulmemory/amul-memory/internal/store"
)

func TestARunOfFormat1ShowsItsReasons(t *testing.T) {
	const stored = `{"id":"r1","job":"agent","ending":"done","rejected":2,"reasons":{"its quote is not in the turn":2}}`
	run, err := store.Decode[runs.Run](store.Record{Data: []byte(stored)})
	if err != nil {
		t.Fatal(err)
	}
	if row := runRow(run); !slices.Contains(row, "2 × its quote is not in the turn") {
		t.Errorf("%q", row)
	}
}
