package recall

import (
	"context"
	"slices"

	"github.com/amulmemory/amul-memory/internal/fault"
	"github.com/amulmemory/amul-memory/internal/store"
)

// Reading is a few whole chunks of one memory.
type Reading struct {
	// Entry is the memory's current version.
	Entry *store.Entry
	// Redirected is set when the reference named an earlier one.
	Redirected bool
	Chunks     []ChunkText
	// Next suggests the chunks to read next: those asked for that did not fit, or else those that follow.
	Next []int
}

// ChunkText is a chunk as the bot reads it.
type ChunkText struct {
	Number int    `json:"number"`
	Text   string `json:"text"`
}

// Read returns at most [ReadChunks] of the numbered chunks, or the first ones if none is named.
// A retired reference leads to its successor.
func (r *Recall) Read(ctx context.Context, ref string, numbers []int) (Reading, error) {
	entry, err := r.Resolve(ctx, ref)
	if err != nil {
		return Reading{}, err
	}
	passages := entry.Passages()
	numbers = slices.Compact(slices.Sorted(slices.Values(numbers)))
	for _, number := range numbers {
		if number < 1 || number > len(passages) {
			return Reading{}, fault.Input("there is no chunk %d; this memory has %d, numbered from 1", number, len(passages))
		}
	}
	if len(numbers) == 0 {
		numbers = following(0, len(passages))
	}
	reading := Reading{Entry: entry, Redirected: entry.ID != cleanRef(ref), Chunks: []ChunkText{}}
	fit := min(len(numbers), ReadChunks)
	for _, number := range numbers[:fit] {
		reading.Chunks = append(reading.Chunks, ChunkText{number, passages[number-1]})
	}
	reading.Next = numbers[fit:min(len(numbers), fit+ReadChunks)]
	if len(reading.Next) == 0 && fit > 0 {
		reading.Next = following(numbers[fit-1], len(passages))
	}
	return reading, nil
}

func following(number, count int) []int {
	var numbers []int
	for n := number + 1; n <= min(count, number+ReadChunks); n++ {
		numbers = append(numbers, n)
	}
	return numbers
}
