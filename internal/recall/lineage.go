package recall

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/amulmemory/amul-memory/internal/fault"
	"github.com/amulmemory/amul-memory/internal/store"
	"github.com/amulmemory/amul-memory/schema"
)

// lineage joins versions. It takes a link from either end, because other programs write only one.
type lineage struct {
	entries        []*store.Entry
	byID           map[string]*store.Entry
	next, previous map[string][]*store.Entry
}

func newLineage(entries []*store.Entry) *lineage {
	l := &lineage{entries, make(map[string]*store.Entry, len(entries)), map[string][]*store.Entry{}, map[string][]*store.Entry{}}
	for _, entry := range entries {
		l.byID[entry.ID] = entry
	}
	for _, entry := range entries {
		for _, id := range entry.Predecessors() {
			l.join(l.byID[id], entry)
		}
		l.join(entry, l.byID[entry.SupersededBy])
		l.join(entry, l.byID[entry.MergedInto])
	}
	return l
}

func (l *lineage) join(old, successor *store.Entry) {
	if old != nil && successor != nil && old != successor && !slices.Contains(l.next[old.ID], successor) {
		l.next[old.ID] = append(l.next[old.ID], successor)
		l.previous[successor.ID] = append(l.previous[successor.ID], old)
	}
}

// reach returns from, and then every version that links lead to from there, nearest first.
func (l *lineage) reach(links map[string][]*store.Entry, from ...*store.Entry) []*store.Entry {
	reached, seen := slices.Clone(from), setOf(from)
	for i := 0; i < len(reached); i++ {
		for _, entry := range links[reached[i].ID] {
			if !seen[entry] {
				reached, seen[entry] = append(reached, entry), true
			}
		}
	}
	return reached
}

func (l *lineage) where(keep func(*store.Entry) bool) []*store.Entry {
	return slices.DeleteFunc(slices.Clone(l.entries), func(e *store.Entry) bool { return !keep(e) })
}

// withoutHidden keeps the versions that lead to a current memory and to no hidden one. A memory
// that another program retired without a successor was meant to go too.
func (l *lineage) withoutHidden() *lineage {
	alive := setOf(l.reach(l.previous, l.where((*store.Entry).Current)...))
	hidden := setOf(l.reach(l.previous, l.where(func(e *store.Entry) bool { return e.HiddenBy != "" })...))
	return newLineage(l.where(func(e *store.Entry) bool { return alive[e] && !hidden[e] }))
}

// asOf returns the versions that hold no turn after t, and those of them that were current then.
func (l *lineage) asOf(t time.Time) (known *lineage, current []*store.Entry) {
	past := l.where(func(e *store.Entry) bool {
		said := e.LastSaid
		if said.IsZero() {
			said = e.RecordedAt
		}
		return !said.IsZero() && !said.After(t)
	})
	var predecessors []*store.Entry
	for _, entry := range past {
		predecessors = append(predecessors, l.previous[entry.ID]...)
	}
	replaced := setOf(l.reach(l.previous, predecessors...))
	for _, entry := range past {
		gone := !entry.Current() && len(l.next[entry.ID]) == 0 && !entry.SupersededAt.After(t)
		if !replaced[entry] && !gone {
			current = append(current, entry)
		}
	}
	return newLineage(past), current
}

// profileAsOf keeps the fields whose evidence is all from t or before. Earlier values are not stored.
func profileAsOf(profile schema.Profile, t time.Time) schema.Profile {
	then := schema.Profile{Values: map[string]string{}, Evidence: map[string][]schema.Evidence{}}
	for field, value := range profile.Values {
		evidence := profile.Evidence[field]
		if len(evidence) > 0 && !slices.ContainsFunc(evidence, func(e schema.Evidence) bool { return e.Time.IsZero() || e.Time.After(t) }) {
			then.Values[field], then.Evidence[field] = value, evidence
		}
	}
	return then
}

func setOf[T comparable](items []T) map[T]bool {
	set := make(map[T]bool, len(items))
	for _, item := range items {
		set[item] = true
	}
	return set
}

