package writer_test

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"

	"github.com/amulmemory/amul-memory/internal/config"
	"github.com/amulmemory/amul-memory/internal/embed"
	"github.com/amulmemory/amul-memory/internal/fault"
	"github.com/amulmemory/amul-memory/internal/store"
	"github.com/amulmemory/amul-memory/internal/store/qdrant/qdranttest"
	"github.com/amulmemory/amul-memory/internal/wire"
	"github.com/amulmemory/amul-memory/schema"
	"github.com/amulmemory/amul-memory/writer"
)

// nextEmbedder is an embedder of another name and size, which notes what it embeds.
type nextEmbedder struct {
	mu      sync.Mutex
	texts   []string
	failsOn string
}

func nextVector(text string) []float32 {
	vector := make([]float32, 16)
	for i, r := range text {
		vector[(i+int(r))%len(vector)]++
	}
	return vector
}

func (*nextEmbedder) Name() string                           { return "next" }
func (*nextEmbedder) Dimension(context.Context) (int, error) { return len(nextVector("")), nil }
func (*nextEmbedder) Query(_ context.Context, text string) ([]float32, error) {
	return nextVector(text), nil
}

func (e *nextEmbedder) Documents(_ context.Context, texts []string) (vectors [][]float32, _ error) {
	e.mu.Lock()
	defer e.mu.Unlock()
	if e.failsOn != "" && strings.Contains(strings.Join(texts, ""), e.failsOn) {
		return nil, errors.New("the embedder is down")
	}
	for _, text := range texts {
		e.texts, vectors = append(e.texts, text), append(vectors, nextVector(text))
	}
	return vectors, nil
}

// move is a store with three farmers, and the name of its copy.
type move struct {
	t         *testing.T
	vars      map[string]string
	setting   string
	to        string
	old       *writer.Writer
	next      *nextEmbedder
	turnCount int
	cow, loan string
}

func newMove(t *testing.T, qdrant *qdranttest.Server) *move {
	dir := t.TempDir()
	m := &move{t: t, next: &nextEmbedder{}, setting: "MEMORY_DB", to: filepath.Join(dir, "new.db"),
		vars: map[string]string{"MEMORY_DB": filepath.Join(dir, "old.db"), "EMBED_MODEL": "builtin"}}
	if qdrant != nil {
		m.setting, m.to, m.vars["QDRANT_COLLECTION"] = "QDRANT_COLLECTION", "new", "old"
		maps.Copy(m.vars, qdrant.Vars(false))
	}
	m.old = m.open(m.vars[m.setting], embed.Builtin()).Writer()
	m.cow, m.loan = m.learn(m.old, "asha", "My cow Gauri has mastitis"), m.learn(m.old, "bina", "I applied for a shed loan")
	m.learn(m.old, "chetan", "My bonus has not been paid")
	return m
}

func (m *move) must(err error) {
	m.t.Helper()
	if err != nil {
		m.t.Fatal(err)
	}
}

func (m *move) open(name string, embedder embed.Embedder) *wire.Services {
	m.t.Helper()
	vars := maps.Clone(m.vars)
	vars[m.setting] = name
	settings, err := config.From(vars)
	m.must(err)
	services, err := wire.Open(m.t.Context(), settings)
	m.must(err)
	m.t.Cleanup(func() { _ = services.Close() })
	services.Embedder = embedder
	return services
}

func (m *move) tryLearn(w *writer.Writer, farmer, words string, replaces ...string) ([]schema.Result, error) {
	m.turnCount++
	id := fmt.Sprint("t", m.turnCount)
	turn := schema.Turn{
		ID:        id,
		Farmer:    farmer,
		Session:   id,
		Time:      time.Date(2026, 3, m.turnCount, 0, 0, 0, 0, time.UTC),
		User:      words,
		Assistant: "I see.",
	}
	plan, err := w.Plan(m.t.Context(), []schema.Turn{turn}, schema.Proposals{Memories: []schema.Proposal{
		{Replaces: replaces, Headline: words, Account: words, Evidence: []schema.Citation{{Turn: 1, Quote: words}}},
	}})
	m.must(err)
	return w.Apply(m.t.Context(), plan)
}

func (m *move) learn(w *writer.Writer, farmer, words string, replaces ...string) string {
	m.t.Helper()
	results, err := m.tryLearn(w, farmer, words, replaces...)
	if m.must(err); results[0].Outcome != schema.Accepted {
		m.t.Fatalf("got %+v", results)
	}
	return results[0].Ref
}

func (m *move) reindex(to string) (writer.Reindexed, error) {
	return m.open(m.vars[m.setting], m.next).Writer().Reindex(m.t.Context(), to, nil)
}

// export leaves out what differs by design: the embedder's name, and a copy's own bookkeeping.
func (m *move) export(w *writer.Writer) string {
	var out bytes.Buffer
	m.must(w.Export(m.t.Context(), &out, ""))
	lines := slices.DeleteFunc(
		slices.Collect(strings.Lines(out.String())),
		func(line string) bool { return strings.Contains(line, `"dreamer_copied"`) },
	)
	return strings.ReplaceAll(strings.Join(lines, ""), embed.Builtin().Name(), "next")
}

