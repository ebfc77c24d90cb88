package memory

import (
	"context"
	"slices"

	"github.com/amulmemory/amul-memory/internal/store"
)

// Lineage joins the versions of one farmer's memories. It takes a link from either end, because other
// programs write only one, and it bears missing versions, forks and circles. It never changes.
type Lineage struct {
	versions []*store.Entry
	byID     map[string]*store.Entry
	// next and previous hold, by id, the stored versions that replace one and that it replaces.
	next     map[string][]*store.Entry
	previous map[string][]*store.Entry
}

// NewLineage joins the given versions, which should be oldest first.
func NewLineage(versions []*store.Entry) *Lineage {
	l := &Lineage{
		versions: versions,
		byID:     make(map[string]*store.Entry, len(versions)),
		next:     map[string][]*store.Entry{},
		previous: map[string][]*store.Entry{},
	}
	for _, entry := range versions {
		l.byID[entry.ID] = entry
	}
	for _, entry := range versions {
		for _, id := range entry.Predecessors() {
			l.join(l.byID[id], entry)
		}
		l.join(entry, l.byID[entry.SupersededBy])
		l.join(entry, l.byID[entry.MergedInto])
	}
	for _, entry := range versions { // last, so that a split version leads to the rest before the moved half
		for _, id := range splitSources(entry) {
			l.join(l.byID[id], entry)
		}
	}
	return l
}

// LoadLineage reads every version of the farmer with its chunk points, its matter id and its statement ids.
func LoadLineage(ctx context.Context, r store.Reader, farmer string) (*Lineage, error) {
	held, err := store.Load(ctx, r, store.Filter{Farmer: farmer})
	if err != nil {
		return nil, err
	}
	return NewLineage(held.Entries).identified(), nil
}

func (l *Lineage) join(old, successor *store.Entry) {
	if old == nil || successor == nil || slices.Contains(l.next[old.ID], successor) {
		return
	}
	l.next[old.ID] = append(l.next[old.ID], successor)
	l.previous[successor.ID] = append(l.previous[successor.ID], old)
}

// Versions returns every version, in the order given. The caller must not change the slice.
func (l *Lineage) Versions() []*store.Entry { return l.versions }

// Find returns the very version with that id, or nil.
func (l *Lineage) Find(id string) *store.Entry { return l.byID[id] }

// Predecessors returns the stored versions that id directly replaces.
func (l *Lineage) Predecessors(id string) []*store.Entry { return l.previous[id] }

// Successor returns the stored version that directly replaces id, or nil.
// At a fork it is the one that id names itself, or else the newest.
func (l *Lineage) Successor(id string) *store.Entry {
	successors := l.next[id]
	if len(successors) == 0 {
		return nil
	}
	for _, named := range []string{l.byID[id].MergedInto, l.byID[id].SupersededBy} {
		if successor := l.byID[named]; successor != nil {
			return successor
		}
	}
	return successors[len(successors)-1]
}

// Later returns the version id and then all that it has led to, nearest first. An unknown id gives none.
func (l *Lineage) Later(id string) []*store.Entry {
	entry := l.byID[id]
	if entry == nil {
		return nil
	}
	return reach(l.next, entry)
}

// Current returns the nearest current version that id is or has led to, or nil if the memory is hidden or unknown.
// For a closed part of an account it is that part's current version; see [OpenPart].
func (l *Lineage) Current(id string) *store.Entry {
	for _, entry := range l.Later(id) {
		if entry.Current() {
			return entry
		}
	}
	return nil
}

// Earlier returns the versions that led to id, those merged into it included, oldest first.
func (l *Lineage) Earlier(id string) []*store.Entry {
	entry := l.byID[id]
	if entry == nil {
		return nil
	}
	earlier := reach(l.previous, entry)[1:]
	// Versions of the same time keep the order of their links.
	slices.Reverse(earlier)
	slices.SortStableFunc(earlier, func(a, b *store.Entry) int { return a.LastChanged().Compare(b.LastChanged()) })
	return earlier
}

// Family returns the named versions and all that are linked to them: earlier, later, merged or continued.
// Two versions that link to the same missing one are of one family. A split ends a family; see [Lineage.WithPast].
func (l *Lineage) Family(ids ...string) []*store.Entry {
	reached := reachIDs(l.neighbours(), ids)
	return l.where(func(e *store.Entry) bool { return reached[e.ID] })
}

// BuildsOn returns the ids of the versions that must stay for entry to be whole: those it replaces or is a half of,
// and the part it continues.
func BuildsOn(entry *store.Entry) []string {
	ids := append(entry.Predecessors(), splitSources(entry)...)
	if entry.Continues != "" {
		ids = append(ids, entry.Continues)
	}
	return ids
}

// neighbours holds both ends of every link within a family, by id.
func (l *Lineage) neighbours() map[string][]string {
	linked := map[string][]string{}
	for _, entry := range l.versions {
		for _, other := range append(BuildsOn(entry), entry.SupersededBy, entry.MergedInto, entry.ContinuedIn) {
			if other != "" && !l.isSplitInto(entry.ID, other) && !l.isSplitInto(other, entry.ID) {
				linked[entry.ID] = append(linked[entry.ID], other)
				linked[other] = append(linked[other], entry.ID)
			}
		}
	}
	return linked
}

func (l *Lineage) isSplitInto(whole, half string) bool {
	entry := l.byID[half]
	return entry != nil && slices.Contains(splitSources(entry), whole)
}

func (l *Lineage) where(keep func(*store.Entry) bool) []*store.Entry {
	return slices.DeleteFunc(slices.Clone(l.versions), func(e *store.Entry) bool { return !keep(e) })
}

// reach returns from, and then every version that links lead to from there, nearest first.
func reach(links map[string][]*store.Entry, from ...*store.Entry) []*store.Entry {
	reached := slices.Clone(from)
	seen := idsOf(from)
	for i := 0; i < len(reached); i++ {
		for _, entry := range links[reached[i].ID] {
			if !seen[entry.ID] {
				seen[entry.ID] = true
				reached = append(reached, entry)
			}
		}
	}
	return reached
}

func reachIDs(links map[string][]string, from []string) map[string]bool {
	reached := map[string]bool{}
	queue := slices.Clone(from)
	for i := 0; i < len(queue); i++ {
		id := queue[i]
		if !reached[id] {
			reached[id] = true
			queue = append(queue, links[id]...)
		}
	}
	return reached
}

func idsOf(entries []*store.Entry) map[string]bool {
	ids := make(map[string]bool, len(entries))
	for _, entry := range entries {
		ids[entry.ID] = true
	}
	return ids
}
