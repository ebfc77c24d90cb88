package memory

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/amulmemory/amul-memory/internal/store"
	"github.com/amulmemory/amul-memory/schema"
)

// Versions of format 1, and those of other programs, are stored without a matter id or statement ids.
// They are derived here from what never changes, so every load gives the same, and nothing is written.

// staffLabel ends the date label with which format 1 marks a statement from staff.
const staffLabel = " (from staff): "

func lacksIDs(entry *store.Entry) bool {
	return entry.MatterID == "" || slices.ContainsFunc(entry.Statements, func(s schema.Statement) bool { return s.ID == "" })
}

func needsAncestors(entry *store.Entry) bool { return lacksIDs(entry) && len(BuildsOn(entry)) > 0 }

// identified returns the lineage with a completed copy in place of each version that lacks ids.
func (l *Lineage) identified() *Lineage {
	if !slices.ContainsFunc(l.versions, lacksIDs) {
		return l
	}
	done := map[string]*store.Entry{}
	versions := make([]*store.Entry, len(l.versions))
	for i, entry := range l.versions {
		versions[i] = l.identify(entry, done)
	}
	return NewLineage(versions)
}

// identify completes entry after the versions that it builds on. It follows only the links that entry
// was written with, which are the same whichever later versions exist.
func (l *Lineage) identify(entry *store.Entry, done map[string]*store.Entry) *store.Entry {
	if !lacksIDs(entry) {
		return entry
	}
	if known := done[entry.ID]; known != nil {
		return known
	}
	completed := new(*entry)
	completed.MatterID = cmp.Or(entry.MatterID, store.MatterID(entry.ID)) // stands if the links form a circle
	done[entry.ID] = completed

	var ancestors []*store.Entry
	for i, id := range BuildsOn(entry) {
		matterID := store.MatterID(id)
		if stored := l.byID[id]; stored != nil {
			ancestor := l.identify(stored, done)
			ancestors = append(ancestors, ancestor)
			matterID = ancestor.MatterID
		}
		if i == 0 && entry.MatterID == "" {
			completed.MatterID = matterID
		}
	}
	completed.Statements = identifyStatements(completed, ancestors)
	return completed
}

// identifyStatements gives each statement the identity that it has in an ancestor, or a new one.
func identifyStatements(entry *store.Entry, ancestors []*store.Entry) []schema.Statement {
	inherited := map[fingerprint][]schema.Statement{}
	for _, ancestor := range ancestors {
		if ancestor.ID == entry.Continues {
			continue // its statements stay in the earlier part
		}
		for i, key := range fingerprints(ancestor) {
			inherited[key] = append(inherited[key], ancestor.Statements[i])
		}
	}
	statements := slices.Clone(entry.Statements)
	added := 0
	for i, key := range fingerprints(entry) {
		own := statements[i]
		if own.ID != "" {
			continue
		}
		if earlier := inherited[key]; len(earlier) > 0 {
			inherited[key] = earlier[1:]
			statements[i] = earlier[0]
			statements[i].Start = own.Start
			statements[i].End = own.End
			continue
		}
		added++
		statements[i].ID = store.StatementID(fmt.Sprintf("%s:%d", entry.ID, added))
		statements[i].MatterID = entry.MatterID
		statements[i].RunID = cmp.Or(own.RunID, entry.RunID)
		statements[i].FromStaff = own.FromStaff || key.quote == "" && isLabelledStaff(entry, own)
	}
	return statements
}

// fingerprint is what a statement keeps from version to version. Its text gains correction marks, and its offsets move.
type fingerprint struct {
	time  int64
	turn  string
	quote string
}

func fingerprints(entry *store.Entry) []fingerprint {
	firstQuote := map[int]schema.Evidence{}
	for _, quote := range slices.Backward(entry.Evidence) {
		firstQuote[quote.Start] = quote
	}
	keys := make([]fingerprint, len(entry.Statements))
	for i, statement := range entry.Statements {
		quote := firstQuote[statement.Start]
		keys[i] = fingerprint{time: statement.Time.UnixNano(), turn: quote.Turn, quote: quote.Quote}
	}
	return keys
}

func isLabelledStaff(entry *store.Entry, statement schema.Statement) bool {
	account := []rune(entry.Account)
	afterDate := statement.Start + len("2006-01-02")
	return statement.Start >= 0 && afterDate < len(account) && strings.HasPrefix(string(account[afterDate:]), staffLabel)
}
