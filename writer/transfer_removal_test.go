package writer

import (
	"bytes"
	"fmt"
	"strings"
	"testing"

	"github.com/amulmemory/amul-memory/internal/lang/text"
	"github.com/amulmemory/amul-memory/internal/store"
	"github.com/amulmemory/amul-memory/schema"
)

func (f *farm) ledger() string {
	var out bytes.Buffer
	noError(f.t, f.ExportLedger(f.t.Context(), &out, ""))
	return out.String()
}

// indebted learns a debt with three versions, a held update and a field of the standing record, and another matter of its turn.
func (f *farm) indebted() (ref string, turn schema.Turn) {
	turn = f.turn(1, "I pawned gold for Rs 45,000. The shed roof leaks. My name is Asha.")
	proposals := memories(
		proposal("I pawned gold for Rs 45,000.", "I pawned gold for Rs 45,000"),
		proposal("The shed roof leaks.", "The shed roof leaks"),
	)
	proposals.Profile = []schema.ProfileProposal{
		{Field: "name_used", Value: "Asha", Evidence: cite(1, "My name is Asha")},
		{Field: "usual_topics", Value: "pawned gold", Evidence: cite(1, "pawned gold")},
	}
	ref = f.story(f.learn(proposals, turn)[0].Ref, 2, 3)
	p := proposal(plantedOrder, "It is worse", ref)
	p.Account = "Having pawned gold, she says that it is worse."
	f.learn(memories(p), f.turn(4, "It is worse"))
	return ref, turn
}

func TestAnOlderExportBringsNothingBack(t *testing.T) {
	for name, c := range map[string]struct {
		remove     func(*farm, string)
		gone, kept []string
	}{
		"erase": {
			func(f *farm, _ string) { must(f.Erase(t.Context(), asha, false)) },
			[]string{"pawned", "roof", asha}, nil,
		},
		"forget": {
			func(f *farm, ref string) { must(f.Forget(t.Context(), asha, ref)) },
			[]string{"pawned", "45,000", "secretary"}, []string{"roof leaks", `"name_used":"Asha"`},
		},
		"a wish": {
			func(f *farm, ref string) {
				must(f.Approve(t.Context(), asha, f.askToForget(ref, "Please forget what I told you about that").Ref))
			},
			[]string{"pawned", "45,000", "secretary"}, []string{"roof leaks"},
		},
		"two texts": {
			func(f *farm, ref string) {
				must(f.ForgetText(t.Context(), asha, ref, "pawned gold"))
				must(f.ForgetText(t.Context(), asha, ref, "7002"))
			},
			[]string{"pawned", "45,000", "Rs 7002"}, []string{"Rs 7003", "roof leaks", `"name_used":"Asha"`},
		},
	} {
		t.Run(name, func(t *testing.T) {
			f := newFarm(t, vars{"MEMORY_CHUNK_MAX_CHARS": "200"})
			ref, turn := f.indebted()
			older := f.export()
			holds(t, older, c.gone...)
			c.remove(f, ref)
			want := f.export()
			f.load(older)
			if got := f.export(); got != want {
				t.Errorf("got\n%s\nwant\n%s", got, want)
			}

			ledger := f.ledger()
			lacks(t, ledger, append(c.gone, asha, "roof")...)
			for _, files := range [][]string{{ledger, older}, {older, ledger}, {older + ledger}, {ledger, older, ledger, older}} {
				restored := newFarm(t, vars{"MEMORY_CHUNK_MAX_CHARS": "200"})
				for _, file := range files {
					restored.load(file)
				}
				lacks(t, restored.export(), c.gone...)
				holds(t, restored.export(), c.kept...)
				restored.isSound()
				if got := restored.ledger(); got != ledger {
					t.Errorf("its own ledger is\n%s\nwant\n%s", got, ledger)
				}
			}
			empty := newFarm(t)
			empty.load(ledger)
			lacks(t, fmt.Sprint(empty.reread(turn)), "pawned")
		})
	}
}

func TestAnOlderExportLeavesWhatIsNewer(t *testing.T) {
	name := func(f *farm, day int, name string) {
		field := schema.ProfileProposal{Field: "name_used", Value: name, Evidence: cite(1, "Call me "+name)}
		f.learn(schema.Proposals{Profile: []schema.ProfileProposal{field}}, f.turn(day, "Call me "+name))
	}
	for what, later := range map[string]func(*farm){
		"a field":     func(f *farm) { name(f, 9, "Ashaben") },
		"a revert":    func(f *farm) { must(f.Revert(t.Context(), "run", asha, false)) },
		"a rejection": func(f *farm) { noError(t, f.Reject(t.Context(), asha, f.held()[0].Ref)) },
		"life after an erasure": func(f *farm) {
			must(f.Erase(t.Context(), asha, false))
			f.tell(150, "Gauri has calved.")
			name(f, 151, "Ashaben")
		},
	} {
		f := newFarm(t)
		f.indebted()
		older := f.export()
		later(f)
		want := f.export()
		f.load(older)
		if got := f.export(); got != want {
			t.Errorf("%s: got\n%s\nwant\n%s", what, got, want)
		}
		restored := newFarm(t)
		restored.load(want)
		if got := restored.export(); got != want {
			t.Errorf("%s, restored: got\n%s\nwant\n%s", what, got, want)
		}
	}
}

func TestALedgerCarriesOptOutsAndRemovalsOfFormat1(t *testing.T) {
	f := newFarm(t)
	f.tell(1, "I pawned gold.")
	f.tell(2, "Gauri is ill.")
	noError(t, f.SetReplyUse(t.Context(), asha, true))
	older := f.export()

	old := newFarm(t)
	old.load(`{"payload":{"type":"dreamer_turn","farmer":"asha","name":"t1","data":{"state":"forgotten"}}}`)
	noError(t, old.SetReplyUse(t.Context(), asha, false))
	ledger := old.ledger()
	if strings.Count(ledger, asha) != 1 || !strings.Contains(ledger, text.Digest(asha)) {
		t.Errorf("only the opt-out should name the farmer:\n%s", ledger)
	}
	old.load(older)
	f.load(ledger)
	for _, each := range []*farm{old, f} {
		if each.only().Headline != "Gauri is ill." || must(store.ReplyUse(t.Context(), each.parts.Store, asha)) {
			t.Error(each.export())
		}
		each.isSound()
	}
}

func TestALedgerThatWouldMatchNobodyIsRefused(t *testing.T) {
	f := newFarm(t)
	f.tell(1, "I pawned gold.")
	must(f.Erase(t.Context(), asha, false))
	damaged := strings.Replace(f.ledger(), text.Digest(asha), "1.7E+31", 1)
	_, err := newFarm(t).Import(t.Context(), strings.NewReader(damaged))
	holds(t, fmt.Sprint(err), "line 1", "no digest")
}
