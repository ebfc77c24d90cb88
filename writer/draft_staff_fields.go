package writer

import (
	"encoding/json"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/amulmemory/amul-memory/internal/store"
	"github.com/amulmemory/amul-memory/schema"
)

// editsOf returns the fields that a person's proposal sets or clears.
func editsOf(p schema.Proposal, at time.Time) schema.StaffEdits {
	edits := schema.StaffEdits{}
	if p.ExpiresAt != "" {
		edits[schema.DeadlineField] = at
	}
	for key := range p.Metadata {
		edits[schema.MetadataField(key)] = at
	}
	return edits
}

// withoutStaffFields drops from a proposal what staff have set or cleared since it was said.
func withoutStaffFields(p schema.Proposal, edits schema.StaffEdits, said time.Time) schema.Proposal {
	if edits.Outlast(schema.DeadlineField, said) {
		p.ExpiresAt = ""
	}
	p.Metadata = maps.Clone(p.Metadata)
	maps.DeleteFunc(p.Metadata, func(key string, _ json.RawMessage) bool { return edits.Outlast(schema.MetadataField(key), said) })
	return p
}

// keepStaffFields undoes what a model's merge with older memories did to a field that staff set or cleared.
func keepStaffFields(next *store.Entry, before []*store.Entry) {
	for _, entry := range before {
		for field, at := range entry.StaffSet {
			spokeSince := func(other *store.Entry) bool { return other != entry && other.LastSaid.After(at) }
			if next.StaffSet[field].After(at) || slices.ContainsFunc(before, spokeSince) {
				continue
			}
			key, isMetadata := strings.CutPrefix(field, schema.MetadataField(""))
			switch {
			case !isMetadata:
				next.ExpiresAt = entry.ExpiresAt
			case entry.Metadata[key] == nil:
				delete(next.Metadata, key)
			default:
				next.Metadata[key] = entry.Metadata[key]
			}
		}
	}
}
