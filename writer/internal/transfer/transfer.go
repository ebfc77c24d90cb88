// Package transfer moves memories out of a store and into one: export, import and reindex.
// An import and a reindex into a copy take one path: read a farmer's snapshot, convert it for the
// target's embedder, and write it through the journal.
package transfer

import (
	"time"

	"github.com/amulmemory/amul-memory/internal/store"
	"github.com/amulmemory/amul-memory/schema"
	"github.com/amulmemory/amul-memory/writer/internal/account"
	"github.com/amulmemory/amul-memory/writer/internal/journal"
)

// Transfer works on one store.
type Transfer struct {
	Journal *journal.Journal
	// ProfileChars is the most that a standing record may hold.
	ProfileChars int
	Limits       schema.Limits
	Zone         *time.Location
	// CheckHeld refuses an imported record of a held proposal that could not be read again.
	CheckHeld func(store.Record) error
	// ClearHeld returns the record of a held proposal as a removal leaves it, given the versions left, and whether it stays.
	ClearHeld func(store.Record, account.Removed, journal.Removal, []*store.Entry) (store.Record, bool, error)
}
