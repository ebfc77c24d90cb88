package writer

import (
	"cmp"
	"slices"

	"github.com/amulmemory/amul-memory/internal/memory"
	"github.com/amulmemory/amul-memory/internal/store"
	"github.com/amulmemory/amul-memory/schema"
)

// resolve turns references into current memories. One that an earlier proposal of this draft
// replaced leads to its successor.
func (d *Draft) resolve(field string, refs []string) ([]*store.Entry, *refusal) {
	var entries []*store.Entry
	for _, ref := range refs {
		entry := d.view.Follow(ref)
		if _, touched := d.touched[ref]; entry == nil || (entry.ID != ref && !touched) {
			return nil, refuse(
				schema.CodeReference,
				"its %s names a memory that is not a current memory of this farmer; use a ref that you were shown, or none",
				field,
			).in(field, ref)
		}
		if !slices.Contains(entries, entry) {
			entries = append(entries, entry)
		}
	}
	return entries, nil
}

// mergeable returns the open ends of the accounts to be merged. A version can continue one account only.
func (d *Draft) mergeable(entries []*store.Entry) ([]*store.Entry, *refusal) {
	var ends []*store.Entry
	continued := ""
	for _, entry := range entries {
		entry = memory.OpenPart(d.view.Current(), entry)
		if slices.Contains(ends, entry) {
			continue
		}
		continued = cmp.Or(continued, entry.Continues)
		if entry.Continues != "" && entry.Continues != continued {
			return nil, refuse(schema.CodeShape, "both accounts are too long for one memory; update one of them instead").in(
				"replaces",
				entry.ID,
			)
		}
		ends = append(ends, entry)
	}
	return ends, nil
}
