package recall

import (
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/amulmemory/amul-memory/internal/fault"
	"github.com/amulmemory/amul-memory/internal/store"
	"github.com/amulmemory/amul-memory/schema"
)

func numbered(count int) []schema.Memory {
	var memories []schema.Memory
	for n := 1; n <= count; n++ {
		memories = append(memories, remembered(fmt.Sprint(n), fmt.Sprint(n), fmt.Sprintf("2026-01-%02d: Something.", n)))
	}
	return memories
}

func TestListPagesSurviveAnUpdate(t *testing.T) {
	memories := numbered(16)
	f := newFixture(t, memories...)
	first := must(f.reply().List(t.Context(), Listing{}))(t)
	if got := headlines(first.Entries); got != "16; 15; 14; 13; 12; 11; 10; 9" || first.Next != id("9") {
		t.Fatalf("first page: %q, next %q", got, first.Next)
	}
	update := remembered("9b", "9b", "2026-02-01: More.")
	update.PreviousVersion, memories[8].SupersededAt = id("9"), today
	f.add(update, memories[8])
	second := must(f.reply().List(t.Context(), Listing{Cursor: first.Next}))(t)
	if got := headlines(second.Entries); got != "8; 7; 6; 5; 4; 3; 2; 1" || second.Next != "" {
		t.Errorf("second page: %q, next %q", got, second.Next)
	}
	if got := headlines(must(f.reply().List(t.Context(), Listing{
		Cursor:      id("2"),
		Limit:       2,
		OldestFirst: true,
	}))(t).Entries); got != "3; 4" {
		t.Errorf("oldest first: %q", got)
	}
}

func metadata(t *testing.T, object string) schema.Metadata {
	return decode[schema.Metadata](t, []byte(object))
}

func TestListFilters(t *testing.T) {
	memories := numbered(3)
	memories[0].Metadata = metadata(t, `{"animal": "Gauri", "amount": 4650}`)
	memories[1].Metadata, memories[1].Status = metadata(t, `{"animal": ["Gauri", "Kali"]}`), schema.StatusResolved
	memories[2].Metadata, memories[2].Status = metadata(t, `{"animal": "Gauri's calf"}`), ""
	r := newFixture(t, memories...).reply()
	for _, c := range []struct {
		filters  string
		statuses []schema.Status
		want     string
	}{
		{`{"animal": "Gauri"}`, nil, "2; 1"},
		{`{"metadata.animal": "Kali"}`, nil, "2"},
		{`{"animal": "Gauri", "amount": "4650"}`, nil, "1"},
		{`{"animal": ["Kali", "Gauri's calf"]}`, nil, "3; 2"},
		{`{"animal": "Gauri"}`, []schema.Status{"open", "pending"}, "1"},
		{`{}`, []schema.Status{"n/a"}, "3"},
		{`{"colour": "red"}`, nil, ""},
	} {
		if got := headlines(must(r.List(t.Context(), Listing{
			Filters:  metadata(t, c.filters),
			Statuses: c.statuses,
		}))(t).Entries); got != c.want {
			t.Errorf("%s %v: %q, want %q", c.filters, c.statuses, got, c.want)
		}
	}
	for _, bad := range []Listing{
		{Limit: -1}, {Cursor: "page 2"}, {Statuses: []schema.Status{"closed"}},
		{Filters: metadata(t, `{"amount": {"gt": 1}}`)}, {Filters: metadata(t, `{"animal": null}`)},
	} {
		if _, err := r.List(t.Context(), bad); !errors.Is(err, fault.ErrInput) {
			t.Errorf("%+v: %v", bad, err)
		}
	}
}

