package writer

import (
	"testing"
	"time"

	"github.com/amulmemory/amul-memory/internal/store"
	"github.com/amulmemory/amul-memory/schema"
)

func TestMattersAndStatementsKeepTheirIDs(t *testing.T) {
	f := newFarm(t)
	turn := f.turn(1, "Gauri has a fever.")
	plan := new(Plan)
	s := f.begin(Options{RunID: "first", Model: "gemma", PromptHash: "abc", DryRun: true, Plan: plan}, turn)
	f.commit(s, memories(proposal(turn.User, turn.User)), turn)
	noError(t, s.Close())
	must(f.Apply(t.Context(), reread(t, plan)))
	first := f.only()
	origin := first.Statements[0]
	if origin.ID == "" || origin.MatterID == "" || origin.RunID+origin.Model+origin.PromptHash != "firstgemmaabc" {
		t.Fatalf("%+v", origin)
	}
	fever := f.tell(9, "The vet came.", first.ID)
	roof := f.tell(4, "The shed roof leaks.")
	f.learn(memories(schema.Proposal{Replaces: []string{roof, fever}}))
	m := f.only()
	if m.MatterID != first.MatterID || m.Statements[0] != origin ||
		m.Statements[1].MatterID != store.MatterID(roof) || m.Statements[2].MatterID != first.MatterID {
		t.Errorf("%+v", m.Memory)
	}
}

func TestEveryPartOfAnAccountIsOneMatter(t *testing.T) {
	f := newFarm(t, shortAccounts)
	first := f.tell(1, "The society owes me.")
	f.story(first, 2, 20)
	for _, part := range f.holdings().Entries {
		if part.MatterID != store.MatterID(first) {
			t.Errorf("%+v", part.Memory)
		}
	}
}

func TestStaffOutlastOnlyTheTurnsOfEarlierDays(t *testing.T) {
	const dayOfCorrection = 112
	for day, want := range map[int]schema.Status{dayOfCorrection - 1: schema.StatusPending,
		dayOfCorrection: schema.StatusResolved} {
		f := newFarm(t)
		ref := f.tell(1, "The bonus is late.")
		ref = must(f.Correct(t.Context(), asha, ref, Correction{Text: "The union is on it.", Status: schema.StatusPending})).Ref
		if m := f.only(); m.LastSaid.Day() != 1 || !m.StaffWroteAt.Equal(today) || !m.Statements[1].FromStaff {
			t.Fatalf("%+v", m.Memory)
		}
		paid := proposal("The bonus was paid.", "The bonus was paid", ref)
		paid.Status = schema.StatusResolved
		f.accept(day, paid)
		if m := f.only(); m.Status != want || m.LastSaid.Month() != time.June {
			t.Errorf("after a turn of day %d: %+v", day, m.Memory)
		}
	}
}
