package recall

import (
	"testing"

	"github.com/amulmemory/amul-memory/internal/store"
	"github.com/amulmemory/amul-memory/schema"
)

// The open part is updated and the closed part corrected twice, so both links name retired versions.
func TestAHitOnAClosedPartSaysWhereTheMatterStands(t *testing.T) {
	replace := func(old *schema.Memory, name string) schema.Memory {
		next := *old
		next.ID = id(name)
		next.PreviousVersion = old.ID
		old.SupersededAt = today
		old.SupersededBy = next.ID
		return next
	}
	open := remembered("open", "Pump repair promised", "2026-05-01: A repair was promised.")
	closed := remembered("closed", "Earlier part, to 2026-03-03: Pump broken", "2026-03-03: The borewell pump broke.")
	closed.ID = store.ClosedPartID(open.ID)
	closed.Status = schema.StatusNone
	closed.ContinuedIn = open.ID
	open.Continues = closed.ID

	updated := replace(&open, "updated")
	updated.Headline = "Mechanic is booked"
	updated.Status = schema.StatusPending
	once := replace(&closed, "corrected once")
	twice := replace(&once, "corrected twice")

	r := newFixture(t, open, updated, closed, once, twice).reply()
	hit := HitRows(must(r.Passages(t.Context(), "borewell", "", 1))(t))[0]
	if hit.ID != twice.ID || hit.Headline != updated.Headline || hit.Status != schema.StatusPending {
		t.Errorf("the hit is %s: %q, %s", hit.ID, hit.Headline, hit.Status)
	}
	if got := headlines(must(r.Context(t.Context(), Query{Text: "borewell"}))(t).Memories); got != updated.Headline {
		t.Errorf("the context shows %q", got)
	}
}
