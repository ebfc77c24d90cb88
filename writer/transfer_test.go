package writer

import (
	"errors"
	"strings"
	"testing"

	"github.com/amulmemory/amul-memory/internal/fault"
	"github.com/amulmemory/amul-memory/internal/store"
	"github.com/amulmemory/amul-memory/writer/internal/transfer"
)

const leastLine = `{"payload":{"farmer_id":"asha","headline":"Gauri calved","expanded":"ગૌરી વિયાઈ."}}`

func TestExportSurvivesEveryStore(t *testing.T) {
	f := newFarm(t, sqliteVars(t))
	f.batches(Options{})
	must(f.Forget(t.Context(), asha, f.tell(9, "The roof leaks and costs Rs 12,000.")))
	noError(t, f.SetReplyUse(t.Context(), asha, false))
	must(f.Erase(t.Context(), "chetan", true))
	f.load(
		`{"id":7,"payload":{"farmer_id":"+91 90000 00001","headline":"a<b","expanded":"b","crm":{"n":9007199254740993,` +
			`"x":[1.5,null]}}}`,
	)
	want := f.export()
	holds(
		t,
		want,
		"dreamer_turn",
		"dreamer_held",
		"dreamer_erasure",
		"dreamer_decision",
		"9007199254740993",
		`"farmer_id":"9000000001"`,
	)
	lacks(t, want, "dreamer_lease")

	onEachStore(t, func(t *testing.T, where vars) {
		to := newFarm(t, where)
		for range 2 {
			if to.load(want); to.export() != want {
				t.Fatalf("got\n%s\nwant\n%s", to.export(), want)
			}
		}
		to.isSound()
	})
}

func TestImportUndoesNoRetirementAndNoOptOut(t *testing.T) {
	f := newFarm(t)
	ref := f.tell(1, "Gauri has a fever.")
	noError(t, f.SetReplyUse(t.Context(), asha, true))
	older := f.export()
	f.tell(2, "She is well again.", ref)
	noError(t, f.SetReplyUse(t.Context(), asha, false))
	want := f.export()
	if f.load(older); f.export() != want {
		t.Errorf("got\n%s\nwant\n%s", f.export(), want)
	}
}

func TestImportReadsALineAsToolsSaveIt(t *testing.T) {
	for _, count := range []string{`2`, `2.0`, `"2"`} {
		f := newFarm(t)
		f.load("\ufeff" + `{"Payload":{"Farmer_ID":" asha","headline":"a","expanded":"b","times_raised":` + count + "}}\r\n\r")
		if m := f.only(); m.TimesRaised != 2 || len(m.ChunkPoints) != 1 {
			t.Errorf("%s gives %+v", count, m)
		}
	}
}

func TestABadLineIsNamedAndNothingIsImported(t *testing.T) {
	id := `"id":"` + store.DeriveID("one") + `",`
	for line, want := range map[string]string{
		`{"payload":`:         "one JSON object",
		"[" + leastLine + "]": "JSON list",
		`{"payload":{"type":"dreamer_turn","farmer":"asha","name":"t1","data":{"state":"Pending"}}}`: `"state"`,
		`{"payload":{"farmer_id":"asha","headline":"a"}}`:                                            `"expanded"`,
		`{"payload":{"farmer_id":"asha","headline":["a"],"expanded":"b"}}`:                           `"headline"`,
		`{"id":"x","payload":{"farmer_id":"asha","headline":"a","expanded":"b"}}`:                    "UUID",
		`{` + id + `"payload":{"farmer_id":"asha","headline":"a","expanded":"b"}}`:                   "earlier line",
		`{"payload":{"farmer_id":"asha","headline":"caf` + "\xe9" + `","expanded":"b"}}`:             "UTF-8",
		`{"payload":{"farmer_id":"asha","headline":"a","expanded":"b","format_version":9}}`:          "upgrade",
		`{"payload":{"farmer_id":"asha","headline":"a","expanded":"b","chunks":[{},{},{}]}}`:         "chunks",
		`{"payload":{"type":"dreamer_lease","data":{}}}`:                                             "not one that export writes",
		`{"payload":{"type":"dreamer_journal","farmer":"asha","data":null}}`:                         `"data"`,
		`{"payload":{"x":` + strings.Repeat("[", 20000) + strings.Repeat("]", 20000) + `}}`:          "one JSON object",
		strings.Repeat(" ", transfer.MaxImportLine+1):                                                "longer than the limit",
	} {
		f := newFarm(t)
		_, err := f.Import(t.Context(), strings.NewReader("{"+id+leastLine[1:]+"\n\n"+line))
		if !errors.Is(err, fault.ErrInput) || must(f.parts.Store.Describe(t.Context())).Exists {
			t.Fatalf("%.60q: %v", line, err)
		}
		holds(t, err.Error(), "line 3", want)
	}
}

func FuzzImportLine(f *testing.F) {
	seed := newFarm(f)
	seed.batches(Options{})
	for line := range strings.Lines(seed.export() + leastLine) {
		f.Add(line)
	}
	f.Fuzz(func(t *testing.T, line string) {
		first, second := newFarm(t), newFarm(t)
		if _, err := first.Import(t.Context(), strings.NewReader(line)); err != nil {
			if !errors.Is(err, fault.ErrInput) {
				t.Error(err)
			}
			return
		}
		if second.load(first.export()); second.export() != first.export() {
			t.Errorf("got\n%s\nwant\n%s", second.export(), first.export())
		}
		first.problems(true)
	})
}
