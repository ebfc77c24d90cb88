package writer

import (
	"slices"

	"github.com/amulmemory/amul-memory/internal/lang/text"
	"github.com/amulmemory/amul-memory/schema"
)

// BuildsOn returns, for each index of [Plan.Results], the indexes of the earlier proposals that it builds on:
// those whose versions it replaces, and those whose words it keeps in a field of the standing record.
func (p *Plan) BuildsOn() [][]int {
	var all [][]int
	for _, farmer := range p.sorted().Farmers {
		makers := map[string][]int{}
		for _, it := range farmer.items() {
			if it.Result.Outcome == schema.Rejected {
				all = append(all, nil)
				continue
			}
			var earlier []int
			for _, needed := range it.needs() {
				earlier = append(earlier, makers[needed]...)
			}
			for _, made := range it.makes() {
				makers[made] = append(makers[made], len(all))
			}
			slices.Sort(earlier)
			all = append(all, slices.Compact(earlier))
		}
	}
	return all
}

// RunID names the run as which the plan is recorded once it is applied. It is empty for a plan of no farmer.
func (p *Plan) RunID() string {
	farmers := p.sorted().Farmers
	if len(farmers) == 0 {
		return ""
	}
	return farmers[len(farmers)-1].RunID
}

// makes names what later items can build on, and needs what this one does build on.
func (it *item) makes() []string { return append(it.recordWords(), it.ID) }

func (it *item) needs() []string {
	needed := slices.Concat(it.Result.Replaces, it.recordWords())
	if it.Memory != nil {
		needed = append(needed, it.Memory.Replaces...)
	}
	return needed
}

func (it *item) needsAny(gone map[string]bool) bool {
	return slices.ContainsFunc(it.needs(), func(needed string) bool { return gone[needed] })
}

// recordWords returns each word that the item puts in the standing record, under its field.
func (it *item) recordWords() (words []string) {
	if it.Profile == nil {
		return nil
	}
	for _, term := range append(text.Terms(it.Profile.Value), text.Fold(it.Profile.Value)) {
		words = append(words, it.Profile.Field+": "+term)
	}
	return words
}
