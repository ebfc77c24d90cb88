package recall

import (
	"context"
	"fmt"
	"math"
	"slices"
	"strings"
	"time"

	"github.com/amulmemory/amul-memory/internal/fault"
	"github.com/amulmemory/amul-memory/internal/memory"
	"github.com/amulmemory/amul-memory/internal/store"
	"github.com/amulmemory/amul-memory/schema"
)

// profileAsOf keeps the fields whose evidence is all from t or before. Earlier values are not stored.
func profileAsOf(profile schema.Profile, t time.Time) schema.Profile {
	notKnownThen := func(e schema.Evidence) bool { return e.Time.IsZero() || e.Time.After(t) }
	then := schema.Profile{Values: map[string]string{}, Evidence: map[string][]schema.Evidence{}}
	for field, value := range profile.Values {
		evidence := profile.Evidence[field]
		if at, fromStaff := profile.FromStaff(field); fromStaff && !at.After(t) {
			then.Values[field] = value
			then.StaffSet = then.StaffSet.Joined(schema.StaffEdits{field: at})
		}
		if len(evidence) > 0 && !slices.ContainsFunc(evidence, notKnownThen) {
			then.Values[field] = value
			then.Evidence[field] = evidence
		}
	}
	return then
}

// lineage loads, once, every version that this reader may see.
func (r *Recall) lineage(ctx context.Context) (*memory.Lineage, error) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.versions != nil {
		return r.versions, nil
	}
	versions, err := r.view.Lineage(ctx)
	if err != nil {
		return nil, err
	}
	if !r.operator {
		versions = versions.WithoutHidden()
	}
	r.versions = versions
	return versions, nil
}

// errUnknown is the same for another farmer's memory, a hidden one and one that never was.
var errUnknown = fmt.Errorf("%w for this farmer; take a reference from a list or a search", store.ErrNotFound)

func cleanRef(ref string) string { return strings.ToLower(strings.TrimSpace(ref)) }

// Version returns the very version that ref names, retired or not.
func (r *Recall) Version(ctx context.Context, ref string) (*store.Entry, error) {
	ref = cleanRef(ref)
	if ref == "" {
		return nil, fault.Input("the memory reference is empty; take one from a list or a search")
	}
	if entry := r.find(ref); entry != nil {
		return entry, nil
	}
	versions, err := r.lineage(ctx)
	if err != nil {
		return nil, err
	}
	if entry := versions.Find(ref); entry != nil {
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
	later := versions.Later(named.ID)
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
	limit, err = orDefault(limit, math.MaxInt)
	if err != nil {
		return nil, false, err
	}
	earlier := versions.Earlier(last.ID)
	truncated = len(earlier) >= limit
	if truncated {
		earlier = earlier[len(earlier)-(limit-1):]
	}
	for _, entry := range earlier {
		history = append(history, r.engine.laidOut(entry))
	}
	return append(history, last), truncated, nil
}

// LatestPart returns the part of a continued account that says where the matter stands now.
// For most memories that is entry itself.
func (r *Recall) LatestPart(entry *store.Entry) *store.Entry {
	return memory.OpenPart(r.current, entry)
}

// embedRetired embeds, once, the versions that were current on an earlier date: they are stored without vectors.
func (r *Recall) embedRetired(ctx context.Context) error {
	if r.asOf.IsZero() || r.retiredVectors.Load() != nil {
		return nil
	}
	var texts []string
	for _, entry := range r.current {
		if !entry.Current() {
			texts = append(texts, entry.Summary())
			texts = append(texts, entry.Passages()...)
		}
	}
	if len(texts) == 0 {
		return nil
	}
	made, err := r.engine.embedder.Documents(ctx, texts)
	if err != nil {
		return fmt.Errorf("embed the earlier versions: %w", err)
	}
	vectors := map[string][]float32{}
	for i, text := range texts {
		vectors[text] = made[i]
	}
	r.retiredVectors.Store(&vectors)
	return nil
}
