package writer

import (
	"testing"

	"github.com/amulmemory/amul-memory/internal/store"
	"github.com/amulmemory/amul-memory/internal/store/audit"
)

func TestOneFarmersTrailIsFoundByIndex(t *testing.T) {
	onEachStore(t, func(t *testing.T, settings vars) {
		f := newFarm(t, settings)
		if _, indexed := f.parts.Store.(store.GroupScanner); !indexed {
			t.Error("the store has no index")
		}
		ctx := audit.OrAs(t.Context(), "meena")
		noError(t, f.EnsureStore(ctx))
		for _, farmer := range []string{"bina", asha, "", "chetan", asha, "dev"} {
			noError(t, audit.Write(ctx, f.parts.Store, today, "correct", farmer, ""))
		}
		for farmer, want := range map[string]int{asha: 2, "bina": 1, "dev": 1, "nobody": 0, "": 6} {
			if got := must(audit.List(ctx, f.parts.Store, audit.Filter{Farmer: farmer})); len(got) != want {
				t.Errorf("%q has %+v", farmer, got)
			}
		}
	})
}
