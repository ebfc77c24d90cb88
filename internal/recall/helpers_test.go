package recall

import (
	"context"
	"encoding/json"
	"strings"
	"testing"
	"time"
	"unicode/utf8"

	"github.com/amulmemory/amul-memory/chunking"
	"github.com/amulmemory/amul-memory/internal/embed"
	"github.com/amulmemory/amul-memory/internal/store"
	"github.com/amulmemory/amul-memory/internal/store/storetest"
	"github.com/amulmemory/amul-memory/schema"
)

const farmer = "farmer-a"

var (
	india = time.FixedZone("IST", 5*3600+1800)
	today = day("2026-08-20")
)

func day(date string) time.Time {
	t, err := time.ParseInLocation(time.DateOnly, date, india)
	if err != nil {
		panic(err)
	}
	return t.Add(10 * time.Hour)
}

func id(name string) string { return store.DeriveID("test:" + name) }

// remembered lays out statements as the writer does. Each is "2026-03-03: words", or "2026-03-03: words | quote".
func remembered(name, headline string, statements ...string) schema.Memory {
	m := schema.Memory{ID: id(name), Farmer: farmer, Headline: headline, Status: schema.StatusOpen, TimesRaised: len(statements)}
	for _, statement := range statements {
		if m.Account != "" {
			m.Account += "\n\n"
		}
		words, quote, _ := strings.Cut(statement, " | ")
		start := utf8.RuneCountInString(m.Account)
		m.Account += words
		end := utf8.RuneCountInString(m.Account)
		if m.LastSaid = day(words[:len(time.DateOnly)]); m.FirstSaid.IsZero() {
			m.FirstSaid = m.LastSaid
		}
		m.Statements = append(m.Statements, schema.Statement{Start: start, End: end, Time: m.LastSaid})
		if quote != "" {
			m.Evidence = append(m.Evidence, schema.Evidence{Time: m.LastSaid, Quote: quote, Start: start, End: end})
		}
	}
	m.Chunks = chunking.Split(m.Account, schema.DefaultLimits().Chunk)
	return m
}

// fixture is a store, and an engine that reads it.
type fixture struct {
	testing.TB
	store  store.Store
	engine *Engine
}

func newFixture(t testing.TB, memories ...schema.Memory) *fixture {
	return newFixtureWith(t, storetest.InMemory(), embed.Builtin(), memories...)
}

func newFixtureWith(t testing.TB, s store.Store, e embed.Embedder, memories ...schema.Memory) *fixture {
	f := &fixture{t, s, New(e, schema.DefaultLimits(), india)}
	f.check(s.Create(t.Context(), must(e.Dimension(t.Context()))(t)))
	f.add(memories...)
	return f
}

func (f *fixture) check(err error) {
	f.Helper()
	if err != nil {
		f.Fatal(err)
	}
}

// must stops the test on an error: must(call())(t).
func must[T any](value T, err error) func(testing.TB) T {
	return func(t testing.TB) T {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
		return value
	}
}

// points returns a memory's point, and then those of its chunks.
func (f *fixture) points(m schema.Memory) []store.Point {
	m.EmbedModel = f.engine.embedder.Name()
	vectors := must(f.engine.embedder.Documents(f.Context(), append([]string{m.Summary()}, m.Passages()...)))(f)
	points := []store.Point{must(store.EncodeMemory(m, nil))(f)}
	points[0].Headline = vectors[0]
	for i, chunk := range m.Chunks {
		point := must(store.EncodeChunk(&m, chunk))(f)
		point.Expanded = vectors[i+1]
		points = append(points, point)
	}
	return points
}

func (f *fixture) add(memories ...schema.Memory) {
	var points []store.Point
	for _, m := range memories {
		points = append(points, f.points(m)...)
	}
	f.put(points...)
}

func (f *fixture) put(points ...store.Point) { f.check(f.store.Mutator().Put(f.Context(), points)) }

func (f *fixture) putRaw(id, payload string) {
	f.put(store.Point{ID: id, Payload: json.RawMessage(payload)})
}

func (f *fixture) reply() *Recall {
	return must(f.engine.ForReply(f.Context(), f.store, farmer, Options{Now: today}))(f)
}

func (f *fixture) replyAsOf(date string) *Recall {
	return must(f.engine.ForReply(f.Context(), f.store, farmer, Options{AsOf: day(date)}))(f)
}

func (f *fixture) operator() *Recall {
	return must(f.engine.ForOperator(f.Context(), f.store, farmer, Options{Now: today}))(f)
}

func headlines(entries []*store.Entry) string {
	var all []string
	for _, entry := range entries {
		all = append(all, entry.Headline)
	}
	return strings.Join(all, "; ")
}

// watched counts the calls of an embedder, and can fail them.
type watched struct {
	embed.Embedder
	calls int
	err   error
}

func (w *watched) Query(ctx context.Context, text string) ([]float32, error) {
	if w.calls++; w.err != nil {
		return nil, w.err
	}
	return w.Embedder.Query(ctx, text)
}

func (w *watched) Documents(ctx context.Context, texts []string) ([][]float32, error) {
	if w.calls++; w.err != nil {
		return nil, w.err
	}
	return w.Embedder.Documents(ctx, texts)
}
