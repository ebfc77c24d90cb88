package writer

import (
	"errors"
	"slices"
	"strings"
	"testing"

	"github.com/amulmemory/amul-memory/internal/store"
	"github.com/amulmemory/amul-memory/schema"
	"github.com/amulmemory/amul-memory/writer/internal/journal"
)

func TestCheckAndRepair(t *testing.T) {
	patch := func(f *farm, id, fields string) error {
		return f.parts.Store.Mutator().Patch(f.t.Context(), []string{id}, []byte(fields))
	}
	remove := func(f *farm, id string) error { return f.parts.Store.Mutator().Delete(f.t.Context(), []string{id}) }
	for want, c := range map[string]struct {
		mendable bool
		damage   func(f *farm, old, now string) error
	}{
		"chunk points": {true, func(f *farm, _, now string) error { return remove(f, store.ChunkID(now, 1)) }},
		"a chunk of it is re": {true, func(f *farm, _, now string) error {
			return patch(f, store.ChunkID(now, 1), `{"superseded_at":"2026-01-01"}`)
		}},
		"a chunk of it is cu": {true, func(f *farm, old,
			_ string) error {
			return patch(f, store.ChunkID(old, 1), `{"superseded_at":null}`)
		}},
		"do not cover": {true, func(f *farm, _, now string) error {
			return patch(f, now, `{"chunks":[{"number":1,"start":0,"end":5}]}`)
		}},
		"chunk_count":      {true, func(f *farm, _, now string) error { return patch(f, now, `{"chunk_count":4}`) }},
		"contents page":    {true, func(f *farm, _, now string) error { return patch(f, now, `{"contents":[]}`) }},
		"times_raised":     {true, func(f *farm, _, now string) error { return patch(f, now, `{"times_raised":1}`) }},
		"replaces it":      {true, func(f *farm, old, _ string) error { return patch(f, old, `{"superseded_at":null}`) }},
		"successor is not": {true, func(f *farm, _, now string) error { return remove(f, now) }},
		"has no parent":    {true, func(f *farm, old, _ string) error { return remove(f, old) }},
		"no key doc": {true, func(f *farm, _,
			now string) error {
			return patch(f, now, `{"metadata":{"animal":"Gauri"}}`)
		}},
		"no successor": {false, func(f *farm, _,
			now string) error {
			return patch(f, now, `{"superseded_at":"2026-01-01"}`)
		}},
		"lost words": {false, func(f *farm, old, _ string) error {
			return patch(f, old, `{"expanded":"2026-03-01: Gauri has a cough."}`)
		}},
		"something private": {false, func(f *farm, _,
			now string) error {
			return patch(f, now, `{"headline":"His mobile is 9876543210"}`)
		}},
		"circle": {false, func(f *farm, old,
			now string) error {
			return patch(f, old, `{"previous_version":"`+now+`"}`)
		}},
	} {
		t.Run(want, func(t *testing.T) {
			f := newFarm(t)
			old := f.tell(1, "Gauri has a fever.")
			noError(t, c.damage(f, old, f.tell(2, "The vet came.", old)))
			damaged := f.export()
			find := func(problems []Problem) int {
				return slices.IndexFunc(problems, func(p Problem) bool { return strings.Contains(p.What, want) })
			}
			if found := f.problems(false); find(found) < 0 || f.export() != damaged {
				t.Fatalf("found %+v", found)
			}
			if repaired := f.problems(true); repaired[find(repaired)].Mended != c.mendable ||
				(find(f.problems(false)) < 0) != c.mendable {
				t.Errorf("repaired %+v, and left %+v", repaired, f.problems(false))
			}
			if c.mendable {
				holds(t, f.only().Account, "Gauri has a fever.")
			}
		})
	}
}

func TestSQLiteRefusesAStalledWriter(t *testing.T) {
	f := newFarm(t, sqliteVars(t))
	turn := f.turn(1, "The vet came.")
	stalled := f.begin(Options{}, turn)
	f.expireLease()
	d := stalled.Draft([]schema.Turn{turn})
	d.Check(memories(proposal(turn.User, turn.User)))
	noError(t, d.Finish(t.Context()))
	if _, err := d.Commit(t.Context()); !errors.Is(err, store.ErrFenced) || strings.Contains(f.export(), "vet") {
		t.Errorf("got %v, and the store holds\n%s", err, f.export())
	}
	noError(t, stalled.Close())
}

// On Qdrant a writer goes by its own clock, so one whose clock is far behind can still fork a matter.
func TestRepairJoinsTheForkOfAStalledWriter(t *testing.T) {
	t.Run("qdrant", func(t *testing.T) {
		f := newFarm(t, qdrantVars(t, false))
		ref := f.tell(1, "I gave Gauri 40 ml.")
		turn := f.turn(2, "The vet came.")
		stalled := f.begin(Options{}, turn)
		f.expireLease() // it runs out while the write is on its way
		p := proposal("It was 20 ml.", "It was 20 ml.", ref)
		p.Corrects = []string{"40 ml"}
		f.accept(3, p)
		f.commit(stalled, memories(proposal(turn.User, turn.User, ref)), turn)
		noError(t, stalled.Close())

		if problems := f.problems(true); len(problems) != 1 || !problems[0].Mended ||
			!strings.Contains(problems[0].What, "forked") {
			t.Fatalf("%+v", problems)
		}
		if got := f.only().Account; got != "2026-03-01: I gave Gauri 40 ml [corrected 2026-03-03: 20 ml].\n\n"+
			"2026-03-02: The vet came.\n\n2026-03-03: It was 20 ml." {
			t.Errorf("%q", got)
		}
		f.isSound()
	})
}

func TestOneWriterAtATimeAPersonIncluded(t *testing.T) {
	f := newFarm(t)
	ref := f.tell(1, "Gauri has a fever.")
	s := f.begin(Options{})
	_, run := f.Begin(t.Context(), asha, nil, Options{})
	_, forget := f.Forget(t.Context(), asha, ref)
	_, erase := f.Erase(t.Context(), asha, false)
	_, load := f.Import(t.Context(), strings.NewReader(leastLine))
	for i, err := range []error{run, forget, erase, load} {
		if !errors.Is(err, ErrInUse) {
			t.Errorf("writer %d: %v", i, err)
		}
	}
	noError(t, f.SetReplyUse(t.Context(), asha, false))
	noError(t, s.Close())
	must(f.Forget(t.Context(), asha, ref))
}

func (f *farm) expireLease() {
	noError(f.t, f.parts.Store.ScanRecords(f.t.Context(), journal.KindLease, "", func(r store.Record) error {
		return f.parts.Store.PutRecords(f.t.Context(), []store.Record{{Key: r.Key, Data: []byte(`{}`), Token: "theirs"}})
	}))
}
