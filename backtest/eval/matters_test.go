package eval

import (
	"slices"
	"strings"
	"testing"

	"github.com/amulmemory/amul-memory/schema"
)

// Each letter is a turn: "ab open" is a matter, or a memory, of turns a and b.
func TestMattersAreScoredByTheirTurns(t *testing.T) {
	for _, c := range []struct{ name, matters, memories, want string }{
		{"right", "ab open, c pending", "ab open, c pending", ""},
		{"either status", "a open|pending", "a pending", ""},
		{"wrong status", "ab resolved", "ab open", "1 is open"},
		{"missed", "a open, b open", "a open", "2 is missed"},
		{"split", "ab resolved", "a open, b resolved", "1 is split"},
		{"stored twice", "a open", "a open, a open", "1 is split"},
		{"merged", "a open, b open", "ab open", "1 is merged, 2 is merged"},
		{"a follow-up joins the wrong matter", "ac open, b open", "a open, bc open", "1 is merged, 2 is merged"},
		{"a turn that nothing cites", "abc open", "ac open", ""},
		{"a turn of no matter", "a open", "az open", ""},
		{"a plain fact in the same turn", "a open", "a n/a, a open", ""},

		{"two in a sentence", "a open, a resolved", "a resolved, a open", ""},
		{"two in a sentence, one status loose", "a open|pending, a open", "a open, a pending", ""},
		{"two in a sentence, one status wrong", "a pending, a open", "a open, a n/a", "1 is n/a"},
		{"two in a sentence, one memory", "a open, a open", "a open", "1 is merged, 2 is merged"},
		{"two in a sentence, three memories", "a open, a open", "a open, a open, a open", "1 is split, 2 is split"},
		{"one of two goes on", "ab resolved, a open", "ab resolved, a open", ""},
		{"one of two goes on, unnoticed", "ab open, a open", "a open, a open", ""},
		{"one of two goes on, apart", "ab resolved, a open", "a open, a open, b resolved", "1 is split"},
		{"one of two goes on, the other lost", "ab resolved, a open", "ab resolved", "2 is missed"},
		{"both go on, one apart", "ab resolved, ac open", "a open, b resolved, ac open", "1 is split"},
		{"both go on, in one memory", "ab open, ac open", "abc open", "1 is merged, 2 is merged"},

		{"a sale settles two", "ac resolved, bc resolved", "ac resolved, bc resolved", ""},
		{"and has its own memory", "ac resolved, bc resolved", "ac resolved, bc resolved, c resolved", ""},
		{"and is a matter", "ac resolved, bc resolved, c pending", "c pending, ac resolved, bc resolved", ""},
		{"a sale settles only one", "ac resolved, bc resolved", "ac resolved, b open", "2 is open"},
		{"a sale of an unknown trouble", "ac resolved, bc resolved", "ac resolved, c resolved", "2 is missed"},
	} {
		t.Run(c.name, func(t *testing.T) {
			var labels farmerLabels
			for i, matter := range strings.Split(c.matters, ", ") {
				turns, status, _ := strings.Cut(matter, " ")
				labels.matters = append(labels.matters,
					labelledMatter{number: i + 1, turns: strings.Split(turns, ""), status: status})
			}
			var memories []*wholeMemory
			for _, memory := range strings.Split(c.memories, ", ") {
				turns, status, _ := strings.Cut(memory, " ")
				memories = append(memories,
					&wholeMemory{headline: memory, turns: strings.Split(turns, ""), status: schema.Status(status)})
			}
			for range 2 {
				var r Report
				r.scoreMatters(labels, memories)
				var got []string
				for _, miss := range r.Misses {
					got = append(got, miss.Value[:1]+" is "+strings.Trim(strings.Fields(miss.Detail)[1], ":,"))
				}
				if strings.Join(got, ", ") != c.want || r.MattersRight != len(labels.matters)-len(got) {
					t.Errorf("got %d right and %v, want %q", r.MattersRight, r.Misses, c.want)
				}
				slices.Reverse(memories)
			}
		})
	}
}
