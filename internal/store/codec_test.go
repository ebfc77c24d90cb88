package store

import (
	"encoding/json"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/amulmemory/amul-memory/schema"
)

var said = time.Date(2026, 3, 3, 10, 0, 0, 0, time.UTC)

func stored(payload string) Point { return Point{ID: "7", Payload: json.RawMessage(payload)} }

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func same[T any](t *testing.T, got, want T) {
	t.Helper()
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("-want +got:\n%s", diff)
	}
}

func fullMemory() schema.Memory {
	return schema.Memory{
		ID:        DeriveID("m"),
		Farmer:    "f",
		Headline:  `Gauri's "tag" <lost> & 🐄`,
		Account:   "૪,૬૫૦ short.\n\u2028\\",
		Status:    schema.StatusOpen,
		Metadata:  schema.Metadata{"ticket": json.RawMessage(`9007199254740993`), "animals": json.RawMessage(`["Gauri",null]`)},
		ExpiresAt: said.AddDate(0, 1, 0), FirstSaid: said, LastSaid: said.Add(time.Nanosecond), TimesRaised: 2,
		Turns: []string{"t1"}, Sessions: []string{"s1", "s2"},
		Evidence: []schema.Evidence{
			{
				Turn:        "t1",
				Session:     "s1",
				Time:        said.In(time.FixedZone("", 19800)),
				Quote:       "૪,૬૫૦",
				ByAssistant: true,
				Start:       1,
				End:         5,
			},
		},
		Statements: []schema.Statement{{End: 12, Time: said}}, Chunks: []schema.Chunk{{Number: 1, End: 15}},
		Contents: []schema.ContentsRow{{StartChunk: 1, EndChunk: 1, Text: "Payment"}},
		MatterID: "m", StaffWroteAt: said.Add(time.Minute), OtherLinks: []schema.Link{{Kind: "apart_from", To: "a"}},
		PreviousVersion: "p", MergedFrom: []string{"q"}, Continues: "c", ContinuedIn: "d",
		SupersededAt: said.Add(time.Hour),
		SupersededBy: "n",
		MergedInto:   "n",
		HiddenBy:     "h",
		RecordedAt:   said,
		RunID:        "r",
		EmbedModel:   "e",
	}
}

func TestMemoryRoundTrip(t *testing.T) {
	m := fullMemory()
	unknown := Fields{"theirs": json.RawMessage(`{"n":12345678901234567890}`), "Status": json.RawMessage(`"theirs"`)}
	p := must(EncodeMemory(m, unknown))
	same(t, UnknownFields(p.Payload), unknown)
	decoded := must(DecodeMemory(p))
	clear(p.Payload) // nothing decoded may point into it
	same(t, decoded, m)
}

func TestABareMemoryHasWhatTheBotReads(t *testing.T) {
	p := must(EncodeMemory(schema.Memory{ID: "7", Farmer: "f", Headline: "h", Account: "a", Status: schema.StatusNone}, nil))
	same(t, string(p.Payload),
		`{"type":"memory","farmer_id":"f","headline":"h","expanded":"a","status":"n/a","metadata":{},"times_raised":0,`+
			`"source_traces":[],"source_sessions":[],"evidence":[],"chunks":[],"contents":[],"chunk_count":0,"format_version":2}`)
}

func TestAChunkIsRetiredWithItsMemory(t *testing.T) {
	m := fullMemory()
	want := Header{
		Type:         TypeChunk,
		Farmer:       "f",
		Episode:      m.ID,
		Number:       2,
		Start:        5,
		End:          9,
		EmbedModel:   "e",
		SupersededAt: Time{m.SupersededAt, true},
	}
	for range 2 {
		p := must(EncodeChunk(&m, schema.Chunk{Number: 2, Start: 5, End: 9}))
		same(t, must(DecodeHeader(p)), want)
		same(t, p.ID, ChunkID(m.ID, 2))
		m.SupersededAt, want.SupersededAt = time.Time{}, Time{}
	}
}

func TestOneOddFieldCostsOnlyItself(t *testing.T) {
	for _, odd := range []string{
		`"times_raised":"two"`, `"times_raised":1.5`, `"metadata":[]`, `"source_traces":"t1"`, `"evidence":"quote"`,
		`"chunks":{}`,
		`"expires_at":"next month"`, `"expires_at":{}`, `"previous_version":7`, `"status":null`, `"contents":null`,
	} {
		got := must(DecodeMemory(stored(`{"headline":"h",` + odd + `,"expanded":"a","source_ts":"2026-03-03 10:00:00"}`)))
		same(t, got, schema.Memory{ID: "7", Headline: "h", Account: "a", FirstSaid: said, LastSaid: said})
	}
}

func TestDamagedAndNewerPayloadsAreErrors(t *testing.T) {
	for payload, want := range map[string]string{
		`{"type":`:             "point 7 is damaged",
		`{} {}`:                "point 7 is damaged",
		``:                     "point 7 is damaged",
		`{"format_version":3}`: "upgrade dreamer",
	} {
		if _, err := DecodeHeader(stored(payload)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s gave %v, want %q", payload, err, want)
		}
	}
}

