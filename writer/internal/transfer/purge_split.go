package transfer

import (
	"slices"

	"github.com/amulmemory/amul-memory/internal/memory"
	"github.com/amulmemory/amul-memory/internal/store"
	"github.com/amulmemory/amul-memory/writer/internal/account"
	"github.com/amulmemory/amul-memory/writer/internal/journal"
)

// removeStatements takes a forgotten half out of the versions from before its split, and adds what went to gone.
// It returns the newest versions of which nothing is left, which must go whole.
func (p *purging) removeStatements(removal journal.Removal, gone *account.Removed) (emptied []string) {
	if len(removal.Statements) == 0 {
		return nil
	}
	lineage := memory.Identify(p.lineage().Versions())
	halves := lineage.Family(removal.Versions...)
	var holders []string
	for _, entry := range lineage.Versions() {
		isGone := func(statement account.Statement) bool {
			return slices.Contains(removal.Statements, statement.Origin.ID)
		}
		if !slices.Contains(halves, entry) && slices.ContainsFunc(account.Of(&entry.Memory), isGone) {
			holders = append(holders, entry.ID)
		}
	}
	for _, entry := range lineage.Family(holders...) {
		next, cut := account.WithoutStatements(entry, removal.Statements, p.Limits)
		for _, statement := range cut {
			gone.Prose = append(gone.Prose, statement.Text)
			gone.Evidence = append(gone.Evidence, statement.Evidence...)
			for _, quote := range statement.Evidence {
				gone.Turns = append(gone.Turns, quote.Turn)
			}
		}
		if next != entry {
			p.rewrite(next)
		}
		if next.Account == account.RemovedText && endsItsMatter(lineage, entry) {
			emptied = append(emptied, entry.ID)
		}
	}
	return emptied
}

func endsItsMatter(lineage *memory.Lineage, entry *store.Entry) bool {
	return lineage.Successor(entry.ID) == nil && !memory.IsClosedPart(entry)
}
