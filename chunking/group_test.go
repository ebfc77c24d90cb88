package chunking

import (
	"slices"
	"testing"
)

func TestGroupProperties(t *testing.T) {
	for maxRanges := 1; maxRanges <= 7; maxRanges++ {
		var before []Range
		for count := range 300 {
			ranges := Group(count, maxRanges)
			last, changed := 0, 0
			for _, r := range ranges {
				tooWide := (r.Last-r.First)*maxRanges > 2*count
				if r.First != last+1 || r.Last < r.First || tooWide {
					t.Fatalf("Group(%d, %d) = %v", count, maxRanges, ranges)
				}
				if last = r.Last; !slices.Contains(before, r) {
					changed++
				}
			}
			if last != count || len(ranges) != min(count, maxRanges) || changed > 2 {
				t.Fatalf("Group(%d, %d) = %v, after %v", count, maxRanges, ranges, before)
			}
			before = ranges
		}
	}
}

func TestGroupOutOfRange(t *testing.T) {
	if got := Group(-1, 5); got != nil {
		t.Errorf("Group(-1, 5) = %v", got)
	}
	if got := Group(3, 0); !slices.Equal(got, []Range{{1, 3}}) {
		t.Errorf("Group(3, 0) = %v", got)
	}
}
