package eval

import (
	"fmt"
	"slices"
	"strings"

	"github.com/amulmemory/amul-memory/schema"
)

// tracedMatter is a labelled matter, with the memories that its turns lead to.
type tracedMatter struct {
	labelledMatter
	// sole are the cited turns that tell this matter alone, and foreign those that tell only other matters.
	sole, foreign []string
	// citing holds the memories that cite any of its turns, and candidates those of them that could be its own.
	citing, candidates []*wholeMemory
	own                *wholeMemory
	// fault says why it is not alone in a memory, or is empty.
	fault string
}

// scoreMatters goes by cited turns alone. A turn may tell several matters, so it first gives each
// matter a different memory, and then asks what the matters and memories that are left over mean.
func (r *Report) scoreMatters(labels farmerLabels, memories []*wholeMemory) {
	matters := traceMatters(labels.matters, memories)
	owners := assignMemories(matters)
	for _, matter := range matters {
		if matter.own == nil {
			matter.blameLack(owners)
		}
	}
	for _, memory := range memories {
		if owners[memory] == nil {
			blameSpare(memory, matters)
		}
	}
	for _, matter := range matters {
		if matter.fault != "" {
			r.miss(labels, missMatter, matter.name(), matter.fault)
			continue
		}
		r.MattersAlone++
		if !matter.allows(matter.own.status) {
			detail := fmt.Sprintf("is %s, not %s: %s", matter.own.status, matter.status, headlines(matter.own))
			r.miss(labels, missStatus, matter.name(), detail)
			continue
		}
		r.MattersRight++
	}
}

func traceMatters(labelled []labelledMatter, memories []*wholeMemory) []*tracedMatter {
	told := map[string]int{}
	for _, matter := range labelled {
		for _, id := range matter.turns {
			told[id]++
		}
	}
	cited := map[string]bool{}
	for _, memory := range memories {
		for _, id := range memory.turns {
			cited[id] = true
		}
	}
	var matters []*tracedMatter
	for _, label := range labelled {
		matter := &tracedMatter{labelledMatter: label}
		matters = append(matters, matter)
		for id, count := range told {
			switch {
			case !slices.Contains(label.turns, id):
				matter.foreign = append(matter.foreign, id)
			case count == 1 && cited[id]:
				matter.sole = append(matter.sole, id)
			}
		}
		// A memory of the sale that settled a trouble is no memory of the trouble.
		if len(matter.sole) == 0 && told[label.turns[0]] == 1 {
			continue
		}
		matter.findMemories(memories)
	}
	return matters
}

func (m *tracedMatter) findMemories(memories []*wholeMemory) {
	for _, memory := range memories {
		if len(memory.cites(m.turns)) == 0 {
			continue
		}
		m.citing = append(m.citing, memory)
		if len(memory.cites(m.sole)) == len(m.sole) && len(memory.cites(m.foreign)) == 0 {
			m.candidates = append(m.candidates, memory)
		}
	}
	slices.SortStableFunc(m.candidates, func(a, b *wholeMemory) int { return len(b.cites(m.turns)) - len(a.cites(m.turns)) })
}

// cites returns those of the turns that the memory cites, sorted.
func (w *wholeMemory) cites(turns []string) []string {
	cited := slices.DeleteFunc(slices.Clone(turns), func(id string) bool { return !slices.Contains(w.turns, id) })
	slices.Sort(cited)
	return cited
}

// assignMemories gives as many matters as it can a memory in the right status, and then the others any that is free.
func assignMemories(matters []*tracedMatter) map[*wholeMemory]*tracedMatter {
	owners := map[*wholeMemory]*tracedMatter{}
	var claim func(matter *tracedMatter, anyStatus bool, tried map[*wholeMemory]bool) bool
	claim = func(matter *tracedMatter, anyStatus bool, tried map[*wholeMemory]bool) bool {
		for _, memory := range matter.candidates {
			if tried[memory] || !anyStatus && !matter.allows(memory.status) {
				continue
			}
			tried[memory] = true
			// An owner moves to another memory only if its status is no worse there.
			rival := owners[memory]
			if rival == nil || claim(rival, !rival.allows(memory.status), tried) {
				owners[memory] = matter
				matter.own = memory
				return true
			}
		}
		return false
	}
	for _, anyStatus := range []bool{false, true} {
		for _, matter := range matters {
			if matter.own == nil {
				claim(matter, anyStatus, map[*wholeMemory]bool{})
			}
		}
	}
	return owners
}

// blameLack says why a matter got no memory.
func (m *tracedMatter) blameLack(owners map[*wholeMemory]*tracedMatter) {
	// Where the turns cannot tell whose a memory is, it is neither's alone.
	if len(m.candidates) > 0 {
		shared := m.candidates[0]
		rival := owners[shared]
		m.fault = fmt.Sprintf("is merged with matter %d, or one of them is missed: %s", rival.number, headlines(shared))
		rival.fault = fmt.Sprintf("is merged with matter %d, or one of them is missed: %s", m.number, headlines(shared))
		return
	}
	holders := slices.DeleteFunc(slices.Clone(m.citing), func(memory *wholeMemory) bool { return len(memory.cites(m.sole)) == 0 })
	for _, memory := range holders {
		foreign := memory.cites(m.foreign)
		if len(foreign) > 0 {
			m.fault = fmt.Sprintf("is merged with the matter of %s: %s", strings.Join(foreign, ", "), headlines(memory))
			return
		}
	}
	switch {
	case len(holders) > 0:
		m.fault = "is split: " + headlines(holders...)
	case len(m.citing) > 0:
		m.fault = "is missed, or merged into the memory of a matter that shares its turns: " + headlines(m.citing...)
	default:
		m.fault = "is missed: it has no memory"
	}
}

// blameSpare counts a memory that is no matter's own as a split: of the matters whose own memory
// lacks a turn that it has, or else of those whose own it could equally be.
func blameSpare(spare *wholeMemory, matters []*tracedMatter) {
	var incomplete, doubled []*tracedMatter
	for _, matter := range matters {
		sideFact := spare.status == schema.StatusNone && !matter.allows(schema.StatusNone)
		if matter.own == nil || sideFact || len(spare.cites(matter.foreign)) > 0 {
			continue
		}
		turns := spare.cites(matter.turns)
		if len(matter.own.cites(turns)) < len(turns) {
			incomplete = append(incomplete, matter)
		}
		if slices.Contains(matter.candidates, spare) {
			doubled = append(doubled, matter)
		}
	}
	split := incomplete
	if len(split) == 0 {
		split = doubled
	}
	for _, matter := range split {
		matter.fault = "is split: " + headlines(matter.own, spare)
	}
}

func headlines(memories ...*wholeMemory) string {
	var quoted []string
	for _, memory := range memories {
		quoted = append(quoted, "“"+memory.headline+"”")
	}
	return strings.Join(quoted, " and ")
}
