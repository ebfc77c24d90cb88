// Package memory holds one farmer's memories in process. A [View] lays planned writes over what is
// stored, so that a later batch sees what an earlier one planned, in a dry run too. A [Lineage] is
// the only reading of the links between versions.
package memory

import (
	"context"
	"encoding/json"
	"maps"
	"slices"

	"github.com/amulmemory/amul-memory/internal/store"
	"github.com/amulmemory/amul-memory/schema"
)

// View is a farmer's current memories and standing record. Reads may be concurrent; a change may not.
// It never changes an entry in place, so an entry's address can key a cache.
type View struct {
	farmer  string
	reader  store.Reader
	current []*store.Entry
	// retired holds the versions that planned writes replaced or hid.
	retired        map[string]*store.Entry
	profile        schema.Profile
	profilePayload json.RawMessage
}

// Load reads the farmer's current memories, with their vectors if asked. Each has its matter id and
// statement ids, which costs a second scan while a memory with earlier versions is stored without them.
func Load(ctx context.Context, r store.Reader, farmer string, vectors bool) (*View, error) {
	view, err := LoadAsStored(ctx, r, farmer, vectors)
	if err != nil {
		return nil, err
	}
	versions := view.current
	if slices.ContainsFunc(view.current, needsAncestors) {
		versions, err = view.storedAndPlanned(ctx)
		if err != nil {
			return nil, err
		}
	}
	identified := NewLineage(versions).identified()
	for i, entry := range view.current {
		view.current[i] = identified.Find(entry.ID)
	}
	return view, nil
}

// LoadAsStored is [Load] in one scan, for searches: it derives no ids.
func LoadAsStored(ctx context.Context, r store.Reader, farmer string, vectors bool) (*View, error) {
	held, err := store.Load(ctx, r, store.Filter{Farmer: farmer, CurrentOnly: true, Vectors: vectors})
	if err != nil {
		return nil, err
	}
	view := Of(r, farmer, held.Entries, held.Profile)
	view.profilePayload = held.ProfilePayload
	return view, nil
}

// Of makes a view in which the given entries are the current ones, such as those of an earlier date.
func Of(r store.Reader, farmer string, entries []*store.Entry, profile schema.Profile) *View {
	return &View{
		farmer:  farmer,
		reader:  r,
		current: slices.SortedFunc(slices.Values(entries), store.ByAge),
		retired: map[string]*store.Entry{},
		profile: profile,
	}
}

// Farmer returns whose memories these are.
func (v *View) Farmer() string { return v.farmer }

// Current returns the current memories, oldest first. The caller must not change the slice.
// If the store was read in the middle of a write, a version and its successor may both be in it.
func (v *View) Current() []*store.Entry { return v.current }

// Find returns the current memory with that id, or nil.
func (v *View) Find(id string) *store.Entry {
	for _, entry := range v.current {
		if entry.ID == id {
			return entry
		}
	}
	return nil
}

// Follow is [View.Find], but goes on from a version that a planned write replaced to its successor.
func (v *View) Follow(id string) *store.Entry {
	if entry := v.Find(id); entry != nil {
		return entry
	}
	known := slices.Concat(v.current, slices.SortedFunc(maps.Values(v.retired), store.ByAge))
	return NewLineage(known).Current(id)
}

// Profile returns the standing record. The caller must not change its maps.
func (v *View) Profile() schema.Profile { return v.profile }

// ProfilePayload returns the standing record as it was stored when the view was loaded, or nil.
func (v *View) ProfilePayload() json.RawMessage { return v.profilePayload }

// Versions returns every version of every memory, retired and hidden ones included, oldest first.
// Those read from the store come without chunk points or vectors.
func (v *View) Versions(ctx context.Context) ([]*store.Entry, error) {
	lineage, err := v.Lineage(ctx)
	if err != nil {
		return nil, err
	}
	return lineage.Versions(), nil
}

// Lineage joins the versions that [View.Versions] gives.
func (v *View) Lineage(ctx context.Context) (*Lineage, error) {
	versions, err := v.storedAndPlanned(ctx)
	if err != nil {
		return nil, err
	}
	return NewLineage(versions).identified(), nil
}

func (v *View) storedAndPlanned(ctx context.Context) ([]*store.Entry, error) {
	held, err := store.Load(ctx, v.reader, store.Filter{Farmer: v.farmer, NotTypes: store.InternalTypes()})
	if err != nil {
		return nil, err
	}
	byID := map[string]*store.Entry{}
	for _, entry := range slices.Concat(held.Entries, v.current) {
		byID[entry.ID] = entry
	}
	maps.Copy(byID, v.retired)
	return slices.SortedFunc(maps.Values(byID), store.ByAge), nil
}

// Clone returns a view that can change without changing v.
func (v *View) Clone() *View {
	clone := *v
	clone.current = slices.Clone(v.current)
	clone.retired = maps.Clone(v.retired)
	return &clone
}

// Put lays a version over the view, in place of any with its id. A retired one stops being current.
func (v *View) Put(entry *store.Entry) {
	v.current = slices.DeleteFunc(slices.Clone(v.current), func(e *store.Entry) bool { return e.ID == entry.ID })
	if !entry.Current() {
		v.retired[entry.ID] = entry
		return
	}
	delete(v.retired, entry.ID)
	at, _ := slices.BinarySearchFunc(v.current, entry, store.ByAge)
	v.current = slices.Insert(v.current, at, entry)
}

// SetProfile lays a standing record over the view.
func (v *View) SetProfile(profile schema.Profile) { v.profile = profile }
