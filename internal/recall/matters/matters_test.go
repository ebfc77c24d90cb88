package matters

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/amulmemory/amul-memory/internal/store"
	"github.com/amulmemory/amul-memory/internal/store/storetest"
)

var india = time.FixedZone("IST", 19800)

func ref(n int) string { return fmt.Sprintf("00000000-0000-4000-8000-%012d", n) }

// ranked stores the payloads under ref(1), ref(2) and so on, and ranks them at 00:30 on 10 September in India.
func ranked(t *testing.T, payloads ...string) ([]Matter, map[string]*Farmer) {
	t.Helper()
	s := storetest.InMemory()
	var points []store.Point
	for i, payload := range payloads {
		points = append(points, store.Point{ID: ref(i + 1), Payload: []byte(`{"farmer_id":"9000000001",` + payload + `}`)})
	}
	if err := s.Create(t.Context(), 4); err != nil {
		t.Fatal(err)
	}
	if err := s.Mutator().Put(t.Context(), points); err != nil {
		t.Fatal(err)
	}
	farmers, err := Survey(t.Context(), s, "")
	if err != nil {
		t.Fatal(err)
	}
	return Rank(farmers, time.Date(2026, 9, 9, 19, 0, 0, 0, time.UTC), india), farmers
}

func headlines(matters []Matter) (all string) {
	for _, m := range matters {
		all += m.Headline + ";"
	}
	return all
}

func TestOverdueComeFirstThenTheMostOftenRaised(t *testing.T) {
	open, _ := ranked(t,
		`"headline":"new","status":"open","times_raised":1,"first_source_ts":"2026-09-05T00:00:00Z"`,
		`"headline":"old","status":"open","times_raised":1,"first_source_ts":"2026-08-05T00:00:00Z"`,
		`"headline":"due today","status":"open","times_raised":2,"expires_at":"2026-09-10T00:00:00+05:30"`,
		`"headline":"often","status":"pending","times_raised":5`,
		`"headline":"due yesterday","status":"pending","times_raised":1,"expires_at":"2026-09-09T23:59:00+05:30"`,
		`"headline":"settled","status":"resolved","times_raised":9,"expires_at":"2026-09-01"`,
		`"headline":"a fact","status":"n/a"`)
	if got := headlines(open); got != "due yesterday;often;due today;old;new;" || !open[0].Overdue || open[2].Overdue {
		t.Errorf("got %s: %+v", got, open)
	}
}

func TestAMatterCountsOnce(t *testing.T) {
	open, farmers := ranked(t,
		`"headline":"being replaced","status":"open"`,
		`"headline":"its successor","status":"resolved","previous_version":"`+ref(1)+`"`,
		`"headline":"first part","status":"open","continued_in":"`+ref(4)+`"`,
		`"headline":"last part","status":"open","continues":"`+ref(3)+`"`,
		`"headline":"hidden","status":"open","superseded_at":"2026-09-01T00:00:00Z","hidden_by":"x"`,
		`"type":"memory_chunk","status":"open"`)
	if got := headlines(open); got != "last part;" || farmers["9000000001"].Memories != 2 {
		t.Errorf("got %s of %d memories", got, farmers["9000000001"].Memories)
	}
}

func TestCSVHoldsNoFormula(t *testing.T) {
	open, _ := ranked(t, `"headline":"=SUM(A1), દૂધ","status":"open","times_raised":2,"expires_at":"2026-09-01T20:00:00Z"`)
	var out strings.Builder
	want := "9000000001,\"'=SUM(A1), દૂધ\",open,yes,2026-09-02,2,,," + ref(1) + "\r\n"
	if err := WriteCSV(&out, open, india); err != nil || !strings.HasSuffix(out.String(), want) {
		t.Errorf("got %q and %v", out.String(), err)
	}
}

func TestLabelHidesWhatCouldReachAFarmer(t *testing.T) {
	for id, want := range map[string]string{
		"9876543210":       "…3210",
		"+44 7700 900123":  "…0123",
		"wa:919876543210":  "…3210",
		"૯૮૭૬૫૪૩૨૧૦-x":     "…૧૦-x",
		"asha@example.org": "….org",
		"demo-asha":        "demo-asha", "farmer-12": "farmer-12", "": "",
	} {
		if got := Label(id); got != want {
			t.Errorf("Label(%q) is %q, want %q", id, got, want)
		}
	}
}
