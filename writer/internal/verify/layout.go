package verify

import (
	"cmp"
	"fmt"
	"slices"
	"unicode/utf8"

	"github.com/amulmemory/amul-memory/internal/store"
	"github.com/amulmemory/amul-memory/schema"
)

func (e *examination) layout(entry *store.Entry, embedder string) {
	if entry.EmbedModel != "" && entry.EmbedModel != embedder && entry.Current() {
		e.note(entry.ID, false, "it was embedded by %q, and the settings choose %q; see reindex", entry.EmbedModel, embedder)
	}
	fault := cmp.Or(layoutFault(entry), chunkPointFault(entry))
	switch {
	case fault != "":
	case entry.HeadlineVector == nil && entry.Current():
		fault = "it has no headline vector"
	case !entry.Foreign() && entry.TimesRaised < len(entry.Sessions):
		fault = "times_raised is less than its number of sessions"
	default:
		return
	}
	e.note(entry.ID, entry.Account != "", "%s", fault)
	if entry.Account != "" {
		e.badLayouts = append(e.badLayouts, entry)
	}
}

// layoutFault says how a version's own fields would fail the bot's reader. An old entry without chunks is in order.
func layoutFault(entry *store.Entry) string {
	if count, stated := store.ChunkCount(entry.Payload); count != len(entry.Chunks) && (stated || !entry.Foreign()) {
		return "chunk_count is not the number of its chunks"
	}
	if len(entry.Chunks) == 0 {
		return ""
	}
	end := 0
	for i, chunk := range entry.Chunks {
		if chunk.Number != i+1 || chunk.Start != end || chunk.End <= chunk.Start {
			return fmt.Sprintf("chunk %d does not follow on from the one before", i+1)
		}
		end = chunk.End
	}
	if end != utf8.RuneCountInString(entry.Account) {
		return "its chunks do not cover its account"
	}
	last := 0
	for _, row := range entry.Contents {
		if row.StartChunk != last+1 || row.EndChunk < row.StartChunk {
			return "its contents rows do not follow one another"
		}
		last = row.EndChunk
	}
	if len(entry.Contents) > schema.MaxContentsRows || (last != len(entry.Chunks) && (last > 0 || !entry.Foreign())) {
		return "its contents page does not cover its chunks"
	}
	return ""
}

func chunkPointFault(entry *store.Entry) string {
	for _, point := range entry.ChunkPoints {
		switch {
		case point.Retired && entry.Current():
			return "it is current, but a chunk of it is retired"
		case !point.Retired && !entry.Current():
			return "it is retired, but a chunk of it is current"
		case point.Vector == nil && entry.Current():
			return "a chunk of it has no vector"
		}
	}
	// Another program may drop the chunks of what it retires.
	same := slices.EqualFunc(entry.ChunkPoints, entry.Chunks, func(p store.ChunkPoint, c schema.Chunk) bool { return p.Chunk == c })
	if !same && (entry.Current() || !entry.Foreign()) {
		return "its chunk points are not those of its layout"
	}
	return ""
}
