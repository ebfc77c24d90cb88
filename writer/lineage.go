package writer

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"github.com/amulmemory/amul-memory/internal/fault"
	"github.com/amulmemory/amul-memory/internal/store"
	"github.com/amulmemory/amul-memory/schema"
)

// everyVersion reads all the farmer's versions from the store, with their chunk points but no vectors.
func (s *Session) everyVersion(ctx context.Context) ([]*store.Entry, error) {
	held, err := store.Load(ctx, s.parts.Store, store.Filter{Farmer: s.farmer})
	return held.Entries, err
}

// lineage holds, for each version, those that it is linked to: earlier, later, merged or continued.
type lineage map[string][]string

func lineageOf(all []*store.Entry) lineage {
	l := lineage{}
	for _, entry := range all {
		for _, other := range append(entry.Predecessors(), entry.SupersededBy, entry.MergedInto, entry.Continues, entry.ContinuedIn) {
			if other != "" {
				l[entry.ID], l[other] = append(l[entry.ID], other), append(l[other], entry.ID)
			}
		}
	}
	return l
}

func (l lineage) reach(refs ...string) map[string]bool {
	reached := map[string]bool{}
	for queue := slices.Clone(refs); len(queue) > 0; queue = queue[1:] {
		if !reached[queue[0]] {
			reached[queue[0]], queue = true, append(queue, l[queue[0]]...)
		}
	}
	return reached
}

// familyOf returns the named versions and all that are linked to them.
func familyOf(all []*store.Entry, refs ...string) []*store.Entry {
	reached := lineageOf(all).reach(refs...)
	return slices.DeleteFunc(slices.Clone(all), func(e *store.Entry) bool { return !reached[e.ID] })
}

// currentOf returns the id of the current version that ref has led to, or ref if there is none.
func (s *Session) currentOf(all []*store.Entry, ref string) string {
	if s.view.Find(ref) != nil {
		return ref
	}
	for _, entry := range slices.Backward(familyOf(all, ref)) {
		if entry.Current() {
			return entry.ID
		}
	}
	return ref
}

// withStored is withFarmer for a decision on something stored. With no store it fails as unknown, and creates none.
func (w *Writer) withStored(ctx context.Context, farmer string, unknown error, do func(*Session) error) error {
	described, err := w.parts.Store.Describe(ctx)
	if err != nil || !described.Exists {
		return cmp.Or(err, unknown)
	}
	return w.withFarmer(ctx, farmer, do)
}

// withMemory runs a decision on one of the farmer's memories, given by any of its versions.
// A wrong reference is refused before anything is created.
func (w *Writer) withMemory(ctx context.Context, farmer, ref string, do func(s *Session, family []*store.Entry, ref string) error) error {
	farmer, ref = schema.FarmerID(farmer), strings.ToLower(strings.TrimSpace(ref))
	unknown := fault.Input("%w of this farmer: %q; see list", store.ErrNotFound, ref)
	return w.withStored(ctx, farmer, unknown, func(s *Session) error {
		all, err := s.everyVersion(ctx)
		if err != nil {
			return err
		}
		if !slices.ContainsFunc(all, func(e *store.Entry) bool { return e.ID == ref }) {
			return unknown
		}
		return do(s, familyOf(all, ref), ref)
	})
}
