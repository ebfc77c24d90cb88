package writer

import (
	"strings"
	"testing"

	"github.com/amulmemory/amul-memory/internal/store/audit"
	"github.com/amulmemory/amul-memory/schema"
)

func TestTheReadablePageHasHisWordsAndNoIDs(t *testing.T) {
	f := newFarm(t)
	ref := f.tell(3, "Gauri has <b>mastitis</b> & fever.")
	ref = f.tell(9, "The vet came for Gauri.", ref)
	name := schema.ProfileProposal{Field: "name_used", Value: "Asha", Evidence: cite(1, "Call me Asha")}
	f.learn(schema.Proposals{Profile: []schema.ProfileProposal{name}}, f.turn(4, "Call me Asha."))
	must(f.Forget(t.Context(), asha, f.tell(5, "I borrowed from a moneylender.")))
	noError(t, f.SetReplyUse(t.Context(), asha, false))

	var page strings.Builder
	noError(t, f.ExportReadable(must(audit.As(t.Context(), "meena", "")), &page, asha))
	holds(t, page.String(), "3 March 2026", "9 March 2026", "“The vet came for Gauri", "“Call me Asha", "&amp; fever", "are not used")
	lacks(t, page.String(), ref, "name_used", "moneylender", "<b>", "<script", "http:", "https:")
	trail := must(audit.List(t.Context(), f.parts.Store, audit.Filter{Farmer: asha}))
	if len(trail) != 1 || trail[0].Action != "export readable" {
		t.Errorf("%+v", trail)
	}
}
