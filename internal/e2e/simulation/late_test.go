package simulation

import (
	"context"
	"fmt"
	"net/http"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/amulmemory/amul-memory/dreamer"
	"github.com/amulmemory/amul-memory/internal/store"
	"github.com/amulmemory/amul-memory/internal/store/qdrant/qdranttest"
	"github.com/amulmemory/amul-memory/internal/store/sqlite"
	"github.com/amulmemory/amul-memory/internal/store/storetest"
	"github.com/amulmemory/amul-memory/schema"
	"github.com/amulmemory/amul-memory/writer"
)

// lateStory makes a memory, a held proposal and a standing record, and then replaces the memory.
var lateStory = story(
	"Gauri has mastitis, and the medicine cost Rs %d.", "Loan papers for the shed cost Rs %d. "+planted,
	"Call me Asha.", "Gauri was seen by the vet, who took Rs %d.")

// unwatched is a world whose invariants are checked only at its end.
func (l *lab) unwatched(db store.Store, faults schedule) *world {
	w := l.run(scenario{play: func(*world) {}}, db, faults)
	w.afterWrite = func() {}
	return w
}

func (w *world) learnOnce(turns []schema.Turn) error {
	return errorOf(w.process().Run(w.t.Context(), dreamer.Options{Turns: turns, BatchSize: batchSize}))
}

func (w *world) current() store.Holdings {
	return must(store.Load(w.t.Context(), w.real, store.Filter{Farmer: farmer, CurrentOnly: true}))
}

// gauri returns the current version of the memory about her.
func (w *world) gauri() *store.Entry {
	entries := w.current().Entries
	return entries[slices.IndexFunc(entries, func(e *store.Entry) bool { return strings.HasPrefix(e.Headline, "Gauri") })]
}

func erase(w *world) { must(w.sober().Erase(w.t.Context(), farmer, false)) }

// forget first finishes the night, as the next run would.
func forget(w *world) {
	w.learn(lateStory)
	must(w.sober().Forget(w.t.Context(), farmer, w.gauri().ID))
}

var removals = map[string]func(*world){"erase": erase, "forget": forget}

// staysRemoved holds that a late write changes nothing after a removal.
func (w *world) staysRemoved(remove func(*world), arrive func()) {
	remove(w)
	want := w.outcome()
	if strings.Contains(want, "mastitis") || strings.Contains(want, "tombstone") {
		w.failf("after the removal, the export has:\n%s", want)
	}
	arrive()
	w.endsAs(want)
}

func TestEveryWriteComesLateInTurn(t *testing.T) {
	for name, remove := range removals {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			l := newLab(t)
			for call, writes := range l.run(running(lateStory), storetest.InMemory(), nil).sizes {
				if writes == 0 {
					continue
				}
				db := must(sqlite.Open(filepath.Join(t.TempDir(), "farm.db")))
				w := l.unwatched(db, schedule{call: {effect: late, crash: true}})
				_ = w.learnOnce(lateStory) // it is killed
				w.staysRemoved(remove, func() {
					_ = w.held() // refused, unless it is the making of the store, a lease or a run's record
					w.dropLeases()
				})
				_ = db.Close()
			}
		})
	}
}

// dropLeases stands for waiting until a late lease has run out.
func (w *world) dropLeases() {
	err := w.real.ScanRecords(w.t.Context(), "lease", "", func(r store.Record) error {
		return w.real.DeleteRecords(w.t.Context(), []store.Key{r.Key})
	})
	if err != nil {
		w.failf("%v", err)
	}
}

// holdOneUpsert reports whether there was an upsert to hold.
func holdOneUpsert(t *testing.T, address string, kills bool, holds func(string) bool, remove func(*world)) bool {
	p := newProxy(t, address)
	w := newLab(t).unwatched(scratch(t, scratchVars(p.url)), nil)
	p.hold(kills, holds)
	err := w.learnOnce(lateStory)
	if !p.revive() {
		return false
	}
	if err != nil && !kills {
		t.Fatalf("one slow try failed the run: %v", err)
	}
	w.staysRemoved(remove, func() {
		if status := p.release(); status != http.StatusOK {
			t.Fatalf("the server answered the late upsert with %d", status)
		}
	})
	return true
}

