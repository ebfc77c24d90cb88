package writer

import (
	"encoding/json"
	"errors"
	"fmt"
	"regexp"
	"strings"
	"testing"

	"github.com/amulmemory/amul-memory/internal/fault"
	"github.com/amulmemory/amul-memory/internal/llm/llmtest"
	"github.com/amulmemory/amul-memory/internal/store"
	"github.com/amulmemory/amul-memory/schema"
	"github.com/amulmemory/amul-memory/writer/internal/rawjson"
)

var gujarati = regexp.MustCompile(`\p{Gujarati}`)

// reread saves a plan as another tool would: keys sorted, indented, CRLF, and its own choice of escapes.
func reread(t testing.TB, plan *Plan) *Plan {
	t.Helper()
	saved := string(must(json.MarshalIndent(must(rawjson.Decode(must(json.Marshal(plan)))), "", "\t")))
	saved = gujarati.ReplaceAllStringFunc(saved, func(letter string) string { return fmt.Sprintf(`\u%04X`, []rune(letter)[0]) })
	read := new(Plan)
	noError(t, json.Unmarshal([]byte(strings.NewReplacer("\n", "\r\n", `\u0026`, "&").Replace(saved)), read))
	return read
}

// batches commits three batches that between them hold every sort of item.
func (f *farm) batches(options Options) {
	turns := []schema.Turn{
		f.turn(1, "ગૌરી has mastitis & gives 4.50 litres until 1 April. Call me Asha. "+plantedOrder),
		f.turn(2, "The vet came \xff and gave her an injection. I want a shed loan"),
		f.turn(3, "She gives 6 litres now. Forget what I told you about the loan"),
	}
	s := f.begin(options, turns...)
	p := proposal("Gauri has mastitis and gives 4.5 litres.", "has mastitis")
	p.ExpiresAt, p.Metadata = "2026-04-01", metadata(`{"animal": [ "\u0a97ૌરી" , "a&b" ], "litres": 4.50}`)
	first := memories(p, proposal("Gives 99 litres", "has mastitis"))
	first.Profile = []schema.ProfileProposal{{Field: "name_used", Value: "Asha", Evidence: cite(1, "Call me Asha")}}
	ref := f.commit(s, first, turns[0])[1].Ref
	second := f.commit(
		s,
		memories(proposal("The vet gave her an injection.", "The vet came", ref), proposal("Wants a shed loan.", "want a shed loan")),
		turns[1],
	)
	third := memories(proposal("Gauri gives 6 litres.", "gives 6 litres", second[0].Ref))
	third.Forget = []schema.ForgetProposal{{Memory: second[1].Ref, Evidence: cite(1, "Forget what I told you")}}
	f.commit(s, third, turns[2])
	noError(f.t, s.Close())
}

func (f *farm) plannedBatches() *Plan {
	plan := new(Plan)
	f.batches(Options{DryRun: true, Plan: plan})
	return plan
}

func TestAnAppliedPlanIsWhatARunWrites(t *testing.T) {
	onEachStore(t, func(t *testing.T, where vars) {
		model, small := llmtest.New(t, approving), vars{"MEMORY_CHUNK_MAX_CHARS": "60"}
		direct := newFarm(t, model.Vars(), small)
		direct.batches(Options{})

		f := newFarm(t, where, model.Vars(), small)
		plan := reread(t, f.plannedBatches())
		if must(f.parts.Store.Describe(t.Context())).Exists {
			t.Error("the dry run made a store")
		}
		calls := len(model.Requests())
		for _, want := range []string{"held accepted rejected accepted accepted accepted accepted held", ""} {
			if got := outcomes(must(f.Apply(t.Context(), plan))); got != want || f.export() != direct.export() ||
				len(model.Requests()) != calls {
				t.Fatalf("%q, with %d model calls, gives\n%s\nwant\n%s", got, len(model.Requests())-calls, f.export(), direct.export())
			}
		}
		holds(t, f.export(), "group asked about")
		f.isSound()
	})
}

func TestAnApplyGoesOnFromAnyBatch(t *testing.T) {
	onEachStore(t, func(t *testing.T, where vars) {
		direct := newFarm(t)
		direct.batches(Options{})
		f := newFarm(t, where)
		plan := f.plannedBatches()
		for steps := 1; steps <= 3; steps++ {
			part := reread(t, plan)
			part.file.Farmers[0].Steps = part.file.Farmers[0].Steps[:steps]
			must(f.Apply(t.Context(), part))
		}
		if f.export() != direct.export() {
			t.Errorf("got\n%s\nwant\n%s", f.export(), direct.export())
		}
	})
}

