package simulation

import (
	"context"
	"strings"
	"testing"

	"github.com/amulmemory/amul-memory/dreamer"
	"github.com/amulmemory/amul-memory/internal/store"
	"github.com/amulmemory/amul-memory/internal/store/storetest"
	"github.com/amulmemory/amul-memory/schema"
	"github.com/amulmemory/amul-memory/writer"
)

var repaired = story(
	"Gauri has mastitis, and the medicine cost Rs %d.", "Loan papers for the shed cost Rs %d.",
	"Loan and Gauri are one worry, as I borrowed Rs %d for her.", "Bonus money of Rs %d has not come.", "Call me Asha.")

var loanApart = writer.Splitting{Statements: []int{2, 3}, Headline: "Shed loan", RestHeadline: "Gauri has mastitis"}

// repairing has a person repair the repaired story, by the first word of each headline.
// Its run, and the split that may come first, are undisturbed.
func repairing(splitFirst bool, released []string, repair func(context.Context, *writer.Writer, map[string]string) error) scenario {
	return scenario{repaired, func(w *world) {
		faults := w.schedule
		w.schedule = nil
		w.learn(repaired)
		if splitFirst {
			ref := w.refs()["Loan"]
			w.do(func(ctx context.Context, d *dreamer.Dreamer) error {
				return errorOf(d.Writer().Split(ctx, farmer, ref, loanApart))
			})
		}
		refs := w.refs()
		for _, amount := range released {
			w.released[amount] = true
		}
		w.schedule = faults
		w.sizes = nil
		w.do(func(ctx context.Context, d *dreamer.Dreamer) error { return repair(ctx, d.Writer(), refs) })
	}}
}

func (w *world) refs() map[string]string {
	refs := map[string]string{}
	for _, entry := range must(store.Load(w.t.Context(), w.real, store.Filter{Farmer: farmer, CurrentOnly: true})).Entries {
		refs[strings.Fields(entry.Headline)[0]] = entry.ID
	}
	return refs
}

var repairs = map[string]scenario{
	"split": repairing(false, nil, func(ctx context.Context, w *writer.Writer, refs map[string]string) error {
		return errorOf(w.Split(ctx, farmer, refs["Loan"], loanApart))
	}),
	"merge": repairing(true, nil, func(ctx context.Context, w *writer.Writer, refs map[string]string) error {
		return errorOf(w.Merge(ctx, farmer, refs["Shed"], refs["Gauri"], writer.Merging{Headline: "One worry"}))
	}),
	"forget a half": repairing(true, []string{"Rs 7000"}, func(ctx context.Context, w *writer.Writer, refs map[string]string) error {
		return errorOf(w.Forget(ctx, farmer, refs["Gauri"]))
	}),
	"add": repairing(false, nil, func(ctx context.Context, w *writer.Writer, _ map[string]string) error {
		return errorOf(w.Add(ctx, farmer, writer.Addition{Text: "Gauri is allergic to penicillin."}))
	}),
	"correct fields": repairing(false, nil, func(ctx context.Context, w *writer.Writer, refs map[string]string) error {
		correction := writer.Correction{Deadline: "2026-07-01", Metadata: schema.Metadata{"topic": []byte(`"pay"`)}}
		return errorOf(w.Correct(ctx, farmer, refs["Bonus"], correction))
	}),
	"profile set": repairing(false, nil, func(ctx context.Context, w *writer.Writer, _ map[string]string) error {
		return errorOf(w.SetProfile(ctx, farmer, "name_used", "Ashaben", writer.ProfileEdit{}))
	}),
	"profile clear": repairing(false, nil, func(ctx context.Context, w *writer.Writer, _ map[string]string) error {
		return errorOf(w.ClearProfile(ctx, farmer, "name_used", writer.ProfileEdit{}))
	}),
}

func TestEveryCallOfARepairFailsInTurn(t *testing.T) {
	for name, s := range repairs {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			l := newLab(t)
			calm := l.run(s, storetest.InMemory(), nil)
			want := calm.outcome()
			for call, writes := range calm.sizes {
				for _, effect := range []effect{none, whole, half}[:1+min(writes, 2)] {
					l.run(s, storetest.InMemory(), schedule{call: {effect: effect}}).endsAs(want)
				}
			}
		})
	}
}
