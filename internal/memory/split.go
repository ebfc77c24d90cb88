package memory

import (
	"slices"

	"github.com/amulmemory/amul-memory/internal/store"
	"github.com/amulmemory/amul-memory/schema"
)

// A split retires every part of an account, and starts two families that both link back to it.
// Each later version of a half carries that half's side, which is what keeps the two apart.

// KeptApart reports whether a person has split the two memories, so that only a person may join them.
func KeptApart(a, b *store.Entry) bool { return Opposed(a.Sides, b.Sides) }

// Opposed reports whether a and b hold the two sides of any one split.
func Opposed(a, b []schema.Side) bool {
	return slices.ContainsFunc(a, func(side schema.Side) bool { return slices.Contains(b, side.Other()) })
}

// JoinSides returns the sides of a memory made of several. A split whose two sides meet in it is undone.
func JoinSides(lists ...[]schema.Side) []schema.Side {
	all := slices.Concat(lists...)
	var joined []schema.Side
	for _, side := range all {
		if !slices.Contains(all, side.Other()) && !slices.Contains(joined, side) {
			joined = append(joined, side)
		}
	}
	return joined
}

// SidesOfTurn returns the sides on which people have put a turn. A split whose halves both rest on it gives none.
func SidesOfTurn(current []*store.Entry, turn string) []schema.Side {
	var lists [][]schema.Side
	for _, entry := range current {
		if slices.Contains(entry.Turns, turn) {
			lists = append(lists, entry.Sides)
		}
	}
	return JoinSides(lists...)
}

// splitSources returns the ids of the versions that entry is a half of.
func splitSources(entry *store.Entry) []string {
	var ids []string
	for _, link := range entry.OtherLinks {
		if link.Kind == schema.LinkSplitFrom || link.Kind == schema.LinkRestOf {
			ids = append(ids, link.To)
		}
	}
	return ids
}

// IsHalf reports whether a split made this very version.
func IsHalf(entry *store.Entry) bool { return len(splitSources(entry)) > 0 }

func isMovedHalf(entry *store.Entry) bool {
	return slices.ContainsFunc(entry.OtherLinks, func(link schema.Link) bool { return link.Kind == schema.LinkSplitFrom })
}

// Halves returns the stored versions into which the family of id was split, or none.
func (l *Lineage) Halves(id string) []*store.Entry {
	family := idsOf(l.Family(id))
	return l.where(func(e *store.Entry) bool {
		return slices.ContainsFunc(splitSources(e), func(source string) bool { return family[source] })
	})
}

// WithPast returns the family of the named versions, and every version from before the splits that made it.
func (l *Lineage) WithPast(ids ...string) []*store.Entry {
	linked := l.neighbours()
	for _, entry := range l.versions {
		linked[entry.ID] = append(linked[entry.ID], splitSources(entry)...)
	}
	reached := reachIDs(linked, ids)
	return l.where(func(e *store.Entry) bool { return reached[e.ID] })
}

// Identify joins versions that were read as stored, and gives each its matter id and statement ids.
func Identify(versions []*store.Entry) *Lineage { return NewLineage(versions).identified() }

// InOrder returns all the parts of entry's account, the earliest first.
func InOrder(current []*store.Entry, entry *store.Entry) []*store.Entry {
	parts := []*store.Entry{OpenPart(current, entry)}
	for {
		earlier := PreviousPart(current, parts[0])
		if earlier == nil || slices.Contains(parts, earlier) {
			return parts
		}
		parts = slices.Insert(parts, 0, earlier)
	}
}

// Statements returns the spans of entry's statements. An account that another program wrote or changed is one.
func Statements(entry *store.Entry) []schema.Statement {
	length := len([]rune(entry.Account))
	if n := len(entry.Statements); n == 0 || entry.Statements[n-1].End != length {
		return []schema.Statement{{End: length}}
	}
	return entry.Statements
}

// FirstNumber returns the number by which people know entry's first statement. The count runs on through an account's parts.
func FirstNumber(current []*store.Entry, entry *store.Entry) int {
	number := 1
	for _, part := range InOrder(current, entry) {
		if part.ID == entry.ID {
			return number
		}
		number += len(Statements(part))
	}
	return 1
}