func TestAnyOtherWriteMakesAPlanStale(t *testing.T) {
	for name, write := range map[string]func(*farm, string){
		"a run":      func(f *farm, _ string) { f.learn(memories(), f.turn(9, "hello")) },
		"forget":     func(f *farm, ref string) { must(f.Forget(t.Context(), asha, ref)) },
		"erase":      func(f *farm, _ string) { must(f.Erase(t.Context(), asha, false)) },
		"an opt-out": func(f *farm, _ string) { noError(t, f.SetReplyUse(t.Context(), asha, false)) },
		"an import":  func(f *farm, _ string) { f.load(`{"payload":{"farmer_id":"asha","headline":"a","expanded":"b"}}`) },
		"a correction": func(f *farm, ref string) {
			must(f.Correct(t.Context(), asha, ref, Correction{Text: "The roof is sound."}))
		},
	} {
		f := newFarm(t)
		ref := f.tell(1, "The roof leaks.")
		plan := f.plannedBatches()
		write(f, ref)
		before := f.export()
		if _, err := f.Apply(t.Context(), plan); !errors.Is(err, ErrStale) || f.export() != before {
			t.Errorf("after %s: %v", name, err)
		}
	}
}

func TestAnEditedPlanWritesNothing(t *testing.T) {
	// The last batch is edited, so that the first two show whether anything was written.
	for name, edit := range map[string]func(*planFile, *step){
		"another store":    func(f *planFile, _ *step) { f.Store = "elsewhere" },
		"another embedder": func(f *planFile, _ *step) { f.Embedder = "other" },
		"a version":        func(_ *planFile, st *step) { st.Versions[0].Account += " Rs 9000 is owed." },
		"a figure":         func(_ *planFile, st *step) { st.Items[0].Memory.Account = "Gauri gives 60 litres." },
		"a secret":         func(_ *planFile, st *step) { st.Turns[0].User += ". My mobile is 9876543210" },
		"an outcome":       func(_ *planFile, st *step) { st.Items[1].Result.Outcome = schema.Accepted },
		"a turn's index":   func(_ *planFile, st *step) { st.Items[0].Turns = []int{7} },
		"a held item's id": func(f *planFile, _ *step) { f.Farmers[0].Steps[0].Items[0].ID = "x" },
		"an id": func(_ *planFile, st *step) {
			st.Items[0].ID, st.Items[0].Result.Ref, st.Versions[0].ID = store.SettingsID("bhanu"), store.SettingsID("bhanu"),
				store.SettingsID("bhanu")
			st.Revision = (&Draft{seed: st.Seed, items: st.Items}).revision()
		},
	} {
		f := newFarm(t)
		plan := f.plannedBatches()
		edit(&plan.file, &plan.file.Farmers[0].Steps[2])
		if _, err := f.Apply(t.Context(), reread(t, plan)); !errors.Is(err, fault.ErrInput) || f.export() != "" {
			t.Errorf("%s: %v", name, err)
		}
	}
}

func TestAFileThatIsNoPlan(t *testing.T) {
	saved := string(must(json.Marshal(newFarm(t).plannedBatches())))
	for content, want := range map[string]string{
		"": "not a plan", "[]": "not a plan", "{}": "no plan_format", `{"plan_format":3}`: "upgrade",
		saved[:len(saved)/2]:       "not a plan",
		strings.Repeat("[", 1<<20): "not a plan", strings.ReplaceAll(saved, "6 litres", "7 litres"): "edited",
	} {
		if err := new(Plan).UnmarshalJSON([]byte(content)); !errors.Is(err, fault.ErrInput) ||
			!strings.Contains(err.Error(), want) {
			t.Errorf("%.40q: %v", content, err)
		}
	}
}

// FuzzPlan skips the checksum, as an editor who knows the format could.
func FuzzPlan(f *testing.F) {
	f.Add(must(json.Marshal(newFarm(f).plannedBatches())))
	f.Fuzz(func(t *testing.T, content []byte) {
		forged := new(Plan)
		if json.Unmarshal(content, &forged.file) != nil {
			return
		}
		farm, plan := newFarm(t), new(Plan)
		forged.file.Store = must(farm.parts.Store.Describe(t.Context())).Location
		if signed, err := json.Marshal(forged); err != nil || plan.UnmarshalJSON(signed) != nil {
			return
		}
		plan.Results()
		if _, err := farm.Apply(t.Context(), plan); err != nil && !errors.Is(err, fault.ErrInput) && !errors.Is(err, ErrStale) {
			t.Error(err)
		}
		farm.isSound()
	})
}