func TestReadSuggestsWhatIsNext(t *testing.T) {
	m := remembered("long", "Long", slices.Repeat([]string{"2026-01-01: " + strings.Repeat("ગાય માંદી છે. ", 80)}, 7)...)
	r := newFixture(t, m).reply()
	for _, c := range []struct{ asked, got, next []int }{
		{nil, []int{1, 2, 3}, []int{4, 5, 6}},
		{[]int{5, 2, 5}, []int{2, 5}, []int{6, 7}},
		{[]int{1, 2, 3, 7}, []int{1, 2, 3}, []int{7}},
		{[]int{7}, []int{7}, nil},
	} {
		reading := must(r.Read(t.Context(), m.ID, c.asked))(t)
		whole := func(chunk ChunkText, number int) bool { return chunk == ChunkText{number, m.Passages()[number-1]} }
		if !slices.EqualFunc(reading.Chunks, c.got, whole) || !slices.Equal(reading.Next, c.next) {
			t.Errorf("asked %v: %d chunks, next %v", c.asked, len(reading.Chunks), reading.Next)
		}
	}
	for _, number := range []int{0, 8} {
		if _, err := r.Read(t.Context(), m.ID, []int{number}); !errors.Is(err, fault.ErrInput) {
			t.Errorf("chunk %d: %v", number, err)
		}
	}
}

func TestOldAndBrokenEntriesAreLaidOutOnReading(t *testing.T) {
	account := strings.Repeat("ભેંસને તાવ છે. ", 100) + "The vet gave meloxicam."
	for name, layout := range map[string]string{
		"none":  ``,
		"a gap": `,"chunks":[{"number":1,"start":0,"end":10},{"number":2,"start":20,"end":1523}]`,
		"in bytes": fmt.Sprintf(`,"chunks":[{"number":1,"start":0,"end":%d}],"contents":[{"start_chunk":1,`+
			`"end_chunk":1,"text":"x"}]`, len(account)),
		"not JSON": `,"chunks":"three"`,
	} {
		f := newFixture(t)
		f.putRaw("7", `{"type":"complaint","farmer_id":"`+farmer+`","headline":"Fever","expanded":"`+account+`"`+layout+`}`)
		r := f.reply()
		reading := must(r.Read(t.Context(), "7", nil))(t)
		if len(reading.Chunks) != 2 || reading.Chunks[0].Text+reading.Chunks[1].Text != account ||
			len(reading.Entry.Contents) > 0 {
			t.Errorf("%s: %d chunks, contents %v", name, len(reading.Chunks), reading.Entry.Contents)
		}
		if hits := must(r.Passages(t.Context(), "meloxicam", "", 1))(t); len(hits) != 1 || hits[0].ChunkNumber != 2 {
			t.Errorf("%s: hits %+v", name, hits)
		}
	}
}

func TestRowsAreAsTheBotReadsThem(t *testing.T) {
	m := remembered("m", "Gauri is lame", "2026-03-03: Gauri is lame.")
	m.Metadata = metadata(t,
		`{"animal":"Gauri","ear_tag":"1","Phone":"2","mobile":"3","ticket_no":"4","society_id":"5","claim_number":"6"}`)
	f := newFixture(t, m)
	f.put(must(store.EncodeKeyDoc(store.KeyDoc{Name: "animal", Description: "Which animal"}))(t),
		must(store.EncodeProfile(farmer,
			schema.Profile{Values: map[string]string{"name_used": "Ramesh", "phone": "1", "member_no": "2", "usual_topics": ""}},
			nil))(t))
	r := f.reply()
	hits := must(r.Passages(t.Context(), "lame", "", 0))(t)
	hits[0].Score = 1
	for _, c := range []struct {
		value any
		want  string
	}{
		{HitRows(hits), `[{"id":"` + m.ID +
			`","headline":"Gauri is lame","status":"open","source_ts":"2026-03-03T10:00:00+05:30",` +
			`"first_source_ts":"2026-03-03T10:00:00+05:30","expires_at":null,"times_raised":1,"contents":[],` +
			`"previous_version":null,` +
			`"chunk_count":1,"visible_metadata":{"animal":"Gauri"},"chunk_number":1,"passage":"2026-03-03: Gauri is ` +
			`lame.","score":1}]`},
		{
			must(r.Keys(t.Context()))(t),
			`[{"filter_path":"metadata.animal","description":"Which animal","values_for_this_farmer":["Gauri"]}]`,
		},
		{r.VisibleProfile(), `{"name_used":"Ramesh"}`},
		{Rows(nil), `[]`},
	} {
		if got := string(must(json.Marshal(c.value))(t)); got != c.want {
			t.Errorf("got  %s\nwant %s", got, c.want)
		}
	}
}
