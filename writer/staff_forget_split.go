package writer

import (
	"maps"
	"slices"
	"strings"

	"github.com/amulmemory/amul-memory/internal/fault"
	"github.com/amulmemory/amul-memory/internal/memory"
	"github.com/amulmemory/amul-memory/internal/store"
	"github.com/amulmemory/amul-memory/writer/internal/account"
	"github.com/amulmemory/amul-memory/writer/internal/journal"
)

// The versions from before a split hold the words of both halves. A removal from one half
// takes that half's words out of them, and leaves the other half and its history.

// checkNotSplit refuses a ref from before a split, which does not say which half is meant.
func checkNotSplit(lineage *memory.Lineage, ref string) error {
	var refs []string
	for _, half := range lineage.Halves(ref) {
		refs = append(refs, currentOf(lineage, half.ID))
	}
	if len(refs) == 0 {
		return nil
	}
	return fault.Input("that memory has been split; name what it became: %s", strings.Join(distinct(refs, cleanRef), " or "))
}

// otherHalves returns the families that were split off from own, which holds a family with its past.
func otherHalves(lineage *memory.Lineage, own []*store.Entry) []*store.Entry {
	var ids []string
	for _, entry := range lineage.Versions() {
		sharesPast := memory.IsHalf(entry) && slices.ContainsFunc(lineage.Predecessors(entry.ID), func(whole *store.Entry) bool {
			return slices.Contains(own, whole)
		})
		if sharesPast && !slices.Contains(own, entry) {
			ids = append(ids, entry.ID)
		}
	}
	return lineage.Family(ids...)
}

// dividePast deletes the versions from before a split that no other half needs, and notes what goes from the others.
func (r *removal) dividePast(lineage *memory.Lineage) {
	own := lineage.WithPast(r.gone.Memories...)
	others := otherHalves(lineage, own)
	var otherIDs []string
	for _, entry := range others {
		otherIDs = append(otherIDs, entry.ID)
	}
	needed := lineage.WithPast(otherIDs...)
	for _, entry := range own {
		switch {
		case slices.Contains(r.gone.Memories, entry.ID):
		case slices.Contains(needed, entry):
			r.shared = append(r.shared, entry)
		default:
			r.change.Remove(entry)
			r.gone.Memories = append(r.gone.Memories, entry.ID)
			r.gone.Turns = append(r.gone.Turns, entry.Turns...)
			r.report.Versions++
		}
	}
	if !slices.ContainsFunc(own, func(e *store.Entry) bool { return len(e.Sides) > 0 }) {
		return
	}
	// Those of its own versions count too: an older export may hold them in a version that has been pruned since.
	spared := statementIDs(others...)
	r.statements = slices.DeleteFunc(slices.Sorted(maps.Keys(statementIDs(own...))), func(id string) bool { return spared[id] })
}

// rewriteShared takes the forgotten half out of the versions that it shares with another.
func (s *Session) rewriteShared(r *removal, removed journal.Removal, lineage *memory.Lineage) {
	if len(r.shared) == 0 {
		return
	}
	left := slices.DeleteFunc(slices.Clone(lineage.Versions()), func(e *store.Entry) bool { return slices.Contains(r.gone.Memories, e.ID) })
	hidden := memory.NewLineage(left).Hidden()
	for _, entry := range r.shared {
		stripped, _ := account.WithoutStatements(entry, r.statements, s.parts.Limits)
		if stripped == entry && entry.Withheld == hidden[entry.ID] {
			continue
		}
		next := &store.Entry{Memory: stripped.Memory, Payload: stripped.Payload}
		next.Withheld = hidden[entry.ID] // a wish that is now granted had hidden it
		next.Evidence = journal.Removals{removed}.BlankQuotes(next.Evidence)
		for _, chunk := range next.Chunks { // a retired version has no vectors
			next.ChunkPoints = append(next.ChunkPoints, store.ChunkPoint{ID: store.ChunkID(next.ID, chunk.Number), Chunk: chunk, Retired: true})
		}
		r.change.Rewrite(entry, next)
		r.report.Versions++
	}
}