func TestRetiredIsWhatTheBotTakesForRetired(t *testing.T) {
	for value, current := range map[string]bool{
		`null`:         true,
		`[]`:           true,
		`""`:           false,
		`"never"`:      false,
		`0`:            false,
		`false`:        false,
		`"2026-03-03"`: false,
	} {
		p := stored(`{"superseded_at": ` + value + ` }`)
		if m, header := must(DecodeMemory(p)), must(DecodeHeader(p)); m.Current() != current ||
			header.SupersededAt.Set == current {
			t.Errorf("with %s, Current is %v and Set is %v", value, m.Current(), header.SupersededAt.Set)
		}
	}
}

func TestStoredTimes(t *testing.T) {
	for value, want := range map[string]time.Time{
		`"2026-03-03T10:00:00Z"`:       said,
		`"2026-03-03 15:30:00+05:30"`:  said,
		`"2026-03-03T15:30:00+0530"`:   said,
		`"2026-03-03T10:00:00.250000"`: said.Add(250 * time.Millisecond),
		`"2026-03-03"`:                 said.Add(-10 * time.Hour),
		`1772532000`:                   said,
		`1772532000.5`:                 said.Add(500 * time.Millisecond),
		`"03/04/2026"`:                 {}, `-5`: {}, `1e300`: {},
	} {
		var got Time
		if err := json.Unmarshal([]byte(value), &got); err != nil || !got.Set || !got.Time.Equal(want) {
			t.Errorf("%s gave %v and %v, want %v", value, got, err, want)
		}
	}
}

func TestProfileKeepsUnknownFields(t *testing.T) {
	previous := stored(`{"type":"profile_record","farmer_id":"f","updated_by":"py","profile":{"name_used":"Ramu"},
		"evidence":{"name_used":[{"turn":"t1","time":"2026-03-03T10:00:00","quote":"call me Ramu"}]}}`)
	want := schema.Profile{
		Values:   map[string]string{"name_used": "Ramu"},
		Evidence: map[string][]schema.Evidence{"name_used": {{Turn: "t1", Time: said, Quote: "call me Ramu"}}},
	}
	same(t, must(DecodeProfile(previous)), want)
	next := must(EncodeProfile("f", want, previous.Payload))
	same(t, must(DecodeProfile(next)), want)
	same(t, strings.Count(string(next.Payload), `"updated_by":"py"`), 1)
	same(t, string(must(EncodeProfile("f", schema.Profile{}, previous.Payload)).Payload),
		`{"type":"profile_record","farmer_id":"f","profile":{},"evidence":{},"updated_by":"py"}`)
}

func TestKeyDocRoundTrip(t *testing.T) {
	doc := KeyDoc{Name: "animal", Description: "The animal's name"}
	same(t, must(DecodeKeyDoc(must(EncodeKeyDoc(doc)))), doc)
}

// The wanted ids are those of Python's uuid.uuid5(uuid.NAMESPACE_URL, name), which the reply bot uses.
func TestFixedIDs(t *testing.T) {
	same(t, []string{SettingsID("9000000001"), ProfileID("9000000001"), KeyDocID("animal")}, []string{
		"fe40be43-7dab-50e3-b69b-f7ac0608af11", "a2d5a2e2-4942-59be-b530-97f8ebf2ad13", "fe28f1f9-2638-5afb-93d0-cfc696f9d886",
	})
	if (Key{"done", "a:b", "c"}).ID() == (Key{"done", "a", "b:c"}).ID() {
		t.Error("two keys share an id")
	}
}

// Whatever the fast decoder takes, the standard one takes too.
func FuzzDecodeMemory(f *testing.F) {
	f.Add([]byte(must(EncodeMemory(fullMemory(), nil)).Payload))
	f.Add([]byte(`{"headline":"\ud83d\u0000","evidence":[null,{"time":1}],"metadata":{"a":[{}]},"x":[[1e5,-0]]}`))
	f.Fuzz(func(t *testing.T, payload []byte) {
		m, err := DecodeMemory(Point{ID: "7", Payload: payload})
		if err != nil {
			return
		}
		if !json.Valid(payload) {
			t.Fatal("took a payload that is no JSON")
		}
		if again, err := EncodeMemory(m, nil); err == nil {
			same(t, must(DecodeMemory(again)).Account, m.Account)
		}
	})
}

func TestTheFlatFieldsDecideTheLinksThatTheyRepeat(t *testing.T) {
	m := must(DecodeMemory(stored(`{"previous_version":"new","links":[{"kind":"replaces","to":"stale"},
		{"kind":"continues","to":"cleared"},{"kind":"split_from","to":"s"}]}`)))
	want := []schema.Link{{Kind: schema.LinkReplaces, To: "new"}, {Kind: "split_from", To: "s"}}
	same(t, m.Links(), want)

	var written Fields
	if err := json.Unmarshal(must(EncodeMemory(m, nil)).Payload, &written); err != nil {
		t.Fatal(err)
	}
	same(t, string(written["links"]), string(must(json.Marshal(want))))
	same(t, string(written["previous_version"]), `"new"`)
	same(t, string(written["other_links"]), "")
}
