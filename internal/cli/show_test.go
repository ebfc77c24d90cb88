package cli

import "testing"

// twoParts is one account in two parts, stored without matter ids.
const (
	earlierPart = "00000000-0000-5000-8000-000000000001"
	laterPart   = "00000000-0000-5000-8000-000000000002"
	twoParts    = `{"id":"` + earlierPart + `","payload":{"farmer_id":"f","headline":"Earlier part.","expanded":"The calf is ill.",` +
		`"source_ts":"2026-09-01T00:00:00Z","continued_in":"` + laterPart + `"}}` + "\n" +
		`{"id":"` + laterPart + `","payload":{"farmer_id":"f","headline":"The cow is well.","expanded":"The cow is well.",` +
		`"source_ts":"2026-09-02T00:00:00Z","staff_ts":"2026-09-03T00:00:00Z","continues":"` + earlierPart + `"}}`
)

func TestShowLeadsFromPartToPart(t *testing.T) {
	sh := newShell(t)
	sh.stdin = twoParts
	sh.run(0, "import", "-")
	sh.run(0, "show", laterPart, "--farmer", "f").has("continues: " + earlierPart)
	corrected := sh.run(0, "correct", laterPart, "--farmer", "f", "--text", "The cow gives milk.", "--json").lines()[0]
	sh.run(0, "show", earlierPart, "--farmer", "f").has("continued in: " + corrected["ref"].(string))
}

func TestJSONNamesTheMatterAndWhenStaffWrote(t *testing.T) {
	sh := newShell(t)
	sh.stdin = twoParts
	sh.run(0, "import", "-")
	matter := sh.run(0, "show", earlierPart, "--farmer", "f", "--json").lacks("staff_ts").lines()[0]["matter_id"]
	if matter == nil {
		t.Fatal("a memory that was stored without a matter id is shown without one")
	}
	for _, args := range [][]string{{"list"}, {"search", "cow"}, {"show", laterPart}} {
		got := sh.run(0, append(args, "--farmer", "f", "--json")...).lines()[0]
		if got["matter_id"] != matter || got["staff_ts"] != "2026-09-03T00:00:00Z" {
			t.Errorf("%s gives matter %v and staff_ts %v, want %v and 3 September",
				args[0], got["matter_id"], got["staff_ts"], matter)
		}
	}
}
