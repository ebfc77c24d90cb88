package recall

import (
	"testing"

	"github.com/amulmemory/amul-memory/internal/store"
)

func TestAnEarlierDateIsSearchedWithoutStoredVectors(t *testing.T) {
	f := newFixture(t, story()...)
	err := f.store.Scan(t.Context(), store.Filter{}, func(p store.Point) error {
		f.put(p) // scanned without its vectors
		return nil
	})
	if err != nil {
		t.Fatal(err)
	}
	hits, err := f.replyAsOf("2026-05-19").SearchSummaries(t.Context(), Query{Text: "payment ticket", Mode: Dense})
	if err != nil || len(hits) != 1 || hits[0].Entry.Headline != "Payment ticket raised" || hits[0].Score <= 0 {
		t.Errorf("got %+v, %v", hits, err)
	}
}
