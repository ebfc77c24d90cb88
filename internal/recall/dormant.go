package recall

import (
	"slices"

	"github.com/amulmemory/amul-memory/internal/policy"
	"github.com/amulmemory/amul-memory/internal/store"
)

// WithDormancy makes [Recall.Context], and nothing else, heed dormancy. It returns e, and must come before e is used.
func (e *Engine) WithDormancy(rules policy.Retention) *Engine {
	e.retention = rules
	return e
}

// Dormant reports whether entry's matter is open, but has gone quiet by this Recall's time.
func (r *Recall) Dormant(entry *store.Entry) bool {
	return r.engine.retention.IsDormant(&r.LatestPart(entry).Memory, r.now, r.engine.zone)
}

func (r *Recall) dormantLast(matters []excerpt) []excerpt {
	var awake, dormant []excerpt
	for _, matter := range matters {
		if r.Dormant(matter.entry) {
			dormant = append(dormant, matter)
		} else {
			awake = append(awake, matter)
		}
	}
	return slices.Concat(awake, dormant)
}
