package memory

import (
	"encoding/json"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/amulmemory/amul-memory/internal/store"
	"github.com/amulmemory/amul-memory/internal/store/storetest"
	"github.com/amulmemory/amul-memory/schema"
)

func after(previous, id string, day int) *store.Entry {
	entry := version(id, day)
	entry.PreviousVersion = previous
	return entry
}

func joinIDs(entries ...*store.Entry) string {
	var list []string
	for _, entry := range entries {
		if entry != nil {
			list = append(list, entry.ID)
		}
	}
	return strings.Join(list, " ")
}

func equal[T any](t *testing.T, got, want T) {
	t.Helper()
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("-want +got:\n%s", diff)
	}
}

func TestALinkCountsFromEitherEnd(t *testing.T) {
	merged := after("2", "4", 4)
	merged.MergedFrom = []string{"3"}
	l := NewLineage([]*store.Entry{
		retired(version("1", 1), "2"), retired(version("2", 2), ""), retired(version("3", 3), ""), merged, version("5", 5),
	})
	equal(t, joinIDs(l.Current("1"), l.Current("3"), l.Current("5"), l.Current("unknown")), "4 4 5")
	equal(t, joinIDs(l.Earlier("4")...), "1 2 3")
	equal(t, joinIDs(l.Family("3")...), "1 2 3 4")
	equal(t, len(l.Forks()), 0)

	_, current := l.AsOf(l.Find("3").LastSaid)
	equal(t, joinIDs(current...), "2 3")
}

func TestDamageIsNamed(t *testing.T) {
	lost := retired(version("lost", 1), "missing")
	l := NewLineage([]*store.Entry{
		lost, after("gone", "left", 2), after("gone", "right", 3), after("b", "a", 4), after("a", "b", 5),
		after("self", "self", 6),
	})
	equal(t, l.Forks(), [][]string{{"left", "right"}})
	equal(t, []bool{l.InCircle("a"), l.InCircle("self"), l.InCircle("left")}, []bool{true, true, false})
	equal(t, []bool{l.LostSuccessor(lost), l.LostSuccessor(l.Find("left"))}, []bool{true, false})
	equal(t, joinIDs(l.WithoutHidden().Versions()...), "left right a b self")
	newest, _ := l.WithoutHidden().identified().Newest()
	equal(t, joinIDs(newest...), "left right a b self")
}

func TestPartsFindEachOtherWhenEveryLinkNamesARetiredVersion(t *testing.T) {
	first := after("x", "first", 1)
	first.ContinuedIn = "old middle"
	middle := after("y", "middle", 2)
	middle.Continues = store.ClosedPartID("old middle")
	middle.ContinuedIn = "old last"
	last := after("z", "last", 3)
	last.Continues = store.ClosedPartID("old last")
	other := version("other", 4)
	current := []*store.Entry{first, middle, last, other}

	equal(t, joinIDs(Parts(current, first)...), "first middle last")
	equal(t, joinIDs(OpenPart(current, first), OpenPart(current, last), OpenPart(current, other)), "last last other")
	equal(t, joinIDs(PreviousPart(current, middle), NextPart(current, middle)), "first last")
}

// told gives entry one statement for each of the texts, which begin with their date.
func told(entry *store.Entry, texts ...string) *store.Entry {
	for _, text := range texts {
		at, _ := time.Parse(time.DateOnly, text[:len(time.DateOnly)])
		start := len(entry.Account)
		entry.Account += text
		entry.Statements = append(entry.Statements, schema.Statement{Start: start, End: len(entry.Account), Time: at})
	}
	entry.RunID = "run " + entry.ID
	return entry
}

func TestIDsThatAreNotStoredAreTheSameInEveryVersionAndEveryLoad(t *testing.T) {
	const late = "2026-03-02: The payment is late."
	const earlier = "2026-03-01: The slip was wrong."
	merged := told(after("1", "3", 3), earlier, late+" [corrected 2026-03-03]", "2026-03-03 (from staff): Paid.")
	merged.MergedFrom = []string{"2"}
	db := storetest.InMemory()
	must(t, db.Create(t.Context(), 2))
	for _, entry := range []*store.Entry{
		retired(told(version("1", 2), late), "3"), retired(told(version("2", 1), earlier), "3"), merged,
	} {
		payload, err := json.Marshal(entry.Memory)
		must(t, err)
		must(t, db.Mutator().Put(t.Context(), []store.Point{{ID: entry.ID, Payload: payload}}))
	}

	view, err := Load(t.Context(), db, "f", false)
	must(t, err)
	all, err := LoadLineage(t.Context(), db, "f")
	must(t, err)
	got := view.Find("3")
	equal(t, got.Memory, all.Find("3").Memory)
	equal(t, got.MatterID, store.MatterID("1"))
	equal(t, all.Find("1").MatterID, got.MatterID)
	equal(t, got.Statements[0].ID, all.Find("2").Statements[0].ID)
	equal(t, got.Statements[1].ID, all.Find("1").Statements[0].ID)

	var matters, runs []string
	var fromStaff []bool
	distinct := map[string]bool{}
	for _, statement := range got.Statements {
		matters = append(matters, statement.MatterID)
		runs = append(runs, statement.RunID)
		fromStaff = append(fromStaff, statement.FromStaff)
		distinct[statement.ID] = true
	}
	equal(t, matters, []string{store.MatterID("2"), got.MatterID, got.MatterID})
	equal(t, runs, []string{"run 2", "run 1", "run 3"})
	equal(t, fromStaff, []bool{false, false, true})
	equal(t, len(distinct), 3)
}
