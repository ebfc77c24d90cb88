package simulation

import (
	"bytes"
	"context"
	"errors"
	"maps"
	"regexp"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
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
	"github.com/amulmemory/amul-memory/writer"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// scenario is a sequence of commands. Each is given again until it succeeds.
type scenario struct {
	turns []schema.Turn
	// play gives the commands, through [world.do].
	play func(*world)
}

// lab plays scenarios, one at a time, against one scripted model.
type lab struct {
	t        testing.TB
	settings *config.Settings
	model    *llm.Client
	playing  atomic.Pointer[world]
}

func newLab(t testing.TB) *lab {
	l := &lab{t: t}
	vars := llmtest.New(t, func(r llmtest.Request) llmtest.Answer {
		l.playing.Load().asked(r)
		return model(r)
	}).Vars()
	maps.Copy(vars, map[string]string{"DREAMER_CONCURRENCY": "1", "MEMORY_CHUNK_MAX_CHARS": "130"})
	l.settings = must(config.From(vars))
	l.model = llm.New(l.settings.Model)
	return l
}

// world is one playing of a scenario.
type world struct {
	*lab
	scenario
	injector
	real store.Store

	// found holds the details that the bot has been able to find, and released those that a person or the farmer wants gone.
	found, released map[string]bool
	// journalled holds the details of the turns whose plan has reached the journal.
	journalled sync.Map
}

// run plays a scenario under a schedule, and returns the world as it ends.
func (l *lab) run(s scenario, real store.Store, faults schedule) *world {
	w := &world{lab: l, scenario: s, real: real, found: map[string]bool{}, released: map[string]bool{}}
	w.injector = injector{schedule: faults, afterWrite: w.readAsTheBot}
	l.playing.Store(w)
	s.play(w)
	return w
}

func (w *world) failf(format string, args ...any) {
	w.t.Helper()
	w.t.Errorf("under schedule %+v: "+format, append([]any{w.schedule}, args...)...)
}

func (w *world) process() *dreamer.Dreamer {
	return dreamer.New(&wire.Services{
		Settings: w.settings,
		Store:    faultyStore{&w.injector, w.real},
		Embedder: faultyEmbedder{embed.Builtin(), &w.injector},
		Model:    w.model,
		Now:      func() time.Time { return time.Date(2026, 6, 20, 6, 0, 0, 0, time.UTC) },
	})
}

// do runs a command, each try as a new process. A repeat may find that the journal has done its work.
func (w *world) do(command func(context.Context, *dreamer.Dreamer) error) {
	for try := 0; !w.t.Failed(); try++ {
		firedBefore := w.fired
		w.crashed = false
		err := command(w.t.Context(), w.process())
		switch {
		case err == nil, try > 0 && w.fired == firedBefore && errors.Is(err, dreamer.ErrInput):
			return
		case w.fired == firedBefore:
			w.failf("a command failed with no fault: %v", err)
		}
	}
}

func (w *world) learn(turns []schema.Turn) {
	w.do(func(ctx context.Context, d *dreamer.Dreamer) error {
		_, err := d.Run(ctx, dreamer.Options{Turns: turns, BatchSize: batchSize})
		return err
	})
}

func (w *world) asked(r llmtest.Request) {
	for _, turn := range turnTag.FindAllString(r.Text(), -1) {
		if _, paid := w.journalled.Load(detail.FindString(turn)); paid {
			w.failf("the model is asked again about a journalled turn: %s", turn)
		}
	}
}

// readAsTheBot holds the store to the invariants, in the middle of a write.
func (w *world) readAsTheBot() {
	ctx := w.t.Context()
	held := must(store.Load(ctx, w.real, store.Filter{Farmer: farmer}))
	if len(held.Orphans) > 0 {
		w.failf("after call %d a chunk has no parent", len(w.sizes)-1)
	}
	var accounts, passages string
	for _, entry := range held.Entries {
		if entry.Current() {
			accounts += entry.Account
		}
		for i, passage := range entry.Passages() {
			if slices.ContainsFunc(entry.ChunkPoints, func(c store.ChunkPoint) bool { return c.Number == i+1 && !c.Retired }) {
				passages += passage
			}
		}
	}
	for _, amount := range detail.FindAllString(passages, -1) {
		w.found[amount] = true
	}
	err := w.real.ScanRecords(ctx, "", farmer, func(r store.Record) error {
		if r.Kind == "journal" {
			for _, amount := range detail.FindAllString(string(r.Data), -1) {
				w.journalled.Store(amount, true)
			}
		}
		if r.Kind == "turn" && bytes.Contains(r.Data, []byte(`"state":"done"`)) { // so the bot must find what it said
			w.found[detail.FindString(w.turns[slices.IndexFunc(w.turns,
				func(t schema.Turn) bool { return t.ID == r.Name })].User)] = true
		}
		return nil
	})
	if err != nil {
		w.failf("%v", err)
	}
	for amount := range w.found {
		if !w.released[amount] && (!strings.Contains(accounts, amount) || !strings.Contains(passages, amount)) {
			w.failf("after call %d the bot cannot find %s", len(w.sizes)-1, amount)
		}
	}
}

// accidents are what may differ between two runs: their ids, the record of each try, and how often an erasure was asked for.
var accidents = regexp.MustCompile(`(?m)^.*"type":"dreamer_run"}}\n|"run_id":"[^"]*"|"runs":\[[^\]]*\]|"decided":\[[^\]]*\]`)

func (w *world) sober() *writer.Writer {
	return (&wire.Services{Settings: w.settings, Store: w.real, Embedder: embed.Builtin(), Now: time.Now}).Writer()
}

// outcome is the whole export, once check has found nothing wrong.
func (w *world) outcome() string {
	must(w.sober().Verify(w.t.Context(), "", false, func(p writer.Problem) { w.failf("check finds %+v", p) }))
	var out strings.Builder
	if err := w.sober().Export(w.t.Context(), &out, ""); err != nil {
		w.failf("%v", err)
	}
	return accidents.ReplaceAllString(out.String(), "")
}

func (w *world) endsAs(want string) {
	got := w.outcome()
	if w.torn { // the turns that are left fall into other batches, so only what was learned can be compared
		got, want = essence(got), essence(want)
	}
	if got != want {
		w.failf("the store differs from an undisturbed run's:\n%s", difference(got, want))
	}
	if w.t.Failed() {
		w.t.FailNow()
	}
}

var essential = regexp.MustCompile(detail.String() + `|"name":"t\d+"|"name_used":"\w+"`)

// essence lists the details, marked turns and standing-record values of an export.
func essence(export string) string {
	return strings.Join(slices.Compact(slices.Sorted(slices.Values(essential.FindAllString(export, -1)))), "\n")
}

func difference(got, want string) (lines string) {
	for _, side := range [][3]string{{"+ ", got, want}, {"- ", want, got}} {
		for line := range strings.Lines(side[1]) {
			if !strings.Contains(side[2], line) {
				lines += side[0] + line
			}
		}
	}
	return lines
}
