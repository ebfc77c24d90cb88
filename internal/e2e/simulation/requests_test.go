package simulation

import (
	"context"
	"strings"
	"testing"

	"github.com/amulmemory/amul-memory/dreamer"
	"github.com/amulmemory/amul-memory/internal/store"
	"github.com/amulmemory/amul-memory/internal/store/storetest"
	"github.com/amulmemory/amul-memory/writer"
)

const newNumber = "9000000002"

// beforeTheMove gives the farmer an opt-out, and the new number a memory, a standing record and a pause of its own.
var beforeTheMove = scenario{everyKind, func(w *world) {
	theirs := story("Bonus money has not come.", "Call me Asha.")
	for i := range theirs {
		theirs[i].ID = "n" + theirs[i].ID
		theirs[i].Farmer = newNumber
	}
	w.learn(everyKind)
	w.learn(theirs)
	w.do(func(ctx context.Context, d *dreamer.Dreamer) error { return d.Writer().SetReplyUse(ctx, farmer, false) })
	w.do(func(ctx context.Context, d *dreamer.Dreamer) error {
		return d.Writer().SetLearning(ctx, newNumber, false)
	})
}}

// copyOf spares each schedule the learning of the story.
func copyOf(ctx context.Context, original store.Store) store.Store {
	copied := storetest.InMemory()
	must(0, copied.Create(ctx, must(original.Describe(ctx)).Dimension))
	must(0, original.Scan(ctx, store.Filter{Vectors: true}, func(p store.Point) error { return copied.Mutator().Put(ctx, []store.Point{p}) }))
	must(0, original.ScanRecords(ctx, "", "", func(r store.Record) error { return copied.PutRecords(ctx, []store.Record{r}) }))
	return copied
}

// moving tries the move once. If that leaves it under way, the next writer of the given number must complete it.
func moving(completer string) scenario {
	return scenario{everyKind, func(w *world) {
		ctx := w.t.Context()
		then := openingOf(completer)
		w.afterWrite = w.readBothNumbers(w.accountsOf(farmer))
		move := func(ctx context.Context, d *dreamer.Dreamer) error {
			return errorOf(d.Writer().MoveFarmer(ctx, farmer, newNumber, false))
		}
		if move(ctx, w.process()) == nil {
			return
		}
		if len(must(w.real.Records(ctx, []store.Key{{Kind: "journal", Farmer: farmer}}))) == 0 {
			then = move // it had not begun, or had all but ended
		}
		w.do(then)
	}}
}

func (w *world) accountsOf(number string) (accounts string) {
	for _, entry := range must(store.Load(w.t.Context(), w.real, store.Filter{Farmer: number, CurrentOnly: true})).Entries {
		accounts += entry.Account
	}
	return accounts
}

// readBothNumbers holds a move to the invariants, in the middle of a write.
func (w *world) readBothNumbers(before string) func() {
	return func() {
		ctx := w.t.Context()
		for _, number := range []string{farmer, newNumber} {
			if len(must(store.Load(ctx, w.real, store.Filter{Farmer: number})).Orphans) > 0 {
				w.failf("after call %d a chunk of %s has no parent", len(w.sizes)-1, number)
			}
		}
		arrived := w.accountsOf(newNumber)
		for _, amount := range detail.FindAllString(before, -1) {
			if !strings.Contains(w.accountsOf(farmer)+arrived, amount) {
				w.failf("after call %d %s is under neither number", len(w.sizes)-1, amount)
			}
		}
		if detail.MatchString(arrived) && must(store.ReplyUse(ctx, w.real, newNumber)) {
			w.failf("after call %d a memory has arrived before its opt-out", len(w.sizes)-1)
		}
	}
}

// openingOf completes a move as a run does, which begins a session on either number.
func openingOf(number string) func(context.Context, *dreamer.Dreamer) error {
	return func(ctx context.Context, d *dreamer.Dreamer) error {
		session, err := d.Writer().Begin(ctx, number, nil, writer.Options{})
		if err != nil {
			return err
		}
		return session.Close()
	}
}

var pausing = scenario{everyKind, func(w *world) {
	for _, on := range []bool{false, true} {
		w.do(func(ctx context.Context, d *dreamer.Dreamer) error { return d.Writer().SetLearning(ctx, farmer, on) })
		if got := must(w.sober().Settings(w.t.Context(), farmer)); got.Learning != on {
			w.failf("learning is %v", got.Learning)
		}
	}
}}

func TestARequestSurvivesACrashAtEveryWrite(t *testing.T) {
	for name, s := range map[string]scenario{
		"learning":                  pausing,
		"move, then the old number": moving(farmer),
		"move, then the new number": moving(newNumber),
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			l := newLab(t)
			start := l.run(beforeTheMove, storetest.InMemory(), nil).real
			calm := l.run(s, copyOf(t.Context(), start), nil)
			want := calm.outcome()
			for call, writes := range calm.sizes {
				if writes == 0 {
					continue
				}
				for _, effect := range []effect{none, whole, half}[:1+min(writes, 2)] {
					l.run(s, copyOf(t.Context(), start), schedule{call: {effect: effect, crash: true}}).endsAs(want)
				}
			}
		})
	}
}