// catchUp reindexes, and holds that the original is as it was and the copy its equal, with the right vectors.
func (m *move) catchUp() writer.Reindexed {
	m.t.Helper()
	before := m.export(m.old)
	done, err := m.reindex(m.to)
	m.must(err)
	copied := m.open(m.to, m.next)
	if got := m.export(copied.Writer()); got != before || m.export(m.old) != before {
		m.t.Fatalf("the copy holds\n%s\nand the original held\n%s", got, before)
	}
	for _, farmer := range []string{"asha", "bina", "chetan", "dev"} {
		held, err := store.Load(m.t.Context(), copied.Store, store.Filter{Farmer: farmer, Vectors: true})
		m.must(err)
		for _, entry := range held.Entries {
			right := entry.EmbedModel == "next" && embed.Cosine(entry.HeadlineVector, nextVector(entry.Summary())) > 0.9999
			for i, passage := range entry.Passages() {
				right = right && embed.Cosine(entry.ChunkVector(i+1), nextVector(passage)) > 0.9999
			}
			if !entry.Current() {
				right = entry.EmbedModel == "next" && entry.HeadlineVector == nil && entry.ChunkVector(1) == nil
			}
			if !right {
				m.t.Errorf("%q does not have the vectors of its text", entry.Account)
			}
		}
	}
	return done
}

// changeEverything has the original learn, retire, remove words, forget, opt out and erase.
func (m *move) changeEverything() {
	ctx := m.t.Context()
	newer := m.learn(m.old, "asha", "Gauri has recovered after the injection", m.cow)
	m.learn(m.old, "dev", "I sold my buffalo")
	_, errText := m.old.ForgetText(ctx, "asha", newer, "mastitis")
	_, errForget := m.old.Forget(ctx, "bina", m.loan)
	_, errErase := m.old.Erase(ctx, "chetan", false)
	m.must(errors.Join(errText, errForget, errErase, m.old.SetReplyUse(ctx, "bina", false)))
}

func onBothStores(t *testing.T, test func(*testing.T, *move)) {
	t.Run("sqlite", func(t *testing.T) { test(t, newMove(t, nil)) })
	t.Run("qdrant", func(t *testing.T) { test(t, newMove(t, qdranttest.New(t))) })
}

func TestReindexCopiesAndCatchesUp(t *testing.T) {
	onBothStores(t, func(t *testing.T, m *move) {
		if done := m.catchUp(); done.Farmers != 3 || done.Versions != 3 {
			t.Errorf("first pass: %+v", done)
		}
		m.learn(m.old, "chetan", "The bonus came today")
		m.catchUp()
		m.changeEverything()
		if done := m.catchUp(); done.Changed != 4 || done.Removed < 2 {
			t.Errorf("after the changes: %+v", done)
		}
		if done := m.catchUp(); done.Changed != 0 {
			t.Errorf("with nothing to do: %+v", done)
		}
		if sorted := slices.Sorted(slices.Values(m.next.texts)); len(slices.Compact(sorted)) != len(m.next.texts) {
			t.Errorf("something was embedded twice: %q", m.next.texts)
		}
		copied := m.open(m.to, m.next).Writer()
		_, err := copied.Verify(t.Context(), "", false, func(p writer.Problem) { t.Errorf("%+v", p) })
		m.must(err)
		var all bytes.Buffer
		m.must(copied.Export(t.Context(), &all, ""))
		for _, suffix := range []string{"", "-wal"} {
			file, _ := os.ReadFile(m.to + suffix)
			all.Write(file)
		}
		for _, removed := range []string{"mastitis", "shed loan", "bonus", "chetan"} {
			if strings.Contains(all.String(), removed) {
				t.Errorf("the copy still holds %q", removed)
			}
		}
	})
}

func TestReindexResumesAfterTheEmbedderFails(t *testing.T) {
	m := newMove(t, nil)
	m.next.failsOn = "bonus"
	if _, err := m.reindex(m.to); err == nil {
		t.Fatal("no error")
	}
	m.next.failsOn = ""
	if m.catchUp(); len(m.next.texts) != 6 {
		t.Errorf("embedded %q, want each summary and chunk once", m.next.texts)
	}
}

// failWrite makes the nth write from now fail, and reports whether it has.
func failWrite(server *qdranttest.Server, nth int32) (failed func() bool) {
	var writes atomic.Int32
	server.Before(func(call string) error {
		if (call == "Points/Upsert" || call == "Points/Delete") && writes.Add(1) == nth {
			return status.Error(codes.InvalidArgument, "cut short")
		}
		return nil
	})
	return func() bool {
		server.Before(func(string) error { return nil })
		return writes.Load() >= nth
	}
}