// lineage loads, once, every version that this reader may see.
func (r *Recall) lineage(ctx context.Context) (*lineage, error) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.versions == nil {
		entries, err := r.view.Versions(ctx)
		if err != nil {
			return nil, err
		}
		if r.versions = newLineage(entries); !r.operator {
			r.versions = r.versions.withoutHidden()
		}
	}
	return r.versions, nil
}

// errUnknown is the same for another farmer's memory, a hidden one and one that never was.
var errUnknown = fmt.Errorf("%w for this farmer; take a reference from a list or a search", store.ErrNotFound)

func cleanRef(ref string) string { return strings.ToLower(strings.TrimSpace(ref)) }

// Version returns the very version that ref names, retired or not.
func (r *Recall) Version(ctx context.Context, ref string) (*store.Entry, error) {
	if ref = cleanRef(ref); ref == "" {
		return nil, fault.Input("the memory reference is empty; take one from a list or a search")
	}
	if entry := r.find(ref); entry != nil {
		return entry, nil
	}
	versions, err := r.lineage(ctx)
	if err != nil {
		return nil, err
	}
	if entry := versions.byID[ref]; entry != nil {
		return r.engine.laidOut(entry), nil
	}
	return nil, errUnknown
}

// Resolve returns the current version of the memory that ref names in any of its versions.
// For the operator, a hidden memory resolves to its last version.
func (r *Recall) Resolve(ctx context.Context, ref string) (*store.Entry, error) {
	named, err := r.Version(ctx, ref)
	if err != nil || r.IsCurrent(named) {
		return named, err
	}
	versions, err := r.lineage(ctx)
	if err != nil {
		return nil, err
	}
	later := versions.reach(versions.next, named)
	for _, entry := range later {
		if current := r.find(entry.ID); current != nil {
			return current, nil
		}
	}
	return r.engine.laidOut(later[len(later)-1]), nil
}

// IsCurrent reports whether entry is current for this Recall, which may be of an earlier date.
func (r *Recall) IsCurrent(entry *store.Entry) bool { return r.find(entry.ID) != nil }

// History returns the versions of the memory that ref names, with those merged into it, oldest
// first and ending with what [Recall.Resolve] gives. A limit above zero keeps the newest.
func (r *Recall) History(ctx context.Context, ref string, limit int) (history []*store.Entry, truncated bool, err error) {
	last, err := r.Resolve(ctx, ref)
	if err != nil {
		return nil, false, err
	}
	versions, err := r.lineage(ctx)
	if err != nil {
		return nil, false, err
	}
	if limit, err = orDefault(limit, len(versions.entries)+1); err != nil {
		return nil, false, err
	}
	earlier := versions.reach(versions.previous, versions.previous[last.ID]...)
	earlier = slices.DeleteFunc(earlier, func(e *store.Entry) bool { return e.ID == last.ID })
	// Versions with the same newest turn keep the order of their links.
	slices.Reverse(earlier)
	slices.SortStableFunc(earlier, func(a, b *store.Entry) int { return a.LastSaid.Compare(b.LastSaid) })
	for _, entry := range earlier[max(0, len(earlier)+1-limit):] {
		history = append(history, r.engine.laidOut(entry))
	}
	return append(history, last), len(earlier) >= limit, nil
}

// LatestPart returns the part of a continued account that says where the matter stands now.
// For most memories that is entry itself.
func (r *Recall) LatestPart(entry *store.Entry) *store.Entry {
	for range r.current {
		next := r.nextPart(entry)
		if next == nil {
			break
		}
		entry = next
	}
	return entry
}

func (r *Recall) nextPart(entry *store.Entry) *store.Entry {
	for _, other := range r.current {
		continues := other.Continues != "" && (other.Continues == entry.ID || other.Continues == entry.PreviousVersion)
		if other.ID != entry.ID && (continues || other.ID == entry.ContinuedIn) {
			return other
		}
	}
	return nil
}
