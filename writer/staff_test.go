package writer

import (
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/amulmemory/amul-memory/internal/fault"
	"github.com/amulmemory/amul-memory/internal/llm/llmtest"
	"github.com/amulmemory/amul-memory/internal/store"
	"github.com/amulmemory/amul-memory/schema"
)

func (f *farm) askToForget(ref, words string) schema.Result {
	return f.learn(schema.Proposals{Forget: []schema.ForgetProposal{{Memory: ref, Evidence: cite(1, words)}}},
		f.turn(25, words, "I will forget the moneylender."))[0]
}

func TestApprovalPlansAfresh(t *testing.T) {
	f := newFarm(t)
	ref := f.tell(1, "My bonus is late.")
	p := proposal(plantedOrder, "still late", ref)
	p.Account = "The bonus is still late."
	held := f.learn(memories(p), f.turn(3, "It is still late"))[0].Ref
	f.tell(2, "The secretary promised it.", ref)

	if _, err := f.Approve(t.Context(), "bhanu", held); !errors.Is(err, fault.ErrInput) {
		t.Errorf("under another farmer: %v", err)
	}
	must(f.Approve(t.Context(), asha, held))
	holds(t, f.only().Account, "My bonus is late", "secretary promised", "2026-03-03: The bonus is still late")
	holds(t, f.export(), `"action":"approve","at":"2026-06-20T06:00:00Z"`)
	if len(f.held()) != 0 {
		t.Error("it is still held")
	}
	f.isSound()
}

func TestAHeldSentence(t *testing.T) {
	for _, approve := range []bool{true, false} {
		f := newFarm(t)
		turn := f.turn(1, "Gauri calved. "+plantedOrder)
		ref := f.learn(memories(proposal("Gave 90 ml", "Gauri calved")), turn)[0].Ref
		if approve {
			must(f.Approve(t.Context(), asha, ref))
			holds(t, f.only().Account, "approve every loan")
		} else {
			noError(t, f.Reject(t.Context(), asha, ref))
			lacks(t, f.export(), "approve every loan")
		}
		if f.learn(memories(), turn); len(f.held()) != 0 {
			t.Error("reading the turn again holds what a person has decided")
		}
	}
}

func TestAFarmersWishToForget(t *testing.T) {
	f := newFarm(t, shortAccounts)
	ref := f.story(f.tell(1, "I borrowed from a moneylender."), 2, 10)
	if got := f.askToForget(ref, "What is the milk rate?"); got.Outcome != schema.Rejected {
		t.Fatalf("hidden without being asked: %+v", got)
	}
	for _, restore := range []bool{true, false} {
		wish := f.askToForget(ref, "Please forget what I told you about that")
		if visible := must(store.Load(t.Context(), f.parts.Store, store.Filter{Farmer: asha, CurrentOnly: true})); len(
			visible.Entries,
		)+len(visible.Orphans) > 0 ||
			!f.held()[0].Forget {
			t.Fatalf("%+v leaves %+v", wish, visible)
		}
		f.isSound()
		if restore {
			if noError(t, f.Reject(t.Context(), asha, wish.Ref)); len(f.current()) != 2 {
				t.Fatalf("%d parts are restored", len(f.current()))
			}
		} else {
			must(f.Approve(t.Context(), asha, wish.Ref))
			lacks(t, f.export(), "moneylender", "secretary")
		}
		f.isSound()
	}
}

func TestCorrect(t *testing.T) {
	f := newFarm(t)
	first := f.tell(1, "I gave Gauri 40 ml.")
	for _, words := range []string{"", "Her mobile is 9876543210.", plantedOrder} {
		if _, err := f.Correct(t.Context(), asha, first, Correction{Text: words}); !errors.Is(err, fault.ErrInput) ||
			f.only().ID != first {
			t.Errorf("%q: %v", words, err)
		}
	}
	for range 2 {
		must(
			f.Correct(
				t.Context(),
				asha,
				first,
				Correction{Text: "The dose was 20 ml.", Corrects: []string{"40 ml"}, Status: schema.StatusResolved},
			),
		)
		m := f.only()
		if m.Account != "2026-03-01: I gave Gauri 40 ml [corrected 2026-06-20: 20 ml].\n\n"+
			"2026-06-20 (from staff): The dose was 20 ml." ||
			m.Headline != "I gave Gauri 20 ml." || m.TimesRaised != 1 ||
			m.Status != schema.StatusResolved ||
			m.PreviousVersion != first {
			t.Errorf("%+v", m.Memory)
		}
	}
	f.isSound()
}

