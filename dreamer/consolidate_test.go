package dreamer

import (
	"fmt"
	"strings"
	"testing"

	"github.com/amulmemory/amul-memory/internal/engine/propose"
	"github.com/amulmemory/amul-memory/internal/store/audit"

	"github.com/amulmemory/amul-memory/internal/llm/llmtest"
)

const fragmented = `
{"payload":{"farmer_id":"ramesh","headline":"August milk payment is short by Rs 4,650","expanded":"His August payment was short by Rs 4,650.","status":"open","source_ts":"2026-09-05"}}
{"payload":{"farmer_id":"ramesh","headline":"The missing August payment has come","expanded":"The Rs 4,650 for August was credited.","status":"resolved","source_ts":"2026-10-03"}}
{"payload":{"farmer_id":"ramesh","headline":"Buffalo Kajal is lame","expanded":"Kajal limps on a hind leg.","status":"open","source_ts":"2026-10-02"}}
`

func TestConsolidate(t *testing.T) {
	headline := "August payment of Rs 9,999 is settled"
	r := newRig(t, nil, func(r llmtest.Request) llmtest.Answer {
		return proposing(object{"replaces": matches(refPattern, r), "headline": headline})
	})
	if _, err := r.Writer().Import(t.Context(), strings.NewReader(fragmented)); err != nil {
		t.Fatal(err)
	}
	consolidate := func(dryRun bool) Summary {
		t.Helper()
		summary, err := r.Consolidate(t.Context(), Options{DryRun: dryRun})
		if err != nil {
			t.Fatal(err)
		}
		return summary
	}
	if summary := consolidate(true); summary.Rejected != 1 {
		t.Fatalf("an invented figure passed: %+v", summary)
	}
	checkGolden(t, "consolidate", r.calls("propose")[0], propose.MergeTool)

	headline = "The August shortfall of Rs 4,650 has been paid"
	if summary := consolidate(true); summary.Accepted != 1 || len(r.current("ramesh")) != 3 {
		t.Fatalf("dry run: %+v", summary)
	}
	for _, learning := range []bool{false, true} {
		if err := r.Writer().SetLearning(t.Context(), "ramesh", learning); err != nil {
			t.Fatal(err)
		}
		if summary := consolidate(true); (summary.ModelCalls > 0) != learning {
			t.Errorf("with learning %t: %+v", learning, summary)
		}
	}
	if _, err := r.Consolidate(audit.OrAs(t.Context(), "meena"), Options{}); err != nil {
		t.Fatal(err)
	}
	trail, err := audit.List(t.Context(), r.services.Store, audit.Filter{Farmer: "ramesh", Actor: "meena"})
	if err != nil || len(trail) != 1 || trail[0].Action != "consolidate" {
		t.Errorf("the trail is %+v, %v", trail, err)
	}
	current := r.current("ramesh")
	if merged := current[len(current)-1]; len(current) != 2 || merged.Headline != headline || merged.Status != "resolved" ||
		merged.Account != "His August payment was short by Rs 4,650.\n\nThe Rs 4,650 for August was credited." {
		t.Fatalf("current = %+v", merged.Memory)
	}
}

func TestConsolidateSkipsAFarmerWhoHasNotChanged(t *testing.T) {
	r := newRig(t, nil, func(llmtest.Request) llmtest.Answer { return proposing() })
	for _, c := range []struct {
		imported string
		calls    int
	}{{fragmented, 1}, {"", 0}, {`{"payload":{"farmer_id":"ramesh","headline":"Sold a calf","expanded":"He sold a calf."}}`, 1}} {
		if _, err := r.Writer().Import(t.Context(), strings.NewReader(c.imported)); err != nil {
			t.Fatal(err)
		}
		if summary, err := r.Consolidate(t.Context(), Options{}); err != nil || summary.ModelCalls != c.calls {
			t.Errorf("%+v, %v; want %d calls", summary, err, c.calls)
		}
	}
}

func TestConsolidateAsksTheModelWhenInDoubt(t *testing.T) {
	for _, c := range []struct {
		first, second, later string
		merged               int
	}{
		{"Farmer plans to build a new cattle shed", "Farmer asked about a bank loan for animal housing", "2026-10-06", 1},
		{"Farmer complains of low fat readings at the society", "Farmer suspects the testing machine is faulty", "2026-10-06", 1},
		{"Farmer's scooter was stolen", "The police found the two-wheeler", "2026-11-20", 1},
		{"Farmer's scooter was stolen", "The police found the two-wheeler", "2027-03-01", 0},
		{"Farmer sold two goats", "Farmer wants a solar pump", "2026-10-06", 0},
		{"The cow has a fever", "The buffalo has a fever", "2026-10-06", 0},
	} {
		r := newRig(t, nil, func(r llmtest.Request) llmtest.Answer {
			return proposing(object{"replaces": matches(refPattern, r), "headline": c.second})
		})
		const line = `{"payload":{"farmer_id":"ramesh","headline":%[1]q,"expanded":%[1]q,"status":"open","source_ts":%q}}` + "\n"
		if _, err := r.Writer().Import(t.Context(),
			strings.NewReader(fmt.Sprintf(line, c.first, "2026-10-01")+fmt.Sprintf(line, c.second, c.later))); err != nil {
			t.Fatal(err)
		}
		if summary, err := r.Consolidate(t.Context(), Options{}); err != nil || summary.Accepted != c.merged ||
			len(r.calls("propose")) != c.merged {
			t.Errorf("%+v: %+v, %v", c, summary, err)
		}
	}
}
