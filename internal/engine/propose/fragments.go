package propose

import (
	"slices"
	"time"

	"github.com/amulmemory/amul-memory/internal/lang/lexicon"
	"github.com/amulmemory/amul-memory/internal/lang/matter"
	"github.com/amulmemory/amul-memory/internal/memory"
	"github.com/amulmemory/amul-memory/internal/store"
)

const (
	// fragmentsPerCall bounds one prompt.
	fragmentsPerCall = 12
	// fragmentGap is the longest silence between two memories that are only possibly one matter.
	fragmentGap = 60 * 24 * time.Hour
)

// HasFragments reports whether [Merges] would have anything to ask the model about.
func HasFragments(current []*store.Entry) bool { return len(fragments(current)) > 0 }

// fragments groups the memories that may belong together, with related ones in the same prompt.
// The parts of a continued account are left out: they are apart because they are too long for one.
func fragments(current []*store.Entry) [][]*store.Entry {
	var groups [][]*store.Entry
	for _, entry := range current {
		if !memory.IsClosedPart(entry) {
			groups = append(groups, []*store.Entry{entry})
		}
	}
	// The likely pairs come first, so that doubtful ones cannot crowd them out of a prompt.
	groups = gather(gather(groups, likelyOneMatter), possiblyOneMatter)
	groups = slices.DeleteFunc(groups, func(group []*store.Entry) bool { return len(group) < 2 })
	return gather(groups, func(_, _ *store.Entry) bool { return true })
}

// gather joins the groups that have a related pair between them, as far as a prompt has room.
func gather(left [][]*store.Entry, related func(a, b *store.Entry) bool) (groups [][]*store.Entry) {
	for len(left) > 0 {
		group := left[0]
		left = left[1:]
		for i := 0; i < len(group); i++ {
			left = slices.DeleteFunc(left, func(other []*store.Entry) bool {
				fits := len(group)+len(other) <= fragmentsPerCall
				joins := fits && slices.ContainsFunc(other, func(e *store.Entry) bool { return related(group[i], e) })
				if joins {
					group = append(group, other...)
				}
				return joins
			})
		}
		groups = append(groups, group)
	}
	return groups
}

func likelyOneMatter(a, b *store.Entry) bool {
	return !memory.KeptApart(a, b) && matter.Related(matter.Cached(&a.Memory), matter.Cached(&b.Memory)) >= matter.Likely
}

var (
	schemes = lexicon.Named("scheme")
	outlays = lexicon.Named("project", "purchase")
)

// possiblyOneMatter leaves to the model what the word lists cannot settle, among memories of about the
// same time: a weak likeness, a subject that they do not know, or an outlay and a way to pay for it.
func possiblyOneMatter(a, b *store.Entry) bool {
	x := matter.Cached(&a.Memory)
	y := matter.Cached(&b.Memory)
	if memory.KeptApart(a, b) {
		return false
	}
	if matter.Apart(x, y) || a.FirstSaid.Sub(b.LastMentioned()) > fragmentGap || b.FirstSaid.Sub(a.LastMentioned()) > fragmentGap {
		return false
	}
	return matter.Related(x, y) > 0 || x.Topics().Empty() || y.Topics().Empty() ||
		x.Has(schemes) && y.Has(outlays) || y.Has(schemes) && x.Has(outlays)
}