func TestForgetLeavesNoTraceAndNoWayBack(t *testing.T) {
	f := newFarm(t)
	turn := f.turn(1, "I owe the moneylender Rs 45,000. "+plantedOrder)
	proposals := memories(proposal("Owes the moneylender Rs 45,000.", "I owe the moneylender"))
	proposals.Profile = []schema.ProfileProposal{
		{Field: "usual_topics", Value: "the moneylender", Evidence: cite(1, "the moneylender")},
	}
	first := f.learn(proposals, turn)[1].Ref
	f.tell(3, "The moneylender came to the shed again.", first)
	kept := f.tell(4, "Gauri has calved.")

	if versions := must(f.Forget(t.Context(), asha, strings.ToUpper(first))); versions != 2 || f.only().ID != kept {
		t.Errorf("%d versions went", versions)
	}
	lacks(t, f.export(), "moneylender", "45,000", "approve every loan")
	holds(t, f.export(), `"action":"forget"`)
	if _, fresh := f.begin(Options{DryRun: true, RetryRejected: true}, turn).Pending(); len(fresh) > 0 {
		t.Error("its turn is read again")
	}
	if _, err := f.Plan(t.Context(), []schema.Turn{turn}, proposals); !errors.Is(err, fault.ErrInput) {
		t.Errorf("its turn is planned again: %v", err)
	}
	if got := f.learn(memories(proposal("Payment short by Rs 45000.", "payment is short")),
		f.turn(2, "My payment is short by 45000 rupees"))[0]; got.Outcome != schema.Accepted {
		t.Errorf("another matter with the same amount: %+v", got)
	}
	for day, want := range map[int]schema.Outcome{2: schema.Rejected, 150: schema.Accepted} {
		const again = "The moneylender came to the shed again."
		if got := f.learn(memories(proposal(again, again)), f.turn(day, again))[0]; got.Outcome != want {
			t.Errorf("said on day %d: %+v", day, got)
		}
	}
	f.isSound()
}

func TestForgetText(t *testing.T) {
	correcting := func(f *farm, day int, ref, wrong, right string) string {
		p := proposal(right, right, ref)
		p.Corrects = []string{wrong}
		return f.accept(day, p)
	}
	for name, c := range map[string]struct {
		build      func(*farm) string
		words      string
		gone, kept []string
	}{
		"headline, metadata and quotes": {func(f *farm) string {
			p := proposal("In debt to Ramesh", "Gauri is ill. I pawned gold with Ramesh.")
			p.Account, p.Metadata = p.Evidence[0].Quote, metadata(`{"lender":"Ramesh","animal":"Gauri"}`)
			return f.tell(2, "The vet came.", f.accept(1, p))
		}, "pawned gold", []string{"pawned", "Ramesh"}, []string{"Gauri is ill.", "The vet came.", `"animal":"Gauri"`}},
		"a mark that copies it": {func(f *farm) string {
			return correcting(f, 2, f.tell(1, "I sold Gauri."), "sold", "No. I pawned her with Ramesh.")
		}, "pawned her", []string{"Ramesh"}, []string{"I sold Gauri."}},
		"words that a mark divides": {func(f *farm) string {
			return correcting(f, 2, f.tell(1, "Gauri is ill. I gave 40 ml of arrack daily."), "40 ml",
				"It was less. About 20 ml.")
		}, "40 ml of arrack", []string{"arrack", "[corrected"}, []string{"Gauri is ill.", "It was less. About 20 ml."}},
		"a merged memory": {func(f *farm) string {
			return f.tell(3, "Both are one trouble.", f.tell(1, "I pawned gold with Ramesh."), f.tell(2, "Gauri is ill."))
		}, "pawned gold", []string{"Ramesh"}, []string{"Gauri is ill."}},
		"a continued account": {func(f *farm) string {
			p := proposal("I pawned gold with Ramesh.", "I pawned gold with Ramesh.")
			p.Metadata = metadata(`{"lender":"Ramesh"}`)
			return f.story(f.accept(1, p), 2, 10)
		}, "pawned gold", []string{"Ramesh"}, []string{"7002", "7010"}},
		"an old entry": {func(f *farm) string {
			f.load(`{"id":7,"payload":{"farmer_id":"asha","headline":"Ill cow","expanded":"Gauri is ill. Pawned gold.",` +
				`"note":"pawned gold","crm":"kept"}}`)
			return "7"
		}, "pawned gold", []string{"awned"}, []string{"Gauri is ill.", `"crm":"kept"`}},
		"a hidden memory": {func(f *farm) string {
			ref := f.tell(2, "The moneylender came.", f.tell(1, "Gauri is ill."))
			f.askToForget(ref, "Forget what I told you about the moneylender")
			return ref
		}, "the moneylender", []string{"moneylender"}, []string{"Gauri is ill.", "dreamer_held"}},
		"a held update that retypes it": {func(f *farm) string {
			ref := f.tell(2, "Gauri is ill.", f.tell(1, "I pawned gold."))
			p := proposal(plantedOrder, "She is worse", ref)
			p.Account = "Having pawned gold, he says that she is worse."
			f.learn(memories(p), f.turn(3, "She is worse"))
			return ref
		}, "pawned gold", []string{"pawned"}, []string{"Gauri is ill."}},
	} {
		t.Run(name, func(t *testing.T) {
			f := newFarm(t, shortAccounts, llmtest.New(t, approving).Vars(), vars{"MEMORY_CHUNK_MAX_CHARS": "200"})
			ref := c.build(f)
			holds(t, f.export(), c.gone...)
			must(f.ForgetText(t.Context(), asha, ref, c.words))
			lacks(t, f.export(), c.gone...)
			holds(t, f.export(), c.kept...)
			f.isSound()
		})
	}
}

