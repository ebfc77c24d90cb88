package journal

import (
	"slices"
	"time"

	"github.com/amulmemory/amul-memory/internal/lang/text"
	"github.com/amulmemory/amul-memory/internal/store"
	"github.com/amulmemory/amul-memory/schema"
	"github.com/amulmemory/amul-memory/writer/internal/account"
	"github.com/amulmemory/amul-memory/writer/internal/blank"
)

// KindLedger holds the [Removals] that a ledger brought from another store. Its key is a digest of the farmer.
const KindLedger store.Kind = "ledger"

// LedgerKey names the farmer's imported [Removals].
func LedgerKey(farmer string) store.Key {
	return store.Key{Kind: KindLedger, Name: text.Digest(farmer)}
}

// Removal says what a person removed, without keeping any of it.
type Removal struct {
	At time.Time `json:"at"`
	// Digests know a removed sentence again in another turn. In format 1 they are all there is, and name figures too.
	Digests []string `json:"digests,omitempty"`
	// Turns are forgotten whole, and Spans are what went of others.
	Turns []string      `json:"turns,omitempty"`
	Spans []blank.Spans `json:"spans,omitempty"`
	// Versions were deleted, and Places are where words went from those that were rewritten.
	Versions []string        `json:"versions,omitempty"`
	Places   []account.Place `json:"places,omitempty"`
	// Statements went from the versions that a forgotten half of a split shares with the other.
	Statements []string `json:"statements,omitempty"`
	// Pruned are earlier versions of the same matter, which retention had taken. An older copy may still have them.
	Pruned []string `json:"pruned,omitempty"`
}

// Removals are one farmer's, oldest first.
type Removals []Removal

// Forgets reports whether a turn is forgotten whole.
func (rs Removals) Forgets(turn string) bool {
	return slices.ContainsFunc(rs, func(r Removal) bool { return slices.Contains(r.Turns, turn) })
}

// SpansOf returns all that went of a turn, and what the last removal left of it.
func (rs Removals) SpansOf(turn string) (all blank.Spans, found bool) {
	for _, removal := range rs {
		for _, spans := range removal.Spans {
			if spans.Turn == turn {
				all.Gone = append(all.Gone, spans.Gone...)
				all.Kept = spans.Kept
				found = true
			}
		}
	}
	return all, found
}

// Blank returns a turn without its removed spans.
func (rs Removals) Blank(turn schema.Turn) schema.Turn {
	spans, found := rs.SpansOf(turn.ID)
	if !found {
		return turn
	}
	return spans.Blank(turn)
}

// Joined returns the removals of both, each once.
func (rs Removals) Joined(more Removals) Removals {
	all := slices.Clone(rs)
	for _, removal := range more {
		if !all.Has(removal) {
			all = append(all, removal)
		}
	}
	slices.SortStableFunc(all, func(a, b Removal) int { return a.At.Compare(b.At) })
	return all
}

// Has reports whether a removal is among them.
func (rs Removals) Has(removal Removal) bool { return slices.ContainsFunc(rs, removal.sameAs) }

func (r Removal) sameAs(other Removal) bool {
	return r.At.Equal(other.At) && slices.Equal(r.Digests, other.Digests) && slices.Equal(r.Turns, other.Turns) &&
		slices.Equal(r.Versions, other.Versions) && slices.Equal(r.Places, other.Places)
}

// BlankQuotes returns the evidence without the removed spans: a model may quote a whole message for each of its matters.
func (rs Removals) BlankQuotes(evidence []schema.Evidence) []schema.Evidence {
	var left []schema.Evidence
	for _, quote := range evidence {
		if spans, found := rs.SpansOf(quote.Turn); found {
			quote.Quote = spans.InQuote(quote)
		}
		if quote.Quote != "" {
			left = append(left, quote)
		}
	}
	return left
}
