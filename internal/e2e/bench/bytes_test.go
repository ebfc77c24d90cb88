package bench

import (
	"testing"

	"github.com/amulmemory/amul-memory/dreamer"
	"github.com/amulmemory/amul-memory/internal/config"
	"github.com/amulmemory/amul-memory/internal/store"
	"github.com/amulmemory/amul-memory/internal/wire"
)

// BenchmarkBytes weighs what a capable model's recorded answers leave in a store: the count and the mean JSON size of each kind.
func BenchmarkBytes(b *testing.B) {
	m := (&mock{nights: recordedNights(b)}).start(b)
	settings, err := config.From(m.vars(b, nil))
	if err != nil {
		b.Fatal(err)
	}
	services, err := wire.Open(b.Context(), settings)
	if err != nil {
		b.Fatal(err)
	}
	defer services.Close()
	m.replay(b, dreamer.New(services), nil)

	counts := map[string]float64{}
	sizes := map[string]float64{}
	add := func(kind string, size int) {
		counts[kind]++
		sizes[kind] += float64(size)
	}
	err = services.Store.Scan(b.Context(), store.Filter{}, func(p store.Point) error {
		header, err := store.DecodeHeader(p)
		kind := header.Type
		if header.SupersededAt.Set {
			kind = "retired_" + kind
		}
		add(kind, len(p.Payload))
		return err
	})
	if err != nil {
		b.Fatal(err)
	}
	err = services.Store.ScanRecords(b.Context(), "", "", func(r store.Record) error {
		add(string(r.Kind), len(r.Kind)+len(r.Farmer)+len(r.Name)+len(r.Data))
		return nil
	})
	if err != nil {
		b.Fatal(err)
	}
	for kind, count := range counts {
		b.ReportMetric(count, kind+"-count")
		b.ReportMetric(sizes[kind]/count, kind+"-B")
	}
}
