package simulation

import (
	"cmp"
	"fmt"
	"maps"
	"os"
	"strconv"
	"testing"
	"time"

	"github.com/amulmemory/amul-memory/dreamer"
	"github.com/amulmemory/amul-memory/internal/config"
	"github.com/amulmemory/amul-memory/internal/embed"
	"github.com/amulmemory/amul-memory/internal/llm"
	"github.com/amulmemory/amul-memory/internal/llm/llmtest"
	"github.com/amulmemory/amul-memory/internal/store"
	"github.com/amulmemory/amul-memory/internal/wire"
	"github.com/amulmemory/amul-memory/schema"
)

// BenchmarkNightOnQdrant learns two nights of NIGHT_FARMERS invented farmers: the first makes two memories
// for each, and the second updates one. Bytes are those of payloads and vectors, without the server's indexes and log.
func BenchmarkNightOnQdrant(b *testing.B) {
	p := newProxy(b, realQdrant(b))
	farmers := must(strconv.Atoi(cmp.Or(os.Getenv("NIGHT_FARMERS"), "200")))
	vars := scratchVars(p.url)
	maps.Copy(vars, llmtest.New(b, model).Vars())
	settings := must(config.From(vars))
	db := scratch(b, vars)
	d := dreamer.New(&wire.Services{
		Settings: settings,
		Store:    db,
		Embedder: embed.Builtin(),
		Model:    llm.New(settings.Model),
		Now:      time.Now,
	})
	turns := story(
		"Gauri has mastitis, and the medicine cost Rs %d.", "Bonus money of Rs %d has not come.", "Hello",
		"Gauri was seen by the vet, who took Rs %d.", "Hello", "Hello")
	for night, said := range [][]schema.Turn{turns[:3], turns[3:]} {
		before := p.requests
		writesBefore := p.writes
		started := time.Now()
		must(d.Run(b.Context(), dreamer.Options{Turns: saidByAll(farmers, said)}))
		b.ReportMetric(float64(p.requests-before)/float64(farmers), fmt.Sprintf("night%d-requests/farmer", night+1))
		b.ReportMetric(float64(p.writes-writesBefore)/float64(farmers), fmt.Sprintf("night%d-writes/farmer", night+1))
		b.ReportMetric(time.Since(started).Seconds(), fmt.Sprintf("night%d-s", night+1))
	}
	reportBytes(b, db, 2*farmers)
}

func saidByAll(farmers int, said []schema.Turn) []schema.Turn {
	var turns []schema.Turn
	for n := range farmers {
		for _, turn := range said {
			turn.Farmer = fmt.Sprint("farmer-", n)
			turn.ID = turn.Farmer + turn.ID
			turn.Session = turn.Farmer + said[0].Session
			turns = append(turns, turn)
		}
	}
	return turns
}

func reportBytes(b *testing.B, db store.Store, wantMemories int) {
	var memories, payloads, vectors, records int
	err := db.Scan(b.Context(), store.Filter{Vectors: true}, func(p store.Point) error {
		header, err := store.DecodeHeader(p)
		if header.IsMemory() && !header.SupersededAt.Set {
			memories++
		}
		payloads += len(p.Payload)
		vectors += 4 * (len(p.Headline) + len(p.Expanded))
		return err
	})
	if err != nil || memories != wantMemories {
		b.Fatalf("%d current memories, want %d: %v", memories, wantMemories, err)
	}
	err = db.ScanRecords(b.Context(), "", "", func(r store.Record) error {
		records += len(r.Data) + len(r.Kind) + len(r.Farmer) + len(r.Name)
		return nil
	})
	if err != nil {
		b.Fatal(err)
	}
	b.ReportMetric(float64(payloads)/float64(memories), "payload-B/memory")
	b.ReportMetric(float64(vectors)/float64(memories), "vector-B/memory")
	b.ReportMetric(float64(records)/float64(memories), "bookkeeping-B/memory")
	b.ReportMetric(float64(must(db.Describe(b.Context())).Dimension), "dimensions")
}
