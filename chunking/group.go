package chunking

import "slices"

// Range is a run of chunk numbers. Both ends are included.
type Range struct{ First, Last int }

// Group divides chunks 1 to chunkCount into adjacent ranges that cover them
// all: one for each chunk while that fits in maxRanges, and maxRanges from then
// on. One more chunk makes at most two ranges that were not there before, so
// the other rows of a contents page keep their descriptions. A maxRanges below
// 1 counts as 1.
func Group(chunkCount, maxRanges int) []Range {
	maxRanges = max(maxRanges, 1)
	var ranges []Range
	for chunk := 1; chunk <= chunkCount; chunk++ {
		ranges = append(ranges, Range{chunk, chunk})
		if len(ranges) <= maxRanges {
			continue
		}
		// Join the two neighbours that make the smallest range, the oldest on a tie.
		joined := func(i int) int { return ranges[i+1].Last - ranges[i].First }
		smallest := 0
		for i := range maxRanges {
			if joined(i) < joined(smallest) {
				smallest = i
			}
		}
		ranges[smallest].Last = ranges[smallest+1].Last
		ranges = slices.Delete(ranges, smallest+1, smallest+2)
	}
	return ranges
}
