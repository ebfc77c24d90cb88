package memory

import (
	"strings"
	"testing"
	"time"

	"github.com/amulmemory/amul-memory/internal/store"
	"github.com/amulmemory/amul-memory/internal/store/storetest"
	"github.com/amulmemory/amul-memory/schema"
)

func version(id string, day int) *store.Entry {
	return &store.Entry{Memory: schema.Memory{ID: id, Farmer: "f", LastSaid: time.Date(2026, 3, day, 0, 0, 0, 0, time.UTC)}}
}

func retired(e *store.Entry, successor string) *store.Entry {
	old := *e
	old.SupersededAt, old.SupersededBy = e.LastSaid, successor
	return &old
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// loaded is a view of a store that holds the current versions 2 and 3, the retired 1, and another farmer's 9.
func loaded(t *testing.T) *View {
	s, others := storetest.InMemory(), version("9", 1)
	others.Farmer = "g"
	must(t, s.Create(t.Context(), 1))
	for _, e := range []*store.Entry{retired(version("1", 1), "2"), version("2", 20), version("3", 10), others} {
		p, err := store.EncodeMemory(e.Memory, nil)
		must(t, err)
		must(t, s.Mutator().Put(t.Context(), []store.Point{p}))
	}
	v, err := Load(t.Context(), s, "f", false)
	must(t, err)
	return v
}

// expect compares ids in order. Brackets mark a retired version, and a dash none.
func expect(t *testing.T, want string, entries ...*store.Entry) {
	t.Helper()
	var ids []string
	for _, e := range entries {
		switch {
		case e == nil:
			ids = append(ids, "-")
		case e.Current():
			ids = append(ids, e.ID)
		default:
			ids = append(ids, "("+e.ID+")")
		}
	}
	if got := strings.Join(ids, " "); got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}

func TestPlannedWritesLieOverTheStore(t *testing.T) {
	v := loaded(t)
	before := v.Current()
	v.Put(version("4", 15))
	v.Put(retired(v.Find("3"), "4"))
	v.Put(version("5", 25))
	v.Put(retired(v.Find("4"), "5"))
	expect(t, "3 2", before...)
	expect(t, "2 5", v.Current()...)
	expect(t, "- 5 5 2 -", v.Find("3"), v.Follow("3"), v.Follow("4"), v.Follow("2"), v.Follow("9"))
	versions, err := v.Versions(t.Context())
	must(t, err)
	expect(t, "(1) (3) (4) 2 5", versions...)
}

func TestHiddenRestoredAndCircularVersions(t *testing.T) {
	v := loaded(t)
	v.Put(retired(v.Find("2"), ""))
	expect(t, "-", v.Follow("2"))
	v.Put(version("2", 5))
	expect(t, "2 3", v.Current()...)
	expect(t, "2", v.Follow("2"))
	v.Put(retired(v.Find("2"), "3"))
	v.Put(retired(v.Find("3"), "2"))
	expect(t, "-", v.Follow("2"))
}

func TestACloneChangesAlone(t *testing.T) {
	v := loaded(t)
	clone := v.Clone()
	clone.Put(retired(clone.Find("3"), "2"))
	clone.SetProfile(schema.Profile{Values: map[string]string{"name_used": "Ramu"}})
	expect(t, "3 2", v.Current()...)
	expect(t, "3 2", v.Follow("3"), clone.Follow("3"))
	if len(v.Profile().Values) != 0 || clone.Profile().Values["name_used"] != "Ramu" {
		t.Errorf("the profiles are %v and %v", v.Profile(), clone.Profile())
	}
}

func TestOfSortsByAge(t *testing.T) {
	expect(t, "2 1", Of(nil, "f", []*store.Entry{version("1", 9), version("2", 3)}, schema.Profile{}).Current()...)
}