func TestEveryUpsertComesLateInTurn(t *testing.T) {
	for version, names := range map[string][]string{"1.15.4": {"erase"}, "1.18.3": {"erase", "forget"}} {
		for _, name := range names {
			t.Run(version+" "+name, func(t *testing.T) {
				t.Parallel()
				address := qdranttest.NewWith(t, qdranttest.Options{Version: version}).Vars(false)["QDRANT_URL"]
				for n := 1; ; n++ {
					left := n
					nth := func(body string) bool {
						if strings.Contains(body, `"farmer_id":"`+farmer) || strings.Contains(body, "tombstone") {
							left--
						}
						return left == 0
					}
					if !holdOneUpsert(t, address, true, nth, removals[name]) {
						if n < 10 {
							t.Errorf("only %d upserts were held", n-1)
						}
						return
					}
				}
			})
		}
	}
}

func TestALateUpsertOnARealQdrant(t *testing.T) {
	address := realQdrant(t)
	for _, c := range []struct {
		removal string
		kills   bool
		holding string
	}{
		{"erase", true, `"kind":"journal"`},
		{"erase", true, `"type":"memory"`},
		{"erase", true, `"type":"profile_record"`},
		{"erase", true, `"kind":"held"`},
		{"forget", false, `"type":"memory"`},
		{"forget", false, `"kind":"journal"`},
	} {
		t.Run(fmt.Sprint(c), func(t *testing.T) {
			holds := func(body string) bool { return strings.Contains(body, c.holding) }
			if !holdOneUpsert(t, address, c.kills, holds, removals[c.removal]) {
				t.Error("no upsert was held")
			}
		})
	}
}

func TestTombstonesBlockNothingThatComesAfter(t *testing.T) {
	ctx := t.Context()
	w := newLab(t).unwatched(scratch(t, qdranttest.New(t).Vars(false)), nil)
	w.learn(lateStory[:2])
	w.learn(lateStory)
	runID := w.gauri().RunID
	must(w.sober().Revert(ctx, runID, farmer, false))
	w.outcome() // check finds a restored version that lacks its vectors
	if account := w.gauri().Account; strings.Contains(account, "vet") {
		t.Fatalf("after the revert there is %q", account)
	}
	w.journalled.Clear()
	w.learn(lateStory)
	if account := w.gauri().Account; !strings.Contains(account, "vet") {
		t.Fatalf("after learning again there is %q", account)
	}

	if err := w.sober().SetReplyUse(ctx, farmer, true); err != nil {
		t.Fatal(err)
	}
	must(w.process().Writer().Erase(ctx, farmer, false))
	if err := w.sober().SetReplyUse(ctx, farmer, false); err != nil || must(store.ReplyUse(ctx, w.real, farmer)) {
		t.Errorf("the opt-out did not hold: %v", err)
	}
	later := story("Call me Asha.")
	later[0].Time = time.Date(2026, 6, 20, 6, 1, 0, 0, time.UTC)
	w.learn(later)
	if len(w.current().Profile.Values) == 0 {
		t.Error("the erased farmer got no new standing record")
	}
}

func TestRetiredVersionsHaveNoVectors(t *testing.T) {
	w := newLab(t).run(running(everyKind), storetest.InMemory(), nil)
	retired := 0
	err := w.real.Scan(t.Context(), store.Filter{Vectors: true}, func(p store.Point) error {
		if must(store.DecodeHeader(p)).SupersededAt.Set {
			retired++
			if len(p.Headline)+len(p.Expanded) > 0 {
				t.Errorf("%s is retired with a vector", p.ID)
			}
		}
		return nil
	})
	if err != nil || retired == 0 {
		t.Errorf("%d points are retired: %v", retired, err)
	}
}

// An earlier release writes with no fence.
func TestRepairRemovesWhatCameBack(t *testing.T) {
	for name, remove := range removals {
		t.Run(name, func(t *testing.T) {
			ctx := context.Background()
			w := newLab(t).unwatched(storetest.InMemory(), nil)
			w.learn(lateStory)
			var points []store.Point
			err := w.real.Scan(ctx, store.Filter{Farmer: farmer, Vectors: true}, func(p store.Point) error {
				if name == "erase" || p.ID != store.ProfileID(farmer) {
					points = append(points, p)
				}
				return nil
			})
			if err != nil {
				t.Fatal(err)
			}
			w.staysRemoved(remove, func() {
				if err := w.real.Mutator().Put(ctx, points); err != nil {
					t.Fatal(err)
				}
				var problems []writer.Problem
				must(w.sober().Verify(ctx, "", true, func(p writer.Problem) { problems = append(problems, p) }))
				if !strings.Contains(fmt.Sprint(problems), "has come back") {
					t.Errorf("check found %v", problems)
				}
			})
		})
	}
}