func TestReindexCutShortAtAnyWrite(t *testing.T) {
	for nth := int32(1); ; nth++ {
		server := qdranttest.New(t)
		m := newMove(t, server)
		m.catchUp()
		// The same length, so that nothing but the vector tells the old chunk from the new.
		services := m.open("old", embed.Builtin())
		points, err := services.Store.Get(t.Context(), []string{m.cow}, true)
		m.must(err)
		points[0].Payload = json.RawMessage(strings.ReplaceAll(string(points[0].Payload), "Gauri", "Radha"))
		m.must(services.Store.Mutator().Put(t.Context(), points))
		_, err = m.old.Erase(t.Context(), "chetan", false)
		m.must(err)

		failed := failWrite(server, nth)
		if _, err = m.reindex(m.to); failed() != (err != nil) {
			t.Fatalf("write %d: got %v", nth, err)
		}
		if m.catchUp(); err == nil {
			return
		}
		server.Stop()
	}
}

func TestReindexCarriesAWriteThatWasCutShort(t *testing.T) {
	server := qdranttest.New(t)
	m := newMove(t, server)
	failed := failWrite(server, 3) // after the lease and the journal
	if _, err := m.tryLearn(m.old, "dev", "I sold my buffalo"); err == nil || !failed() {
		t.Fatal("the write was not cut short")
	}
	m.catchUp()
	services := m.open(m.to, m.next)
	_, err := services.Writer().Verify(t.Context(), "", true, func(p writer.Problem) {
		if !p.Mended {
			t.Errorf("%+v", p)
		}
	})
	m.must(errors.Join(err, services.Fit().CheckEmbedder(t.Context())))
	if held, _ := store.Load(t.Context(), services.Store, store.Filter{Farmer: "dev"}); len(held.Entries) != 1 {
		t.Errorf("he has %d memories in the copy", len(held.Entries))
	}
}

func TestReindexNeverUndoesWhatWasDoneInTheCopy(t *testing.T) {
	for name, use := range map[string]func(*move, *writer.Writer){
		"learned":      func(m *move, w *writer.Writer) { m.learn(w, "asha", "I bought a chaff cutter") },
		"a new farmer": func(m *move, w *writer.Writer) { m.learn(w, "dev", "I sold my buffalo") },
		"opted out":    func(m *move, w *writer.Writer) { m.must(w.SetReplyUse(m.t.Context(), "asha", false)) },
		"forgot":       func(m *move, w *writer.Writer) { _, err := w.Forget(m.t.Context(), "bina", m.loan); m.must(err) },
		"erased":       func(m *move, w *writer.Writer) { _, err := w.Erase(m.t.Context(), "asha", false); m.must(err) },
	} {
		t.Run(name, func(t *testing.T) {
			m := newMove(t, nil)
			m.catchUp()
			copied := m.open(m.to, m.next).Writer()
			use(m, copied)
			before := m.export(copied)
			if _, err := m.reindex(m.to); !errors.Is(err, fault.ErrInput) || m.export(copied) != before {
				t.Errorf("got %v, and the copy holds\n%s", err, m.export(copied))
			}
		})
	}
}

func TestReindexRefusesOtherTargets(t *testing.T) {
	onBothStores(t, func(t *testing.T, m *move) {
		own, busy := m.vars[m.setting], m.to+"2"
		m.learn(m.open(busy, m.next).Writer(), "dev", "I sold my buffalo")
		refusals := map[string]string{
			own:         "itself",
			busy:        "not empty",
			"old_state": "bookkeeping",
			"a/b":       "QDRANT_COLLECTION",
			"new.db":    "export",
		}
		if m.setting == "MEMORY_DB" {
			m.must(os.Symlink(own, own+".link"))
			refusals = map[string]string{
				own:               "itself",
				own + ".link":     "itself",
				busy:              "not empty",
				own + "-wal":      "its own files",
				filepath.Dir(own): "folder",
			}
		}
		refusals[""] = "embedded by"
		before := m.export(m.old)
		for to, words := range refusals {
			if _, err := m.reindex(to); !errors.Is(err, fault.ErrInput) || !strings.Contains(err.Error(), words) {
				t.Errorf("to %q: got %v, want %q", to, err, words)
			}
		}
		m.catchUp()
		for from, words := range map[string]string{busy: "is a copy of", m.to + "3": "no store"} {
			if _, err := m.open(from, m.next).Writer().Reindex(t.Context(), m.to, nil); !errors.Is(err, fault.ErrInput) ||
				!strings.Contains(err.Error(), words) {
				t.Errorf("from %q: got %v, want %q", from, err, words)
			}
		}
		if m.export(m.old) != before {
			t.Error("the original changed")
		}
	})
}

func TestReindexOnlyReadsTheOriginal(t *testing.T) {
	m := newMove(t, nil)
	files := func() (content []byte) {
		for _, suffix := range []string{"", "-wal"} {
			file, _ := os.ReadFile(m.vars["MEMORY_DB"] + suffix)
			content = append(content, file...)
		}
		return content
	}
	before := files()
	if m.catchUp(); !bytes.Equal(before, files()) {
		t.Error("its files changed")
	}
}
