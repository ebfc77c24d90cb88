package memory

import (
	"slices"

	"github.com/amulmemory/amul-memory/internal/store"
)

// An account that reaches its size limit is closed and goes on in a new part. All its parts stay
// current, so the functions here need the current memories only.

// IsClosedPart reports whether the account goes on in a later part. A closed part does not say where the matter stands.
func IsClosedPart(entry *store.Entry) bool { return entry.ContinuedIn != "" }

// IsContinuation reports whether the account begins in an earlier part.
func IsContinuation(entry *store.Entry) bool { return entry.Continues != "" }

// NextPart returns the one of current in which entry's account goes on, or nil.
func NextPart(current []*store.Entry, entry *store.Entry) *store.Entry {
	for _, other := range current {
		if follows(other, entry) {
			return other
		}
	}
	return nil
}

// PreviousPart returns the one of current whose account entry continues, or nil.
func PreviousPart(current []*store.Entry, entry *store.Entry) *store.Entry {
	for _, other := range current {
		if follows(entry, other) {
			return other
		}
	}
	return nil
}

// OpenPart returns the part of entry's account that says where the matter stands. For most memories that is entry itself.
func OpenPart(current []*store.Entry, entry *store.Entry) *store.Entry {
	for range current {
		next := NextPart(current, entry)
		if next == nil {
			break
		}
		entry = next
	}
	return entry
}

// Parts returns entry, and then those of current that are other parts of its account, nearest first.
func Parts(current []*store.Entry, entry *store.Entry) []*store.Entry {
	parts := []*store.Entry{entry}
	for i := 0; i < len(parts); i++ {
		for _, other := range current {
			adjacent := follows(other, parts[i]) || follows(parts[i], other)
			if adjacent && !slices.Contains(parts, other) {
				parts = append(parts, other)
			}
		}
	}
	return parts
}

// follows reports whether later is the part after earlier. A link names the version of its time and is
// carried on unchanged, so both may name retired versions. The closing version's id is derived from
// its continuation's, which lets the two ends find each other however often either is replaced.
func follows(later, earlier *store.Entry) bool {
	switch {
	case later.ID == earlier.ID:
		return false
	case IsClosedPart(earlier) && later.ID == earlier.ContinuedIn:
		return true
	case !IsContinuation(later):
		return false
	case later.Continues == earlier.ID || later.Continues == earlier.PreviousVersion:
		return true
	}
	return IsClosedPart(earlier) && later.Continues == store.ClosedPartID(earlier.ContinuedIn)
}
