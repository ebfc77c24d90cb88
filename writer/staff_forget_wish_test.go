package writer

import (
	"encoding/json"
	"fmt"
	"testing"

	"github.com/amulmemory/amul-memory/internal/store"
)

// readableByRef returns all that the bot's direct reader gives of the farmer's versions, retired or not.
func (f *farm) readableByRef() (shown string) {
	for _, entry := range f.holdings().Entries {
		var fields store.Fields
		noError(f.t, json.Unmarshal(entry.Payload, &fields))
		shown += fmt.Sprintf("%s %s %s %s\n", fields["headline"], fields["expanded"], fields["contents"], fields["metadata"])
	}
	return shown
}

func TestTheBotCannotReadAMemoryWhileAWishWaits(t *testing.T) {
	onEachStore(t, func(t *testing.T, where vars) {
		f := newFarm(t, where)
		first := f.tell(1, "I borrowed from a moneylender.")
		ref := f.tell(3, "I pawned gold.", f.tell(2, "The interest is high.", first))
		f.tell(4, "Gauri has calved.")
		wish := f.askToForget(ref, "Please forget what I told you about that")
		lacks(t, f.readableByRef(), "moneylender", "interest", "gold")

		must(f.ForgetText(t.Context(), asha, ref, "interest"))
		restored := newFarm(t)
		restored.load(f.export())
		for _, each := range []*farm{f, restored} {
			lacks(t, each.readableByRef(), "moneylender", "gold")
			holds(t, each.readableByRef(), "Gauri")
			each.isSound()
			noError(t, each.Reject(t.Context(), asha, wish.Ref))
			holds(t, each.readableByRef(), "moneylender", "gold")
			lacks(t, each.export(), "interest", "withheld", "asked to have this")
			each.isSound()
		}
	})
}

func TestReindexWithholdsWhatAnEarlierReleaseHid(t *testing.T) {
	f := newFarm(t)
	f.load(`{"payload": {"farmer_id": "asha", "headline": "A loan", "expanded": "I pawned gold.",` +
		`"superseded_at": "2026-03-01T00:00:00Z", "hidden_by": "wish"}}`)
	holds(t, f.readableByRef(), "gold")
	must(f.Reindex(t.Context(), "", func(int, int) {}))
	lacks(t, f.readableByRef(), "gold", "loan")
}