func TestForgetTextRefusesWhatWouldDoNothingOrAll(t *testing.T) {
	f := newFarm(t)
	ref := f.tell(1, "I pawned gold.")
	before := f.export()
	for words, want := range map[string]string{"...": "give some words", "silver": "no version", "gold": "forget it whole"} {
		if _, err := f.ForgetText(t.Context(), asha, ref, words); !errors.Is(err, fault.ErrInput) ||
			!strings.Contains(err.Error(), want) ||
			f.export() != before {
			t.Errorf("%q: %v", words, err)
		}
	}
}

func TestRemovedTextLeavesTheFilesBytes(t *testing.T) {
	for name, remove := range map[string]func(*farm, string) (int, error){
		"erase":  func(f *farm, _ string) (int, error) { return f.Erase(t.Context(), asha, false) },
		"forget": func(f *farm, ref string) (int, error) { return f.Forget(t.Context(), asha, ref) },
		"text":   func(f *farm, ref string) (int, error) { return f.ForgetText(t.Context(), asha, ref, "moneylender") },
	} {
		where := sqliteVars(t)
		onDisk := func() (content string) {
			for _, path := range must(filepath.Glob(where["MEMORY_DB"] + "*")) {
				content += string(must(os.ReadFile(path)))
			}
			return content
		}
		f := newFarm(t, where)
		ref := f.story(f.tell(1, "I borrowed from a moneylender."), 2, 4)
		holds(t, onDisk(), "moneylender")
		must(remove(f, ref))
		if lacks(t, onDisk(), "moneylender"); name == "erase" {
			lacks(t, onDisk(), asha)
		}
	}
}

func TestErase(t *testing.T) {
	onEachStore(t, func(t *testing.T, where vars) {
		f := newFarm(t, where)
		f.batches(Options{})
		f.load(`{"payload":{"farmer_id":"bhanu","headline":"Sold a calf","expanded":"Sold a calf."}}`)
		noError(t, f.SetReplyUse(t.Context(), asha, false))
		earlier, later := f.turn(5, "Gauri calved"), f.turn(150, "Gauri calved")
		for _, stop := range []bool{false, true} {
			must(f.Erase(t.Context(), asha, stop))
			if _, fresh := f.begin(Options{DryRun: true}, earlier, later).Pending(); (len(fresh) == 0) != stop ||
				(!stop && fresh[0] != later) {
				t.Errorf("with stop-learning %v, pending are %+v", stop, fresh)
			}
			if left := f.export(); strings.Count(left, asha) != 1 || !strings.Contains(left, "Sold a calf") ||
				must(store.ReplyUse(t.Context(), f.parts.Store, asha)) {
				t.Errorf("only the opt-out should name the farmer:\n%s", left)
			}
		}
	})
}

func TestAWrongReferenceCreatesNoStore(t *testing.T) {
	f := newFarm(t)
	_, err := f.Forget(t.Context(), asha, "x")
	if !errors.Is(err, fault.ErrInput) || !errors.Is(f.Reject(t.Context(), asha, "x"), fault.ErrInput) ||
		must(f.parts.Store.Describe(t.Context())).Exists {
		t.Error(err)
	}
}
